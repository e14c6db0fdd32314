//! What an agent keeps of the traffic that it has seen.

use glam::Vec3;
use wide::f32x4;

use crate::base::archive::Archive;
use crate::base::clock::Step;
use crate::base::columns::columns;
use crate::base::frame::Frame;
use crate::base::simd::{gather, mask};
use crate::base::stored::are_in_range;

const HEADING_STEPS: f32 = (i16::MAX >> 1) as f32;
/// No lane, and no bearing away from those who close in on the same doorway.
const IN_QUEUE: [i16; 2] = [0, 2];
const HEADING_UNIT: f32 = 1.0 / HEADING_STEPS;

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

/// How traffic turns an agent from the straight line to its corner.
#[derive(Clone, Copy, Default)]
pub(crate) struct Steering {
    /// The way to its lane in its own plane, above a low bit in each part: whether it has one, and whether it waits.
    heading: [i16; 2],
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

    /// Whether it is to bear away from streams and gridlocks.
    #[inline(always)]
    pub(super) fn bears_away(self) -> bool {
        !self.waits() && !self.is_queueing()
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

    #[inline(always)]
    pub(super) fn is_blank(self) -> bool {
        self.heading == [0; 2] && self.bias == 0.0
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

    /// [`lane`](Self::lane) for four on level ground: a mask of those who have one, and its x and z.
    #[inline(always)]
    pub fn lanes_of_four(four: &[Self]) -> [f32x4; 3] {
        [
            mask(|lane| (four[lane].heading[0] != 0) & !four[lane].waits()),
            gather(|lane| f32::from(four[lane].heading[0] >> 1)) * HEADING_UNIT,
            gather(|lane| f32::from(four[lane].heading[1] >> 1)) * HEADING_UNIT,
        ]
    }

    /// [`turn`](Self::turn) for the x and z of four directions on level ground.
    #[inline(always)]
    pub fn turn_four(four: &[Self], x: f32x4, z: f32x4) -> [f32x4; 2] {
        let [_, own_x, own_z] = Self::lanes_of_four(four);
        let follows_route = mask(|lane| four[lane].heading[0] == 0);
        let (x, z) = (follows_route.select(x, own_x), follows_route.select(z, own_z));
        let tangent = gather(|lane| four[lane].bias);
        let length = (tangent * tangent + 1.0).sqrt();
        [(x - z * tangent) / length, (z + x * tangent) / length]
    }
}

/// Its course leads past a heap, and not to its gate.
const ON_BYPASS: u32 = 1 << 31;

/// It is close to its gate and on its own side, in a broad stream that has another against it.
const ON_OWN_SIDE: u32 = 1 << 30;

/// The gate that an agent is bound for, and its place in the stream there.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lane {
    /// One more than the gate's number, above a bit for whether it is a mouth and one for whether it crosses forward.
    /// The top bits are [`ON_BYPASS`] and [`ON_OWN_SIDE`].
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
        Some((((self.gate & !(ON_BYPASS | ON_OWN_SIDE)) >> 2).checked_sub(1)?, self.gate & 1 == 1))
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
        archive.column("traffic.heading", &mut self.steerings, |steering| &mut steering.heading);
        archive.column("lane.gate", &mut self.lanes, |lane| &mut lane.gate);
        archive.column("lane.along", &mut self.lanes, |lane| &mut lane.along);
        archive.column("lane.across", &mut self.lanes, |lane| &mut lane.across);
        archive.column("lane.until_look", &mut self.lanes, |lane| &mut lane.until_look);
        archive.column("lane.until_change", &mut self.lanes, |lane| &mut lane.until_change);
    }

    pub(super) fn is_sound(&self) -> bool {
        self.steerings.iter().all(|steering| are_in_range([steering.bias]))
    }
}
