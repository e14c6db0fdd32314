//! Whether a walker that touches someone at rest has got as near its destination as it can.

use crate::routing::{Mode, RouteFlags};
use crate::yielding::{Contacts, URGENT_AFTER};

#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    pub(super) row: u32,
    /// The agent that it touches, which rests at the same destination. Without one, someone who will not move stands
    /// on its destination.
    pub(super) member: Option<u32>,
}

pub(crate) fn arrival_beside(contacts: &Contacts<'_>, row: usize, other: usize) -> Option<Arrival> {
    let (route, theirs) = (&contacts.routes[row], &contacts.routes[other]);
    let (body, their_body) = (&contacts.bodies[row], &contacts.bodies[other]);
    if !route.is_walking() || theirs.is_walking() && !their_body.is_stopped() {
        return None;
    }
    let (end, contact) = (contacts.corner_lists[row].first()?.position, body.radius() + their_body.radius());
    if theirs.mode() == Mode::Done && end.distance(theirs.corner()) <= contact * 0.5 {
        // Only someone further in can keep an agent from the middle, where there may be room by now.
        let is_further_in = end.distance_squared(their_body.foot()) < end.distance_squared(body.foot());
        return (is_further_in || !route.is(RouteFlags::PURSUER | RouteFlags::GOING_BACK))
            .then_some(Arrival { row: row as u32, member: Some(other as u32) });
    }
    let is_covered = route.is(RouteFlags::LAST_LEG) && end.distance(their_body.foot()) < contact * 1.15;
    (is_covered && route.stalled() > URGENT_AFTER).then_some(Arrival { row: row as u32, member: None })
}
