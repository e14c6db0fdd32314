//! Agents choose among the exits, and leave by them.

use anyhow::Result;
use glam::Vec3;
use throng::{AgentId, CrowdError, EventKind};

use super::Simulation;
use super::member::Mark;

/// Metres in plan within which a destination is an exit's point.
const AT_EXIT: f32 = 0.05;

impl Simulation<'_> {
    /// Sends an agent to the quickest of its exits that are open. With none, it stands.
    pub(super) fn seek_exit(&mut self, id: usize, handle: AgentId) -> Result<()> {
        let planned = &self.setup.agents.get(id);
        let open = self
            .setup
            .group_of(planned)
            .exits
            .iter()
            .filter(|(exit, _)| self.setup.exits[*exit].is_open(self.tick));
        let points: Vec<Vec3> = open.map(|&(_, point)| self.place(planned, point)).collect();
        let mut agent = self.crowd.agent_mut(handle)?;
        if points.is_empty() {
            agent.reset_path();
        } else if agent.view().destination_choices() != points {
            match agent.set_quickest_destination(points) {
                // Obstacles cover them all, until the next change.
                Err(CrowdError::Query(_)) => agent.reset_path(),
                ordered => ordered?,
            }
        }
        Ok(())
    }

    /// Sends those who have just passed their last waypoint on to an exit.
    pub(super) fn pass_waypoints(&mut self) -> Result<()> {
        let events = self.crowd.events().iter();
        let passes = events.filter(|event| {
            matches!(event.kind, EventKind::WaypointPassed(_) | EventKind::WaypointMissed(_))
        });
        for handle in passes.map(|event| event.agent).collect::<Vec<_>>() {
            let (id, Ok(agent)) = (self.scene_id(handle) as usize, self.crowd.agent(handle)) else {
                continue;
            };
            if !self.setup.group_of(&self.setup.agents.get(id)).exits.is_empty()
                && agent.waypoints().count() <= 1
            {
                self.seek_exit(id, handle)?;
            }
        }
        Ok(())
    }

    /// Has those who are on their way out choose again when an exit opens or closes. Those who have nowhere to go
    /// try once a second, as an obstacle may have gone.
    pub(super) fn review_exits(&mut self) -> Result<()> {
        let (setup, tick) = (self.setup, self.tick);
        let has_changed = setup.exits.iter().any(|exit| exit.start == tick || exit.end == Some(tick));
        if !has_changed && !tick.is_multiple_of(setup.scene.tick_at(1.0).max(1)) {
            return Ok(());
        }
        for id in
            setup.groups.iter().filter(|group| !group.exits.is_empty()).flat_map(|group| group.agents.clone())
        {
            let (Some(handle), Some(since)) = (self.members[id].handle(), self.journey(id).set_off) else {
                continue;
            };
            let agent = self.crowd.agent(handle)?;
            if since < tick
                && agent.orders_left() == 0
                && (has_changed || agent.destination_choices().is_empty())
            {
                self.seek_exit(id, handle)?;
            }
        }
        Ok(())
    }

    /// One that is bound for an exit has come to the end of a route: past its waypoints, or as near to the exit as its
    /// stopping distance takes it.
    pub(super) fn end_leg(&mut self, id: usize, handle: AgentId) -> Result<()> {
        let (planned, agent) = (&self.setup.agents.get(id), self.crowd.agent(handle)?);
        let is_reached = |&&(exit, point): &&(usize, Vec3)| {
            let is_there = |goal: Vec3| {
                let offset = goal - self.place(planned, point);
                offset.with_y(0.0).length() <= AT_EXIT
                    && (self.setup.mesh.is_none() || offset.y.abs() < planned.height)
            };
            self.setup.exits[exit].is_open(self.tick) && agent.destination().is_some_and(is_there)
        };
        match self.setup.group_of(planned).exits.iter().find(is_reached) {
            Some(&(exit, _)) => self.leave(id, exit),
            None => self.seek_exit(id, handle),
        }
    }

    pub(super) fn leave(&mut self, id: usize, exit: usize) -> Result<()> {
        let on_arrival = self.on_arrival(id);
        self.records[id].end_trip(self.tick, on_arrival);
        self.records[id].exit = Mark::at(exit as u64);
        self.remove(id)
    }
}
