//! Step times, summed over ticks.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use throng::{Crowd, Phase};

/// How long some ticks took, in milliseconds.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Spread {
    /// Half took no longer.
    pub median: f64,
    /// 99 in a hundred took no longer.
    pub p99: f64,
    /// The longest.
    pub worst: f64,
}

impl Spread {
    /// All are 0 without any `ticks`.
    pub fn of(ticks: impl IntoIterator<Item = Duration>) -> Self {
        let mut ticks: Vec<_> = ticks.into_iter().collect();
        ticks.sort_unstable();
        let [median, p99, worst] = [50, 99, 100].map(|percent| {
            let rank = (ticks.len() * percent).div_ceil(100).saturating_sub(1);
            ticks.get(rank).map_or(0.0, |tick| tick.as_secs_f64() * 1e3)
        });
        Self { median, p99, worst }
    }
}

/// Time spent in `Crowd::step`, whole and by phase.
#[derive(Clone, Default)]
pub struct StepTimes {
    agent_ticks: u64,
    whole: Duration,
    traffic: Duration,
    ticks: Vec<Duration>,
    phases: [Duration; Phase::ALL.len()],
}

impl StepTimes {
    /// Adds the step that `crowd` has just taken with `agents` in it.
    pub fn add(&mut self, crowd: &Crowd, agents: usize, elapsed: Duration) {
        self.agent_ticks += agents as u64;
        self.whole += elapsed;
        self.ticks.push(elapsed);
        self.traffic += crowd.timings().traffic();
        for (sum, &phase) in self.phases.iter_mut().zip(Phase::ALL) {
            *sum += crowd.timings().get(phase);
        }
    }

    /// Nanoseconds for each agent and tick.
    pub fn whole(&self) -> f64 {
        self.per_agent_tick(self.whole)
    }

    /// The same for traffic, which is a part of two phases.
    pub fn traffic(&self) -> f64 {
        self.per_agent_tick(self.traffic)
    }

    /// The same for the `chosen` phases together.
    pub fn of(&self, chosen: &[Phase]) -> f64 {
        let sums = Phase::ALL.iter().zip(self.phases).filter(|(phase, _)| chosen.contains(phase));
        self.per_agent_tick(sums.map(|(_, sum)| sum).sum())
    }

    /// Nanoseconds for each agent and tick, by the name of the phase.
    pub fn by_name(&self) -> Map<String, Value> {
        Phase::ALL.iter().map(|&phase| (phase.name().to_owned(), self.of(&[phase]).into())).collect()
    }

    /// The time of each step.
    pub fn ticks(&self) -> &[Duration] {
        &self.ticks
    }

    fn per_agent_tick(&self, time: Duration) -> f64 {
        if self.agent_ticks == 0 { 0.0 } else { time.as_nanos() as f64 / self.agent_ticks as f64 }
    }
}
