//! Links that lead further than the landmarks allow for, and how a search takes them into its estimates.
//!
//! Landmarks bound a walk. A route is a chain of walks and short cuts, so what is left of it is at least the walk to
//! the goal, or the walk to some short cut and what is left from there.

use glam::Vec2;

use super::frontier::Ground;
use super::landmarks::{LandmarkBounds, Landmarks};
use crate::ids::Place;
use crate::math::{max, min};
use crate::mesh::Connection;
use crate::{Location, NavMesh};

/// A link that saves fewer voxels counts as a walk. The stretch of the estimates gives as much away on the shortest
/// route that landmarks guide.
const LEAST_SAVING: f32 = super::LONG_ROUTE * (super::LONG_WEIGHT - 1.0);

/// Short cuts are looked into if a route over them could be at most this many times the estimate of the walk.
const FURTHEST: f32 = 1.3;

/// Each slows every step of a search, so with more than this the straight line is the better guide.
const MOST_WAYPOINTS: usize = 24;

/// Short cuts that can be looked at in the time of one expansion.
const LOOKS_PER_WORK: usize = 16;

/// A connection that starts on a surface with landmarks, and leaves that or saves a long walk on it.
#[derive(Clone, Debug)]
pub(crate) struct ShortCut {
    pub connection: Connection,
    /// The slots of the surfaces at its ends, and where those ends lie among their landmarks.
    surfaces: [u32; 2],
    bounds: [Option<LandmarkBounds>; 2],
}

impl ShortCut {
    pub fn of(nav: &NavMesh, connection: &Connection) -> Option<Self> {
        let surface = nav.surface_at(nav.tile(connection.ends[0].0));
        let landmarks = Some(surface.data.landmarks()).filter(|landmarks| !landmarks.is_empty())?;
        let surfaces = connection.ends.map(|(at, _)| nav.tile(at).surface);
        let bounds_at = |(at, point): (Place, Vec2)| {
            let tile = Some(nav.tile(at)).filter(|tile| tile.surface == surfaces[0])?;
            landmarks.baked_bounds(tile.shape.as_ref()?, at.polygon, point)
        };
        let bounds = connection.ends.map(bounds_at);
        let longest_walk = connection.length + LEAST_SAVING * surface.settings().voxel_width();
        let is_walk =
            matches!(&bounds, [Some(entry), Some(exit)] if landmarks.between(entry, exit) <= longest_walk);
        (!is_walk).then_some(Self { connection: *connection, surfaces, bounds })
    }
}

/// A point of the goal's surface that a route may walk to: the goal itself, or the entry of a short cut.
#[derive(Clone, Copy, Debug)]
pub(super) struct Waypoint {
    pub point: Vec2,
    pub bounds: Option<LandmarkBounds>,
    /// The least cost from there to the goal, and of a whole route that way.
    pub rest: f32,
    pub total: f32,
}

impl Waypoint {
    /// The least walk from another point.
    pub fn walk_from(&self, landmarks: &Landmarks, point: Vec2, bounds: &Option<LandmarkBounds>) -> f32 {
        let both = self.bounds.as_ref().zip(bounds.as_ref());
        max(self.point.distance(point), both.map_or(0.0, |(own, other)| landmarks.between(own, other)))
    }
}

/// The short cuts that matter to one search.
#[derive(Clone, Debug)]
pub(super) struct Ways {
    /// In the order of their totals.
    pub waypoints: Vec<Waypoint>,
    /// No route over one that is not listed costs less.
    pub least_otherwise: f32,
    open: Vec<Candidate>,
}

#[derive(Clone, Debug)]
struct Candidate {
    /// Among the mesh's short cuts.
    number: usize,
    fare: f32,
    /// The straight line from the start to its entry.
    before: f32,
    /// The least cost from its entry: over it, as far as that is known, and on foot.
    rest: f32,
    on_foot: f32,
}

impl Default for Ways {
    fn default() -> Self {
        Self { waypoints: Vec::new(), least_otherwise: f32::INFINITY, open: Vec::new() }
    }
}

impl Ways {
    /// Works back from the goal, if landmarks guide the search there. `goal.total` is the least walk between the ends.
    /// Returns the work that this took.
    pub fn find(
        &mut self,
        Ground { nav, topology, filter, .. }: Ground,
        [from, to]: [Location; 2],
        goal: &Waypoint,
    ) -> u32 {
        let Self { waypoints, least_otherwise, open } = self;
        waypoints.clear();
        open.clear();
        *least_otherwise = f32::INFINITY;
        if goal.bounds.is_none() || topology.short_cuts.is_empty() {
            return 0;
        }
        let tile = nav.tile(to.polygon.place());
        let (landmarks, start) = (nav.surface_at(tile).data.landmarks(), nav.frame(tile).plan(from.position));
        let furthest = goal.total * FURTHEST;
        for (number, short_cut) in
            topology.short_cuts.iter().enumerate().filter(|own| own.1.surfaces[0] == tile.surface)
        {
            let ShortCut { connection, surfaces, bounds } = short_cut;
            let [(_, entry), (at, exit)] = connection.ends;
            let fare = connection.fare(nav, filter);
            let after = match surfaces[0] == surfaces[1] {
                true => exit.distance(goal.point),
                false => nav.location(at, exit).position.distance(to.position),
            };
            let before = start.distance(entry);
            if before + fare + after > furthest {
                *least_otherwise = min(*least_otherwise, before + fare + after);
            } else if connection.is_open(nav, filter, 1) {
                let walk =
                    |point, bounds: &Option<_>| bounds.map(|_| goal.walk_from(landmarks, point, bounds));
                let rest = fare + walk(exit, &bounds[1]).unwrap_or(after);
                let on_foot = walk(entry, &bounds[0]).unwrap_or(f32::INFINITY);
                open.push(Candidate { number, fare, before, rest, on_foot });
            }
        }
        let mut looks = topology.short_cuts.len();
        loop {
            looks += open.len();
            let total = |&index: &usize| open[index].before + open[index].rest;
            // One that is no better than walking on lowers no estimate.
            let useful = (0..open.len()).filter(|&index| open[index].rest < open[index].on_foot);
            let Some(best) = useful.min_by(|a, b| total(a).total_cmp(&total(b))) else { break };
            let total = total(&best);
            if total > furthest || waypoints.len() == MOST_WAYPOINTS {
                *least_otherwise = min(*least_otherwise, total);
                break;
            }
            let Candidate { number, rest, .. } = open.swap_remove(best);
            let short_cut = &topology.short_cuts[number];
            let waypoint =
                Waypoint { point: short_cut.connection.ends[0].1, bounds: short_cut.bounds[0], rest, total };
            for other in open.iter_mut() {
                let ShortCut { connection: Connection { ends, .. }, bounds, .. } =
                    &topology.short_cuts[other.number];
                let via = |end: usize| waypoint.walk_from(landmarks, ends[end].1, &bounds[end]) + rest;
                other.on_foot = if bounds[0].is_some() { min(other.on_foot, via(0)) } else { other.on_foot };
                other.rest =
                    if bounds[1].is_some() { min(other.rest, other.fare + via(1)) } else { other.rest };
            }
            waypoints.push(waypoint);
        }
        (looks / LOOKS_PER_WORK) as u32
    }
}
