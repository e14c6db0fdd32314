//! Where everybody was after each of the last two steps. It is kept only once a frame has been read.

use std::sync::atomic::{AtomicBool, Ordering};

use glam::Vec3;

use crate::agents::Agents;
use crate::base::profiler::zone;
use crate::model::AgentId;

#[derive(Clone, Copy)]
pub(super) struct Stand {
    agent: AgentId,
    pub position: Vec3,
    pub heading: f32,
    pub speed: f32,
}

impl Stand {
    const NOBODY: Self = Self { agent: AgentId::NOBODY, position: Vec3::ZERO, heading: 0.0, speed: 0.0 };

    #[inline]
    fn of(agents: &Agents, row: usize) -> Self {
        let (position, heading, speed) =
            (agents.positions[row], agents.headings[row].yaw(), agents.velocities[row].length());
        Self { agent: agents.ids[row], position, heading, speed }
    }
}

#[derive(Default)]
pub(super) struct Trail {
    is_wanted: AtomicBool,
    /// By slot: after the step before the last, and after the last.
    stands: [Vec<Stand>; 2],
}

impl Trail {
    /// An agent's last two stands. One that has only just been put where it is has that twice.
    #[inline]
    pub fn ends(&self, agents: &Agents, row: usize) -> [Stand; 2] {
        let agent = agents.ids[row];
        match self
            .stands
            .each_ref()
            .map(|stands| stands.get(agent.index()).filter(|stand| stand.agent == agent))
        {
            [Some(&before), Some(&after)] => [before, after],
            _ => [Stand::of(agents, row); 2],
        }
    }

    pub fn want(&self) {
        self.is_wanted.store(true, Ordering::Relaxed);
    }

    pub fn before_step(&mut self, agents: &Agents) {
        if self.stands[1].is_empty() {
            self.after_step(agents);
        }
    }

    pub fn after_step(&mut self, agents: &Agents) {
        if *self.is_wanted.get_mut() {
            zone!("render trail");
            self.stands.swap(0, 1);
            let stands = &mut self.stands[1];
            stands.resize(agents.slots.end() as usize, Stand::NOBODY);
            (0..agents.len()).for_each(|row| stands[agents.ids[row].index()] = Stand::of(agents, row));
        }
    }

    /// The agent has jumped, and is not to be seen on the way.
    pub fn cut(&mut self, agent: AgentId) {
        self.stands
            .iter_mut()
            .filter_map(|stands| stands.get_mut(agent.index()))
            .for_each(|stand| *stand = Stand::NOBODY);
    }

    pub fn clear(&mut self) {
        self.stands.iter_mut().for_each(Vec::clear);
    }

    pub fn memory_bytes(&self) -> usize {
        self.stands.iter().map(Vec::capacity).sum::<usize>() * size_of::<Stand>()
    }
}
