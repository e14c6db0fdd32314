//! Finding the gates: from each corner that juts into the ground, to the nearest walls opposite.

use glam::{Vec2, Vec3};
use smallvec::{SmallVec, smallvec};

use super::gate::{Gate, notch_width, unit};
use super::map::{GateMap, Survey};
use crate::ids::Place;
use crate::math::{cross, flat, max, nearest_on_segment, ring, segment_distance_squared};
use crate::query::End;
use crate::{Location, NavMesh, NavMeshQueryFilter};

/// The widest gate, in baked radii. More open ground than that holds nobody up.
const WIDEST: f32 = 100.0;

/// The most polygons that are looked through from one corner.
const LONGEST_VIEW: u32 = 1024;

/// A gate that ends within this many baked radii of a corner serves that corner.
const AT_CORNER: f32 = 8.0;

/// The first and the last ray that reach a polygon.
type Beam = [Vec2; 2];

/// What can be seen from a corner.
#[derive(Default)]
struct View {
    /// Those that touch the corner come first.
    walls: Vec<[Vec2; 2]>,
    /// The points of the other walls that are nearest to the corner.
    targets: Vec<(Place, Vec2)>,
    gates: Vec<u32>,
    work: u32,
}

impl GateMap {
    /// Has a tile that a [`Trace`](super::Trace) named surveyed, unless that is done or asked for.
    pub fn request_survey(&mut self, nav: &NavMesh, tile: u32, area_mask: u32) {
        let surveyed = &mut self.tile_mut(nav, tile).surveyed;
        if !surveyed.contains(&area_mask) {
            surveyed.push(area_mask);
            // Gates stay where they are found.
            self.surveys.extend((!nav.tiles[tile as usize].is_platform).then_some(Survey {
                tile,
                polygon: 0,
                area_mask,
            }));
        }
    }

    /// All gates of a mesh, for the default filter.
    #[cfg(test)]
    pub(crate) fn surveyed(nav: &NavMesh) -> Self {
        let (mut gates, area_mask) = (Self::default(), NavMeshQueryFilter::default().area_mask);
        (0..nav.tiles.len() as u32).for_each(|tile| gates.request_survey(nav, tile, area_mask));
        gates.survey(nav, u32::MAX);
        gates
    }

    /// Whether tiles wait for [`survey`](Self::survey).
    pub fn is_surveying(&self) -> bool {
        !self.surveys.is_empty()
    }

    /// Looks for gates in the tiles that wait, until it has done `budget` units of work. Returns how many it did.
    pub fn survey(&mut self, nav: &NavMesh, budget: u32) -> u32 {
        let mut view = View::default();
        while view.work < budget
            && let Some(next) = self.surveys.front_mut()
        {
            let (at, area_mask) = (Place { tile: next.tile, polygon: next.polygon }, next.area_mask);
            next.polygon = next.polygon.saturating_add(1);
            view.work += 1;
            if nav.tiles.get(at.tile as usize).is_none_or(|tile| at.polygon as usize >= tile.polygons.len()) {
                self.surveys.pop_front();
            } else if area_mask >> nav.area(at) & 1 == 1 {
                let edges = nav.edges(at);
                // Where a wall follows a wall in one polygon, the corner is hollow.
                for (number, (before, edge)) in ring(edges).enumerate() {
                    if before.is_open(area_mask) && !edge.is_open(area_mask) {
                        let wall = [edge.a, edges[(number + 2) % edges.len()].a];
                        self.survey_corner(nav, at, wall, area_mask, &mut view);
                    }
                }
            }
        }
        view.work
    }

    /// `wall` starts at the corner.
    fn survey_corner(&mut self, nav: &NavMesh, at: Place, wall: [Vec2; 2], area_mask: u32, view: &mut View) {
        let (corner, tolerance) = (wall[0], nav.tile(at).tolerance);
        self.look_from(nav, at, corner, area_mask, view);
        let onward = (wall[1] - corner).normalize_or_zero();
        let juts = |[a, b]: &[Vec2; 2]| {
            b.distance(corner) <= tolerance && cross((*b - *a).normalize_or_zero(), onward) < -0.02
        };
        if !view.walls.iter().any(juts) {
            return;
        }
        for index in 0..view.targets.len() {
            let target = view.targets[index];
            let (centre, radius) = ((corner + target.1) * 0.5, corner.distance(target.1) * 0.5);
            let clear = max(radius * 0.998 - tolerance, 0.0);
            if view.walls.iter().all(|&[a, b]| segment_distance_squared(centre, a, b) >= clear * clear) {
                let gate = Gate::new(nav, [(at, corner), target], area_mask);
                let number = self.offer(nav, gate, at, &view.gates);
                view.gates.push(number);
                view.work += 16;
            }
        }
    }

    /// Keeps the narrowest of a gate and those of `near` that repeat it, and returns its number.
    fn offer(&mut self, nav: &NavMesh, gate: Gate, start: Place, near: &[u32]) -> u32 {
        let unit = unit(nav, start);
        let alike = |number: u32| {
            self.get(number).filter(|other| other.area_mask == gate.area_mask && other.repeats(&gate, unit))
        };
        let rivals: SmallVec<[u32; 8]> =
            near.iter().copied().filter(|&number| alike(number).is_some()).collect();
        let stays =
            |other: &Gate| gate.is_temporary || !other.is_temporary && other.width <= gate.width * 1.02;
        if let Some(&number) = rivals.iter().find(|&&number| self.get(number).is_some_and(stays)) {
            return number;
        }
        rivals.into_iter().for_each(|number| self.remove(number));
        self.insert(nav, gate, start)
    }

    /// Follows the rays from `corner` through the open edges, each beam narrowing to the edges that it has passed.
    fn look_from(&self, nav: &NavMesh, start: Place, corner: Vec2, area_mask: u32, view: &mut View) {
        let (unit, tolerance) = (unit(nav, start), nav.tile(start).tolerance);
        let (reach, notch, limit) = (unit * WIDEST, notch_width(nav, start), view.work + LONGEST_VIEW);
        view.walls.clear();
        view.targets.clear();
        view.gates.clear();
        // A polygon that touches the corner has no beam: all of it is seen.
        let mut open: SmallVec<[(Place, Place, Option<Beam>); 32]> = smallvec![(start, Place::NONE, None)];
        while let Some((at, came_from, beam)) = open.pop().filter(|_| view.work < limit) {
            view.work += 1;
            view.gates.extend(self.in_polygon(at));
            for (edge, following) in ring(nav.edges(at)) {
                if edge.to == came_from && came_from != Place::NONE {
                    continue;
                }
                let nearest = nearest_on_segment(corner, edge.a, following.a);
                let (mut rays, distance) =
                    ([edge.a - corner, following.a - corner], nearest.distance(corner));
                if distance <= tolerance {
                    if !edge.is_open(area_mask) {
                        view.walls.insert(0, [edge.a, following.a]);
                    } else if beam.is_none() {
                        open.push((edge.to, at, None));
                    }
                    continue;
                }
                if let Some([first, last]) = beam {
                    rays = [
                        if cross(first, rays[0]) < 0.0 { first } else { rays[0] },
                        if cross(last, rays[1]) > 0.0 { last } else { rays[1] },
                    ];
                }
                if distance > reach
                    || edge.normal.dot(corner - edge.a) > 0.0
                    || cross(rays[0], rays[1]) <= 0.0
                {
                    continue;
                }
                let is_notch = edge.to_leaf && edge.a.distance(following.a) <= notch;
                if edge.is_open(area_mask) && !is_notch {
                    open.push((edge.to, at, Some(rays)));
                } else {
                    view.walls.push([edge.a, following.a]);
                    view.targets.extend((!edge.is_open(area_mask)).then_some((at, nearest)));
                }
            }
        }
    }

    /// A temporary gate through `from`, along `across` as far as the walls, unless those are over `widest` metres
    /// apart. If there is one like it already, that one's number is returned.
    pub fn add_across(
        &mut self,
        nav: &NavMesh,
        from: Location,
        across: Vec3,
        widest: f32,
        filter: &NavMeshQueryFilter,
    ) -> Option<u32> {
        let (tile, at) = nav.resolve(from.polygon)?;
        let (frame, mut near) = (nav.frame(tile), Vec::new());
        let across = flat(frame.local_vector(across)).try_normalize()?;
        let ends = [-across, across]
            .map(|way| self.ray(nav, (at, frame.plan(from.position)), way, filter, &mut near));
        let gate = Gate { is_temporary: true, ..Gate::new(nav, ends, filter.area_mask) };
        (gate.width > tile.tolerance && gate.width <= widest).then(|| self.offer(nav, gate, ends[0].0, &near))
    }

    /// A temporary gate from a corner out into open ground, unless another gate is there. It leaves the walls of the
    /// corner squarely, and without walls runs along `outward`.
    pub fn add_spur(
        &mut self,
        nav: &NavMesh,
        from: Location,
        outward: Vec3,
        filter: &NavMeshQueryFilter,
    ) -> Option<u32> {
        let (tile, at) = nav.resolve(from.polygon)?;
        let (frame, unit, mut view) = (nav.frame(tile), unit(nav, at), View::default());
        let corner = frame.plan(from.position);
        self.look_from(nav, at, corner, filter.area_mask, &mut view);
        let walls =
            view.walls.iter().filter(|[a, b]| segment_distance_squared(corner, *a, *b) <= unit * unit * 4.0);
        let inward: Vec2 = walls.map(|&[a, b]| (b - a).normalize_or_zero().perp()).sum();
        let outward = flat(frame.local_vector(outward)).try_normalize()?;
        let way =
            (outward + inward.normalize_or_zero()).try_normalize().filter(|_| inward.dot(outward) >= 0.0)?;
        let end = self.ray(nav, (at, corner), way, filter, &mut Vec::new());
        // Routes round those who stand do not all turn at one point.
        let gate = Gate {
            is_temporary: true,
            slack: unit * 3.0,
            ..Gate::new(nav, [(at, corner), end], filter.area_mask)
        };
        let is_there = |other: &Gate| {
            let is_root = |end: &Vec2| end.distance(corner) < unit * AT_CORNER;
            let is_crossed = !other.is_temporary && other.crossing(corner, end.1).is_some();
            other.area_mask == filter.area_mask && (is_crossed || other.plan.iter().any(is_root))
        };
        let is_free = gate.width > unit * AT_CORNER
            && !view.gates.iter().filter_map(|&near| self.get(near)).any(is_there);
        is_free.then(|| self.insert(nav, gate, at))
    }

    /// Where a ray ends, at a wall or after half the widest gate. The gates on the way are added to `near`.
    fn ray(
        &self,
        nav: &NavMesh,
        (at, start): (Place, Vec2),
        way: Vec2,
        filter: &NavMeshQueryFilter,
        near: &mut Vec<u32>,
    ) -> (Place, Vec2) {
        let reach = unit(nav, at) * WIDEST * 0.5;
        let visit = |at, _| {
            near.extend(self.in_polygon(at));
            true
        };
        let walk = nav.walk_visiting(at, start, start + way * reach, filter, false, visit);
        (walk.at, start + way * if let End::Wall(along, _) = walk.end { along } else { reach })
    }
}
