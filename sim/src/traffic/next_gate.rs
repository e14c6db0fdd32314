//! Which gate an agent is bound for.

use std::cell::RefCell;

use throng_nav::internal::{Crossing, Passage, Trace};

use super::approach::Approach;
use super::lane::turns_in;
use super::mouth::has_mouth;
use super::turn::Turn;
use crate::base::math::hash32;

/// A spur is for those who pass within this many body widths of its root.
const SPUR_ROOT: f32 = 2.0;

/// Seconds of walking along its route within which an agent looks for a gate.
const LOOK_AHEAD: f32 = 20.0;

/// Seconds after which it looks again, at most, and sooner while gates are still being found.
const LOOK_EVERY: f32 = 10.0;

impl Turn<'_> {
    /// Finds the next gate along its route.
    #[inline(never)]
    pub(super) fn look(&mut self) -> Option<Approach> {
        thread_local!(static TRACE: RefCell<Trace> = RefCell::default());
        let (scene, walker) = (self.scene, &self.walker);
        // Agents look on different turns, also if they were ordered together.
        let draw = (hash32(scene.agents.ids[self.row].0.slot) >> 24) as f32 / 256.0;
        if !scene.is_counted {
            self.lane.until_look = turns_in(draw, self.step).max(1);
            return None;
        }
        // One who has just left a passage for one may have its corner still behind it, and so seem to go back in.
        let is_way_back = |crossing: &Crossing, number: u32, width: f32| {
            walker.is_single_file(width)
                && self.lane.gate() == Some((number, !crossing.is_forward))
                && crossing.distance < walker.diameter()
        };
        let at_gate = |number: u32| walker.meeting(self.signals.largest_at(scene.gates, number));
        // A link ends the look.
        let width = |crossing: &Crossing| {
            let Passage::Gate(number) = crossing.passage else { return Some(f32::INFINITY) };
            let gate = scene.gates.get(number)?;
            let applies = gate.area_mask == walker.filter().area_mask()
                && (!gate.is_temporary || crossing.along < walker.diameter() * SPUR_ROOT)
                && !is_way_back(crossing, number, gate.width)
                && self.is_ahead(&Approach::new(gate, crossing.is_forward, walker, self.step.hand))
                // In a pocket of a passage for one, it goes on reporting to the signal.
                && (!self.signals.covers(scene.gates, number) || at_gate(number).is_single_file(gate.width));
            applies.then_some(gate.width)
        };
        let next = |crossings: &[Crossing]| {
            crossings.iter().find_map(|crossing| Some((*crossing, width(crossing)?)))
        };
        let found = TRACE.with_borrow_mut(|trace| {
            let enough = |crossings: &[Crossing]| next(crossings).map(|(first, _)| first.distance);
            scene.trace_until(
                walker,
                walker.ahead(),
                (walker.speed() * LOOK_AHEAD, usize::MAX),
                enough,
                trace,
            );
            next(&trace.crossings)
        });
        let gate = found.and_then(|(crossing, _)| match crossing.passage {
            Passage::Gate(number) => Some((number, crossing.is_forward)),
            Passage::Link(_) => None,
        });
        let approach = gate.and_then(|gate| self.approach(gate));
        let walker = &gate.map_or(*walker, |(number, _)| at_gate(number));
        let is_mouth = |approach: &Approach| {
            walker.is_single_file(approach.width) && has_mouth(scene, walker, approach, -1.0)
        };
        // A signal for larger agents may have come up since it last looked.
        let is_settled = self.lane.is_at_mouth() || walker.oncoming == walker.diameter();
        let is_at_mouth = if gate == self.lane.gate() && is_settled {
            self.lane.is_at_mouth()
        } else {
            approach.as_ref().is_some_and(is_mouth)
        };
        self.lane.set_gate(gate, is_at_mouth);
        self.lane.along = found.map_or(0, |(crossing, width)| (crossing.along / width * 255.0) as u8);
        let seconds =
            if found.is_none() && scene.gates.is_surveying() { LOOK_EVERY * 0.25 } else { LOOK_EVERY };
        self.lane.until_look = turns_in(seconds * (1.0 - draw * 0.5), self.step).max(1);
        approach
    }
}
