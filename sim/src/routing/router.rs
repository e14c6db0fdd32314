//! How one agent goes from waiting for a route to following it and to its end. Calls and phases share these
//! transitions, and nothing else changes a route.

use throng_nav::{Corner, NavMesh};

use super::corner_list::CornerList;
use super::goal::{Goal, Leg, Pursuit, Request};
use super::history::History;
use super::route::{Mode, Route, RouteFlags};
use super::table::{RouteRow, RouteTable};
use crate::agents::{AgentBody, Agents, NavQuery, Outbox};
use crate::base::sparse::Cell;
use crate::model::{AgentId, EventKind};

/// Routes longer than this keep their length by subtraction.
const LONGEST_SUMMED_ROUTE: usize = 32;

/// One agent's route to change, and the agent to read.
pub(crate) struct Router<'a> {
    pub(super) id: AgentId,
    pub(super) body: &'a AgentBody,
    pub(super) query: NavQuery<'a>,
    pub(super) route: &'a mut Route,
    pub(super) corners: &'a mut CornerList,
    pub(super) goal: &'a mut Goal,
    pub(super) request: &'a mut Request,
    pub(super) pursuit: Cell<'a, Pursuit>,
    pub(super) drift: Cell<'a, f32>,
    pub(super) history: Cell<'a, History>,
    pub(super) outbox: &'a mut Outbox,
}

impl RouteRow<'_> {
    #[inline(always)]
    pub fn router<'a>(
        &'a mut self,
        id: AgentId,
        body: &'a AgentBody,
        query: NavQuery<'a>,
        outbox: &'a mut Outbox,
    ) -> Router<'a> {
        let Self { route, corners, goal, request, pursuit, drift, history, .. } = self;
        Router {
            id,
            body,
            query,
            route,
            corners,
            goal,
            request,
            pursuit: pursuit.reborrow(),
            drift: drift.reborrow(),
            history: history.reborrow(),
            outbox,
        }
    }
}

impl RouteTable {
    #[inline(always)]
    pub fn router<'a>(
        &'a mut self,
        row: usize,
        agents: &'a Agents,
        nav: &'a NavMesh,
        outbox: &'a mut Outbox,
    ) -> Router<'a> {
        let (RouteRow { route, corners, goal, request, pursuit, drift, history, .. }, query) =
            (self.row(row), agents.query(nav, row));
        Router {
            id: agents.ids[row],
            body: &agents.bodies[row],
            query,
            route,
            corners,
            goal,
            request,
            pursuit,
            drift,
            history,
            outbox,
        }
    }
}

impl Router<'_> {
    #[inline(always)]
    pub(super) fn remaining(&self) -> f32 {
        self.route.remaining(self.body.foot())
    }

    pub(super) fn emit(&mut self, kind: EventKind) {
        self.outbox.emit(self.id, kind);
    }

    /// Forgets the corners and all that belongs to following them.
    pub(super) fn drop_route(&mut self, mode: Mode) {
        self.unblock();
        self.corners.truncate(0);
        self.route.flags.remove(RouteFlags::OF_ROUTE);
        (self.route.mode, self.route.stalled, self.route.after_corner) = (mode, 0.0, 0.0);
        self.route.is_cut = false;
        self.outbox.dropped_routes.push(self.id);
    }

    pub fn drop_destination(&mut self) {
        self.drop_route(Mode::Idle);
        self.forget_destination();
    }

    /// Leaves the corners as they are.
    pub(super) fn forget_destination(&mut self) {
        self.goal.leg = Leg::Last;
        self.set_in_range(false);
        self.route.flags.remove(RouteFlags::OF_DESTINATION);
        self.goal.generation = self.goal.generation.wrapping_add(1);
        (self.goal.returns, *self.request) = (0, Request::NONE);
        self.pursuit.clear();
        self.history.clear();
    }

    pub(super) fn fail(&mut self) {
        self.drop_destination();
        self.route.flags.insert(RouteFlags::FAILED);
        self.emit(EventKind::RouteFailed);
    }

    #[inline]
    pub(super) fn unblock(&mut self) {
        if self.route.is(RouteFlags::BLOCKED) {
            self.route.flags.remove(RouteFlags::BLOCKED);
            self.emit(EventKind::Unblocked);
        }
    }

    #[inline]
    pub(super) fn set_in_range(&mut self, is_in_range: bool) {
        if is_in_range != self.route.is(RouteFlags::IN_RANGE) {
            self.route.flags.toggle(RouteFlags::IN_RANGE);
            let kind = if is_in_range { EventKind::TargetInRange } else { EventKind::TargetOutOfRange };
            self.emit(kind(self.pursuit.target));
        }
    }

    /// Asks for a search, and goes on as it is until that is done.
    pub(super) fn request_route(&mut self) {
        self.route.flags.insert(RouteFlags::WANTS_ROUTE);
        if !self.route.is(RouteFlags::QUEUED) {
            self.route.flags.insert(RouteFlags::QUEUED);
            self.outbox.searches.push(self.id);
        }
    }

    /// Asks for a search, and waits for it.
    pub fn await_route(&mut self) {
        self.drop_route(Mode::Pending);
        self.goal.generation = self.goal.generation.wrapping_add(1);
        self.request_route();
    }

    /// Sets off again for the destination at which it had arrived.
    pub fn go_back(&mut self) {
        self.route.flags.insert(RouteFlags::GOING_BACK);
        self.goal.returns = self.goal.returns.saturating_add(1);
        self.await_route();
    }

    /// Starts to follow `corners`, the first of them next.
    pub(super) fn adopt(&mut self, corners: &[Corner], is_complete: bool) {
        let is_partial = !is_complete || self.route.is(RouteFlags::GOAL_GONE);
        self.route.flags.remove(RouteFlags::WANTS_ROUTE | RouteFlags::GIVEN);
        self.drift.clear();
        let Some(end) = corners.last().filter(|_| !(is_partial && self.route.is(RouteFlags::STRICT))) else {
            return self.fail();
        };
        let was_partial = self.route.is(RouteFlags::PARTIAL);
        // It waits at a way that keeps shutting. If it walked to the dead end each time, it might never be back while that is open.
        if !is_complete
            && was_partial
            && self.route.mode != Mode::Pending
            && self.history.has_shut_again(end.position, self.body.radius())
        {
            if std::mem::take(&mut self.route.is_cut) {
                self.emit(EventKind::RouteReady);
            }
            return;
        }
        self.history.update(|history| history.note_search(end.position, is_complete));
        let is_same_end = end.position.distance(self.route.corner) <= self.body.radius();
        if self.route.mode == Mode::Done && was_partial && is_partial && is_same_end {
            return;
        }
        if !self.route.is_walking() {
            self.drop_route(Mode::Walking);
            self.emit(EventKind::RouteReady);
        } else if std::mem::take(&mut self.route.is_cut) || was_partial != is_partial {
            self.emit(EventKind::RouteReady);
        }
        self.route.flags.set(RouteFlags::PARTIAL, is_partial);
        self.divert(corners);
    }

    /// Takes other corners to the same end, the first of them next.
    pub fn divert(&mut self, corners: &[Corner]) {
        self.corners.assign(corners.iter().rev().copied());
        self.note_platforms();
        self.measure_route();
        self.route.best_remaining = self.remaining();
    }

    /// Brings the route up to date after any change to the corners.
    pub(super) fn measure_route(&mut self) {
        self.route.after_corner = self.corners.length();
        self.face_corner();
    }

    /// Drops the next corner, which is not the last.
    pub(super) fn pass_corner(&mut self) {
        self.corners.pop();
        let passed = self.route.corner;
        if self.corners.len() <= LONGEST_SUMMED_ROUTE {
            self.measure_route();
        } else {
            self.face_corner();
            self.route.after_corner -= passed.distance(self.route.corner);
        }
        // The agent may be round this corner too, so the side that it comes from is the route's.
        if self.route.corner_normal.dot(passed - self.route.corner) < 0.0 {
            self.route.corner_normal = -self.route.corner_normal;
        }
    }

    fn face_corner(&mut self) {
        let mut coming = self.corners.ahead();
        let Some(corner) = coming.next() else { return };
        let after = coming.next();
        (self.route.corner, self.route.look_again) = (corner.position, 0.0);
        self.route.flags.set(RouteFlags::LAST_LEG, after.is_none());
        self.route.flags.set(RouteFlags::LINK_AHEAD, after.is_some() && corner.link.is_some());
        if let Some(after) = after {
            let across = self.body.up().cross(after.position - corner.position).normalize_or_zero();
            self.route.corner_normal =
                if across.dot(self.body.foot() - corner.position) < 0.0 { -across } else { across };
        }
    }

    /// It has started over the link at its corner.
    pub fn enter_link(&mut self) {
        self.unblock();
        self.pass_corner();
    }

    /// It is back on the ground, at the end of the link that it set out for or at the other.
    pub fn leave_link(&mut self, is_across: bool) {
        self.route.check_sight();
        (self.route.best_remaining, self.route.stalled) = (self.remaining(), 0.0);
        match self.route.mode {
            Mode::Walking if !is_across => self.await_route(),
            // The exit of a link is no corner, unless the route ends there or goes straight onto another.
            Mode::Walking if !self.route.is(RouteFlags::LAST_LEG | RouteFlags::LINK_AHEAD) => {
                self.pass_corner()
            }
            _ => {}
        }
        if self.route.is(RouteFlags::WANTS_ROUTE) {
            self.request_route();
        }
    }

    /// Ends the route here, although it goes on.
    pub fn stop_short(&mut self) {
        self.route.flags.insert(RouteFlags::PARTIAL);
        self.finish(true);
    }

    /// Ends the route, at its end or because of the crowd there.
    pub fn finish(&mut self, is_crowded_out: bool) {
        if self.route.is_cut {
            return self.drop_route(Mode::Pending);
        }
        let is_partial = self.route.is(RouteFlags::PARTIAL);
        if self.goal.leg != Leg::Last {
            self.goal.leg = if is_partial { Leg::Missed } else { Leg::Passed };
            return self.drop_route(Mode::Pending);
        }
        if let Some(end) = self.corners.end() {
            self.route.corner = end;
        }
        self.drop_route(Mode::Done);
        self.route.flags.set(RouteFlags::PARTIAL, is_partial);
        self.route.flags.set(RouteFlags::CROWDED_OUT, is_crowded_out);
        if !is_partial {
            self.route.flags.remove(RouteFlags::WANTS_ROUTE | RouteFlags::GOING_BACK);
            self.drift.clear();
        }
        self.emit(if is_partial { EventKind::PartialRouteEnded } else { EventKind::Arrived });
    }
}
