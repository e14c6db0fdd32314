//! What an agent keeps from one turn to look at the traffic to the next.

use crate::base::clock::Step;

/// After a change of way, an agent keeps to it for the first of these seconds. Up to the second it takes another only
/// for this many more margins of gain.
const KEEPS_WAY: [f32; 2] = [10.0, 40.0];
const RELUCTANCE: f32 = 2.0;

/// Seconds for which an agent does without its lane when it is sent another way.
const PUT_ASIDE: f32 = 3.0;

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

/// What a [`Lane`] notes besides its gate. Each is one of the top bits.
#[derive(Clone, Copy)]
#[repr(u32)]
pub(super) enum Note {
    /// Its course leads past a heap, and not to its gate.
    OnBypass = 1 << 31,
    /// It is close to its gate and on its own side, in a broad stream that has another against it.
    OnOwnSide = 1 << 30,
    /// No narrow gate is near, so it has room to spread.
    InTheOpen = 1 << 29,
    /// A search has looked for another way to its destination.
    WasServed = 1 << 28,
    /// Nothing can change its course before its next full turn, unless it is to look for a gate.
    Holds = 1 << 27,
}

const NOTES: u32 = !0 << 27;

/// The gate that an agent is bound for, and its place in the stream there.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lane {
    /// One more than the gate's number, above a bit for whether it is a mouth and one for whether it crosses forward.
    /// The top bits are its [`Note`]s.
    pub(super) bits: u32,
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
        Some((((self.bits & !NOTES) >> 2).checked_sub(1)?, self.bits & 1 == 1))
    }

    #[inline(always)]
    pub(super) fn is(self, note: Note) -> bool {
        self.bits & note as u32 != 0
    }

    #[inline(always)]
    pub(super) fn set(&mut self, note: Note, holds: bool) {
        self.bits = self.bits & !(note as u32) | if holds { note as u32 } else { 0 };
    }

    #[inline(always)]
    pub(super) fn count_turn(&mut self) {
        self.until_change = self.until_change.saturating_sub(1);
        self.until_look = self.until_look.saturating_sub(1);
    }

    /// The agent has another place or another route.
    pub(super) fn look_again(&mut self) {
        self.until_look = 0;
        self.set(Note::OnBypass, false);
    }

    /// It is bound for no gate for a while.
    pub(super) fn put_aside(&mut self, step: Step) {
        self.set_gate(None, false);
        self.until_look = turns_in(PUT_ASIDE, step).max(1);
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
        self.bits & 2 != 0
    }

    pub(super) fn set_gate(&mut self, gate: Option<(u32, bool)>, is_mouth: bool) {
        let gate = gate.map_or(0, |(number, is_forward)| {
            (number + 1) << 2 | u32::from(is_mouth) << 1 | u32::from(is_forward)
        });
        self.bits = self.bits & Note::WasServed as u32 | gate;
    }
}
