//! Neighbours trade slots whenever that takes both less far, so that nobody has to pass another.

use glam::{Vec2, Vec3};

use super::matching::should_swap;
use super::store::Groups;
use crate::agents::Agents;
use crate::avoid::Solvers;
use crate::base::frame::Frame;
use crate::base::profiler::zone;
use crate::model::{AgentId, GroupStatus};
use crate::orders::Crew;
use crate::routing::RouteFlags;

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
            let margin = body.radius() * body.radius() * MARGIN;
            let is_better = || match group.status {
                GroupStatus::Moving => should_swap(member.at - theirs.at, member.slot - theirs.slot, margin),
                _ if is_bound_round_corner(crew, row) || is_bound_round_corner(crew, other) => {
                    let squares = |[first, second]: [usize; 2]| {
                        let own = walk_to(crew, first, (row, member.place))?;
                        Some(own.powi(2) + walk_to(crew, second, (other, theirs.place))?.powi(2))
                    };
                    let both = squares([row, other]).zip(squares([other, row]));
                    both.is_some_and(|(now, swapped)| swapped < now - margin * 2.0)
                }
                _ => {
                    should_swap(
                        flat(body.foot() - their_body.foot()),
                        flat(member.place - theirs.place),
                        margin,
                    ) && [(row, theirs.place), (other, member.place)].into_iter().all(|(row, place)| {
                        agents.query(crew.nav, row).is_in_view(&agents.bodies[row], place)
                    })
                }
            };
            let may_swap = theirs.follows
                && theirs.class == member.class
                && !(body.is_stopped() || their_body.is_stopped());
            (may_swap && is_better()).then_some((second, other))
        })
    }
}

fn is_bound_round_corner(crew: &Crew<'_>, row: usize) -> bool {
    let route = &crew.routing.routes[row];
    route.is_walking() && !route.is(RouteFlags::LAST_LEG)
}

/// The metres from the agent in `row` to the place of `owner`: straight, or by the owner's route. Behind a corner, the
/// straight line says nothing of who is nearer.
fn walk_to(crew: &Crew<'_>, row: usize, (owner, place): (usize, Vec3)) -> Option<f32> {
    let (body, query) = (&crew.agents.bodies[row], crew.agents.query(crew.nav, row));
    let route = &crew.routing.routes[owner];
    let by_corner = is_bound_round_corner(crew, owner).then(|| (route.corner(), route.after_corner()));
    let mut ways = [(place, 0.0)].into_iter().chain(by_corner);
    let (point, rest) = ways.find(|&(point, _)| query.is_in_view(body, point))?;
    Some(body.foot().distance(point) + rest)
}
