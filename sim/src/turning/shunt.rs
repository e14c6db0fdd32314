//! When a vehicle with a turning circle changes between forward and reverse.

use crate::base::math::max;
use crate::base::stored::stored_as_tuple;

/// Seconds for which it is held up before it changes.
const HELD_UP: f32 = 0.5;

/// Seconds for which it backs up at the most, and at the least.
const BACKING: [f32; 2] = [2.5, 1.0];

/// Seconds for which it pulls forward when it cannot back up.
const PULLING: f32 = 1.5;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Shunt {
    pub is_backing: bool,
    /// The seconds that are left of this move, and those for which it has been held up.
    left: f32,
    held_up: f32,
}

stored_as_tuple!(Shunt { is_backing: bool, left: f32, held_up: f32 });

impl Shunt {
    /// `is_inside` is whether its destination lies inside its circle, and `is_on_course` whether it faces its way.
    pub fn advance(&mut self, is_held_up: bool, is_inside: bool, is_on_course: bool, dt: f32) {
        self.left = max(self.left - dt, 0.0);
        self.held_up = if is_held_up && (self.is_backing || !is_on_course) { self.held_up + dt } else { 0.0 };
        let is_stuck = self.held_up > HELD_UP;
        if !self.is_backing {
            if is_stuck || is_inside && self.left == 0.0 {
                *self = Self { is_backing: true, left: BACKING[0], held_up: 0.0 };
            }
        } else if is_stuck {
            *self = Self { left: PULLING, ..Self::default() };
        } else if self.left == 0.0 || is_on_course && !is_held_up && self.left < BACKING[0] - BACKING[1] {
            *self = Self::default();
        }
    }
}
