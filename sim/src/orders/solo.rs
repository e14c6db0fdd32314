//! The orders of single agents.

use std::collections::BTreeMap;

use glam::Vec3;
use throng_nav::SurfaceId;
use throng_nav::internal::Carry;

use super::agenda::{Agenda, Errand};
use super::crew::Crew;
use crate::agents::{Agents, Traits};
use crate::base::archive::Archive;
use crate::base::math::{limited, min};
use crate::base::profiler::zone;
use crate::base::stored::{is_in_range, stored_as_tuple};
use crate::model::{AgentId, EventKind, Facing};
use crate::routing::{Leg, Mode};

/// Those who set off together keep within this many radii of each waypoint, times the root of their number.
const SPREAD: f32 = 2.0;

#[derive(Clone, Default)]
struct Task {
    agenda: Agenda,
    /// Where it stood among those who were given the same first point in the same step. It passes each waypoint at that
    /// offset, so that they do not all press through one spot.
    offset: Option<Vec3>,
}

stored_as_tuple!(Task { agenda: Agenda, offset: Option<Vec3> });

#[derive(Clone, Default)]
pub(crate) struct SoloOrders(BTreeMap<AgentId, Task>);

impl SoloOrders {
    pub fn agenda(&self, agent: AgentId) -> Option<&Agenda> {
        self.0.get(&agent).map(|task| &task.agenda)
    }

    pub fn push(&mut self, agent: AgentId, errand: Errand) {
        self.0.entry(agent).or_default().agenda.push(errand);
    }

    /// Returns whether it had any.
    pub fn cancel(&mut self, agent: AgentId) -> bool {
        self.0.remove(&agent).is_some()
    }

    pub fn advance(&mut self, crew: &mut Crew<'_>) {
        if self.0.is_empty() {
            return;
        }
        zone!("orders");
        self.spread_out(crew.agents);
        self.0.retain(|&agent, task| {
            let Some(row) = crew.agents.find(agent) else { return false };
            if task.agenda.is_begun && task.agenda.point().is_some() {
                task.look_at_point(crew, row);
            }
            match task.agenda.point() {
                Some(point) if !task.agenda.is_begun && task.agenda.count_down(crew.step.dt) => {
                    task.set_off(crew, row, point)
                }
                Some(_) => {}
                None => crew.keep_at(&mut task.agenda, [row].into_iter()),
            }
            task.agenda.current().is_some()
        });
    }

    fn spread_out(&mut self, agents: &Agents) {
        let newcomers = self.0.iter_mut().filter(|(_, task)| task.offset.is_none());
        let mut newcomers: Vec<_> = newcomers
            .filter_map(|(&agent, task)| {
                let point = task.agenda.point()?.to_array().map(f32::to_bits);
                Some((point, &agents.bodies[agents.find(agent)?], task))
            })
            .collect();
        newcomers.sort_by_key(|newcomer| newcomer.0);
        for party in newcomers.chunk_by_mut(|a, b| a.0 == b.0) {
            let count = party.len() as f32;
            let middle =
                party.iter().map(|member| member.1.foot().as_dvec3()).sum::<glam::DVec3>() / f64::from(count);
            for (_, body, task) in party {
                let offset = body.flatten(body.foot() - middle.as_vec3());
                task.offset = Some(limited(offset, body.radius() * SPREAD * count.sqrt()));
            }
        }
    }

    pub fn carry(&mut self, platform: SurfaceId, carry: &Carry) {
        self.0.values_mut().for_each(|task| task.agenda.carry(platform, carry));
    }

    pub fn memory_bytes(&self) -> usize {
        self.0.values().map(|task| size_of::<(AgentId, Task)>() + task.agenda.memory_bytes()).sum()
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.value_unless("orders.of_agents", self.0.is_empty(), &mut self.0);
    }

    pub fn is_sound(&self) -> bool {
        self.0.values().all(|task| task.agenda.is_sound() && task.offset.is_none_or(is_in_range))
    }
}

impl Task {
    fn set_off(&mut self, crew: &mut Crew<'_>, row: usize, point: Vec3) {
        let (body, query) = (&crew.agents.bodies[row], crew.agents.query(crew.nav, row));
        let (mut goal, mut leg, mut stop) =
            (crew.ground(row, point), Leg::Last, query.settings().stopping_distance);
        if !self.agenda.stops_at_point() {
            let offset = self.offset.unwrap_or_default();
            // Where walls leave less room, all move in by the same share and so keep their order.
            let (direction, distance) = offset.normalize_and_length();
            if distance > 0.0 {
                let share = min(
                    query.room_along(body, goal.position, direction, distance * 1.5) / (distance * 1.5),
                    1.0,
                );
                goal = query.reach(body, goal, goal.position + offset * share).unwrap_or(goal);
            }
            (leg, stop) = (Leg::Onward, 0.0);
        }
        crew.release(row);
        crew.router(row).head_on(goal, leg, stop);
        self.agenda.is_begun = true;
    }

    fn look_at_point(&mut self, crew: &mut Crew<'_>, row: usize) {
        let agent = crew.agents.ids[row];
        if !self.agenda.stops_at_point() {
            if let Some(is_passed) = crew.has_passed(row) {
                let kind = if is_passed { EventKind::WaypointPassed } else { EventKind::WaypointMissed };
                crew.outbox.emit(agent, kind(self.agenda.pass_point(!is_passed)));
            }
        } else if matches!(crew.routing.routes[row].mode(), Mode::Done | Mode::Idle)
            && !crew.agents.bodies[row].is(Traits::ON_LINK)
        {
            crew.gazes
                .set_at_rest(agent, self.agenda.current().map_or(Facing::Travel, Errand::facing_at_rest));
            self.agenda.finish_errand();
        }
    }
}
