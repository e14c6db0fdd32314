//! Agents appear, stand out their delays and set off.

use std::ops::Range;

use anyhow::{Context, Result};
use glam::Vec3;
use throng::AgentId;

use super::Simulation;
use super::member::Mark;
use super::places::Places;
use crate::scene::{Goals, Group, OnArrival};
use crate::setup::AgentSetup;

impl Simulation<'_> {
    /// Those of the `waiting` whose time has come.
    pub(super) fn due(&self, waiting: &Range<usize>) -> Range<usize> {
        self.setup.agents.due_by(waiting.clone(), self.tick)
    }

    /// Has those appear whose time has come, in the scene's order. An inflow waits for room.
    pub(super) fn admit(&mut self) -> Result<()> {
        let (setup, tick) = (self.setup, self.tick);
        if self.waiting.iter().all(|waiting| self.due(waiting).is_empty()) {
            return Ok(());
        }
        let due: Vec<_> = self.waiting.iter().map(|waiting| self.due(waiting)).collect();
        let coming = due.iter().map(Range::len).sum::<usize>();
        if coming > self.crowd.len() {
            self.crowd
                .try_reserve(coming)
                .with_context(|| format!("there is no memory for {coming} agents"))?;
            self.scene_ids.reserve_exact(coming);
        }
        let is_given = |keys: &Group| keys.at.is_some() && keys.rate.is_none();
        let mut places = Places::new(setup, tick);
        if setup.scene.groups.iter().zip(&due).any(|(keys, due)| !is_given(keys) && !due.is_empty()) {
            for (&handle, &position) in self.crowd.ids().iter().zip(self.crowd.positions()) {
                places.take(&setup.agents.get(self.scene_id(handle) as usize), position);
            }
            let given = setup.scene.groups.iter().zip(&due).filter(|(keys, _)| is_given(keys));
            for agent in given.flat_map(|(_, due)| due.clone()).map(|id| setup.agents.get(id)) {
                places.take(&agent, self.place(&agent, agent.start));
            }
        }
        for (index, (keys, due)) in setup.scene.groups.iter().zip(due).enumerate() {
            for id in due {
                let agent = &setup.agents.get(id);
                let found = if is_given(keys) {
                    Some((self.place(agent, agent.start), true))
                } else {
                    places.find(id, self.crowd.nav_mesh())
                };
                if keys.rate.is_some() && found.is_none_or(|(_, is_clear)| !is_clear) {
                    break;
                }
                let cause = if found.is_none() { ": obstacles cover all of its ground" } else { "" };
                let place = || format!("[[group]] number {}, agent {id}{cause}", index + 1);
                let (start, is_clear) = found.unwrap_or_else(|| (self.place(agent, agent.start), false));
                self.crowded[index] += usize::from(!is_clear);
                self.spawn(id, start).with_context(place)?;
                self.waiting[index].start = id + 1;
            }
        }
        Ok(())
    }

    /// Where a point of the scene is by now.
    pub(super) fn place(&self, agent: &AgentSetup, point: Vec3) -> Vec3 {
        self.setup.place_at(point, &self.setup.group_of(agent).settings, self.tick)
    }

    fn spawn(&mut self, id: usize, start: Vec3) -> Result<()> {
        let handle = self.crowd.spawn(start, &self.setup.settings_of(id))?;
        self.enrol(id, handle);
        if self.tick != self.setup.agents.get(id).due {
            self.records[id].appeared_late = Mark::at(self.tick);
        }
        match self.setup.agents.get(id).delay {
            0 => self.set_off(id, handle, start),
            delay => {
                self.standing.insert((self.tick.saturating_add(delay), id));
                Ok(())
            }
        }
    }

    /// Sends off those whose delay is over.
    pub(super) fn end_delays(&mut self) -> Result<()> {
        while let Some(&(_, id)) = self.standing.first().filter(|&&(until, _)| until <= self.tick) {
            self.standing.pop_first();
            if let Some(handle) = self.members[id].handle() {
                let (start, number) =
                    (self.crowd.agent(handle)?.position(), self.setup.agents.get(id).group + 1);
                self.set_off(id, handle, start)
                    .with_context(|| format!("[[group]] number {number}, agent {id}"))?;
            }
        }
        Ok(())
    }

    fn set_off(&mut self, id: usize, handle: AgentId, start: Vec3) -> Result<()> {
        let planned = &self.setup.agents.get(id);
        let (group, keys) = (self.setup.group_of(planned), &self.setup.scene.groups[planned.group as usize]);
        let goal = planned.goal.map(|goal| self.place(planned, goal));
        let orders = group.march.orders(start, goal, |point| self.place(planned, point));
        if orders.is_empty() && !group.exits.is_empty() {
            return self.seek_exit(id, handle);
        }
        let mut agent = self.crowd.agent_mut(handle)?;
        let ordered = match goal {
            _ if group.march.formation.is_some() => Ok(()),
            Some(goal) if orders.is_empty() => agent.set_destination(goal),
            _ => orders.iter().try_for_each(|order| agent.queue_order(order)),
        };
        // An obstacle may have come to stand on a goal that was drawn.
        let can_draw_again =
            group.on_arrival == OnArrival::Wander || keys.to == Some(Goals::Random) && orders.is_empty();
        match ordered {
            Err(_) if can_draw_again => self.wander(id, handle),
            ordered => Ok(ordered?),
        }
    }
}
