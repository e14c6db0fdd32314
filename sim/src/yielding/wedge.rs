//! Bodies can lock each other between walls so that none can move unless all do, as four do in a crossing of aisles.
//! Right of way cannot undo that. So now and then they all draw themselves in a little and step apart at once.

use glam::Vec3;

use super::contacts::{Contacts, HOPELESS_AFTER, TOUCHING};
use super::stance::{Decision, Stance};
use crate::base::clock::Step;
use crate::routing::Route;

/// Seconds without progress after which backing off has had its chance.
const WEDGED_AFTER: f32 = HOPELESS_AFTER * 2.0;

/// They step apart for this many turns in so many: about one second in six.
const TURNS_APART: [u32; 2] = [8, 48];

/// Whether the agent is slimmer to avoidance. Without that slack, none of them could begin.
#[inline(always)]
pub(crate) fn squeezes(route: &Route, stance: Stance) -> bool {
    stance.makes_room() && route.stalled() > WEDGED_AFTER
}

impl Contacts<'_> {
    /// Away from all that it touches, if it is wedged and this is the time.
    pub fn step_apart(&self, row: usize, step: Step) -> Option<Decision> {
        let is_time = || step.tick as u32 / step.turn_period() % TURNS_APART[1] < TURNS_APART[0];
        if self.routes[row].stalled() <= WEDGED_AFTER || !is_time() || !self.is_free_to_give_way(row) {
            return None;
        }
        let body = &self.bodies[row];
        let (mut away, mut touching, mut is_stand_off) = (Vec3::ZERO, 0, self.stances[row].gives_way());
        for other in self.neighbours(row) {
            let offset = body.flatten(body.foot() - self.bodies[other].foot());
            if offset.length() <= self.contact(row, other) * TOUCHING {
                (away, touching) = (away + offset.normalize_or_zero(), touching + 1);
                is_stand_off |= self.stances[other].gives_way();
            }
        }
        (is_stand_off && touching > 1).then(|| Decision::make_room(row, away.normalize_or_zero()))
    }
}
