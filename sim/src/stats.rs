//! What the last step cost.

use std::time::Duration;

use crate::state::State;
use crate::{Crowd, Event, NavMeshAgent};

/// One part of a step. Each is a Tracy zone of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// Follows changes to the mesh, and keeps the rows in spatial order.
    Commands,
    /// Applies the velocities of the last step, and crosses links.
    Move,
    /// Searches for routes.
    Plan,
    /// Follows corners and chooses the desired velocities.
    Steer,
    /// Finds the nearest neighbours.
    Neighbours,
    /// Chooses the safe velocities.
    Avoid,
    /// Merges what the workers found.
    Events,
}

impl Phase {
    /// In the order in which they run.
    pub const ALL: &[Self] =
        &[Self::Commands, Self::Move, Self::Plan, Self::Steer, Self::Neighbours, Self::Avoid, Self::Events];

    /// The name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Commands => "commands",
            Self::Move => "move",
            Self::Plan => "plan",
            Self::Steer => "steer",
            Self::Neighbours => "neighbours",
            Self::Avoid => "avoid",
            Self::Events => "events",
        }
    }
}

/// The wall time of each phase of one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Timings(pub(crate) [Duration; Phase::ALL.len()]);

impl Timings {
    /// The time of one phase.
    pub fn get(&self, phase: Phase) -> Duration {
        self.0[phase as usize]
    }

    /// The time of all of them.
    pub fn total(&self) -> Duration {
        self.0.iter().sum()
    }
}

/// Counts as of the last step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Route searches that wait or are under way.
    pub pending_searches: usize,
    /// Route searches finished since the crowd was made.
    pub searches: u64,
    /// The search work that the last step was allowed, in node expansions.
    pub search_budget: u64,
    /// The search work that the last step did, in node expansions.
    pub search_work: u64,
    /// Agents for whom no velocity suited all their neighbours.
    pub infeasible_agents: usize,
    /// Heap bytes of agents, routes and avoidance. The mesh and the searches' scratch space are not counted.
    pub memory_bytes: usize,
}

impl Crowd {
    /// How long each phase of the last step took.
    pub fn timings(&self) -> Timings {
        self.timings
    }

    /// Counts of work and memory. It looks at every agent.
    pub fn stats(&self) -> Stats {
        let State { agents, rest } = &self.state;
        Stats {
            infeasible_agents: self.scratch.avoiders.infeasible_count(),
            memory_bytes: agents.memory_bytes()
                + rest.slots.memory_bytes()
                + rest.profiles.memory_bytes()
                + rest.searches.memory_bytes()
                + self.scratch.memory_bytes()
                + self.events.capacity() * size_of::<Event>(),
            ..rest.searches.stats(rest.outbox.searches.len())
        }
    }

    /// A hash of every agent's handle, position, velocity, heading, status and remaining distance.
    /// Two runs that agree on it after each step have not diverged.
    pub fn state_hash(&self) -> u64 {
        let mut hash = 0xcbf2_9ce4_8422_2325_u64;
        let mut mix = |word: u64| hash = (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        for agent in self.state.rest.slots.rows().map(|row| NavMeshAgent::new(self, row)) {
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
