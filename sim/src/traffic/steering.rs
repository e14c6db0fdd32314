//! How traffic turns an agent from the straight line to its corner, for one agent and for four at a time.

use bytemuck::cast;
use glam::Vec3;
use wide::{f32x4, i32x4};

use crate::base::frame::Frame;
use crate::base::math::{max, min};

/// The bits of a [`Steering`]: twelve for each part of its heading, and the top eight for its bias.
const PART: u32 = 12;
const X_BITS: u32 = (1 << PART) - 1;
const HEADING_BITS: u32 = (1 << (2 * PART)) - 1;

const HEADING_STEPS: f32 = (X_BITS >> 2) as f32;
const HEADING_UNIT: f32 = 1.0 / HEADING_STEPS;

/// The step of a bias. The sharpest is 127 of them.
const BIAS_UNIT: f32 = 1.0 / 44.0;

const WAITS: u32 = 1 << PART;

/// No lane, and no bearing away from those who close in on the same doorway.
const IN_QUEUE: u32 = 2 << PART;

/// Where traffic sends an agent until its next turn.
#[derive(Clone, Copy)]
pub(super) enum Course {
    /// Straight to its corner.
    Route,
    /// The same, in the queue of a doorway that all go through one way.
    Queue,
    Lane(Vec3),
    /// To where it waits for a passage, unless it is there.
    Wait(Option<Vec3>),
}

/// A heading, and a bias to one side of that.
#[derive(Clone, Copy, Default)]
pub(crate) struct Steering(u32);

impl Steering {
    /// The way to its lane in its own plane, above a low bit in each part: whether it has one, and whether it waits.
    #[inline(always)]
    pub(super) fn parts(self) -> [i16; 2] {
        [self.0, self.0 >> PART].map(|bits| (bits as i16) << (16 - PART) >> (16 - PART))
    }

    pub(super) fn set_parts(&mut self, [x, z]: [i16; 2]) {
        self.set_heading(x as u32 & X_BITS | (z as u32 & X_BITS) << PART);
    }

    #[inline(always)]
    fn set_heading(&mut self, bits: u32) {
        self.0 = self.0 & !HEADING_BITS | bits;
    }

    /// The tangent of the angle by which it bears right of its heading.
    #[inline(always)]
    pub(super) fn bias(self) -> f32 {
        (self.0 as i32 >> (2 * PART)) as f32 * BIAS_UNIT
    }

    /// Half a step is rounded towards 0, so that a bias that is halved again and again ends.
    #[inline(always)]
    pub(super) fn set_bias(&mut self, tangent: f32) {
        let steps = min(max(tangent / BIAS_UNIT + 0.45_f32.copysign(tangent), -127.0), 127.0) as i32;
        self.0 = self.0 & HEADING_BITS | (steps as u32) << (2 * PART);
    }

    #[inline(always)]
    pub(super) fn follow_route(&mut self) {
        self.set_heading(0);
    }

    pub(super) fn set_course(&mut self, course: Course, up: Vec3) {
        let (way, waits) = match course {
            Course::Route => return self.follow_route(),
            Course::Queue => return self.set_heading(IN_QUEUE),
            Course::Lane(way) => (way, false),
            Course::Wait(way) => (way.unwrap_or_default(), true),
        };
        let steps = |part: f32| (part * HEADING_STEPS + 0.5_f32.copysign(part)) as i16;
        let [x, z] = Frame::new(up).to_ground(way).to_array().map(steps);
        self.set_parts([x << 1 | 1, z << 1 | i16::from(waits)]);
    }

    #[inline(always)]
    pub fn is_queueing(self) -> bool {
        self.0 & HEADING_BITS == IN_QUEUE
    }

    /// Whether it waits for its turn at a passage.
    #[inline(always)]
    pub fn waits(self) -> bool {
        self.0 & WAITS != 0
    }

    /// The way to its lane, or else `direction`.
    #[inline(always)]
    pub(super) fn heading(self, direction: Vec3, up: Vec3) -> Vec3 {
        if self.0 & 1 == 0 {
            return direction;
        }
        let [x, z] = self.parts().map(|part| f32::from(part >> 1) * HEADING_UNIT);
        if up == Vec3::Y { Vec3::new(x, 0.0, z) } else { Frame::new(up).to_world(Vec3::new(x, 0.0, z)) }
    }

    /// The way to its lane or bypass, if it has one and does not wait.
    #[inline(always)]
    pub fn lane(self, up: Vec3) -> Option<Vec3> {
        (self.0 & (WAITS | 1) == 1).then(|| self.heading(Vec3::ZERO, up))
    }

    /// What it makes of the `direction` of its corner.
    #[inline(always)]
    pub fn turn(self, direction: Vec3, up: Vec3) -> Vec3 {
        let (direction, tangent) = (self.heading(direction, up), self.bias());
        if tangent == 0.0 {
            direction
        } else {
            (direction + direction.cross(up) * tangent) / (1.0 + tangent * tangent).sqrt()
        }
    }
}

/// The [`Steering`] of four agents, each in its own plane.
#[derive(Clone, Copy)]
pub(crate) struct FourSteerings(i32x4);

impl FourSteerings {
    #[inline(always)]
    pub fn new(steering: impl Fn(usize) -> Steering) -> Self {
        Self(cast([steering(0).0, steering(1).0, steering(2).0, steering(3).0]))
    }

    /// A mask of those who have this `value` in these `bits`.
    #[inline(always)]
    fn have(self, bits: u32, value: u32) -> f32x4 {
        cast((self.0 & i32x4::splat(bits as i32)).simd_eq(i32x4::splat(value as i32)))
    }

    #[inline(always)]
    pub(super) fn bias(self) -> f32x4 {
        (self.0 >> (2 * PART)).round_float() * BIAS_UNIT
    }

    #[inline(always)]
    fn follow_routes(self) -> f32x4 {
        self.have(1, 0)
    }

    #[inline(always)]
    pub(super) fn wait(self) -> f32x4 {
        self.have(WAITS, WAITS)
    }

    #[inline(always)]
    fn ways(self) -> [f32x4; 2] {
        let part = |end: u32| (self.0 << (32 - end) >> (33 - PART)).round_float() * HEADING_UNIT;
        [part(PART), part(2 * PART)]
    }

    /// A mask of those who are to bear away from streams and gridlocks: they neither queue nor wait.
    #[inline(always)]
    pub(super) fn bear_away(self) -> f32x4 {
        !(self.have(HEADING_BITS, IN_QUEUE) | self.wait())
    }

    /// [`Steering::lane`]: a mask of those who have one, and its x and z.
    #[inline(always)]
    pub fn lanes(self) -> [f32x4; 3] {
        let [x, z] = self.ways();
        [self.have(WAITS | 1, 1), x, z]
    }

    /// [`Steering::heading`], for the x and z of their directions.
    #[inline(always)]
    pub(super) fn headings(self, [x, z]: [f32x4; 2]) -> [f32x4; 2] {
        let (follow_routes, [own_x, own_z]) = (self.follow_routes(), self.ways());
        [follow_routes.select(x, own_x), follow_routes.select(z, own_z)]
    }

    /// [`Steering::turn`], likewise.
    #[inline(always)]
    pub fn turn(self, directions: [f32x4; 2]) -> [f32x4; 2] {
        let ([x, z], tangent) = (self.headings(directions), self.bias());
        let length = (tangent * tangent + 1.0).sqrt();
        [(x - z * tangent) / length, (z + x * tangent) / length]
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use wide::f32x4;

    use crate::traffic::steering::{Course, FourSteerings, Steering};

    #[test]
    fn four_steer_as_each_does_alone() {
        for step in -32..=32 {
            let way = Vec3::new(step as f32, 0.0, 32.0 - i32::abs(2 * step) as f32).normalize();
            let steerings =
                [Course::Route, Course::Queue, Course::Lane(way), Course::Wait(Some(way))].map(|course| {
                    let mut steering = Steering::default();
                    steering.set_bias(step as f32 / 16.0);
                    steering.set_course(course, Vec3::Y);
                    steering
                });
            assert!(steerings[2].lane(Vec3::Y).unwrap().distance(way) < 1e-3);
            assert!(steerings.iter().all(|one| (one.bias() - step as f32 / 16.0).abs() < 0.013));
            let (four, corner) = (FourSteerings::new(|lane| steerings[lane]), Vec3::new(0.6, 0.0, -0.8));
            assert_eq!(
                [four.lanes()[0], four.wait(), four.bear_away()].map(f32x4::to_bitmask),
                [0b0100, 0b1000, 0b0101]
            );
            let [x, z] = four.turn([corner.x, corner.z].map(f32x4::splat));
            let alone = steerings.map(|one| one.turn(corner, Vec3::Y));
            assert_eq!([x.to_array(), z.to_array()], [alone.map(|way| way.x), alone.map(|way| way.z)]);
        }
    }

    #[test]
    fn a_bias_is_stored_as_it_reads_and_fades_to_nothing() {
        for steps in -127_i32..=127 {
            let (first, mut steering) = (Steering((steps as u32) << 24), Steering::default());
            steering.set_bias(first.bias());
            assert_eq!(steering.0, first.0);
            (0..8).for_each(|_| steering.set_bias(steering.bias() * 0.5));
            assert_eq!(steering.0, 0);
        }
    }
}
