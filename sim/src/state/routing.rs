//! How one agent goes from order to route to arrival. Calls and phases share these transitions.

use glam::Vec3;
use throng_nav::{Corner, Location};

use super::{Ground, Marks, Mode, Order, Outbox, Request, Row, Traits};
use crate::EventKind;
use crate::frame::greater;

/// A moving destination gets a new search once it has drifted by this share of the remaining distance.
const DRIFT_SHARE: f32 = 0.25;

/// Routes longer than this keep their length by subtraction.
const LONGEST_SUMMED_ROUTE: usize = 32;

impl Row<'_> {
    /// Forgets the corners and all that belongs to following them.
    pub fn drop_route(&mut self, mode: Mode, outbox: &mut Outbox) {
        self.unblock(outbox);
        self.route.clear();
        self.walker.marks.remove(Marks::OF_ROUTE);
        (self.walker.mode, self.walker.stalled, self.walker.beyond) = (mode, 0.0, 0.0);
        (self.walker.swerve, *self.calm) = (0.0, 0);
    }

    pub fn drop_destination(&mut self, outbox: &mut Outbox) {
        self.drop_route(Mode::Idle, outbox);
        self.set_in_range(false, outbox);
        self.walker.marks.remove(Marks::OF_DESTINATION | Marks::FAILED);
        self.order.ticket = self.order.ticket.wrapping_add(1);
        (self.order.target, *self.request) = (Order::NOBODY, Request::Nothing);
    }

    pub fn fail(&mut self, outbox: &mut Outbox) {
        self.drop_destination(outbox);
        self.walker.marks.insert(Marks::FAILED);
        outbox.emit(*self.id, EventKind::RouteFailed);
    }

    pub fn unblock(&mut self, outbox: &mut Outbox) {
        if self.walker.is(Marks::BLOCKED) {
            self.walker.marks.remove(Marks::BLOCKED);
            outbox.emit(*self.id, EventKind::Unblocked);
        }
    }

    #[inline]
    pub fn set_in_range(&mut self, is_in_range: bool, outbox: &mut Outbox) {
        if is_in_range != self.walker.is(Marks::IN_RANGE) {
            self.walker.marks.toggle(Marks::IN_RANGE);
            let kind = if is_in_range { EventKind::TargetInRange } else { EventKind::TargetOutOfRange };
            outbox.emit(*self.id, kind(self.order.target));
        }
    }

    /// Takes a new destination, without asking for a route yet.
    pub fn aim_at(&mut self, ground: Ground<'_>, request: Request, goal: Location, outbox: &mut Outbox) {
        self.drop_destination(outbox);
        self.walker.marks.remove(Marks::DRIVEN);
        self.walker.stop = ground.profile.settings.stopping_distance;
        (*self.request, self.order.goal) = (request, self.level_with_foot(goal));
    }

    /// Off the mesh, a walker stays at its own height.
    fn level_with_foot(&self, mut goal: Location) -> Location {
        if !self.footing.is(Traits::USES_MESH | Traits::FLIES) {
            goal.position.y = self.footing.foot.y;
        }
        goal
    }

    /// Asks for a search, and goes on as it is until that is done.
    pub fn request_route(&mut self, outbox: &mut Outbox) {
        self.walker.marks.insert(Marks::WANTS_ROUTE);
        if !self.walker.is(Marks::QUEUED) {
            self.walker.marks.insert(Marks::QUEUED);
            outbox.searches.push(*self.id);
        }
    }

    /// Asks for a search, and waits for it.
    pub fn await_route(&mut self, outbox: &mut Outbox) {
        self.drop_route(Mode::Pending, outbox);
        self.order.ticket = self.order.ticket.wrapping_add(1);
        self.request_route(outbox);
    }

    /// Starts to follow `corners`, the first of them next.
    pub fn adopt(&mut self, corners: &[Corner], is_complete: bool, outbox: &mut Outbox) {
        let is_partial = !is_complete || self.walker.is(Marks::GOAL_GONE);
        self.walker.marks.remove(Marks::WANTS_ROUTE | Marks::JAMMED);
        self.order.drift = 0.0;
        let Some(end) = corners.last().filter(|_| !(is_partial && self.walker.is(Marks::STRICT))) else {
            return self.fail(outbox);
        };
        let was_partial = self.walker.is(Marks::PARTIAL);
        let is_same_end = end.position.distance(self.walker.corner) <= self.footing.radius;
        if self.walker.mode == Mode::Done && was_partial && is_partial && is_same_end {
            return;
        }
        if self.walker.mode != Mode::Walking {
            self.drop_route(Mode::Walking, outbox);
            outbox.emit(*self.id, EventKind::RouteReady);
        } else if was_partial != is_partial {
            outbox.emit(*self.id, EventKind::RouteReady);
        }
        self.walker.marks.set(Marks::PARTIAL, is_partial);
        self.route.clear();
        self.route.reserve_exact(corners.len());
        self.route.extend(corners.iter().rev().copied());
        self.measure_route();
        self.walker.milestone = self.walker.remaining(self.footing.foot);
    }

    /// Brings the walker up to date after any change to the corners.
    pub fn measure_route(&mut self) {
        self.walker.beyond = self
            .route
            .windows(2)
            .map(|leg| leg[0].position.distance(leg[1].position))
            .fold(0.0, |sum, leg| sum + leg);
        self.face_corner();
    }

    /// Drops the next corner, which is not the last.
    pub fn pass_corner(&mut self) {
        self.route.pop();
        let passed = self.walker.corner;
        if self.route.len() <= LONGEST_SUMMED_ROUTE {
            self.measure_route();
        } else {
            self.face_corner();
            self.walker.beyond -= passed.distance(self.walker.corner);
        }
        // The agent may be round this corner too, so the side that it comes from is the route's.
        if self.walker.approach.dot(passed - self.walker.corner) < 0.0 {
            self.walker.approach = -self.walker.approach;
        }
    }

    fn face_corner(&mut self) {
        let mut coming = self.route.iter().rev();
        let Some(corner) = coming.next() else { return };
        let after = coming.next();
        (self.walker.corner, self.walker.look_again) = (corner.position, 0.0);
        self.walker.marks.set(Marks::LAST_LEG, after.is_none());
        self.walker.marks.set(Marks::LINK_AHEAD, after.is_some() && corner.link.is_some());
        if let Some(after) = after {
            let across = self.footing.up.cross(after.position - corner.position).normalize_or_zero();
            self.walker.approach =
                if across.dot(self.footing.foot - corner.position) < 0.0 { -across } else { across };
        }
    }

    /// Moves the destination a little, and the route's end with it.
    pub fn move_goal(&mut self, goal: Location, outbox: &mut Outbox) {
        let goal = self.level_with_foot(goal);
        let foot = self.footing.foot;
        self.order.drift += goal.position.distance(self.order.goal.position);
        self.order.goal = goal;
        self.walker.marks.remove(Marks::GOAL_GONE | Marks::BRAKING);
        let is_partial = self.walker.is(Marks::PARTIAL);
        match self.walker.mode {
            Mode::Walking if !is_partial => self.move_route_end(goal.position),
            Mode::Done if !is_partial && !self.is_content_with(goal.position) => {
                return self.await_route(outbox);
            }
            Mode::Pending | Mode::Idle => return,
            _ => {}
        }
        let remaining = if is_partial { foot.distance(goal.position) } else { self.walker.remaining(foot) };
        let is_stale = self.order.drift > greater(remaining * DRIFT_SHARE, self.footing.radius);
        if is_stale
            && (is_partial || self.walker.mode == Mode::Walking)
            && !self.walker.is(Marks::WANTS_ROUTE)
        {
            if self.walker.is(Marks::LAST_LEG) && !is_partial {
                // A straight walk is the best route for as long as it stays open.
                self.order.drift = 0.0;
                self.walker.marks.insert(Marks::CHECK_SIGHT);
            } else {
                self.request_route(outbox);
            }
        }
    }

    /// Whether an agent that had arrived is still there, now that its destination is `goal`.
    fn is_content_with(&self, goal: Vec3) -> bool {
        let slack = match self.order.target {
            Order::NOBODY => self.footing.tolerance(),
            _ if self.order.range > 0.0 && !self.walker.is(Marks::IN_RANGE) => self.footing.tolerance(),
            _ => self.footing.radius,
        };
        self.footing.foot.distance(goal) <= self.walker.stop + slack
            || (self.walker.is(Marks::CROWDED_OUT) && self.order.drift <= self.footing.radius)
    }

    pub fn move_route_end(&mut self, end: Vec3) {
        let before = self.walker.remaining(self.footing.foot);
        match self.route.as_mut_slice() {
            [] => return,
            [only] => (only.position, self.walker.corner) = (end, end),
            // The corner after a link's entry is its exit, and has to stay.
            [_, entry, ..] if entry.link.is_some() => {
                self.route.insert(0, Corner { position: end, link: None });
                self.measure_route();
            }
            [last, _] => {
                last.position = end;
                self.measure_route();
            }
            [last, bend, ..] => {
                self.walker.beyond += bend.position.distance(end) - bend.position.distance(last.position);
                last.position = end;
            }
        }
        // Chasing something that runs away is not being blocked.
        self.walker.milestone += self.walker.remaining(self.footing.foot) - before;
    }

    /// Ends the route, at its end or because of the crowd there.
    pub fn finish(&mut self, is_crowded_out: bool, outbox: &mut Outbox) {
        let is_partial = self.walker.is(Marks::PARTIAL);
        if let Some(end) = self.route.first() {
            self.walker.corner = end.position;
        }
        self.drop_route(Mode::Done, outbox);
        self.walker.marks.set(Marks::PARTIAL, is_partial);
        self.walker.marks.set(Marks::CROWDED_OUT, is_crowded_out);
        if !is_partial {
            self.walker.marks.remove(Marks::WANTS_ROUTE | Marks::JAMMED | Marks::DEFERS);
            self.order.drift = 0.0;
        }
        if is_crowded_out {
            self.walker.milestone = self.walker.remaining(self.footing.foot);
        } else {
            self.take_post();
        }
        outbox.emit(*self.id, if is_partial { EventKind::PartialRouteEnded } else { EventKind::Arrived });
    }
}
