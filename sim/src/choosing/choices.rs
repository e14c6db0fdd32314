//! Who has a choice, and whose turn it is to think again.

use std::collections::{BTreeMap, VecDeque};

use glam::Vec3;

use super::ways::Chooser;
use crate::agents::Traits;
use crate::base::archive::Archive;
use crate::base::math::{max, min};
use crate::base::profiler::zone;
use crate::base::stored::{is_in_range, stored_as_tuple};
use crate::model::AgentId;
use crate::pacing::AreaSpeeds;
use crate::routing::{Mode, RouteFlags};
use crate::traffic::TrafficStep;

/// Seconds in which every agent thinks again, if the budget allows.
const ROUND: f32 = 2.0;

/// Units of work in a second, each about one polygon: for each agent with a choice, and at least.
const WORK_PER_AGENT: f32 = 60.0;
const LEAST_WORK: f32 = 30_000.0;

#[derive(Clone)]
struct Choice {
    points: Vec<Vec3>,
    chosen: Vec3,
}

stored_as_tuple!(Choice { points: Vec<Vec3>, chosen: Vec3 });

/// Where the round has got to.
#[derive(Clone, Default)]
struct Round {
    waiting: VecDeque<AgentId>,
    /// Agents whose turn has come, and work that was done beyond the budget.
    due: f32,
    debt: u64,
}

stored_as_tuple!(Round { waiting: VecDeque<AgentId>, due: f32, debt: u64 });

#[derive(Clone, Default)]
pub(crate) struct Choices {
    all: BTreeMap<AgentId, Choice>,
    round: Round,
}

impl Choices {
    #[inline]
    pub fn points(&self, agent: AgentId) -> &[Vec3] {
        self.all.get(&agent).map_or(&[], |choice| &choice.points)
    }

    /// The agent has been sent to `chosen`, which is one of the `points`.
    pub fn offer(&mut self, agent: AgentId, points: Vec<Vec3>, chosen: Vec3) {
        self.all.insert(agent, Choice { points, chosen });
    }

    #[inline]
    pub fn cancel(&mut self, agent: AgentId) {
        if self.all.remove(&agent).is_some() && self.all.is_empty() {
            self.round = Round::default();
        }
    }

    /// Has the agents whose turn it is think again.
    pub fn advance(&mut self, traffic: &mut TrafficStep<'_>, speeds: &AreaSpeeds) {
        if self.all.is_empty() {
            return;
        }
        zone!("choices");
        let (count, dt) = (self.all.len() as f32, traffic.step.dt);
        let budget = (max(WORK_PER_AGENT * count, LEAST_WORK) * dt) as u64 + 1;
        self.round.due = min(self.round.due + count * dt / ROUND, count);
        while self.round.due >= 1.0 && self.round.debt < budget {
            if self.round.waiting.is_empty() {
                self.round.waiting.extend(self.all.keys());
            }
            let Some(agent) = self.round.waiting.pop_front() else { break };
            let Some(choice) = self.all.get_mut(&agent) else { continue };
            let mut work = 1;
            let is_open = choice.think_again(agent, traffic, speeds, &mut work);
            (self.round.due, self.round.debt) = (self.round.due - 1.0, self.round.debt + u64::from(work));
            if !is_open {
                self.cancel(agent);
            }
        }
        self.round.debt = self.round.debt.saturating_sub(budget);
    }

    pub fn memory_bytes(&self) -> usize {
        let each = |choice: &Choice| size_of::<(AgentId, Choice)>() + size_of_val(&choice.points[..]);
        self.all.values().map(each).sum::<usize>() + self.round.waiting.len() * size_of::<AgentId>()
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        let is_blank = self.all.is_empty();
        archive.value_unless("choosing.choices", is_blank, &mut self.all);
        archive.value_unless("choosing.round", is_blank, &mut self.round);
    }

    pub fn is_sound(&self) -> bool {
        self.all.values().all(|choice| choice.points.iter().copied().all(is_in_range))
            && self.round.due >= 0.0
            && self.round.debt < 1 << 40
    }
}

impl Choice {
    /// Returns whether there is still something to choose: the agent has neither arrived nor been sent elsewhere.
    fn think_again(
        &mut self,
        agent: AgentId,
        traffic: &mut TrafficStep<'_>,
        speeds: &AreaSpeeds,
        work: &mut u32,
    ) -> bool {
        let (agents, nav) = (traffic.agents, traffic.nav);
        let Some(row) = agents.find(agent) else { return false };
        let (body, route) = (&agents.bodies[row], &traffic.routes.routes[row]);
        let falls_short = route.is(RouteFlags::PARTIAL);
        if traffic.routes.requests[row].point() != Some(self.chosen)
            || route.mode() == Mode::Done && !falls_short
        {
            return false;
        }
        if route.mode() == Mode::Pending
            || body.is(Traits::ON_LINK | Traits::DISABLED)
            || body.has_lost_ground()
        {
            return true;
        }
        let chooser =
            Chooser { agent, body, query: agents.query(nav, row), speeds, planner: traffic.planner };
        let others = self.points.iter().copied().filter(|&point| point != self.chosen);
        let way = if falls_short {
            chooser.quickest(body.location(), others, f32::INFINITY, work, |_, _| 0.0)
        } else {
            let walk = chooser.seconds_along(traffic.routes.corner_lists[row].ahead(), work);
            let Some(own) = traffic.standard(row, walk, work) else { return true };
            let tolls = |corners: &[_], work: &mut u32| traffic.rival_tolls(row, &own, corners, work);
            let way = chooser.quickest(body.location(), others, own.seconds, work, tolls);
            way.inspect(|way| traffic.change_over(row, &own, &way.corners))
        };
        if let Some(way) = way {
            self.chosen = way.point;
            traffic.routes.router(row, agents, nav, traffic.outbox).set_destination(way.point, way.goal);
        }
        true
    }
}
