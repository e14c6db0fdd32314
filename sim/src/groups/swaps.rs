//! Neighbours trade slots whenever that takes both less far, so that nobody has to pass another.

use glam::Vec2;

use super::matching::should_swap;
use super::store::Groups;
use crate::agents::Agents;
use crate::avoid::Solvers;
use crate::base::frame::Frame;
use crate::base::profiler::zone;
use crate::model::{AgentId, GroupStatus};
use crate::orders::Crew;

/// A swap has to gain this many squared radii, so that two do not trade back and forth.
const MARGIN: f32 = 0.5;

/// A member is at its slot within this many radii.
const AT_SLOT: f32 = 2.0;

impl Groups {
    /// Whether a member is at its slot, and `other` could take that as well. Making way for it would upset the ranks
    /// all round, and they can swap instead.
    pub fn stands_firm(&self, agents: &Agents, row: usize, other: AgentId) -> bool {
        let Some(((index, own), (theirs, place))) = self.seat(agents.ids[row]).zip(self.seat(other)) else {
            return false;
        };
        let (group, body) = (&self.all[index], &agents.bodies[row]);
        index == theirs
            && group.has_places()
            && [own, place].into_iter().all(|member| group.members[member].follows)
            && group.members[own].class == group.members[place].class
            && body.foot().distance(group.members[own].place) <= body.radius() * AT_SLOT
    }

    /// After avoidance, whose neighbours it reads.
    pub fn swap_slots(&mut self, crew: &mut Crew<'_>, solvers: &Solvers) {
        zone!("swap slots");
        for index in 0..self.all.len() {
            let status = self.all[index].status;
            if !matches!(status, GroupStatus::Moving | GroupStatus::Forming)
                || !self.all[index].agenda.is_begun
            {
                continue;
            }
            for (first, row) in self.all[index].followers(crew.agents) {
                let is_due = crew.agents.intents[row].beat.is_turn(
                    crew.step,
                    crew.agents.ids[row].index(),
                    crew.step.turn_period() * 2,
                );
                let Some((second, other)) =
                    is_due.then(|| self.partner(crew, solvers, (index, first), row)).flatten()
                else {
                    continue;
                };
                let group = &mut self.all[index];
                let Ok([one, another]) = group.members.get_disjoint_mut([first, second]) else { continue };
                std::mem::swap(&mut one.slot, &mut another.slot);
                std::mem::swap(&mut one.place, &mut another.place);
                if status == GroupStatus::Forming {
                    group.send_to_place(crew, first, row);
                    group.send_to_place(crew, second, other);
                }
            }
        }
    }

    /// The nearest with whom a member should swap, as its place among the members and its row.
    fn partner(
        &self,
        crew: &Crew<'_>,
        solvers: &Solvers,
        (index, place): (usize, usize),
        row: usize,
    ) -> Option<(usize, usize)> {
        let (group, agents) = (&self.all[index], &*crew.agents);
        let (member, body) = (&group.members[place], &agents.bodies[row]);
        let flat = |offset| -> Vec2 { Frame::new(body.up()).to_ground(offset) };
        solvers.neighbours(body, row).find_map(|other| {
            let second = self.seat(agents.ids[other]).filter(|seat| seat.0 == index)?.1;
            let (theirs, their_body) = (&group.members[second], &agents.bodies[other]);
            let (offset, slot_offset) = match group.status {
                GroupStatus::Moving => (member.at - theirs.at, member.slot - theirs.slot),
                _ => (flat(body.foot() - their_body.foot()), flat(member.place - theirs.place)),
            };
            let is_better = theirs.follows
                && theirs.class == member.class
                && !(body.is_stopped() || their_body.is_stopped())
                && should_swap(offset, slot_offset, body.radius() * body.radius() * MARGIN)
                // Behind a corner, the straight line says nothing of who is nearer.
                && (group.status == GroupStatus::Moving
                    || [(row, theirs.place), (other, member.place)].into_iter().all(|(row, place)| {
                        agents.query(crew.nav, row).is_in_view(&agents.bodies[row], place)
                    }));
            is_better.then_some((second, other))
        })
    }
}
