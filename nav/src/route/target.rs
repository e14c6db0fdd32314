//! How promising a route in the making is: the estimates of A* toward one point.

use glam::{Vec2, Vec3};

use super::frontier::{Aim, Crossing};
use super::landmarks::Landmarks;
use super::short_cuts::{Waypoint, Ways};
use super::{LONG_ROUTE, LONG_WEIGHT};
use crate::ids::Place;
use crate::math::{max, min};
use crate::{Location, NavMesh};

/// Estimates are stretched by at least this much, which cuts off the many routes that are nearly as good.
const SHORT_WEIGHT: f32 = 1.001;

#[derive(Clone, Debug)]
pub(super) struct Target {
    pub at: Place,
    /// It has bounds if the landmarks guide the search.
    pub goal: Waypoint,
    surface: u32,
    position: Vec3,
    weight: f32,
    hidden: bool,
}

impl Target {
    pub fn new(nav: &NavMesh, from: Location, to: Location) -> Self {
        let (start, at) = (from.polygon.place(), to.polygon.place());
        let surface = nav.surface_at(nav.tile(at));
        let point = surface.frame.plan(to.position);
        let landmarks = surface.data.landmarks();
        let usable = nav.tile(start).surface == nav.tile(at).surface;
        let straight = from.position.distance(to.position);
        let long = LONG_ROUTE * surface.settings().voxel_width();
        let bounds = usable.then(|| landmarks.bounds(nav.edges(at), point)).flatten();
        let least = bounds.as_ref().and_then(|goal| {
            nav.edges(start).iter().filter_map(|edge| landmarks.estimate(edge.landmark_row, goal)).reduce(min)
        });
        let hidden = least.is_some_and(|least| least > straight * 1.02 + long * 0.25);
        let total = max(straight, least.unwrap_or(0.0));
        let goal = Waypoint { point, bounds: bounds.filter(|_| total > long), rest: 0.0, total };
        let weight = if goal.bounds.is_some() { LONG_WEIGHT } else { SHORT_WEIGHT };
        Self { at, goal, surface: nav.tile(at).surface, position: to.position, weight, hidden }
    }

    /// Whether the landmarks prove that something is in the way.
    pub fn is_hidden(&self) -> bool {
        self.hidden
    }

    #[inline(always)]
    fn seen_from(&self, nav: &NavMesh, at: Place) -> Vec2 {
        let tile = nav.tile(at);
        if tile.surface == self.surface { self.goal.point } else { nav.frame(tile).plan(self.position) }
    }
}

/// Ranks that are raised to one floor keep their order, or the first to reach an edge would win it whatever its cost.
#[inline(always)]
fn at_least(rank: f32, floor: f32) -> f32 {
    max(rank, floor + (rank - floor) / 64.0)
}

/// A target with the landmarks of its surface and the short cuts at hand.
pub(super) struct Guided<'a> {
    target: &'a Target,
    landmarks: &'a Landmarks,
    ways: &'a Ways,
}

impl<'a> Guided<'a> {
    pub fn new(nav: &'a NavMesh, target: &'a Target, ways: &'a Ways) -> Self {
        Self { target, ways, landmarks: nav.surface_at(nav.tile(target.at)).data.landmarks() }
    }

    #[inline(always)]
    fn is_guided(&self, nav: &NavMesh, at: Place) -> bool {
        self.target.goal.bounds.is_some() && nav.tile(at).surface == self.target.surface
    }

    #[inline(always)]
    fn as_the_crow_flies(&self, crossing: &Crossing, goal: Vec2) -> f32 {
        let Crossing { pivots, cone, left, right, normal, rate, .. } = *crossing;
        let point = cone.crossing(pivots, [left, right], normal, goal);
        cone.cost_to(pivots, point, rate) + point.distance(goal) * self.target.weight
    }

    /// The least total over the edge, with the rest of the way taken as linear between its ends.
    #[inline(always)]
    fn by_landmarks(&self, crossing: &Crossing, [at_right, at_left]: [f32; 2]) -> f32 {
        let Crossing { pivots, cone, left, right, normal, rate, .. } = *crossing;
        let tangent = normal.perp();
        let length = max(tangent.dot(left - right), 1e-6);
        let slope = ((at_left - at_right) / length).clamp(-0.999, 0.999);
        let apex = cone.apex(pivots);
        let (foot, before) = (tangent.dot(apex - right), normal.dot(right - apex).abs());
        let along = (foot - slope * before / (1.0 - slope * slope).sqrt()).clamp(0.0, length);
        let rest = at_right + (at_left - at_right) * (along / length);
        cone.cost_to(pivots, right + tangent * along, rate) + rest * self.target.weight
    }

    /// The rank of a route that walks on to `waypoint`. `None` at a corner that carving made.
    #[inline(always)]
    fn by_way_of(&self, crossing: &Crossing, waypoint: &Waypoint) -> Option<f32> {
        let walk = match &waypoint.bounds {
            None => self.as_the_crow_flies(crossing, waypoint.point),
            Some(bounds) => {
                let right = self.landmarks.estimate(crossing.rows[0], bounds)?;
                let left = self.landmarks.estimate(crossing.rows[1], bounds)?;
                let straight =
                    [crossing.right.distance(waypoint.point), crossing.left.distance(waypoint.point)];
                if right + left <= straight[0] + straight[1] {
                    self.as_the_crow_flies(crossing, waypoint.point)
                } else {
                    self.by_landmarks(crossing, [max(right, straight[0]), max(left, straight[1])])
                }
            }
        };
        Some(walk + waypoint.rest * self.target.weight)
    }

    #[inline(never)]
    fn with_short_cuts(&self, crossing: &Crossing, mut rank: f32) -> f32 {
        let (ways, weight) = (self.ways, self.target.weight);
        let [at_right, at_left] = crossing.cone.end_costs(crossing.pivots);
        let (middle, half) =
            (crossing.left.midpoint(crossing.right), crossing.left.distance(crossing.right) * 0.5);
        // No point of the edge is further than that from its middle, or than twice that from its ends.
        let least = (at_right + at_left) * 0.5 - half * (crossing.rate + weight);
        for waypoint in &ways.waypoints {
            if waypoint.total >= rank {
                break;
            }
            if least + (middle.distance(waypoint.point) + waypoint.rest) * weight < rank {
                rank = min(rank, self.by_way_of(crossing, waypoint).unwrap_or(rank));
            }
        }
        rank
    }
}

impl Aim for Guided<'_> {
    const CONNECTION_END: usize = 0;
    const REOPENS: bool = false;

    #[inline(always)]
    fn rank_edge(&self, nav: &NavMesh, crossing: &Crossing) -> (f32, f32) {
        let target = self.target;
        let straight = || self.as_the_crow_flies(crossing, target.seen_from(nav, crossing.from));
        let most = self.ways.least_otherwise * target.weight;
        let rank = match self.is_guided(nav, crossing.from).then(|| self.by_way_of(crossing, &target.goal)) {
            None => straight(),
            Some(Some(rank)) => {
                let rank =
                    if self.ways.waypoints.is_empty() { rank } else { self.with_short_cuts(crossing, rank) };
                if rank <= most { rank } else { at_least(straight(), most) }
            }
            // The route is no better than it was a step ago.
            Some(None) => max(straight(), min(crossing.parent_score, most)),
        };
        (rank, rank)
    }

    fn rank_point(&self, nav: &NavMesh, at: Place, point: Vec2, cost: f32) -> f32 {
        let (target, tile) = (self.target, nav.tile(at));
        let straight = cost + point.distance(target.seen_from(nav, at)) * target.weight;
        // Carved corners inherit this rank. A low one would let them close edges ahead of better routes.
        let bounds = match &tile.shape {
            Some(shape) if self.is_guided(nav, at) && !shape.cuts.is_empty() => {
                self.landmarks.baked_bounds(shape, at.polygon, point)
            }
            _ if self.is_guided(nav, at) => self.landmarks.bounds(nav.edges(at), point),
            _ => return straight,
        };
        let waypoints = self.ways.waypoints.iter().chain([&target.goal]);
        let rest = waypoints
            .map(|to| to.walk_from(self.landmarks, point, &bounds) + to.rest)
            .fold(f32::INFINITY, min);
        let (rank, most) = (cost + rest * target.weight, self.ways.least_otherwise * target.weight);
        if rank <= most { rank } else { at_least(straight, most) }
    }

    fn heading(&self, nav: &NavMesh, at: Place) -> Option<Vec2> {
        Some(self.target.seen_from(nav, at))
    }

    #[inline(always)]
    fn wants_tile(&self, slot: u32) -> bool {
        slot == self.target.at.tile
    }

    #[inline(always)]
    fn wants(&self, polygon: Place) -> bool {
        polygon == self.target.at
    }
}
