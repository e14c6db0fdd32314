//! How traffic turns an agent from the straight line to its corner, for one agent and for four at a time.

use bytemuck::cast;
use glam::Vec3;
use wide::{f32x4, i32x4};

use crate::base::frame::Frame;
use crate::base::simd::gather;

const HEADING_STEPS: f32 = (i16::MAX >> 1) as f32;
/// No lane, and no bearing away from those who close in on the same doorway.
const IN_QUEUE: [i16; 2] = [0, 2];
const HEADING_UNIT: f32 = 1.0 / HEADING_STEPS;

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

#[derive(Clone, Copy, Default)]
pub(crate) struct Steering {
    /// The way to its lane in its own plane, above a low bit in each part: whether it has one, and whether it waits.
    pub(super) heading: [i16; 2],
    /// The tangent of the angle by which it bears right of that.
    pub(super) bias: f32,
}

impl Steering {
    #[inline(always)]
    pub(super) fn follow_route(&mut self) {
        self.heading = [0; 2];
    }

    pub(super) fn set_course(&mut self, course: Course, up: Vec3) {
        let (way, waits) = match course {
            Course::Route => return self.follow_route(),
            Course::Queue => return self.heading = IN_QUEUE,
            Course::Lane(way) => (way, false),
            Course::Wait(way) => (way.unwrap_or_default(), true),
        };
        let [x, z] = (Frame::new(up).to_ground(way) * HEADING_STEPS).to_array().map(|part| part as i16);
        self.heading = [x << 1 | 1, z << 1 | i16::from(waits)];
    }

    #[inline(always)]
    pub fn is_queueing(self) -> bool {
        self.heading == IN_QUEUE
    }

    /// Whether it waits for its turn at a passage.
    #[inline(always)]
    pub fn waits(self) -> bool {
        self.heading[1] & 1 == 1
    }

    /// The way to its lane, or else `direction`.
    #[inline(always)]
    pub(super) fn heading(self, direction: Vec3, up: Vec3) -> Vec3 {
        if self.heading[0] == 0 {
            return direction;
        }
        let (x, z) =
            (f32::from(self.heading[0] >> 1) * HEADING_UNIT, f32::from(self.heading[1] >> 1) * HEADING_UNIT);
        if up == Vec3::Y { Vec3::new(x, 0.0, z) } else { Frame::new(up).to_world(Vec3::new(x, 0.0, z)) }
    }

    /// The way to its lane or bypass, if it has one and does not wait.
    #[inline(always)]
    pub fn lane(self, up: Vec3) -> Option<Vec3> {
        (self.heading[0] != 0 && !self.waits()).then(|| self.heading(Vec3::ZERO, up))
    }

    /// What it makes of the `direction` of its corner.
    #[inline(always)]
    pub fn turn(self, direction: Vec3, up: Vec3) -> Vec3 {
        let (direction, tangent) = (self.heading(direction, up), self.bias);
        if tangent == 0.0 {
            direction
        } else {
            (direction + direction.cross(up) * tangent) / (1.0 + tangent * tangent).sqrt()
        }
    }
}

/// The [`Steering`] of four agents, each in its own plane.
#[derive(Clone, Copy)]
pub(crate) struct FourSteerings {
    headings: [i32x4; 2],
    pub(super) bias: f32x4,
}

impl FourSteerings {
    #[inline(always)]
    pub fn new(steering: impl Fn(usize) -> Steering) -> Self {
        let word = |lane: usize| {
            let [x, z] = steering(lane).heading;
            i32::from(x as u16) | i32::from(z) << 16
        };
        let words = i32x4::from([word(0), word(1), word(2), word(3)]);
        Self {
            headings: [words << 16_u32 >> 16_u32, words >> 16_u32],
            bias: gather(|lane| steering(lane).bias),
        }
    }

    #[inline(always)]
    fn follow_routes(self) -> f32x4 {
        cast(self.headings[0].simd_eq(i32x4::ZERO))
    }

    #[inline(always)]
    pub(super) fn wait(self) -> f32x4 {
        cast(self.headings[1] << 31_u32 >> 31_u32)
    }

    #[inline(always)]
    fn ways(self) -> [f32x4; 2] {
        let part = |axis: usize| (self.headings[axis] >> 1_u32).round_float() * HEADING_UNIT;
        [part(0), part(1)]
    }

    /// A mask of those who are to bear away from streams and gridlocks: they neither queue nor wait.
    #[inline(always)]
    pub(super) fn bear_away(self) -> f32x4 {
        let queue = self.follow_routes()
            & cast::<_, f32x4>(self.headings[1].simd_eq(i32x4::splat(IN_QUEUE[1].into())));
        !(queue | self.wait())
    }

    /// [`Steering::lane`]: a mask of those who have one, and its x and z.
    #[inline(always)]
    pub fn lanes(self) -> [f32x4; 3] {
        let [x, z] = self.ways();
        [!(self.follow_routes() | self.wait()), x, z]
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
        let ([x, z], tangent) = (self.headings(directions), self.bias);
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
                    let mut steering = Steering { bias: step as f32 / 16.0, ..Steering::default() };
                    steering.set_course(course, Vec3::Y);
                    steering
                });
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
}
