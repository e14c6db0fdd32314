//! How fast an agent wants to go.

use glam::Vec3;

use super::route::RouteFlags;
use super::router::Router;
use crate::base::math::{max, min};

/// Braking starts once stopping in time takes this share of the acceleration.
const BRAKING_SHARE: f32 = 0.75;

/// Stepwise braking runs a little ahead of what is needed, so it goes on down to this share and does not stutter.
const RELEASE_SHARE: f32 = 0.5;

/// Braking cannot start while the top speed squared is below this many times the distance times the acceleration.
pub(super) const FAR_FROM_BRAKING: f32 = 0.5;

impl Router<'_> {
    /// `left` is the distance to where it should stop, and `remaining` the distance that no step may exceed.
    #[inline(always)]
    pub fn wanted_speed(
        &mut self,
        velocity: Vec3,
        direction: Vec3,
        left: f32,
        remaining: f32,
        dt: f32,
    ) -> f32 {
        let (top_speed, settings) = (self.body.speed(), self.query.settings());
        let (mut wanted, acceleration, left) = (top_speed, self.body.acceleration(), max(left, 1e-6));
        if acceleration > 0.0 && top_speed * top_speed >= left * acceleration * FAR_FROM_BRAKING {
            let (squared, closing) = (velocity.length_squared(), max(velocity.dot(direction), 0.0));
            if settings.auto_brake {
                wanted = min(wanted, (2.0 * acceleration * left).sqrt());
                let share = if self.route.is(RouteFlags::BRAKING) { RELEASE_SHARE } else { BRAKING_SHARE };
                self.route.flags.set(RouteFlags::BRAKING, squared >= 2.0 * share * acceleration * left);
                if self.route.is(RouteFlags::BRAKING) {
                    // Counting only the speed towards the goal makes it shed the rest, and not orbit.
                    wanted = min(
                        wanted,
                        max(closing - min(closing * closing / (2.0 * left), acceleration) * dt, 0.0),
                    );
                }
            } else if self.route.is(RouteFlags::LAST_LEG) {
                let sideways = max(squared - closing * closing, 0.0).sqrt();
                if 2.0 * sideways * squared.sqrt() > acceleration * remaining && sideways > closing * 0.05 {
                    wanted = closing;
                }
            }
        }
        if wanted * dt > remaining { remaining / dt } else { wanted }
    }
}
