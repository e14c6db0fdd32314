//! The step that is being taken.

use throng_avoidance::Simd;

#[derive(Clone, Copy)]
pub(crate) struct Step {
    /// Seconds, and those of the step before, for which the velocities were chosen.
    pub dt: f32,
    pub last_dt: f32,
    /// Counts each part of a long step.
    pub tick: u64,
    /// 1 if the crowd keeps right, -1 if it keeps left.
    pub hand: f32,
    /// Whether there is work enough for several threads.
    pub parallel: bool,
    pub simd: Simd,
}

impl Step {
    /// For what a call does between steps, where no time passes.
    pub const BETWEEN: Self =
        Self { dt: 0.0, last_dt: 0.0, tick: 0, hand: 1.0, parallel: false, simd: Simd::Scalar };

    /// True once in `period` ticks, on different ticks for different agents.
    #[inline]
    pub fn is_turn_of(self, index: usize, period: u32) -> bool {
        self.since_turn_of(index, period) == 0
    }

    /// The ticks since that was last true.
    #[inline]
    pub fn since_turn_of(self, index: usize, period: u32) -> u32 {
        (self.tick as u32).wrapping_add(index as u32) & (period - 1)
    }

    /// The power of two of ticks that is nearest to an eighth of a second.
    #[inline(always)]
    pub fn turn_period(self) -> u32 {
        // The exponent, rounded up. Loops over agents ask for this, and `ceil` is a call on x86.
        let exponent = ((0.09 / self.dt).to_bits() + ((1 << 23) - 1)) >> 23;
        1 << (exponent.clamp(127, 133) - 127)
    }
}

#[cfg(test)]
mod tests {
    use crate::base::clock::Step;

    #[test]
    fn a_turn_is_the_fewest_ticks_that_last_nine_hundredths_of_a_second() {
        let period = |dt| Step { dt, ..Step::BETWEEN }.turn_period();
        assert_eq!(
            [0.0, 1e-4, 1.0 / 60.0, 1.0 / 30.0, 0.045, 0.05, 0.09, 3.0].map(period),
            [64, 64, 8, 4, 2, 2, 1, 1]
        );
    }
}
