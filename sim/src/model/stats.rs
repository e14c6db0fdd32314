//! What the last step cost.

use std::time::Duration;

use throng_nav::PlannerLimit;

/// One part of a step. Each is a Tracy zone of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// Follows changes to the mesh, and keeps the rows in spatial order.
    Commands,
    /// Applies the velocities of the last step, and crosses links.
    Move,
    /// Searches for routes, counts the traffic and finds ways round it.
    Plan,
    /// Chooses lanes, follows corners and chooses the desired velocities.
    Steer,
    /// Finds the nearest neighbours.
    Neighbours,
    /// Chooses the safe velocities, and finds who holds up whom.
    Avoid,
    /// Lets agents join gatherings and give way, and sorts the events.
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
pub struct Timings {
    pub(crate) phases: [Duration; Phase::ALL.len()],
    pub(crate) traffic: Duration,
}

impl Timings {
    /// The time of one phase.
    pub fn get(&self, phase: Phase) -> Duration {
        self.phases[phase as usize]
    }

    /// The time of all of them.
    pub fn total(&self) -> Duration {
        self.phases.iter().sum()
    }

    /// The part of [`Phase::Plan`] and [`Phase::Steer`] that went to traffic.
    pub fn traffic(&self) -> Duration {
        self.traffic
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
    /// Those of them that ran into a limit of the [planner](crate::CrowdSettings::planner).
    pub limited_searches: u64,
    /// The last such limit. A snapshot's bytes do not hold it.
    pub last_planner_limit: Option<PlannerLimit>,
    /// The search work that the last step was allowed, in node expansions.
    pub search_budget: u64,
    /// The search work that the last step did, in node expansions.
    pub search_work: u64,
    /// How often traffic has sent an agent another way, since the crowd was made. Steps round agents who stand do not
    /// count.
    pub reroutes: u64,
    /// Agents for whom no velocity suited all their neighbours.
    pub infeasible_agents: usize,
    /// Heap bytes of agents, routes and avoidance. The mesh and the searches' scratch space are not counted.
    pub memory_bytes: usize,
    /// The part of those that traffic takes.
    pub traffic_memory_bytes: usize,
}
