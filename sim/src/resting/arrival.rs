//! Whether a walker that touches someone at rest has got as near its destination as it can.

use crate::routing::{Mode, RouteFlags};
use crate::yielding::{Contacts, URGENT_AFTER};

/// Two in a passage for one have each other's way to their places once they have been pushed from them this often between
/// them. One may never get back to be pushed again.
const STALEMATE: u8 = 4;

#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    pub(super) row: u32,
    /// The agent that it touches.
    pub(super) other: u32,
    pub(super) hindrance: Hindrance,
}

/// What the agent that it touches is to it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hindrance {
    /// That rests at the same destination.
    Member,
    /// That stands on its destination, and will not move.
    Occupant,
    /// That is at a destination of its own, and there is no way past.
    Rival,
}

pub(crate) fn arrival_beside(contacts: &Contacts<'_>, row: usize, other: usize) -> Option<Arrival> {
    let (route, theirs) = (&contacts.routes[row], &contacts.routes[other]);
    let (body, their_body) = (&contacts.bodies[row], &contacts.bodies[other]);
    if !route.is_walking() || theirs.is_walking() && !their_body.is_stopped() {
        return None;
    }
    let (end, contact) = (contacts.corner_lists[row].end()?, body.radius() + their_body.radius());
    let arrival = |hindrance| Arrival { row: row as u32, other: other as u32, hindrance };
    if theirs.mode() == Mode::Done && end.distance(theirs.corner()) <= contact * 0.5 {
        // Only someone further in can keep an agent from the middle, where there may be room by now.
        let is_further_in = end.distance_squared(their_body.foot()) < end.distance_squared(body.foot());
        return (is_further_in
            || route.stalled() > URGENT_AFTER && !route.is(RouteFlags::PURSUER)
            || !route.is(RouteFlags::PURSUER | RouteFlags::GOING_BACK))
        .then(|| arrival(Hindrance::Member));
    }
    let is_rival = route.is(RouteFlags::GOING_BACK)
        && theirs.mode() == Mode::Done
        && contacts.goals[other].returns() > 0
        && contacts.goals[row].returns().saturating_add(contacts.goals[other].returns()) >= STALEMATE
        && contacts.way(row).dot(their_body.foot() - body.foot()) > 0.0
        && contacts.is_in_single_file(other, other);
    if is_rival {
        return Some(arrival(Hindrance::Rival));
    }
    let is_covered = route.is(RouteFlags::LAST_LEG) && end.distance(their_body.foot()) < contact * 1.15;
    (is_covered && route.stalled() > URGENT_AFTER).then(|| arrival(Hindrance::Occupant))
}
