//! Whether an agent gets anywhere, and what it does if not.

use glam::Vec3;

use super::route::RouteFlags;
use super::router::Router;
use crate::agents::Traits;
use crate::base::math::{max, min};
use crate::model::EventKind;

/// Progress is getting nearer the end by this many radii, or by this many seconds at top speed if that is less.
pub(super) const PROGRESS_RADII: f32 = 0.5;
pub(super) const PROGRESS_SECONDS: f32 = 0.25;

/// After being pushed back by this many radii, progress counts from there.
pub(super) const SETBACK_RADII: f32 = 4.0;

/// Seconds without progress after which an agent is blocked.
pub(super) const BLOCKED_AFTER: f32 = 3.0;

/// Time counts by this share for one that is too fast to stop within its radius. It has run wide, or it circles.
const RUNNING_WIDE: f32 = 0.15;

impl Router<'_> {
    #[inline(always)]
    pub(super) fn note_progress(&mut self, remaining: f32, velocity: Vec3, is_giving_way: bool, dt: f32) {
        let enough = min(self.body.radius() * PROGRESS_RADII, self.body.speed() * PROGRESS_SECONDS);
        if remaining < self.route.best_remaining - enough || self.body.is_driven() {
            self.route.best_remaining = remaining;
            return self.forget_stall();
        }
        let before = self.route.stalled;
        self.route.stalled += dt;
        if is_giving_way || remaining > self.route.best_remaining + self.body.radius() * SETBACK_RADII {
            self.route.best_remaining = remaining;
        }
        if self.route.stalled > 1.0 {
            let braking = self.body.acceleration() * self.body.radius();
            // A host's body may stand at a wall of the host's, whatever velocity it was given.
            let can_run_wide = braking > 0.0 && !self.body.is(Traits::HOST_MOVES);
            if can_run_wide && !is_giving_way && velocity.length_squared() > braking {
                self.route.stalled = before + dt * RUNNING_WIDE;
            }
            self.note_stall(before);
        }
    }

    /// In a lane or on a bypass, progress counts along that. It has come these `metres` further that way than towards its corner.
    #[inline(always)]
    pub(super) fn allow_for_lane(&mut self, metres: f32) {
        self.route.best_remaining += metres;
    }

    /// Its route was `before` metres long. That it is shorter now is no progress by itself.
    pub(super) fn discount_shortcut(&mut self, before: f32) {
        self.route.best_remaining -= max(before - self.remaining(), 0.0);
    }

    #[inline(always)]
    pub fn forget_stall(&mut self) {
        self.route.stalled = 0.0;
        self.unblock();
    }

    #[inline(never)]
    fn note_stall(&mut self, before: f32) {
        let stalled = self.route.stalled;
        if stalled as u32 != before as u32 {
            self.route.check_sight();
        }
        if stalled >= BLOCKED_AFTER && !self.route.is(RouteFlags::BLOCKED) {
            self.route.flags.insert(RouteFlags::BLOCKED);
            self.emit(EventKind::Blocked);
        }
    }
}
