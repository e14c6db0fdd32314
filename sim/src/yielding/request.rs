//! Who asks whom to give way, and who goes first.

use glam::Vec3;

use super::contacts::{
    Contacts, HOPELESS_AFTER, IN_THE_WAY, NOT_WALKING_ON, STAND_OFF_AFTER, URGENT_AFTER, neighbour_flags,
};
use crate::model::AgentId;
use crate::routing::{Mode, RouteFlags, waits_for_platform};

/// Cosines: of two ways that are alike, and of the angle from that way within which another is ahead.
const ALIKE: f32 = 0.5;
const AHEAD: f32 = 0.3;

/// A total order. Lower goes first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Rank {
    /// One that is pinned has to get out first, whatever its priority.
    has_room: bool,
    priority: u8,
    can_wait: bool,
    remaining: f32,
    agent: AgentId,
}

impl Contacts<'_> {
    #[inline(always)]
    pub(super) fn rank(&self, row: usize) -> Rank {
        let route = &self.routes[row];
        Rank {
            priority: self.query(row).settings().priority,
            has_room: !self.stances[row].breaks_out(),
            can_wait: route.is(RouteFlags::GOING_BACK)
                || !route.is_walking()
                || self.steerings[row].waits()
                || self.stances[row].makes_room(),
            remaining: if route.is_walking() { route.remaining(self.bodies[row].foot()) } else { f32::MAX },
            agent: self.ids[row],
        }
    }

    /// One at rest keeps its place against those of less priority, until they have no other way. Nobody gives way to its own
    /// follower, who would never pass.
    pub(super) fn goes_before(&self, leader: usize, row: usize) -> bool {
        let follows = |row: usize, other: usize| {
            self.routes[row].is(RouteFlags::PURSUER) && self.pursuits[row].target() == self.ids[other]
        };
        match [follows(leader, row), follows(row, leader)] {
            [true, false] => return false,
            [false, true] if self.routes[leader].is_walking() && !self.stances[row].breaks_out() => {
                return true;
            }
            _ => {}
        }
        let is_let_by = || self.stances[row].backs_off() && self.maneuvers[row].leader == self.ids[leader];
        self.rank(leader) < self.rank(row)
            || !self.routes[row].is_walking()
                && self.routes[leader].is_walking()
                && (self.routes[leader].is(RouteFlags::BLOCKED) || is_let_by())
    }

    /// The agent on whose behalf `other` pushes this one along `away`, if it does and that agent `counts`.
    #[inline(always)]
    pub(super) fn requester(
        &self,
        row: usize,
        other: usize,
        away: Vec3,
        counts: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let (route, theirs, is_walking) =
            (&self.routes[row], &self.routes[other], self.routes[row].is_walking());
        let is_stand_off = theirs.is_walking()
            && theirs.stalled() > STAND_OFF_AFTER
            && (!is_walking || route.stalled() > STAND_OFF_AFTER);
        if !is_stand_off && !self.stances[other].gives_way() && !self.stances[row].gives_way() {
            return None;
        }
        let is_own_gathering = |end: Vec3| end.distance(route.corner()) <= self.bodies[row].radius();
        if route.mode() == Mode::Done && self.corner_lists[other].end().is_some_and(is_own_gathering) {
            return None;
        }
        let pressure = self.intents[other].velocity.normalize_or_zero().dot(away);
        let resistance = || if is_walking { -self.way(row).dot(away) } else { 0.0 };
        if self.stances[other].gives_way() {
            let leader = (pressure > 0.1).then(|| self.leader_of(other))?.filter(|&leader| leader != row)?;
            let is_in_file =
                self.clears_way(other) && (self.clears_way(row) || self.is_in_single_file(row, leader));
            return ((is_in_file || pressure > 0.5 && resistance() >= 0.0) && counts(leader))
                .then_some(leader);
        }
        let is_in_the_way = if self.clears_way(row) {
            // It has left its route, so where that leads says nothing.
            pressure > 0.1
        } else if is_stand_off && is_walking {
            // A wall can turn a push by most of a right angle, so one that is blocked asks all but those behind it.
            theirs.is(RouteFlags::BLOCKED) && pressure > -0.6
                || pressure > -0.3 && pressure + resistance() > 0.5
        } else if is_stand_off && theirs.stalled() > URGENT_AFTER {
            pressure > -0.3
        } else {
            pressure > 0.5 && (!is_walking || resistance() > 0.0)
        };
        let presses_on = theirs.is_walking()
            && !self.steerings[other].waits()
            && self.intents[other].velocity != Vec3::ZERO;
        let is_early = || {
            theirs.is(RouteFlags::LINK_AHEAD)
                && waits_for_platform(&self.goals[other], &self.corner_lists[other], self.nav)
        };
        // The last test reads all of its neighbours.
        (presses_on && is_in_the_way && counts(other) && !is_early() && !self.is_queueing(other))
            .then_some(other)
    }

    /// The leader that it clears the way for, if that has yet to pass and is getting somewhere.
    pub(super) fn awaited(&self, row: usize) -> Option<usize> {
        self.clears_way(row).then(|| self.leader_of(row))?.filter(|&leader| {
            let route = &self.routes[leader];
            neighbour_flags(&self.bodies[leader], route, self.stances[leader]) != NOT_WALKING_ON
                && route.stalled() <= HOPELESS_AFTER
                && self.goes_before(leader, row)
                && !self.is_passed(row, leader)
        })
    }

    fn leader_of(&self, row: usize) -> Option<usize> {
        let (leader, last_row) = (self.maneuvers[row].leader, self.maneuvers[row].leader_row as usize);
        if self.ids.get(last_row) == Some(&leader) { Some(last_row) } else { self.slots.row(leader.0) }
    }

    /// Whether it only waits behind someone who goes the same way. Then the request is that agent's to make.
    fn is_queueing(&self, row: usize) -> bool {
        let (body, way) = (&self.bodies[row], self.way(row));
        let offset = |other: usize| self.bodies[other].foot() - body.foot();
        let is_near = |&other: &usize| offset(other).length() <= self.contact(row, other) * IN_THE_WAY;
        // Whoever is plainly ahead goes first, whatever its rank. That can go round in a circle, and ranks cannot.
        let is_plainly_ahead = |other: usize, theirs: Vec3| {
            self.routes[row].stalled() < HOPELESS_AFTER
                && theirs.dot(way) > ALIKE
                && offset(other).normalize_or_zero().dot((way + theirs).normalize_or_zero()) > AHEAD
        };
        self.neighbours(row).take_while(is_near).any(|other| {
            let walks_ahead = self.routes[other].is_walking()
                & !self.bodies[other].is_overridden()
                & !self.steerings[other].waits()
                & (offset(other).dot(way) > 0.0);
            walks_ahead && {
                let theirs = self.way(other);
                theirs.dot(way) > 0.0
                    && (self.rank(other) < self.rank(row) || is_plainly_ahead(other, theirs))
            }
        })
    }
}
