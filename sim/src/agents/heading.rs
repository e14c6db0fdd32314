//! Turning to face the way that an agent moves.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::Vec3;
use wide::f32x4;

use super::body::{AgentBody, Traits};
use super::four_bodies::FourBodies;
use super::profile::Profile;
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

/// One chunk's velocities and ways, each in its agent's own frame.
pub(crate) struct Courses {
    velocities: [[f32; CHUNK]; 3],
    ways: [[f32; CHUNK]; 3],
    /// The top speed of one who has others beside it, or else 0.
    speeds: [f32; CHUNK],
    turn_rates: [f32; CHUNK],
    /// 1 or 0.
    has_way: [f32; CHUNK],
}

impl Courses {
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            velocities: [[0.0; CHUNK]; 3],
            ways: [[0.0; CHUNK]; 3],
            speeds: [0.0; CHUNK],
            turn_rates: [0.0; CHUNK],
            has_way: [0.0; CHUNK],
        }
    }

    /// `way` points where it wants to go, if it has one.
    #[inline(always)]
    pub fn set(
        &mut self,
        index: usize,
        (body, profile): (&AgentBody, &Profile),
        mut velocity: Vec3,
        is_in_company: bool,
        (way, has_way): (Vec3, bool),
    ) {
        let mut way = body.flatten(way);
        if body.is(Traits::TILTED) {
            (velocity, way) = (Frame::new(body.up).to_local(velocity), Frame::new(body.up).to_local(way));
        }
        for axis in 0..3 {
            (self.velocities[axis][index], self.ways[axis][index]) = (velocity[axis], way[axis]);
        }
        (self.speeds[index], self.has_way[index]) =
            (body.speed * f32::from(is_in_company), f32::from(has_way));
        self.turn_rates[index] = profile.turn_rate();
    }

    /// [`Self::set`] for four from `first` on, who walk upright. `ways` are their x and z, and the others are masks.
    #[inline(always)]
    pub fn set_four(
        &mut self,
        first: usize,
        bodies: &FourBodies,
        in_company: f32x4,
        (ways, has_way): ([f32x4; 2], f32x4),
    ) {
        let set = |column: &mut [f32; CHUNK], four: f32x4| {
            column[first..first + 4].copy_from_slice(four.as_array())
        };
        for (axis, way) in [ways[0], f32x4::ZERO, ways[1]].into_iter().enumerate() {
            set(&mut self.velocities[axis], bodies.velocity[axis]);
            set(&mut self.ways[axis], way);
        }
        set(&mut self.speeds, bodies.speed & in_company);
        set(&mut self.has_way, has_way & f32x4::ONE);
        set(&mut self.turn_rates, bodies.turn_rate);
    }

    /// Free of branches, so that the compiler vectorises it.
    #[inline(always)]
    pub fn turn(&self, headings: &mut [Heading], dt: f32) {
        let len = headings.len().min(CHUNK);
        for (index, heading) in headings[..len].iter_mut().enumerate() {
            let at = |[x, y, z]: &[[f32; CHUNK]; 3]| Vec3::new(x[index], y[index], z[index]);
            let (x, z) =
                course(at(&self.velocities), self.speeds[index], at(&self.ways), self.has_way[index] > 0.0);
            let speed = (x * x + z * z).sqrt();
            let left = wrapped(bearing(x, z) - heading.yaw);
            let most = min(self.turn_rates[index] * dt, left.abs() * min(dt * (1.0 + speed), 1.0));
            heading.yaw = wrapped(heading.yaw + if speed > STANDING { most.copysign(left) } else { 0.0 });
        }
    }
}

/// The x and z of what an agent turns towards. While others are beside it, a slow velocity is mostly their pushes, which a
/// person takes as side steps.
#[inline(always)]
fn course(velocity: Vec3, top_speed: f32, way: Vec3, has_way: bool) -> (f32, f32) {
    let unit = |vector: Vec3| {
        let scale = 1.0 / vector.length();
        vector * if scale < f32::INFINITY { scale } else { 0.0 }
    };
    let (brisk, speed) = (top_speed * BRISK, velocity.length());
    let bent = unit(velocity + unit(way) * ((brisk - speed) * WAY_WEIGHT)) * max(speed, STANDING * 2.0);
    let is_slow = velocity.length_squared() < brisk * brisk;
    let (is_bent, is_kept) = (is_slow & has_way, !is_slow | (speed > top_speed * SHUFFLE));
    let choose = |bent: f32, own: f32| {
        let own = if is_kept { own } else { 0.0 };
        if is_bent { bent } else { own }
    };
    (choose(bent.x, velocity.x), choose(bent.z, velocity.z))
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
