//! Giving an agent a destination, and moving that.

use glam::Vec3;
use throng_nav::{Corner, Location};

use super::goal::Request;
use super::route::{Mode, RouteFlags};
use super::router::Router;
use crate::agents::Traits;
use crate::base::math::max;
use crate::model::AgentId;

/// A moving destination gets a new search once it has drifted by this share of the remaining distance.
const DRIFT_SHARE: f32 = 0.25;

impl Router<'_> {
    /// Sends it to `point`, which is at `goal` on the mesh.
    pub fn set_destination(&mut self, point: Vec3, goal: Location) {
        self.aim_at(Request::of(point), goal);
        self.await_route();
    }

    /// The same for a point that is a short straight walk from the last, which needs no search.
    pub fn shift_destination(&mut self, point: Vec3, goal: Location) {
        // It may have been following someone, from further off.
        (*self.request, self.route.stop) = (Request::of(point), self.query.settings().stopping_distance);
        self.route.flags.remove(RouteFlags::GOING_BACK);
        self.move_goal(goal);
    }

    /// Gives it a complete route, and has it accept no other kind. Without `corners`, it goes straight.
    pub fn set_strict_route(&mut self, point: Vec3, goal: Location, corners: &[Corner]) {
        self.aim_at(Request::of(point), goal);
        self.route.flags.insert(RouteFlags::STRICT);
        let straight = [Corner { position: self.goal.location.position, link: None }];
        self.adopt(if corners.is_empty() { &straight } else { corners }, true);
    }

    /// Gives it a route that may start anywhere.
    pub fn set_path(&mut self, end: Vec3, goal: Location, corners: &[Corner], is_complete: bool) {
        self.aim_at(Request::of(end), goal);
        self.adopt(corners, is_complete);
        self.route.flags.set(RouteFlags::GIVEN, self.route.is_walking());
        self.route.check_sight();
    }

    /// After a change of its settings. A pursuer works its own out on every step.
    pub fn update_stopping_distance(&mut self) {
        if self.pursuit.target == AgentId::NOBODY {
            self.route.stop = self.query.settings().stopping_distance;
        }
    }

    /// Takes a new destination, without asking for a route yet.
    pub(super) fn aim_at(&mut self, request: Request, goal: Location) {
        self.drop_destination();
        self.route.stop = self.query.settings().stopping_distance;
        *self.request = request;
        self.place_goal(self.level_with_foot(goal));
        self.note_platforms();
    }

    /// Off the mesh, a walker stays at its own height.
    pub(super) fn level_with_foot(&self, mut goal: Location) -> Location {
        if !self.body.is(Traits::USES_MESH | Traits::FLIES) {
            goal.position.y = self.body.foot().y;
        }
        goal
    }

    /// Moves the destination a little, and the route's end with it.
    pub(super) fn move_goal(&mut self, goal: Location) {
        let goal = self.level_with_foot(goal);
        *self.drift += goal.position.distance(self.goal.location.position);
        self.place_goal(goal);
        self.route.flags.remove(RouteFlags::GOAL_GONE | RouteFlags::BRAKING);
        let is_partial = self.route.is(RouteFlags::PARTIAL);
        match self.route.mode {
            Mode::Walking if !is_partial => self.move_route_end(goal.position),
            Mode::Done if !is_partial && !self.is_content_with(goal.position) => return self.await_route(),
            Mode::Pending | Mode::Idle => return,
            _ => {}
        }
        let remaining = if is_partial { self.body.foot().distance(goal.position) } else { self.remaining() };
        let is_stale = *self.drift > max(remaining * DRIFT_SHARE, self.body.radius());
        if is_stale && (is_partial || self.route.is_walking()) && !self.route.is(RouteFlags::WANTS_ROUTE) {
            if self.route.is(RouteFlags::LAST_LEG) && !is_partial {
                // A straight walk is the best route for as long as it stays open.
                self.drift.clear();
                self.route.check_sight();
            } else {
                self.request_route();
            }
        }
    }

    /// Whether an agent that had arrived is still there, now that its destination is `goal`.
    fn is_content_with(&self, goal: Vec3) -> bool {
        let slack = match self.pursuit.target {
            AgentId::NOBODY => self.body.tolerance(),
            _ if self.pursuit.range > 0.0 && !self.route.is(RouteFlags::IN_RANGE) => self.body.tolerance(),
            _ => self.body.radius(),
        };
        self.body.foot().distance(goal) <= self.route.stop + slack
            || (self.route.is(RouteFlags::CROWDED_OUT) && *self.drift <= self.body.radius())
    }

    pub(super) fn move_route_end(&mut self, end: Vec3) {
        let before = self.remaining();
        let Some(last) = self.corners.end() else { return };
        let bend = self.corners.iter().nth(1);
        match bend {
            None => {
                self.corners.move_end(end);
                self.route.corner = end;
            }
            // The corner after a link's entry is its exit, and has to stay.
            Some(entry) if entry.link.is_some() => {
                self.corners.edit(|corners| corners.insert(0, Corner { position: end, link: None }));
                self.measure_route();
            }
            Some(_) if self.corners.len() == 2 => {
                self.corners.move_end(end);
                self.measure_route();
            }
            Some(bend) => {
                self.route.after_corner += bend.position.distance(end) - bend.position.distance(last);
                self.corners.move_end(end);
            }
        }
        // Chasing something that runs away is not being blocked.
        self.route.best_remaining += self.remaining() - before;
    }
}
