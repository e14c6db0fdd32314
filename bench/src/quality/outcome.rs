//! How a run ended.

use serde::{Deserialize, Serialize};

use crate::body::Body;
use crate::scene::OnArrival;
use crate::setup::Setup;

/// Who got there, when, and how the rest were left.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Outcome {
    /// Agents that arrived at least once or left by an exit.
    pub arrived: usize,
    /// Seconds until every agent with a goal had; absent if some never did.
    pub time_to_clear: Option<f64>,
    /// Seconds until 95% of them had.
    pub time_to_95_percent: Option<f64>,
    /// The mean speed of the remaining agents on the last tick, in m/s.
    pub final_mean_speed: Option<f64>,
    /// The highest such speed.
    pub final_top_speed: Option<f64>,
    /// Metres from its goal of the farthest remaining agent that does not wander or patrol.
    pub farthest_from_goal: Option<f64>,
}

impl Outcome {
    /// From each agent's tick of arrival and the agents that are left at the end.
    pub fn new(
        setup: &Setup,
        arrivals: impl Iterator<Item = Option<u64>> + Clone,
        remaining: impl Iterator<Item = Body> + Clone,
    ) -> Self {
        let with_goal = arrivals
            .clone()
            .zip(setup.agents.iter())
            .filter(|(_, agent)| agent.goal.is_some() || !setup.group_of(agent).exits.is_empty());
        let (count, mut ticks) =
            (with_goal.clone().count(), with_goal.filter_map(|(tick, _)| tick).collect::<Vec<_>>());
        ticks.sort_unstable();
        let time_to = |percent: usize| {
            let tick = *ticks.get((count * percent).div_ceil(100).checked_sub(1)?)?;
            Some(tick as f64 * f64::from(setup.dt()))
        };
        let speeds = || remaining.clone().map(|body| f64::from(body.velocity.length()));
        let distances = remaining.clone().filter_map(|body| {
            let agent = &setup.agents.get(body.id as usize);
            let goal = agent.goal.filter(|_| {
                !matches!(setup.group_of(agent).on_arrival, OnArrival::Wander | OnArrival::Patrol)
            })?;
            Some(f64::from(goal.distance(body.position)))
        });
        Self {
            arrived: arrivals.flatten().count(),
            time_to_clear: time_to(100),
            time_to_95_percent: time_to(95),
            final_mean_speed: speeds().reduce(|a, b| a + b).map(|sum| sum / remaining.clone().count() as f64),
            final_top_speed: speeds().reduce(f64::max),
            farthest_from_goal: distances.reduce(f64::max),
        }
    }
}
