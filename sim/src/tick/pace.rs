//! How fast an agent wants to go, and how its velocity gets there.

use glam::Vec3;

use crate::AgentSettings;
use crate::frame::{greater, lesser};
use crate::state::{Marks, Row};

/// Braking starts once stopping in time takes this share of the acceleration.
const BRAKING_SHARE: f32 = 0.75;

/// Stepwise braking runs a little ahead of what is needed, so it goes on down to this share and does not stutter.
const RELEASE_SHARE: f32 = 0.5;

/// `left` is the distance to where it should stop, and `remaining` the distance that no step may exceed.
#[inline(always)]
pub(super) fn wanted_speed(
    row: &mut Row<'_>,
    settings: &AgentSettings,
    direction: Vec3,
    left: f32,
    remaining: f32,
    dt: f32,
) -> f32 {
    let (top_speed, acceleration) = (row.footing.speed, settings.acceleration);
    let mut wanted = top_speed;
    let left = greater(left, 1e-6);
    if acceleration > 0.0 && top_speed * top_speed >= left * acceleration * 0.5 {
        let (squared, closing) = (row.velocity.length_squared(), greater(row.velocity.dot(direction), 0.0));
        if settings.auto_brake {
            wanted = lesser(wanted, (2.0 * acceleration * left).sqrt());
            let share = if row.walker.is(Marks::BRAKING) { RELEASE_SHARE } else { BRAKING_SHARE };
            row.walker.marks.set(Marks::BRAKING, squared >= 2.0 * share * acceleration * left);
            if row.walker.is(Marks::BRAKING) {
                // Counting only the speed towards the goal makes it shed the rest, and not orbit.
                wanted = lesser(
                    wanted,
                    greater(closing - lesser(closing * closing / (2.0 * left), acceleration) * dt, 0.0),
                );
            }
        } else if row.walker.is(Marks::LAST_LEG) {
            let sideways = greater(squared - closing * closing, 0.0).sqrt();
            if 2.0 * sideways * squared.sqrt() > acceleration * remaining && sideways > closing * 0.05 {
                wanted = closing;
            }
        }
    }
    if wanted * dt > remaining { remaining / dt } else { wanted }
}

/// `desired`, or as near as a change of `most` metres per second gets; 0 is no limit.
#[inline]
pub(crate) fn accelerate(velocity: Vec3, desired: Vec3, most: f32) -> Vec3 {
    let change = desired - velocity;
    let length = change.length();
    if most > 0.0 && length > most { velocity + change * (most / length) } else { desired }
}
