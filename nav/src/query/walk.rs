//! Following a straight line from polygon to polygon.
//!
//! Routes touch wall corners and run along walls, where an exact test would go either way. So the
//! line has a width, the tile's tolerance: it may pass through every open edge that it touches.

use glam::{Vec2, Vec3};
use prefetch_index::prefetch_index;
use smallvec::SmallVec;

use super::line::{Line, Meeting};
use super::{Location, NavMeshHit, Sight};
use crate::ids::Place;
use crate::math::{flat, max, min};
use crate::{NavMesh, NavMeshQueryFilter, QueryError};

/// How a straight walk ended.
pub(crate) struct Walk {
    /// The last polygon.
    pub at: Place,
    pub end: End,
    /// The metres walked, weighted by area costs.
    pub cost: f32,
    /// The number of polygons looked at.
    pub work: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum End {
    Inside,
    /// Within the tolerance of the polygon's outline, perhaps outside it.
    OnEdge,
    /// Stopped after this many metres by a wall with this outward normal.
    Wall(f32, Vec2),
}

/// A polygon that the line has entered, how far along, and at what cost so far.
#[derive(Clone, Copy)]
struct Entry {
    at: Place,
    came_from: Place,
    along: f32,
    cost: f32,
}

impl NavMesh {
    /// Walks in a straight line. `Some` if that reaches `to`, on the floor that `to` is on: within
    /// half the agent's height. Grazing a wall within about a millimetre does not block the walk.
    #[doc(alias = "line_of_sight", alias = "linecast", alias = "can_walk_straight")]
    pub fn sight(&self, from: Location, to: impl Into<Vec3>, filter: &NavMeshQueryFilter) -> Option<Sight> {
        self.sight_counting(from, to.into(), filter).0
    }

    /// Also returns the number of polygons looked at.
    pub(crate) fn sight_counting(
        &self,
        from: Location,
        to: Vec3,
        filter: &NavMeshQueryFilter,
    ) -> (Option<Sight>, u32) {
        let Some((tile, at)) = self.resolve(from.polygon) else { return (None, 0) };
        let surface = self.surface_at(tile);
        let target = surface.frame.local(to);
        let walk = self.walk(at, surface.frame.plan(from.position), flat(target), filter, true);
        let arrived = || {
            let rise = self.tile(walk.at).height(walk.at.polygon, flat(target)) - target.y;
            rise.abs() <= surface.settings().height * 0.5
        };
        let seen = !matches!(walk.end, End::Wall(..)) && arrived();
        (seen.then(|| Sight { cost: walk.cost, end: self.location(walk.at, flat(target)) }), walk.work)
    }

    /// Walks in a straight line along the surface, from `from` toward the point above or below `to`,
    /// until it gets there or meets a wall. [`NavMeshHit::blocked`] tells which.
    ///
    /// It follows the ground, up slopes too. For a ray through the air, as from a camera, use
    /// [`pick`](Self::pick).
    ///
    /// ```
    /// # use throng_nav::{Level, NavMesh, NavMeshBuildSettings, NavMeshQueryFilter};
    /// # let mut level = Level::new();
    /// # level.add_box([-10.0, -0.5, -10.0], [10.0, 0.0, 10.0]);
    /// level.add_box([3.0, 0.0, -4.0], [4.0, 3.0, 4.0]); // a wall on a floor of 20 m
    /// let nav = NavMesh::bake(&level, &NavMeshBuildSettings::default())?;
    /// let hit = nav.raycast([0.0, 0.0, 1.0], [8.0, 0.0, 1.0], &NavMeshQueryFilter::default())?;
    /// assert!(hit.blocked);
    /// assert!((hit.distance - 2.5).abs() < 0.01); // one radius before the wall
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a point is not finite, or `from` is too far from the mesh.
    pub fn raycast(
        &self,
        from: impl Into<Vec3>,
        to: impl Into<Vec3>,
        filter: &NavMeshQueryFilter,
    ) -> Result<NavMeshHit, QueryError> {
        let (from, to) = (self.locate(from, filter)?, to.into());
        let at = from.polygon.place();
        let frame = self.frame(self.tile(at));
        let (start, target) = (frame.plan(from.position), frame.plan(to));
        if !start.distance(target).is_finite() || !to.is_finite() {
            return Err(QueryError::NotFinite);
        }
        let walk = self.walk(at, start, target, filter, false);
        let (end, wall) = match walk.end {
            End::Wall(along, normal) => (start + (target - start).normalize_or_zero() * along, Some(normal)),
            _ => (target, None),
        };
        Ok(self.hit(from.position, walk.at, self.tile(walk.at).nearest(walk.at.polygon, end), wall))
    }

    /// With `settle`, the first polygon whose outline is within the tolerance of `end` will do.
    pub(crate) fn walk(
        &self,
        at: Place,
        start: Vec2,
        end: Vec2,
        filter: &NavMeshQueryFilter,
        settle: bool,
    ) -> Walk {
        self.walk_visiting(at, start, end, filter, settle, |_, _| true)
    }

    /// Also calls `visit` with each polygon that the line touches and the metres to it, and gives up if that says no.
    #[inline(always)]
    pub(crate) fn walk_visiting(
        &self,
        at: Place,
        start: Vec2,
        end: Vec2,
        filter: &NavMeshQueryFilter,
        settle: bool,
        mut visit: impl FnMut(Place, f32) -> bool,
    ) -> Walk {
        let length = start.distance(end);
        let direction = if length > 1e-9 { (end - start) / length } else { Vec2::X };
        let mut result = Walk { at, end: End::Wall(0.0, direction), cost: 0.0, work: 0 };
        if !length.is_finite() {
            return result;
        }
        let (mut farthest_wall, mut least_miss) = (f32::NEG_INFINITY, f32::INFINITY);
        // The polygons met since the walk last made headway; only among these can it go in circles.
        let mut recent: SmallVec<[Place; 32]> = SmallVec::new();
        let mut others: SmallVec<[Entry; 16]> = SmallVec::new();
        let mut next = Some(Entry { at, came_from: Place::NONE, along: 0.0, cost: 0.0 });
        // After a clean crossing, the edge by which it came is known to lie before the end.
        let (mut headway, mut came_cleanly) = (0.0, false);
        while let Some(entry) = next.take().or_else(|| others.pop()) {
            let tile = self.tile(entry.at);
            let tolerance = tile.tolerance;
            if entry.along > headway + 4.0 * tolerance && others.is_empty() {
                recent.clear();
                headway = entry.along;
            }
            if recent.contains(&entry.at) {
                continue;
            }
            recent.push(entry.at);
            result.work += 1;
            let polygon = &tile.polygons[entry.at.polygon as usize];
            let edges = tile.edges_of(polygon);
            // They arrive while `visit` waits for what it reads.
            [0, 2, 4].into_iter().for_each(|edge| prefetch_index(edges, edge));
            if !visit(entry.at, entry.along) {
                break;
            }

            let mut rate = self.cost(filter, polygon.area);
            let line = Line { start, direction, tolerance };
            // Most polygons are crossed cleanly or hold the end, which needs none of the care below.
            if let Some([back, onward]) = line.clean_cut(edges) {
                let way_out = line.meet(onward);
                let (behind, before_end) = (entry.along - 2.0 * tolerance, length - tolerance);
                let is_way_back = back.0.is_open(filter.area_mask) & (back.0.to == entry.came_from);
                let is_past = is_way_back & came_cleanly || {
                    let way_in = line.meet(back);
                    ((way_in.last < behind) | is_way_back) & (way_in.last < before_end)
                };
                let cost_at = |along: f32| entry.cost + (along - entry.along) * rate;
                if is_past & (way_out.first > length + tolerance) {
                    return Walk { at: entry.at, end: End::Inside, cost: cost_at(length), ..result };
                }
                let leads_on = onward.0.is_open(filter.area_mask) & (onward.0.to != entry.came_from);
                if is_past & leads_on & (way_out.last >= behind) & (way_out.last < before_end) {
                    let along = min(max(entry.along, way_out.crossing), length);
                    next = Some(Entry { at: onward.0.to, came_from: entry.at, along, cost: cost_at(along) });
                    came_cleanly = true;
                    continue;
                }
            }
            came_cleanly = false;
            let (mut enters, mut leaves, mut grazes_end) = (f32::INFINITY, f32::NEG_INFINITY, false);
            let waiting = others.len();
            for (this, following) in line.edges_on(edges) {
                let Meeting { sides: [side_a, side_b], crossing, first, last } = line.meet((this, following));
                if side_a <= 0.0 && side_b > 0.0 {
                    leaves = max(leaves, crossing);
                } else if side_a > 0.0 && side_b <= 0.0 {
                    enters = min(enters, crossing);
                }
                if last < entry.along - 2.0 * tolerance || first > length + tolerance {
                    continue;
                }
                grazes_end |= last >= length - tolerance;
                let alongside = max(side_a.abs(), side_b.abs()) <= tolerance;
                if !this.is_open(filter.area_mask) {
                    let faces_line = !alongside && side_b > side_a;
                    if faces_line && crossing > farthest_wall && result.end != End::OnEdge {
                        farthest_wall = crossing;
                        result = Walk {
                            at: entry.at,
                            end: End::Wall(crossing.clamp(0.0, length), this.normal),
                            ..result
                        };
                    }
                    continue;
                }
                if alongside && last - first > 8.0 * tolerance {
                    // A walk along the border of two areas pays for the cheaper.
                    rate = min(rate, self.cost(filter, this.to_area));
                }
                if this.to != entry.came_from {
                    let along = max(entry.along, if alongside { first } else { crossing });
                    let mut onward =
                        Entry { at: this.to, came_from: entry.at, along: min(along, length), cost: 0.0 };
                    match &mut next {
                        None => next = Some(onward),
                        Some(best) => {
                            if onward.along > best.along {
                                std::mem::swap(best, &mut onward);
                            }
                            others.push(onward);
                        }
                    }
                }
            }
            let cost_at = |along: f32| entry.cost + (along - entry.along) * rate;
            let inside = enters <= length && length <= leaves;
            // A move ends on the polygon that it comes nearest to, or it would be pulled back round a corner.
            let is_nearer = grazes_end && !inside && !settle && {
                let miss = tile.nearest(entry.at.polygon, end).distance_squared(end);
                least_miss = min(least_miss, miss);
                miss <= least_miss
            };
            if inside || is_nearer || grazes_end && settle {
                let end = if inside { End::Inside } else { End::OnEdge };
                result = Walk { at: entry.at, end, cost: cost_at(length), ..result };
                if inside || settle {
                    break;
                }
            }
            next.iter_mut()
                .chain(&mut others[waiting..])
                .for_each(|onward| onward.cost = cost_at(onward.along));
        }
        result
    }
}

/// The walk to the point above or below `to`, and where that is in the surface's plane, if no wall stops it.
#[inline]
fn open_walk(nav: &NavMesh, from: Location, to: Vec3, filter: &NavMeshQueryFilter) -> Option<(Walk, Vec2)> {
    let (tile, at) = nav.resolve(from.polygon)?;
    let [start, end] = [from.position, to].map(|point| nav.frame(tile).plan(point));
    let walk = nav.walk(at, start, end, filter, true);
    (!matches!(walk.end, End::Wall(..))).then_some((walk, end))
}

/// Whether a straight walk gets to the point above or below `to`.
pub fn is_walkable(nav: &NavMesh, from: Location, to: Vec3, filter: &NavMeshQueryFilter) -> bool {
    open_walk(nav, from, to, filter).is_some()
}

/// [`NavMesh::sight`], to whichever floor the walk leads to.
pub fn walk_straight(nav: &NavMesh, from: Location, to: Vec3, filter: &NavMeshQueryFilter) -> Option<Sight> {
    open_walk(nav, from, to, filter)
        .map(|(walk, end)| Sight { cost: walk.cost, end: nav.location(walk.at, end) })
}
