//! What the last step cost, and where it has led.

use super::agent::NavMeshAgent;
use super::crowd::Crowd;
use crate::base::math::hash64;
use crate::model::{Event, Stats, Timings};

impl Crowd {
    /// How long each phase of the last step took.
    pub fn timings(&self) -> Timings {
        self.timings
    }

    /// Counts of work and memory. It looks at every agent.
    pub fn stats(&self) -> Stats {
        Stats {
            reroutes: self.world.traffic.reroutes(),
            traffic_memory_bytes: self.world.traffic.memory_bytes() + self.scratch.traffic.memory_bytes(),
            infeasible_agents: self.scratch.solvers.infeasible_count(),
            memory_bytes: self.world.memory_bytes()
                + self.scratch.memory_bytes()
                + self.trail.memory_bytes()
                + self.events.capacity() * size_of::<Event>(),
            ..self.world.routing.queue.stats(self.world.outbox.searches.len())
        }
    }

    /// A hash of every agent's handle, position, velocity, heading, status and remaining distance.
    /// Two runs that agree on it after each step have not diverged.
    pub fn state_hash(&self) -> u64 {
        let mut hash = 0xcbf2_9ce4_8422_2325_u64;
        let mut mix = |word: u64| hash = hash64(hash.rotate_left(23) ^ word);
        for agent in self.world.agents.slots.rows().map(|row| NavMeshAgent::new(self, row)) {
            mix(agent.id().to_bits());
            mix(agent.status() as u64);
            let scalars = [agent.heading(), agent.remaining_distance().unwrap_or(-1.0)];
            for value in
                agent.position().to_array().into_iter().chain(agent.velocity().to_array()).chain(scalars)
            {
                mix(value.to_bits().into());
            }
        }
        hash ^ hash >> 32
    }
}
