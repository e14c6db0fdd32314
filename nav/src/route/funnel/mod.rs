//! From a corridor of polygons to the corners of the shortest way through it.

mod corridor;

use glam::Vec2;

use super::Corner;
use crate::ids::Place;
use crate::math::{cross, segment_distance_squared};
use crate::mesh::{Connection, Edge};
use crate::{NavMesh, NavMeshQueryFilter};

/// Rounds of moving a corridor off the corners that are no walls, and of shifting its cost bends.
const MAX_ROUNDS: usize = 64;
const MAX_BEND_ROUNDS: usize = 12;

/// An edge that a corridor crosses. Index 0 is its left end and 1 its right.
#[derive(Clone, Copy, Debug)]
pub(super) struct Portal {
    ends: [Vec2; 2],
    at_wall: [bool; 2],
    from: Place,
    into: Place,
    /// Where the route crosses, if the cost changes here.
    bend: Option<Vec2>,
}

impl Portal {
    /// Edge `number` of polygon `from`, crossed outward.
    #[inline]
    pub fn new(from: Place, edges: &[Edge], number: usize) -> Self {
        let (edge, following) = (&edges[number], edges.get(number + 1).unwrap_or(&edges[0]));
        Self {
            ends: [following.a, edge.a],
            at_wall: [following.at_wall, edge.at_wall],
            from,
            into: edge.to,
            bend: None,
        }
    }

    /// A portal of a corridor that is never moved, and so needs to know nothing of what lies round it.
    pub fn fixed(from: Place, [right, left]: [Vec2; 2]) -> Self {
        Self { ends: [left, right], at_wall: [true; 2], from, into: Place::NONE, bend: None }
    }

    #[inline]
    pub fn reversed(self) -> Self {
        let Self { ends: [left, right], at_wall: [at_left, at_right], from, into, bend } = self;
        Self { ends: [right, left], at_wall: [at_right, at_left], from: into, into: from, bend }
    }
}

/// A corner of the route: an end of a portal or, with no side, a cost bend on it.
#[derive(Clone, Copy, Debug)]
struct Turn {
    point: Vec2,
    portal: usize,
    side: Option<usize>,
}

/// Builds a route from its start, portal by portal and connection by connection.
#[derive(Clone, Debug, Default)]
pub(super) struct Funnel {
    pub corners: Vec<Corner>,
    /// The portals since the start or the last connection.
    pub portals: Vec<Portal>,
    spare: Vec<Portal>,
    turns: Vec<Turn>,
    start: Vec2,
    /// Portals looked at since `begin`.
    pub effort: u32,
    /// Whether the route is the shortest through exactly these portals, whatever the ground costs.
    keeps_corridor: bool,
}

impl Funnel {
    pub fn begin(&mut self, start: Vec2) {
        self.corners.clear();
        self.portals.clear();
        self.start = start;
        self.effort = 0;
        self.keeps_corridor = false;
    }

    /// Begins a route that is straightened as Detour's `findStraightPath` does it.
    pub fn begin_in_fixed_corridor(&mut self, start: Vec2) {
        self.begin(start);
        self.keeps_corridor = true;
    }

    pub fn cross_connection(&mut self, nav: &NavMesh, filter: &NavMeshQueryFilter, connection: &Connection) {
        let [(entry_polygon, entry), (exit_polygon, exit)] = connection.ends;
        self.finish(nav, filter, entry_polygon, entry);
        if let Some(last) = self.corners.last_mut() {
            last.link = Some(connection.link);
        }
        self.corners.push(Corner { position: nav.location(exit_polygon, exit).position, link: None });
        self.start = exit;
    }

    /// Adds the corners from the start or the last connection up to and including `end`.
    pub fn finish(&mut self, nav: &NavMesh, filter: &NavMeshQueryFilter, at: Place, end: Vec2) {
        let tolerance = nav.tile(at).tolerance;
        let rate = |at: Place| nav.cost(filter, nav.area(at));
        let mut has_bends = false;
        if !self.keeps_corridor && nav.areas().count_ones() > 1 {
            for portal in self.portals.iter_mut().filter(|portal| rate(portal.from) != rate(portal.into)) {
                portal.bend = Some((portal.ends[0] + portal.ends[1]) * 0.5);
                has_bends = true;
            }
        }
        self.turns.clear();
        for round in 1..=MAX_ROUNDS {
            self.pull(end, tolerance);
            if round == MAX_ROUNDS || self.keeps_corridor {
                break;
            }
            let shifted = has_bends && round < MAX_BEND_ROUNDS && self.shift_bends(end, rate);
            match self.leave_open_corners(nav, filter, end, tolerance) {
                _ if shifted => self.turns.clear(),
                // The turn before a change may have come loose; those before it hold.
                Some(changed) => {
                    let untouched = self.turns.partition_point(|turn| turn.portal < changed);
                    self.turns.truncate(untouched.saturating_sub(1));
                }
                None => break,
            }
        }
        if has_bends {
            self.take_short_cuts(nav, filter, at, end);
        }
        let mut previous = self.start;
        for (index, turn) in self.turns.iter().enumerate() {
            let next = self.turns.get(index + 1).map_or(end, |next| next.point);
            if bends(previous, turn.point, next, tolerance) {
                let position = nav.location(self.portals[turn.portal].from, turn.point).position;
                self.corners.push(Corner { position, link: None });
                previous = turn.point;
            }
        }
        let position = nav.location(at, end).position;
        // A route that ends on a link's exit has that corner already.
        if !self.portals.is_empty() || self.corners.last().is_none_or(|last| last.position != position) {
            self.corners.push(Corner { position, link: None });
        }
        self.portals.clear();
    }

    /// Runs the funnel from the last turn on, and from each cost bend to the next.
    fn pull(&mut self, end: Vec2, tolerance: f32) {
        let (mut start, mut first) =
            self.turns.last().map_or((self.start, 0), |turn| (turn.point, turn.portal + 1));
        let remaining = first..self.portals.len();
        for portal in remaining {
            if let Some(point) = self.portals[portal].bend {
                self.pull_span(start, first..portal, point, tolerance);
                self.turns.push(Turn { point, portal, side: None });
                (start, first) = (point, portal + 1);
            }
        }
        self.pull_span(start, first..self.portals.len(), end, tolerance);
    }

    fn pull_span(&mut self, mut apex: Vec2, mut span: std::ops::Range<usize>, end: Vec2, tolerance: f32) {
        // A portal that touches the apex or the end has no left and right as seen from there.
        let touches = |portal: &Portal, point: Vec2| {
            portal.ends.contains(&point)
                || segment_distance_squared(point, portal.ends[0], portal.ends[1])
                    <= tolerance * tolerance * 0.25
        };
        while !span.is_empty() && touches(&self.portals[span.end - 1], end) {
            span.end -= 1;
        }
        'apex: loop {
            while !span.is_empty() && touches(&self.portals[span.start], apex) {
                span.start += 1;
            }
            if span.is_empty() {
                return;
            }
            // Each side's ray from the apex, and the portal that it comes from.
            let mut rays = self.portals[span.start].ends.map(|point| (point - apex, span.start));
            for index in span.start + 1..=span.end {
                self.effort += 1;
                let ends = if index < span.end { self.portals[index].ends } else { [end; 2] };
                for (side, sign) in [(0, 1.0), (1, -1.0)] {
                    let (ray, (other, portal)) = (ends[side] - apex, rays[1 - side]);
                    if sign * cross(rays[side].0, ray) > 0.0 {
                        continue;
                    }
                    let past = -sign * cross(other, ray);
                    // A portal seen edge-on can seem to cross the other side before reaching it.
                    let by_rounding = || {
                        let reach = other.length_squared();
                        ray.length_squared() < reach && past * past <= tolerance * tolerance * 0.25 * reach
                    };
                    if past > 0.0 && portal < span.end && !by_rounding() {
                        apex = self.portals[portal].ends[1 - side];
                        self.turns.push(Turn { point: apex, portal, side: Some(1 - side) });
                        span.start = portal + 1;
                        continue 'apex;
                    }
                    rays[side] = (ray, index);
                }
            }
            return;
        }
    }
}

fn bends(previous: Vec2, point: Vec2, next: Vec2, tolerance: f32) -> bool {
    segment_distance_squared(point, previous, next) > tolerance * tolerance / 16.0
}
