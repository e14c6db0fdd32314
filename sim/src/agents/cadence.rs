//! When an agent of less than full detail is steered. In the steps between, it *coasts*.

use glam::Vec3;

use crate::base::clock::Step;
use crate::base::columns::getters;
use crate::model::Detail;

/// No velocity is kept for longer than this many seconds.
pub(super) const LONGEST_COAST: f32 = 0.3;

/// What the time that is left is counted in.
const UNIT: f32 = LONGEST_COAST / u16::MAX as f32;

/// Those in one square of this many metres are steered in the same step, so that whole SIMD batches coast.
const DISTRICT: f32 = 64.0;

/// What a step is to an agent. The default is that of full detail.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Beat {
    /// The steps for which it has coasted before this one.
    pub(super) coasted: u8,
    /// The further steps for which it is steered, or [`COASTS`].
    pub(super) extra_steps: u8,
}

const COASTS: u8 = u8::MAX;

impl Beat {
    #[inline(always)]
    pub fn coasts(self) -> bool {
        self.extra_steps == COASTS
    }

    #[inline(always)]
    pub fn is_plain(self) -> bool {
        self == Self::default()
    }

    /// The steps after the next for which it will keep the velocity that it is given.
    #[inline(always)]
    pub fn extra_steps(self) -> u8 {
        if self.coasts() { 0 } else { self.extra_steps }
    }

    /// The seconds for which its velocity is chosen.
    #[inline(always)]
    pub fn seconds(self, dt: f32) -> f32 {
        dt * (1.0 + f32::from(self.extra_steps()))
    }

    /// The steps' worth by which it may accelerate: those since it last did.
    #[inline(always)]
    pub fn steps_behind(self) -> f32 {
        1.0 + f32::from(self.coasted)
    }

    /// [`Step::is_turn_of`], with a turn that comes while it coasts put off until it is steered.
    #[inline(always)]
    pub fn is_turn(self, step: Step, index: usize, period: u32) -> bool {
        !self.coasts() && step.since_turn_of(index, period) <= u32::from(self.coasted)
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Cadence {
    pub(super) detail: Detail,
    /// For how much longer its velocity holds, in [`UNIT`]s.
    pub(super) time_left: u16,
}

getters!(Cadence { detail: Detail });

impl Cadence {
    pub fn new(detail: Detail) -> Self {
        Self { detail, time_left: 0 }
    }

    /// Has it steered in the next step.
    #[inline]
    pub fn stop_coasting(&mut self) {
        self.time_left = 0;
    }

    #[inline]
    pub fn are_all_full(cadences: &[Self]) -> bool {
        cadences.iter().fold(true, |all, cadence| all & (cadence.detail == Detail::Full))
    }

    /// The beat after `last`, for an agent at `foot`. `has_room` says whether it can go straight on for so many seconds.
    #[inline(always)]
    pub fn advance(&mut self, last: Beat, foot: Vec3, step: Step, has_room: impl Fn(f32) -> bool) -> Beat {
        let (coasted, units) =
            (if last.coasts() { last.coasted.saturating_add(1) } else { 0 }, (step.dt / UNIT) as u16);
        self.time_left = self.time_left.saturating_sub(units.max(1));
        if self.time_left >= units.max(1) && has_room(step.dt) {
            return Beat { coasted, extra_steps: COASTS };
        }
        let most = ((LONGEST_COAST / step.dt) as u32).max(1);
        let period = 1_u32 << (self.detail as u32).min(most.ilog2());
        let [x, z] = [(foot.x / DISTRICT).floor() as i32, (foot.z / DISTRICT).floor() as i32];
        let extra = !(step.tick as u32).wrapping_add((x + 3 * z) as u32) & (period - 1);
        let extra = if has_room((extra + 1) as f32 * step.dt) { extra as u16 } else { 0 };
        // Half a step to spare, so that a frame time which wavers does not end every coast.
        self.time_left =
            if extra == 0 { 0 } else { units.saturating_mul(extra + 1).saturating_add(units / 2) };
        Beat { coasted, extra_steps: extra as u8 }
    }
}
