//! What has to be recorded to explain a watched agent's movement, because it cannot be worked out later.

use glam::Vec3;

use crate::agents::{Agents, Traits};
use crate::base::archive::Archive;
use crate::base::clock::Step;
use crate::base::columns::getters;
use crate::model::AgentId;

#[derive(Clone, Copy)]
pub(crate) struct Watch {
    agent: AgentId,
    /// Its last destination, if that was refused; zero if it was not even finite.
    refused: Option<Vec3>,
    position_before: Vec3,
    velocity_before: Vec3,
    moved: Vec3,
    dt: f32,
    was_on_link: bool,
    /// Whether it moved for only a part of the step.
    was_cut_short: bool,
}

getters!(Watch { refused: Option<Vec3>, velocity_before: Vec3, moved: Vec3, dt: f32, was_on_link: bool, was_cut_short: bool });

impl Watch {
    const BLANK: Self = Self {
        agent: AgentId::NOBODY,
        refused: None,
        position_before: Vec3::ZERO,
        velocity_before: Vec3::ZERO,
        moved: Vec3::ZERO,
        dt: 0.0,
        was_on_link: false,
        was_cut_short: false,
    };
}

/// Sorted by agent.
#[derive(Clone, Default)]
pub(crate) struct Watches(Vec<Watch>);

impl Watches {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    fn index_of(&self, agent: AgentId) -> Result<usize, usize> {
        self.0.binary_search_by_key(&agent, |watch| watch.agent)
    }

    pub fn get(&self, agent: AgentId) -> Option<&Watch> {
        Some(&self.0[self.index_of(agent).ok()?])
    }

    pub fn start(&mut self, agents: &Agents, row: usize) {
        let (agent, position_before, velocity_before) =
            (agents.ids[row], agents.positions[row], agents.velocities[row]);
        if let Err(index) = self.index_of(agent) {
            self.0.insert(index, Watch { agent, position_before, velocity_before, ..Watch::BLANK });
        }
    }

    pub fn stop(&mut self, agent: AgentId) {
        if let Ok(index) = self.index_of(agent) {
            self.0.remove(index);
        }
    }

    pub fn note_destination(&mut self, agent: AgentId, point: Vec3, was_accepted: bool) {
        if let Ok(index) = self.index_of(agent) {
            self.0[index].refused =
                (!was_accepted).then_some(if point.is_finite() { point } else { Vec3::ZERO });
        }
    }

    pub fn before_move(&mut self, agents: &Agents, step: Step) {
        for watch in &mut self.0 {
            let Some(row) = agents.find(watch.agent) else { continue };
            (watch.position_before, watch.velocity_before) = (agents.positions[row], agents.velocities[row]);
            (watch.dt, watch.was_on_link) = (step.dt, agents.bodies[row].is(Traits::ON_LINK));
            watch.was_cut_short = agents.expiries[row].seconds_of(step) < step.dt;
        }
    }

    pub fn after_move(&mut self, agents: &Agents) {
        for watch in &mut self.0 {
            let Some(row) = agents.find(watch.agent) else { continue };
            watch.moved = agents.positions[row] - watch.position_before;
        }
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.key_column("watch.agent", &mut self.0, Watch::BLANK, |watch| &mut watch.agent);
        archive.column("watch.refused", &mut self.0, |watch| &mut watch.refused);
        archive.column("watch.position_before", &mut self.0, |watch| &mut watch.position_before);
        archive.column("watch.velocity_before", &mut self.0, |watch| &mut watch.velocity_before);
        archive.column("watch.moved", &mut self.0, |watch| &mut watch.moved);
        archive.column("watch.dt", &mut self.0, |watch| &mut watch.dt);
        archive.column("watch.was_on_link", &mut self.0, |watch| &mut watch.was_on_link);
        archive.column("watch.was_cut_short", &mut self.0, |watch| &mut watch.was_cut_short);
    }

    pub fn is_sound(&self) -> bool {
        self.0.is_sorted_by(|a, b| a.agent < b.agent)
    }
}
