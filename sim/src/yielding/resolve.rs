//! What a held-up agent does about the neighbours that hold it up.

use glam::Vec3;

use super::contacts::{Contacts, HOPELESS_AFTER, IN_THE_WAY, STAND_OFF_AFTER, TOUCHING, URGENT_AFTER};
use super::request::Rank;
use super::stance::{Decision, Retreat};
use crate::agents::Traits;
use crate::base::math::min;

/// How many agents deep a request reaches where there is room to step aside.
const FIRST_HOPS: f32 = 3.0;
const HOPS_PER_SECOND: f32 = 2.0;

/// Seconds from one decision of an agent to its next, roughly.
const TURN: f32 = 0.125;

/// Turns for which an agent tries to back off before it takes right of way. Otherwise
/// one of a wedged pair would take it again at once, and that may be the one who can get loose.
const FAIR_TRY: u8 = 16;

impl Contacts<'_> {
    /// Decides whether the agent backs off, and whether those at rest in its way do. If `settle` has an answer for an
    /// agent that it touches, it returns that and does not back off.
    #[inline(never)]
    pub fn resolve<T>(
        &self,
        row: usize,
        safe: Vec3,
        decisions: &mut Vec<Decision>,
        settle: impl Fn(usize) -> Option<T>,
    ) -> Option<T> {
        if !self.is_free_to_give_way(row) {
            return None;
        }
        let (body, gives_way) = (&self.bodies[row], self.stances[row].gives_way());
        let reach = if gives_way { IN_THE_WAY } else { TOUCHING };
        let mut touching = 0;
        let mut request: Option<(Rank, usize, usize)> = None;
        for other in self.neighbours(row) {
            let contact = self.contact(row, other);
            let (away, distance) =
                body.flatten(body.foot() - self.bodies[other].foot()).normalize_and_length();
            if distance > contact * reach {
                // A larger body can touch it from further off. That is rare, and reading all the others is dear.
                if self.routes[row].stalled() > HOPELESS_AFTER {
                    continue;
                }
                break;
            }
            let is_touching = distance <= contact * TOUCHING;
            touching += u32::from(is_touching);
            if is_touching && let Some(answer) = settle(other) {
                return Some(answer);
            }
            let is_first = |leader| {
                request.is_none_or(|(rank, ..)| self.rank(leader) < rank) && self.goes_before(leader, row)
            };
            if let Some(leader) = self.requester(row, other, away, is_first) {
                request = Some((self.rank(leader), leader, other));
            }
            // Those at rest do not resolve their own contacts, so they are asked.
            let is_resting = !self.routes[other].is_walking() && !self.stances[other].backs_off();
            if is_touching
                && is_resting
                && self.is_free_to_give_way(other)
                && let Some(leader) =
                    self.requester(other, row, -away, |leader| self.goes_before(leader, other))
            {
                decisions.extend(self.back_off(other, leader, Some(row)));
            }
        }
        let awaited = self.awaited(row);
        let request = request.filter(|&(rank, ..)| awaited.is_none_or(|leader| rank <= self.rank(leader)));
        let (leader, pusher) = match request {
            Some((_, leader, pusher)) => (leader, Some(pusher)),
            None => (awaited?, None),
        };
        let (decision, waited) = (self.back_off(row, leader, pusher), self.routes[leader].stalled());
        let patience = match decision.map(|decision| decision.retreat()) {
            Some(Retreat::Cornered) => STAND_OFF_AFTER,
            _ if touching == 1 => URGENT_AFTER,
            _ => HOPELESS_AFTER,
        };
        let is_pinned = gives_way && self.routes[row].is_walking() && safe.length() < body.speed() * 0.1;
        let is_breaking_out = self.stances[leader].breaks_out();
        let has_tried = self.maneuvers[row].turns >= FAIR_TRY;
        if is_pinned && has_tried && pusher == Some(leader) && waited > patience && !is_breaking_out {
            decisions.push(Decision::break_out(row));
            return None;
        }
        decisions.extend(decision);
        // The way out of a dead end may be long, and right of way has to last for all of it.
        if is_breaking_out && self.clears_way(row) && waited < STAND_OFF_AFTER {
            decisions.push(Decision::break_out(leader));
        }
        None
    }

    pub(super) fn is_free_to_give_way(&self, row: usize) -> bool {
        let body = &self.bodies[row];
        !body.is_overridden() && !body.is(Traits::ON_LINK) && self.query(row).profile.is_sociable()
    }

    /// A request reaches further into the crowd for each second that backing off has not helped its leader. Without a pusher, the
    /// agent only goes on clearing the way.
    fn back_off(&self, row: usize, leader: usize, pusher: Option<usize>) -> Option<Decision> {
        let hops = pusher.filter(|&pusher| pusher != leader).map_or(0, |pusher| self.maneuvers[pusher].hops);
        let (is_in_single_file, waited) =
            (self.is_in_single_file(row, leader), self.routes[leader].stalled());
        let hops = if is_in_single_file { hops } else { hops.saturating_add(1) };
        // A wait in a queue is no reason to stir up all of it at once, unless it is so long that the whole has to back out.
        let tried = pusher
            .filter(|_| self.routes[row].is_walking() && waited < HOPELESS_AFTER)
            .map_or(waited, |pusher| min(waited, f32::from(self.maneuvers[pusher].turns) * TURN));
        if f32::from(hops) > FIRST_HOPS + HOPS_PER_SECOND * tried {
            return None;
        }
        let is_hemmed_in = is_in_single_file || waited > HOPELESS_AFTER;
        let way = (is_hemmed_in || self.clears_way(row))
            .then(|| self.way_out(row, leader, pusher, is_hemmed_in))
            .flatten()
            .or_else(|| Some((Retreat::Aside, self.way_back(row, pusher?))))?;
        Some(Decision::back_off(row, way, self.ids[leader], leader, hops))
    }
}
