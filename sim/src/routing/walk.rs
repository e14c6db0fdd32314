//! One step along a route.

use glam::Vec3;

use super::riding::waits_for_platform;
use super::route::RouteFlags;
use super::router::Router;
use crate::agents::Traits;
use crate::base::math::{max, min};

/// Within this many radii of its link, an agent is in the queue for it.
pub(crate) const LINK_QUEUE: f32 = 10.0;

/// Seconds without progress after which it enters its link from twice as far.
const HELD_AT_LINK: f32 = 0.25;

/// What a route asks of its agent in this step.
pub(crate) enum Walk {
    Go {
        direction: Vec3,
        speed: f32,
        /// Whether it is near enough to a link to be in its queue, and if so to enter it.
        is_at_link: Option<bool>,
    },
    /// The route has ended here.
    Arrive,
    /// The route is lost, and a search has been asked for.
    Wait,
}

impl Router<'_> {
    /// For an agent that has a route. `lane` is where traffic sends it, if that is not straight to its corner.
    #[inline(always)]
    pub fn walk(&mut self, velocity: Vec3, lane: Option<Vec3>, is_giving_way: bool, dt: f32) -> Walk {
        if !self.route.is(RouteFlags::LAST_LEG) || self.route.is(RouteFlags::CHECK_SIGHT) {
            self.keep_up_with_corners(velocity, dt);
            if !self.route.is_walking() {
                return Walk::Wait;
            }
        }
        let body = self.body;
        let to_corner = self.route.corner - body.foot();
        let along_ground = body.flatten(to_corner);
        let (distance, tolerance) = (along_ground.length(), body.tolerance());
        let remaining = distance + self.route.after_corner;
        if distance <= max(self.route.stop + tolerance, body.radius()) {
            let rise = (to_corner - along_ground).length();
            if rise > self.query.settings().height * 0.5 + distance && body.is(Traits::USES_MESH) {
                // It has been pushed under or over its corner.
                self.route.check_sight();
            } else if remaining <= self.route.stop + tolerance && self.is_end_in_reach() {
                self.finish(false);
                return Walk::Arrive;
            }
        }
        let mut left = remaining - self.route.stop;
        // In a press, whoever stands in front has to be able to go first.
        let radii = if self.route.stalled > HELD_AT_LINK { 2.0 } else { 1.0 };
        let is_at_link = self.route.is(RouteFlags::LINK_AHEAD)
            && distance <= max(body.radius() * radii, body.speed() * dt);
        if is_at_link {
            left = min(left, distance + body.radius());
        }
        let direction = along_ground / max(distance, 1e-9);
        if let Some(lane) = lane {
            self.allow_for_lane(velocity.dot(lane - direction) * dt);
        }
        self.note_progress(remaining, velocity, is_giving_way, dt);
        let is_in_queue = is_at_link
            || self.route.is(RouteFlags::LINK_AHEAD)
                && (distance <= body.radius() * LINK_QUEUE
                    || waits_for_platform(self.goal, self.corners, self.query.nav));
        let speed = self.wanted_speed(velocity, direction, left, remaining, dt);
        Walk::Go { direction, speed, is_at_link: is_in_queue.then_some(is_at_link) }
    }
}
