//! Turning to face the way that an agent moves.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::Vec3;

use super::body::{AgentBody, Traits};
use crate::base::chunks::CHUNK;
use crate::base::columns::getters;
use crate::base::frame::Frame;
use crate::base::math::{max, min};

/// Slower than this, in metres per second, an agent keeps its heading.
const STANDING: f32 = 1e-3;

/// Among others, an agent faces its way rather than its velocity below the first share of its top speed. One with no way
/// to go keeps its heading below the second.
const BRISK: f32 = 0.6;
const SHUFFLE: f32 = 0.3;

/// How much more its way weighs than its velocity, for the same metres per second.
const WAY_WEIGHT: f32 = 2.0;

#[derive(Clone, Copy, Default)]
pub(crate) struct Heading {
    /// Radians about the up axis, from +Z towards +X.
    pub(super) yaw: f32,
    /// Radians per second.
    pub(super) turn_rate: f32,
}

getters!(Heading { yaw: f32 });

impl Heading {
    pub fn face(&mut self, radians: f32) {
        self.yaw = if radians.abs() <= PI { radians } else { libm::remainderf(radians, TAU) };
    }

    /// As a unit vector.
    pub fn forward(&self, up: Vec3) -> Vec3 {
        let (sine, cosine) = libm::sincosf(self.yaw);
        Frame::new(up).to_world(Vec3::new(sine, 0.0, cosine))
    }
}

/// The radians from `yaw` to `direction`, the short way round, or 0 if that points along `up` or nowhere.
pub(crate) fn angle_to(direction: Vec3, yaw: f32, up: Vec3) -> f32 {
    let local = Frame::new(up).to_ground(direction);
    if local == glam::Vec2::ZERO { 0.0 } else { wrapped(bearing(local.x, local.y) - yaw) }
}

/// What an agent turns towards while others are beside it. A slow velocity is then mostly their pushes, which a person takes as
/// side steps. `way` points where it wants to go, if anywhere.
#[inline(always)]
pub(crate) fn course_in_company(
    velocity: Vec3,
    body: &AgentBody,
    way: impl FnOnce() -> Option<Vec3>,
) -> Vec3 {
    let brisk = body.speed * BRISK;
    if velocity.length_squared() >= brisk * brisk {
        return velocity;
    }
    let speed = velocity.length();
    match way() {
        Some(way) => {
            let course = velocity + body.flatten(way).normalize_or_zero() * ((brisk - speed) * WAY_WEIGHT);
            course.normalize_or_zero() * max(speed, STANDING * 2.0)
        }
        None if speed > body.speed * SHUFFLE => velocity,
        None => Vec3::ZERO,
    }
}

/// One chunk's velocities, each in its agent's own plane.
pub(crate) struct Courses {
    xs: [f32; CHUNK],
    zs: [f32; CHUNK],
}

impl Courses {
    pub fn new() -> Self {
        Self { xs: [0.0; CHUNK], zs: [0.0; CHUNK] }
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, velocity: Vec3, body: &AgentBody) {
        let local = if body.is(Traits::TILTED) { Frame::new(body.up).to_local(velocity) } else { velocity };
        (self.xs[index], self.zs[index]) = (local.x, local.z);
    }

    /// Free of branches, so that the compiler vectorises it.
    pub fn turn(&self, headings: &mut [Heading], dt: f32) {
        for ((heading, &x), &z) in headings.iter_mut().zip(&self.xs).zip(&self.zs) {
            let speed = (x * x + z * z).sqrt();
            let left = wrapped(bearing(x, z) - heading.yaw);
            let most = min(heading.turn_rate * dt, left.abs() * min(dt * (1.0 + speed), 1.0));
            heading.yaw = wrapped(heading.yaw + if speed > STANDING { most.copysign(left) } else { 0.0 });
        }
    }
}

/// For an angle within one turn of the range.
#[inline(always)]
fn wrapped(angle: f32) -> f32 {
    angle - if angle > PI { TAU } else { 0.0 } + if angle < -PI { TAU } else { 0.0 }
}

/// `atan2(x, z)` from exactly rounded arithmetic: Abramowitz and Stegun, formula 4.4.49.
#[inline(always)]
fn bearing(x: f32, z: f32) -> f32 {
    const SERIES: [f32; 8] = [
        -0.016_165_737,
        0.042_909_615,
        -0.075_289_64,
        0.106_562_64,
        -0.142_089,
        0.199_935_51,
        -0.333_331_45,
        1.0,
    ];
    let ratio = min(x.abs(), z.abs()) / max(max(x.abs(), z.abs()), f32::MIN_POSITIVE);
    let angle = ratio * SERIES.iter().fold(0.002_866_225_7, |sum, term| sum * (ratio * ratio) + term);
    let angle = if x.abs() > z.abs() { FRAC_PI_2 - angle } else { angle };
    (if z < 0.0 { PI - angle } else { angle }).copysign(x)
}
