//! Changes to a corridor that let the funnel find a shorter or cheaper way.

use glam::Vec2;
use smallvec::SmallVec;

use super::{Funnel, Portal, bends};
use crate::ids::Place;
use crate::route::cone::refraction;
use crate::{Location, NavMesh, NavMeshQueryFilter};

/// How many turns ahead a short cut may end.
const MAX_SKIPPED: usize = 5;
/// Most polygons that a corridor is moved across at one corner.
const MAX_FAN: usize = 64;

impl Funnel {
    /// Moves each cost bend to its best place between the corners beside it. True if one moved.
    pub(super) fn shift_bends(&mut self, end: Vec2, rate: impl Fn(Place) -> f32) -> bool {
        let mut moved = false;
        let mut previous = self.start;
        for (index, turn) in self.turns.iter().enumerate() {
            let (portal, mut point) = (&mut self.portals[turn.portal], turn.point);
            if turn.side.is_none() {
                let next = self.turns.get(index + 1).map_or(end, |next| next.point);
                let best = refraction(
                    portal.ends[0],
                    portal.ends[1],
                    previous,
                    next,
                    [rate(portal.from), rate(portal.into)],
                );
                if best.distance_squared(point) > 1e-4 {
                    (portal.bend, point, moved) = (Some(best), best, true);
                }
                self.effort += 8;
            }
            previous = point;
        }
        moved
    }

    /// Drops turns that a cheaper straight walk passes by. The search crosses each border between
    /// two costs at one point, and can so be led into the wrong polygons.
    pub(super) fn take_short_cuts(
        &mut self,
        nav: &NavMesh,
        filter: &NavMeshQueryFilter,
        at: Place,
        end: Vec2,
    ) {
        let turns = self.turns.iter().map(|turn| nav.location(self.portals[turn.portal].from, turn.point));
        let points: SmallVec<[Location; 32]> = [nav.location(self.portals[0].from, self.start)]
            .into_iter()
            .chain(turns)
            .chain([nav.location(at, end)])
            .collect();
        // For each point, the cost of the cheapest way there and the point before it.
        let mut best: SmallVec<[(f32, usize); 32]> = smallvec::smallvec![(0.0, 0)];
        for (to, point) in points.iter().enumerate().skip(1) {
            let mut cheapest = (f32::INFINITY, to - 1);
            let start = (to + 1 == points.len() && to > MAX_SKIPPED).then_some(0);
            for from in start.into_iter().chain(to.saturating_sub(MAX_SKIPPED)..to) {
                let (sight, steps) = nav.sight_counting(points[from], point.position, filter);
                self.effort += steps;
                let cost = sight.map_or(f32::INFINITY, |sight| best[from].0 + sight.cost);
                if cost < cheapest.0 * (1.0 - 1e-5) {
                    cheapest = (cost, from);
                }
            }
            best.push(cheapest);
        }
        let mut kept = best[points.len() - 1].1;
        for turn in (0..self.turns.len()).rev() {
            if turn + 1 == kept {
                kept = best[kept].1;
            } else {
                self.turns.remove(turn);
            }
        }
    }

    /// Where the route turns round a corner that has ground all round it, such as that of a tile,
    /// takes the corridor past its other side. Returns the first portal that changed.
    pub(super) fn leave_open_corners(
        &mut self,
        nav: &NavMesh,
        filter: &NavMeshQueryFilter,
        end: Vec2,
        tolerance: f32,
    ) -> Option<usize> {
        let (mut copied, mut changed) = (0, usize::MAX);
        self.spare.clear();
        for (index, turn) in self.turns.iter().enumerate() {
            let Some(side) = turn.side.filter(|&side| !self.portals[turn.portal].at_wall[side]) else {
                continue;
            };
            let previous = index.checked_sub(1).map_or(self.start, |before| self.turns[before].point);
            if !bends(
                previous,
                turn.point,
                self.turns.get(index + 1).map_or(end, |next| next.point),
                tolerance,
            ) {
                continue;
            }
            let pivots =
                |portal: &&Portal| portal.ends[side].distance_squared(turn.point) <= tolerance * tolerance;
            let first = turn.portal - self.portals[..turn.portal].iter().rev().take_while(pivots).count();
            let after = turn.portal + self.portals[turn.portal..].iter().take_while(pivots).count();
            if first < copied || self.portals[first..after].iter().any(|portal| portal.bend.is_some()) {
                continue;
            }
            let (from, to) = (self.portals[first].from, self.portals[after - 1].into);
            if let Some(fan) = fan(nav, filter, [from, to], turn.point, 1 - side, tolerance) {
                self.effort += fan.len() as u32;
                extend(&mut self.spare, &self.portals[copied..first], &mut changed);
                changed = changed.min(self.spare.len());
                fan.chunks(1).for_each(|portal| extend(&mut self.spare, portal, &mut changed));
                copied = after;
            }
        }
        if copied > 0 {
            extend(&mut self.spare, &self.portals[copied..], &mut changed);
            std::mem::swap(&mut self.portals, &mut self.spare);
        }
        (copied > 0).then_some(changed)
    }
}

/// Adds portals to a corridor. Those that go straight back cancel its last ones, and lower `changed`.
fn extend(corridor: &mut Vec<Portal>, mut portals: &[Portal], changed: &mut usize) {
    while let [portal, rest @ ..] = portals
        && corridor.pop_if(|last| last.from == portal.into).is_some()
    {
        *changed = corridor.len().min(*changed);
        portals = rest;
    }
    corridor.extend_from_slice(portals);
}

/// The portals from one polygon to another that keep `pivot` on the given side, if all are open and
/// none leads onto dearer or cheaper ground.
fn fan(
    nav: &NavMesh,
    filter: &NavMeshQueryFilter,
    [mut at, goal]: [Place; 2],
    pivot: Vec2,
    side: usize,
    tolerance: f32,
) -> Option<SmallVec<[Portal; 8]>> {
    let rate = nav.cost(filter, nav.area(at));
    let near = |point: Vec2| point.distance_squared(pivot) <= tolerance * tolerance;
    let mut portals = SmallVec::new();
    while at != goal {
        let edges = nav.edges(at);
        // The corner at the pivot ends the edge that has it on its left, and starts the other.
        let count = edges.len();
        let (portal, edge) = (0..count).filter(|&corner| near(edges[corner].a)).find_map(|corner| {
            let number = if side == 1 { corner } else { corner.checked_sub(1).unwrap_or(count - 1) };
            let portal = Portal::new(at, edges, number);
            (!near(portal.ends[1 - side])).then_some((portal, &edges[number]))
        })?;
        if portals.len() == MAX_FAN
            || !edge.is_open(filter.area_mask)
            || nav.cost(filter, edge.to_area) != rate
        {
            return None;
        }
        portals.push(portal);
        at = portal.into;
    }
    Some(portals)
}
