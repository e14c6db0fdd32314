//! The gates and links that a route passes.
//!
//! A leg over level ground is tested against all gates of the tiles that it passes. Any other is walked from polygon to
//! polygon, which takes about twice as long.

use glam::{Vec2, Vec3};
use smallvec::SmallVec;

use super::floor::LevelFloor;
use super::gate::{Passage, nudge};
use super::map::GateMap;
use crate::ids::Place;
use crate::math::{flat, max, raised};
use crate::mesh::Surface;
use crate::query::End;
use crate::{Corner, Location, NavMesh, NavMeshQueryFilter};

/// The cosine of a turn that is sharp enough to hold a stream up.
const SHARP_TURN: f32 = 0.94;

/// Where a tile has more gates than this, a walk is quicker than testing all.
const MOST_GATES: usize = 24;

/// The work of testing those of a tile, and of finding the polygon under a point.
const TILE_WORK: u32 = 2;
const LOCATE_WORK: u32 = 4;

/// Where a route passes a gate or enters a link.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crossing {
    /// What is crossed.
    pub passage: Passage,
    /// Which way.
    pub is_forward: bool,
    /// Metres along the route.
    pub distance: f32,
    /// Metres from the gate's first end.
    pub along: f32,
}

/// What [`GateMap::trace`] found. Reuse it, and a trace allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// In the order of the route, those of every area mask.
    pub crossings: Vec<Crossing>,
    /// Metres that were followed.
    pub length: f32,
    /// The same, weighted by area costs.
    pub cost: f32,
    /// Where the trace ended.
    pub end: Vec3,
    /// The last place on the way whose polygon is known.
    ground: Location,
    /// How many of the corners it reached.
    pub corners: usize,
    /// For each sharp turn: where it is, the way out from its wall, and the metres along the route.
    pub turns: Vec<(Vec3, Vec3, f32)>,
    /// The tiles on the way that have not been surveyed.
    pub unsurveyed: SmallVec<[u32; 6]>,
    /// About one unit for each polygon.
    pub work: u32,
}

impl Trace {
    fn end_at(&mut self, ground: Location) {
        (self.end, self.ground) = (ground.position, ground);
    }

    /// Its end on the mesh, unless the ground there is gone.
    #[inline]
    pub fn find_ground(&mut self, nav: &NavMesh, filter: &NavMeshQueryFilter) -> Option<Location> {
        if self.ground.position != self.end {
            self.work += LOCATE_WORK;
            self.end_at(nav.locate(self.end, filter).ok()?);
        }
        Some(self.ground)
    }

    /// Heap bytes.
    pub fn memory_bytes(&self) -> usize {
        self.crossings.capacity() * size_of::<Crossing>()
            + self.turns.capacity() * size_of::<(Vec3, Vec3, f32)>()
    }
}

/// A straight part of a route, in the plane of its surface.
struct Leg {
    ends: [Vec2; 2],
    /// The same, moved a little out from the walls that the route turns round.
    nudged: [Vec2; 2],
    /// That of its start.
    height: f32,
    /// Its end in the world, unless the trace's reach has cut it short.
    corner: Option<Vec3>,
    /// Where its crossings begin among those of the trace.
    first: usize,
}

impl Leg {
    #[inline(always)]
    fn length(&self) -> f32 {
        self.ends[0].distance(self.ends[1])
    }
}

/// How far along the route the caller's `enough` wants the trace to go.
struct Limit<F> {
    metres: f32,
    enough: F,
}

impl<F: Fn(&[Crossing]) -> Option<f32>> Limit<F> {
    /// If the trace has more crossings than were `known`, puts those of `leg` in order and asks again.
    #[inline(always)]
    fn review(&mut self, trace: &mut Trace, leg: &Leg, known: usize) {
        if trace.crossings.len() > known {
            let order = |crossing: &Crossing| (crossing.distance.to_bits(), crossing.passage);
            trace.crossings[leg.first..].sort_unstable_by_key(order);
            self.metres = (self.enough)(&trace.crossings).unwrap_or(self.metres);
        }
    }
}

impl GateMap {
    /// Follows a route from `from` through `corners` for at most `reach` metres, and no further than the corner after
    /// `most_crossings`. After each crossing, `enough` may name a nearer place at which to give up; then only the
    /// crossings are of use.
    #[inline(always)]
    pub fn trace(
        &self,
        nav: &NavMesh,
        filter: &NavMeshQueryFilter,
        (from, corners): (Location, impl Iterator<Item = Corner>),
        (reach, most_crossings): (f32, usize),
        enough: impl Fn(&[Crossing]) -> Option<f32>,
        trace: &mut Trace,
    ) {
        trace.crossings.clear();
        trace.turns.clear();
        trace.unsurveyed.clear();
        (trace.length, trace.cost, trace.corners, trace.work) = (0.0, 0.0, 0, 1);
        trace.end_at(from);
        let (mut corners, mut start_nudge) = (corners.peekable(), Vec2::ZERO);
        let mut limit = Limit { metres: f32::INFINITY, enough };
        while trace.crossings.len() < most_crossings
            && let Some(corner) = corners.next()
            && let Some((tile, at)) = nav.resolve(trace.ground.polygon)
        {
            // Only a link or a walk leads off the surface of the last polygon.
            let surface = nav.surface_at(tile);
            let (from, to) = (surface.frame.local(trace.end), surface.frame.local(corner.position));
            let (start, mut end) = (flat(from), flat(to));
            let (direction, length) = (end - start).normalize_and_length();
            let is_cut = trace.length + length > reach;
            let (mut outward, mut is_sharp) = (Vec2::ZERO, false);
            if is_cut {
                end = start + direction * max(reach - trace.length, 0.0);
            } else if let Some(after) = corners.peek().filter(|_| corner.link.is_none()) {
                let onward = (surface.frame.plan(after.position) - end).normalize_or_zero();
                (outward, is_sharp) =
                    ((direction - onward).normalize_or_zero(), direction.dot(onward) < SHARP_TURN);
            }
            let end_nudge = outward * nudge(nav, at);
            let leg = Leg {
                ends: [start, end],
                nudged: [start + std::mem::replace(&mut start_nudge, end_nudge), end + end_nudge],
                height: from.y,
                corner: (!is_cut).then_some(corner.position),
                first: trace.crossings.len(),
            };
            // The tile that it has is quicker to ask than to find, and rules out hills and ground that is full of gates.
            let is_level = self.level_floor(at.tile, filter).is_some();
            if is_level && self.follow_level_leg((nav, surface, filter), &leg, trace).is_some() {
                limit.review(trace, &leg, leg.first);
            } else if self.walk_leg((nav, filter), &leg, &mut limit, trace).is_none() {
                return;
            }
            trace.length += leg.length();
            if is_cut || trace.length > limit.metres {
                return;
            }
            trace.corners += 1;
            if is_sharp {
                trace.turns.push((trace.end, surface.frame.world_vector(raised(outward, 0.0)), trace.length));
            }
            if corner.link.is_some() && cross_link(nav, filter, corner, corners.next(), trace).is_none() {
                return;
            }
        }
    }

    /// Follows a leg from polygon to polygon. `None` if the trace ends on it.
    #[inline(always)]
    fn walk_leg(
        &self,
        (nav, filter): (&NavMesh, &NavMeshQueryFilter),
        leg: &Leg,
        limit: &mut Limit<impl Fn(&[Crossing]) -> Option<f32>>,
        trace: &mut Trace,
    ) -> Option<()> {
        trace.crossings.truncate(leg.first);
        let (ground, [start, end]) = (trace.find_ground(nav, filter)?, leg.ends);
        let visit = |at, along| {
            let known = trace.crossings.len();
            self.note_polygon(at, filter.area_mask, leg, trace);
            limit.review(trace, leg, known);
            trace.length + along <= limit.metres
        };
        let walk = nav.walk_visiting(ground.polygon.place(), start, end, filter, true, visit);
        trace.work += walk.work + 1;
        if matches!(walk.end, End::Wall(..)) {
            // The agent has been pushed behind a wall, and will find its way back to the corner.
            let corner = leg.corner.filter(|_| trace.length + leg.length() <= limit.metres)?;
            trace.end_at(nav.locate(corner, filter).ok()?);
            trace.cost += leg.length();
        } else {
            trace.end_at(nav.location(walk.at, end));
            trace.cost += walk.cost;
        }
        Some(())
    }

    #[inline(always)]
    fn note_polygon(&self, at: Place, area_mask: u32, leg: &Leg, trace: &mut Trace) {
        let is_surveyed =
            self.tiles.get(at.tile as usize).is_some_and(|tile| tile.surveyed.contains(&area_mask));
        if !is_surveyed && !trace.unsurveyed.contains(&at.tile) {
            trace.unsurveyed.push(at.tile);
        }
        for number in self.in_polygon(at) {
            self.note_gate(number, leg, trace);
        }
    }

    #[inline(always)]
    fn note_gate(&self, number: u32, &Leg { nudged: [from, to], first, .. }: &Leg, trace: &mut Trace) {
        let passage = Passage::Gate(number);
        if let Some((is_forward, share, along)) = self.get(number).and_then(|gate| gate.crossing(from, to))
            && trace.crossings[first..].iter().all(|crossing| crossing.passage != passage)
        {
            let distance = trace.length + from.distance(to) * share;
            trace.crossings.push(Crossing { passage, is_forward, distance, along });
        }
    }

    /// Follows a leg from tile to tile. `None` unless it is all on level floors at about its height that cost the same.
    #[inline(always)]
    fn follow_level_leg(
        &self,
        (nav, surface, filter): (&NavMesh, &Surface, &NavMeshQueryFilter),
        leg: &Leg,
        trace: &mut Trace,
    ) -> Option<()> {
        let (most_rise, mut rate) = (surface.settings().step(), None);
        for cell in surface.data.grid().cells_along(leg.nudged) {
            let floor = self.level_floor(surface.entries[surface.entry_index(cell)?].slot, filter)?;
            let cost = nav.cost(filter, floor.area);
            if (leg.height - floor.height).abs() > most_rise || cost != *rate.get_or_insert(cost) {
                return None;
            }
            trace.work += TILE_WORK;
            for &number in &floor.gates {
                self.note_gate(number, leg, trace);
            }
        }
        (trace.cost, trace.work) = (trace.cost + leg.length() * rate?, trace.work + 1);
        trace.end = leg.corner.unwrap_or_else(|| surface.frame.world(raised(leg.ends[1], leg.height)));
        Some(())
    }

    /// That of a tile, if a leg can be tested against its gates.
    #[inline(always)]
    fn level_floor(&self, slot: u32, filter: &NavMeshQueryFilter) -> Option<&LevelFloor> {
        let tile = self.tiles.get(slot as usize).filter(|tile| tile.surveyed.contains(&filter.area_mask))?;
        tile.floor.as_ref().filter(|floor| filter.allows(floor.area) && floor.gates.len() <= MOST_GATES)
    }
}

/// `None` if the link or the ground at its exit is gone.
fn cross_link(
    nav: &NavMesh,
    filter: &NavMeshQueryFilter,
    entry: Corner,
    exit: Option<Corner>,
    trace: &mut Trace,
) -> Option<()> {
    let (id, exit) = (entry.link?, nav.locate(exit?.position, filter).ok()?);
    let (link, length) = (nav.link(id)?, entry.position.distance(exit.position));
    let is_forward = (link.to - link.from).dot(exit.position - entry.position) >= 0.0;
    trace.crossings.push(Crossing {
        passage: Passage::Link(id),
        is_forward,
        distance: trace.length,
        along: 0.0,
    });
    trace.cost += length * link.cost.unwrap_or_else(|| nav.cost(filter, link.area));
    (trace.length, trace.corners) = (trace.length + length, trace.corners + 1);
    trace.end_at(exit);
    trace.work += LOCATE_WORK;
    Some(())
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use crate::gates::{GateMap, Passage, Trace};
    use crate::math::{flat, mix};
    use crate::{Level, NavMesh, NavMeshBuildSettings, NavMeshBuildSource, NavMeshQueryFilter, Pose};

    /// Pillars under a deck and others on it, a ramp up to that, and a bog.
    fn yard() -> Level {
        let mut level = Level::new();
        level.add_box([0.0, -0.5, 0.0], [70.0, 0.0, 90.0]).add_box([30.0, 3.5, 10.0], [60.0, 4.0, 80.0]);
        level.add_source(NavMeshBuildSource::cuboid([70.0, -0.5, 0.0], [90.0, 0.0, 90.0]).with_area(5));
        let ramp = [[15.0, 0.0, 40.0], [15.0, 0.0, 46.0], [30.0, 4.0, 46.0], [30.0, 4.0, 40.0]];
        level.add_source(NavMeshBuildSource::mesh(ramp, [[0, 1, 2], [0, 2, 3]]));
        for pillar in 0..90 {
            let [x, z] = [1, 1000].map(|salt| (mix(mix(pillar + salt)) % 870) as f32 * 0.1);
            let is_on_deck = pillar % 2 == 0 && (30.0..57.0).contains(&x) && (10.0..77.0).contains(&z);
            let foot = Vec3::new(x, if is_on_deck { 4.0 } else { 0.0 }, z);
            level.add_box(foot, foot + 3.0);
        }
        level
    }

    #[test]
    fn level_floors_give_the_trace_of_a_walk() {
        let settings = NavMeshBuildSettings::default().with_tile_size(64);
        let mut nav = NavMesh::bake(&yard(), &settings).unwrap();
        let surface = nav.surfaces().next().unwrap().0;
        let pose = Pose::at([100.0, 7.0, -40.0]).with_rotation(Quat::from_rotation_y(0.7));
        nav.set_surface_pose(surface, pose).unwrap();
        nav.set_area_cost(5, 3.0).unwrap();
        nav.update(0.0);
        let (gates, filter) = (GateMap::surveyed(&nav), NavMeshQueryFilter::default());
        let mut walked = gates.clone();
        walked.tiles.iter_mut().for_each(|tile| tile.floor = None);
        let (mut crossed, mut unwalked) = (0, 0);
        for seed in 0..400 {
            let [from, to] = [0, 1000].map(|more| nav.random_point(seed + more, &filter).unwrap());
            let path = nav.find_path(from.position, to.position, &filter).unwrap();
            let [mut quick, slow] = [&gates, &walked].map(|gates| {
                let (mut trace, route) = (Trace::default(), (from, path.corners()[1..].iter().copied()));
                gates.trace(&nav, &filter, route, (60.0, usize::MAX), |_| None, &mut trace);
                trace
            });
            let passages = |trace: &Trace| {
                Vec::from_iter(trace.crossings.iter().map(|one| (one.passage, one.is_forward)))
            };
            assert_eq!((passages(&quick), quick.corners), (passages(&slow), slow.corners), "{seed}");
            assert!((quick.cost - slow.cost).abs() < 0.05, "{seed}: {} {}", quick.cost, slow.cost);
            crossed += slow.crossings.len();
            unwalked += usize::from(quick.ground.position != quick.end);
            assert!(quick.find_ground(&nav, &filter).unwrap().position.distance(slow.end) < 0.05, "{seed}");
        }
        assert!(crossed > 1000 && unwalked > 100, "{crossed} {unwalked}");
    }

    /// Blocks on a grid have many corners in line, which legs graze.
    #[test]
    fn a_trace_reaches_the_end_and_finds_every_gate_that_its_legs_cross() {
        let cell = |index: u64| if mix(mix(index + 1)).is_multiple_of(5) { '@' } else { '.' };
        let rows: Vec<String> = (0..48).map(|z| (0..48).map(|x| cell(z * 48 + x)).collect()).collect();
        let map = format!("type octile\nheight 48\nwidth 48\nmap\n{}\n", rows.join("\n"));
        let settings = NavMeshBuildSettings::default().with_radius(0.25);
        let nav = NavMesh::bake(&Level::from_grid_map(&map).unwrap(), &settings).unwrap();
        let (gates, mut trace, filter) =
            (GateMap::surveyed(&nav), Trace::default(), NavMeshQueryFilter::default());
        let mut crossed = 0;
        for seed in 0..300 {
            let [from, to] = [0, 1000].map(|more| nav.random_point(seed + more, &filter).unwrap());
            let path = nav.find_path(from.position, to.position, &filter).unwrap();
            let (corners, reach) = (path.corners(), (f32::INFINITY, usize::MAX));
            gates.trace(&nav, &filter, (from, corners[1..].iter().copied()), reach, |_| None, &mut trace);
            assert!(
                trace.corners == corners.len() - 1 && (trace.cost - path.length()).abs() < 0.01,
                "{seed}"
            );
            for (leg, number) in
                corners.windows(2).flat_map(|leg| (0..gates.end()).map(move |number| (leg, number)))
            {
                let Some(gate) = gates.get(number) else { continue };
                let crossing = gate.crossing(flat(leg[0].position), flat(leg[1].position));
                if crossing.is_some_and(|(_, share, along)| {
                    (0.1..0.9).contains(&share) && (0.1..0.9).contains(&(along / gate.width))
                }) {
                    assert!(
                        trace.crossings.iter().any(|found| found.passage == Passage::Gate(number)),
                        "{seed}"
                    );
                    crossed += 1;
                }
            }
        }
        assert!(crossed > 1000, "{crossed}");
    }
}
