//! What an agent keeps of the traffic that it has seen.

use bytemuck::cast;
use glam::Vec3;
use wide::{f32x4, i32x4};

use crate::base::archive::Archive;
use crate::base::clock::Step;
use crate::base::columns::columns;
use crate::base::frame::Frame;
use crate::base::stored::{DecodeError, Stored};

/// The low two bits of a heading tell its [`Course`]. Those with the bit of a lane have a way of their own.
const COURSE: i32 = 3;
const QUEUE: i32 = 1;
const LANE: i32 = 2;
const WAIT: i32 = 3;

/// The bits of each part of a way, the steps that these give a unit vector, and the steps of a tangent of 1.
const WAY_BITS: u32 = 11;
const WAY_STEPS: f32 = ((1 << (WAY_BITS - 1)) - 1) as f32;
const BIAS_STEPS: f32 = 63.0;

/// After a change of way, an agent keeps to it for the first of these seconds. Up to the second it takes another only
/// for this many more margins of gain.
const KEEPS_WAY: [f32; 2] = [10.0, 40.0];
const RELUCTANCE: f32 = 2.0;

/// Ticks from one turn of an agent to its next: about a quarter of a second.
pub(super) fn period(step: Step) -> u32 {
    step.turn_period() * 2
}

pub(super) fn turn_seconds(step: Step) -> f32 {
    period(step) as f32 * step.dt
}

pub(super) fn turns_in(seconds: f32, step: Step) -> u8 {
    (seconds / turn_seconds(step)) as u8
}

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

/// The tangent of the angle by which an agent bears right, up to 2.
#[derive(Clone, Copy, Default)]
pub(super) struct Bias(i8);

impl Bias {
    /// It is rounded towards none, so that halving it again and again ends there.
    #[inline(always)]
    pub fn new(tangent: f32) -> Self {
        Self((tangent * BIAS_STEPS) as i8)
    }
}

impl Stored for Bias {
    type Wire = f32;

    fn to_wire(&self) -> f32 {
        f32::from(self.0) / BIAS_STEPS
    }

    fn from_wire(tangent: f32) -> Result<Self, DecodeError> {
        Ok(Self((tangent * BIAS_STEPS).round() as i8))
    }
}

/// How traffic turns an agent from the straight line to its corner.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Steering {
    /// From the low bits up: its course, and the x and z of the way to its lane in its own plane.
    heading: [u8; 3],
    pub(super) bias: Bias,
}

impl Steering {
    #[inline(always)]
    fn bits(self) -> i32 {
        let [low, middle, high] = self.heading;
        i32::from_le_bytes([low, middle, high, self.bias.0 as u8])
    }

    #[inline(always)]
    pub(super) fn set_course(&mut self, course: Course, up: Vec3) {
        let with_way = |course: i32, way: Vec3| {
            let steps = Frame::new(up).to_ground(way) * WAY_STEPS;
            course | (steps.x as i32 & ((1 << WAY_BITS) - 1)) << 2 | (steps.y as i32) << (2 + WAY_BITS)
        };
        let bits = match course {
            Course::Route => 0,
            Course::Queue => QUEUE,
            Course::Lane(way) => with_way(LANE, way),
            Course::Wait(way) => with_way(WAIT, way.unwrap_or_default()),
        };
        let [heading @ .., _] = bits.to_le_bytes();
        self.heading = heading;
    }

    #[inline(always)]
    pub fn is_queueing(self) -> bool {
        self.bits() & COURSE == QUEUE
    }

    /// Whether it waits for its turn at a passage.
    #[inline(always)]
    pub fn waits(self) -> bool {
        self.bits() & COURSE == WAIT
    }

    /// The way to its lane, or else `direction`.
    #[inline(always)]
    pub(super) fn heading(self, direction: Vec3, up: Vec3) -> Vec3 {
        if self.bits() & LANE == 0 {
            return direction;
        }
        let part = |below: u32| {
            (self.bits() << (32 - WAY_BITS - below) >> (32 - WAY_BITS)) as f32 * (1.0 / WAY_STEPS)
        };
        let way = Vec3::new(part(2), 0.0, part(2 + WAY_BITS));
        if up == Vec3::Y { way } else { Frame::new(up).to_world(way) }
    }

    /// The way to its lane or bypass, if it has one and does not wait.
    #[inline(always)]
    pub fn lane(self, up: Vec3) -> Option<Vec3> {
        (self.bits() & COURSE == LANE).then(|| self.heading(Vec3::ZERO, up))
    }

    #[inline(always)]
    pub(super) fn is_blank(self) -> bool {
        self.bits() == 0
    }

    /// What it makes of the `direction` of its corner.
    #[inline(always)]
    pub fn turn(self, direction: Vec3, up: Vec3) -> Vec3 {
        let (direction, tangent) = (self.heading(direction, up), f32::from(self.bias.0) * (1.0 / BIAS_STEPS));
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
        Self([steering(0).bits(), steering(1).bits(), steering(2).bits(), steering(3).bits()].into())
    }

    /// A mask of those whose bits `of` the course are as in `course`.
    #[inline(always)]
    fn have(self, of: i32, course: i32) -> f32x4 {
        cast((self.0 & i32x4::splat(of)).simd_eq(i32x4::splat(course)))
    }

    #[inline(always)]
    fn way(self) -> [f32x4; 2] {
        let part = |below: u32| {
            (self.0 << (32 - WAY_BITS - below) >> (32 - WAY_BITS)).round_float() * (1.0 / WAY_STEPS)
        };
        [part(2), part(2 + WAY_BITS)]
    }

    #[inline(always)]
    pub(super) fn bias(self) -> f32x4 {
        (self.0 >> 24_u32).round_float() * (1.0 / BIAS_STEPS)
    }

    #[inline(always)]
    pub(super) fn wait(self) -> f32x4 {
        self.have(COURSE, WAIT)
    }

    /// A mask of those who are to bear away from streams and gridlocks: they neither queue nor wait.
    #[inline(always)]
    pub(super) fn bear_away(self) -> f32x4 {
        self.have(QUEUE & WAIT, 0)
    }

    /// [`Steering::lane`]: a mask of those who have one, and its x and z.
    #[inline(always)]
    pub fn lanes(self) -> [f32x4; 3] {
        let [x, z] = self.way();
        [self.have(COURSE, LANE), x, z]
    }

    /// [`Steering::heading`], for the x and z of their directions.
    #[inline(always)]
    pub(super) fn headings(self, [x, z]: [f32x4; 2]) -> [f32x4; 2] {
        let (have_ways, [own_x, own_z]) = (self.have(LANE, LANE), self.way());
        [have_ways.select(own_x, x), have_ways.select(own_z, z)]
    }

    /// [`Steering::turn`], likewise.
    #[inline(always)]
    pub fn turn(self, directions: [f32x4; 2]) -> [f32x4; 2] {
        let ([x, z], tangent) = (self.headings(directions), self.bias());
        let length = (tangent * tangent + 1.0).sqrt();
        [(x - z * tangent) / length, (z + x * tangent) / length]
    }
}

/// Its course leads past a heap, and not to its gate.
const ON_BYPASS: u32 = 1 << 31;

/// It is close to its gate and on its own side, in a broad stream that has another against it.
const ON_OWN_SIDE: u32 = 1 << 30;

/// The two bits below those are the logarithm of the turns for which its course holds.
const HOLD_SHIFT: u32 = 28;
const HOLD: u32 = 3 << HOLD_SHIFT;

/// The gate that an agent is bound for, and its place in the stream there.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lane {
    /// One more than the gate's number, above a bit for whether it is a mouth and one for whether it crosses forward.
    /// The top bits are [`ON_BYPASS`], [`ON_OWN_SIDE`] and [`HOLD`].
    gate: u32,
    /// Where its route crosses, in 255ths of the gate from the first end.
    pub(super) along: u8,
    /// Its place in a stream, in 255ths from the side that it keeps to.
    pub(super) across: u8,
    /// Turns until it looks along its route again, and until it has no more reluctance to take another way.
    pub(super) until_look: u8,
    pub(super) until_change: u8,
}

impl Lane {
    #[inline(always)]
    pub(super) fn gate(self) -> Option<(u32, bool)> {
        Some((((self.gate & !(ON_BYPASS | ON_OWN_SIDE | HOLD)) >> 2).checked_sub(1)?, self.gate & 1 == 1))
    }

    #[inline(always)]
    pub(super) fn is_on_bypass(self) -> bool {
        self.gate & ON_BYPASS != 0
    }

    #[inline(always)]
    pub(super) fn set_on_bypass(&mut self, is_on: bool) {
        self.gate = self.gate & !ON_BYPASS | if is_on { ON_BYPASS } else { 0 };
    }

    #[inline(always)]
    pub(super) fn is_on_own_side(self) -> bool {
        self.gate & ON_OWN_SIDE != 0
    }

    #[inline(always)]
    pub(super) fn set_on_own_side(&mut self, is_on: bool) {
        self.gate = self.gate & !ON_OWN_SIDE | if is_on { ON_OWN_SIDE } else { 0 };
    }

    /// Its course holds until the next turn whose number is a multiple of `turns`, rounded down to a power of two. That is at most 8.
    #[inline(always)]
    pub(super) fn hold_for(&mut self, turns: u32) {
        self.gate = self.gate & !HOLD | turns.ilog2() << HOLD_SHIFT;
    }

    /// Counts down to the turn with this number, and tells whether it has anything to do in that.
    #[inline(always)]
    pub(super) fn begin_turn(&mut self, turn: u32) -> bool {
        (self.until_look, self.until_change) =
            (self.until_look.saturating_sub(1), self.until_change.saturating_sub(1));
        (self.until_look == 0) | (turn & ((1 << ((self.gate & HOLD) >> HOLD_SHIFT)) - 1) == 0)
    }

    /// The agent has another place or another route.
    pub(super) fn look_again(&mut self) {
        self.until_look = 0;
        self.set_on_bypass(false);
    }

    pub(super) fn note_change(&mut self, step: Step) {
        self.until_change = turns_in(KEEPS_WAY[1], step);
    }

    /// How many further margins another way has to gain, unless it may not take one.
    pub(super) fn reluctance(self, step: Step) -> Option<f32> {
        let is_free = self.until_change <= turns_in(KEEPS_WAY[1] - KEEPS_WAY[0], step).min(u8::MAX / 4 * 3);
        is_free.then_some(if self.until_change == 0 { 0.0 } else { RELUCTANCE })
    }

    /// Whether the gate leads from open ground into a passage for one.
    pub(super) fn is_at_mouth(self) -> bool {
        self.gate & 2 != 0
    }

    pub(super) fn set_gate(&mut self, gate: Option<(u32, bool)>, is_mouth: bool) {
        self.gate = gate.map_or(0, |(number, is_forward)| {
            (number + 1) << 2 | u32::from(is_mouth) << 1 | u32::from(is_forward)
        });
    }
}

columns! {
    TrafficTable, TrafficRows, TrafficRow {
        steerings / steering: Steering = Steering::default(),
        lanes / lane: Lane = Lane::default(),
    }
    sparse {}
}

impl TrafficRow<'_> {
    /// It has been moved, so another gate may be next.
    pub fn look_again(&mut self) {
        self.lane.look_again();
    }

    pub fn forget_route(&mut self) {
        (*self.steering, *self.lane) = Default::default();
    }
}

impl TrafficTable {
    pub(super) fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.column("traffic.bias", &mut self.steerings, |steering| &mut steering.bias);
        archive.column("traffic.course", &mut self.steerings, |steering| &mut steering.heading);
        archive.column("lane.gate", &mut self.lanes, |lane| &mut lane.gate);
        archive.column("lane.along", &mut self.lanes, |lane| &mut lane.along);
        archive.column("lane.across", &mut self.lanes, |lane| &mut lane.across);
        archive.column("lane.until_look", &mut self.lanes, |lane| &mut lane.until_look);
        archive.column("lane.until_change", &mut self.lanes, |lane| &mut lane.until_change);
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use wide::f32x4;

    use crate::base::stored::Stored;
    use crate::traffic::steering::{Bias, Course, FourSteerings, Steering};

    #[test]
    fn four_steer_as_each_does_alone_and_keep_their_ways() {
        for step in -32..=32 {
            let (way, corner) = (
                Vec3::new(step as f32, 0.0, 32.0 - i32::abs(2 * step) as f32).normalize(),
                Vec3::new(0.6, 0.0, -0.8),
            );
            let steerings =
                [Course::Route, Course::Queue, Course::Lane(way), Course::Wait(Some(way))].map(|course| {
                    let bias = Bias::from_wire(Bias::new(step as f32 / 16.0).to_wire()).ok().unwrap();
                    assert_eq!(bias.0, Bias::new(step as f32 / 16.0).0);
                    let mut steering = Steering { bias, ..Steering::default() };
                    steering.set_course(course, Vec3::Y);
                    steering
                });
            assert_eq!(
                steerings.map(|one| (one.is_queueing(), one.lane(Vec3::Y).is_some(), one.waits())),
                [(false, false, false), (true, false, false), (false, true, false), (false, false, true)]
            );
            let lane = steerings[2].lane(Vec3::Y).unwrap();
            assert!(lane.distance(way) < 1.5e-3 && lane.length() <= 1.0, "{lane} for {way}");
            let [x, z] =
                FourSteerings::new(|lane| steerings[lane]).turn([corner.x, corner.z].map(f32x4::splat));
            let alone = steerings.map(|one| one.turn(corner, Vec3::Y));
            assert_eq!([x.to_array(), z.to_array()], [alone.map(|way| way.x), alone.map(|way| way.z)]);
        }
    }
}
