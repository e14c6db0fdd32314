//! For how long a velocity is safe. It was chosen for a step as long as the last, and the next may be longer.

use crate::base::clock::Step;
use crate::base::math::max;

/// The high half of a float: one over those seconds, or 0 for ever.
#[derive(Clone, Copy, Default)]
pub(crate) struct Expiry(pub(super) u16);

impl Expiry {
    #[inline(always)]
    pub fn of_rate(rate: f32) -> Self {
        Self((rate.to_bits() >> 16) as u16)
    }

    /// The seconds of this step for which the agent may move.
    #[inline(always)]
    pub fn seconds_of(self, step: Step) -> f32 {
        let rate = f32::from_bits(u32::from(self.0) << 16);
        if step.dt > step.last_dt && rate * step.dt > 1.0 { max(1.0 / rate, step.last_dt) } else { step.dt }
    }
}
