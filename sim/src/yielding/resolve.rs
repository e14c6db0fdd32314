//! What a held-up agent does about the neighbours that hold it up.

use glam::Vec3;

use super::contacts::{Contacts, HOPELESS_AFTER, IN_THE_WAY, TOUCHING, URGENT_AFTER};
use super::request::Rank;
use super::stance::Decision;
use crate::agents::Traits;

/// How many agents deep a request reaches where there is room to step aside.
const FIRST_HOPS: f32 = 3.0;
const HOPS_PER_SECOND: f32 = 2.0;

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
            let contact = body.radius() + self.bodies[other].radius();
            let (away, distance) =
                body.flatten(body.foot() - self.bodies[other].foot()).normalize_and_length();
            if distance > contact * reach {
                break;
            }
            let is_touching = distance <= contact * TOUCHING;
            touching += u32::from(is_touching);
            if is_touching && let Some(answer) = settle(other) {
                return Some(answer);
            }
            if let Some(leader) = self.requester(row, other, away)
                && self.rank(leader) < request.map_or_else(|| self.rank(row), |(rank, ..)| rank)
            {
                request = Some((self.rank(leader), leader, other));
            }
            // Those at rest do not resolve their own contacts, so they are asked.
            let is_resting = !self.routes[other].is_walking() && !self.stances[other].gives_way();
            if is_touching
                && is_resting
                && let Some(leader) = self.requester(other, row, -away)
                && self.is_free_to_give_way(other)
                && self.rank(leader) < self.rank(other)
            {
                decisions.extend(self.back_off(other, leader, row));
            }
        }
        let (_, leader, pusher) = request?;
        let is_pinned = gives_way && self.routes[row].is_walking() && safe.length() < body.speed() * 0.1;
        let patience = if touching == 1 { URGENT_AFTER } else { HOPELESS_AFTER };
        let is_cornered = is_pinned && leader == pusher && self.routes[leader].stalled() > patience;
        if is_cornered && !self.stances[leader].breaks_out() {
            decisions.push(Decision::break_out(row));
        } else {
            decisions.extend(self.back_off(row, leader, pusher));
        }
        None
    }

    fn is_free_to_give_way(&self, row: usize) -> bool {
        let body = &self.bodies[row];
        !body.is_overridden() && !body.is(Traits::ON_LINK) && self.query(row).profile.is_sociable()
    }

    /// A request reaches further into the crowd for each second that its leader gets nowhere.
    fn back_off(&self, row: usize, leader: usize, pusher: usize) -> Option<Decision> {
        let hops = if pusher == leader { 0 } else { self.maneuvers[pusher].hops };
        let is_in_single_file = self.is_in_single_file(row);
        let hops = if is_in_single_file { hops } else { hops.saturating_add(1) };
        (f32::from(hops) <= FIRST_HOPS + HOPS_PER_SECOND * self.routes[leader].stalled()).then(|| {
            let direction = self.way_back(row, leader, pusher, is_in_single_file);
            Decision::back_off(row, direction, self.ids[leader], leader, hops)
        })
    }
}
