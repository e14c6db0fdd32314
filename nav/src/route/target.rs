//! How promising a route in the making is: the estimates of A* toward one point.

use glam::{Vec2, Vec3};

use super::frontier::{Aim, Crossing, Ground};
use super::landmarks::{LandmarkBounds, Landmarks};
use crate::ids::Place;
use crate::math::{max, min};
use crate::{Location, NavMesh};

/// Estimates are stretched by this much, which cuts off the many routes that are nearly as good.
const SHORT_WEIGHT: f32 = 1.001;
const LONG_WEIGHT: f32 = 1.06;
/// Landmarks and the long weight are for routes of more than this many voxels.
const LONG_ROUTE: f32 = 384.0;
/// With more connections than this, finding out whether one could be a short cut costs more than it saves.
const MAX_CONNECTIONS_CHECKED: usize = 512;

#[derive(Clone, Debug)]
pub(super) struct Target {
    pub at: Place,
    pub point: Vec2,
    surface: u32,
    position: Vec3,
    weight: f32,
    hidden: bool,
    bounds: Option<LandmarkBounds>,
    /// No route over a link costs less than this. Landmarks know nothing of links, so they may not
    /// raise an estimate above it.
    least_with_link: f32,
}

impl Target {
    pub fn new(Ground { nav, topology, .. }: Ground, from: Location, to: Location) -> Self {
        let (start, at) = (from.polygon.place(), to.polygon.place());
        let surface = nav.surface_at(nav.tile(at));
        let point = surface.frame.plan(to.position);
        let landmarks = surface.data.landmarks();
        let usable = nav.tile(start).surface == nav.tile(at).surface
            && topology.connections.len() <= MAX_CONNECTIONS_CHECKED;
        let straight = from.position.distance(to.position);
        let long = LONG_ROUTE * surface.settings().voxel_width();
        let bounds = usable.then(|| landmarks.bounds(nav.edges(at), point)).flatten();
        let least = bounds.as_ref().and_then(|goal| {
            nav.edges(start).iter().filter_map(|edge| landmarks.estimate(edge.landmark_row, goal)).reduce(min)
        });
        let hidden = least.is_some_and(|least| least > straight * 1.02 + long * 0.25);
        let bounds = bounds.filter(|_| max(straight, least.unwrap_or(0.0)) > long);
        let weight = if bounds.is_some() { LONG_WEIGHT } else { SHORT_WEIGHT };
        let over_link = topology.connections.iter().filter(|_| bounds.is_some()).map(|connection| {
            let [entry, exit] =
                connection.ends.map(|(at, point)| surface.frame.plan(nav.location(at, point).position));
            surface.frame.plan(from.position).distance(entry) + connection.length + exit.distance(point)
        });
        let least_with_link = over_link.fold(f32::INFINITY, min) * weight;
        Self {
            at,
            point,
            surface: nav.tile(at).surface,
            position: to.position,
            weight,
            hidden,
            bounds,
            least_with_link,
        }
    }

    /// Whether the landmarks prove that something is in the way.
    pub fn is_hidden(&self) -> bool {
        self.hidden
    }

    #[inline(always)]
    fn seen_from(&self, nav: &NavMesh, at: Place) -> Vec2 {
        let tile = nav.tile(at);
        if tile.surface == self.surface { self.point } else { nav.frame(tile).plan(self.position) }
    }
}

/// A target with the landmarks of its surface at hand.
pub(super) struct Guided<'a> {
    target: &'a Target,
    landmarks: &'a Landmarks,
}

impl<'a> Guided<'a> {
    pub fn new(nav: &'a NavMesh, target: &'a Target) -> Self {
        Self { target, landmarks: nav.surface_at(nav.tile(target.at)).data.landmarks() }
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
}

impl Aim for Guided<'_> {
    const CONNECTION_END: usize = 0;
    const REOPENS: bool = false;

    #[inline(always)]
    fn rank_edge(&self, nav: &NavMesh, crossing: &Crossing) -> (f32, f32) {
        let target = self.target;
        let goal = target.seen_from(nav, crossing.from);
        let bounds = target.bounds.as_ref().filter(|_| nav.tile(crossing.from).surface == target.surface);
        let estimates = match (bounds, crossing.rows) {
            (Some(goal), [right, left]) => {
                Some([self.landmarks.estimate(right, goal), self.landmarks.estimate(left, goal)])
            }
            (None, _) => None,
        };
        let rank = match estimates {
            None => self.as_the_crow_flies(crossing, goal),
            Some([Some(right), Some(left)]) => {
                let straight = [crossing.right.distance(goal), crossing.left.distance(goal)];
                if right + left <= straight[0] + straight[1] {
                    self.as_the_crow_flies(crossing, goal)
                } else {
                    let rank = self.by_landmarks(crossing, [max(right, straight[0]), max(left, straight[1])]);
                    if rank <= target.least_with_link {
                        rank
                    } else {
                        max(self.as_the_crow_flies(crossing, goal), target.least_with_link)
                    }
                }
            }
            // A corner that carving made: the route is no better than it was a step ago.
            Some(_) => max(
                self.as_the_crow_flies(crossing, goal),
                min(crossing.parent_score, target.least_with_link),
            ),
        };
        (rank, rank)
    }

    fn rank_point(&self, nav: &NavMesh, at: Place, point: Vec2, cost: f32) -> f32 {
        cost + point.distance(self.target.seen_from(nav, at)) * self.target.weight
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
