//! One step: a list of phases. Each reads what the ones before it wrote, and writes only its own rows.

mod avoid;
mod chunks;
mod commands;
mod company;
mod corners;
mod groups;
mod heading;
mod lanes;
mod links;
mod movement;
mod pace;
mod plan;
mod posts;
mod reorder;
mod steer;

use std::time::Instant;

use crate::error::check_range;
use crate::profiler::{self, zone};
use crate::{Crowd, CrowdError, Phase};
use avoid::Avoiders;
use chunks::Chunk;
pub(crate) use links::{Crossing, still_joins};
pub(crate) use pace::accelerate;
pub(crate) use plan::{Quarry, SearchQueue, follow_target, with_search};

/// Below this much work, waking another thread costs more than it saves.
const SMALLEST_PARALLEL_CROWD: usize = 1024;
const SMALLEST_PARALLEL_QUEUE: usize = 32;

#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub dt: f32,
    pub tick: u64,
    pub parallel: bool,
}

impl Step {
    /// True once in `period` ticks, on different ticks for different agents.
    #[inline]
    fn is_turn_of(self, index: usize, period: u32) -> bool {
        (self.tick as u32).wrapping_add(index as u32) & (period - 1) == 0
    }

    /// The power of two of ticks that is nearest to an eighth of a second.
    fn turn_period(self) -> u32 {
        ((0.09 / self.dt).ceil() as u32).clamp(1, 64).next_power_of_two()
    }
}

/// Memory that is reused from step to step. Nothing in it can change a result.
#[derive(Default)]
pub(crate) struct Scratch {
    pub avoiders: Avoiders,
    pub planner: plan::Planner,
    chunks: Vec<Chunk>,
    reorder: reorder::Scratch,
    groups: groups::Groups,
    lanes: lanes::Survey,
    event_order: Vec<u64>,
    last_dt: f32,
}

impl Scratch {
    pub fn memory_bytes(&self) -> usize {
        self.avoiders.memory_bytes()
            + self.chunks.iter().map(Chunk::memory_bytes).sum::<usize>()
            + self.reorder.memory_bytes()
            + self.lanes.memory_bytes()
            + self.event_order.capacity() * size_of::<u64>()
    }
}

macro_rules! phase {
    ($crowd:ident, $step:ident, $phase:ident, $name:literal, $run:path) => {{
        zone!($name);
        let start = Instant::now();
        $run($crowd, $step);
        $crowd.timings.0[Phase::$phase as usize] = start.elapsed();
    }};
}

impl Crowd {
    /// Advances every agent by `dt` seconds, which must be between 0.000001 and 1000. A paused game takes no step.
    pub fn step(&mut self, dt: f32) -> Result<(), CrowdError> {
        check_range("dt", dt, 1e-6, 1e3)?;
        if std::mem::replace(&mut self.scratch.last_dt, dt) != dt {
            // Sleepers keep the walls that they could reach in a step of the old length.
            self.state.agents.calms.fill(0);
        }
        let rest = &self.state.rest;
        let has_work = self.len() >= SMALLEST_PARALLEL_CROWD
            || rest.searches.len() + rest.outbox.searches.len() >= SMALLEST_PARALLEL_QUEUE;
        let step = Step { dt, tick: rest.tick, parallel: has_work && self.threads() > 1 };
        // Running the whole step inside the pool keeps its threads awake between phases.
        match self.pool.clone() {
            Some(pool) if step.parallel => pool.install(|| self.run_phases(step)),
            None if step.parallel => rayon::join(|| self.run_phases(step), || ()).0,
            _ => self.run_phases(step),
        }
        self.state.rest.tick += 1;
        profiler::end_frame(self);
        Ok(())
    }

    fn run_phases(&mut self, step: Step) {
        phase!(self, step, Commands, "commands", commands::run);
        phase!(self, step, Move, "move", movement::run);
        phase!(self, step, Plan, "plan", plan::run);
        phase!(self, step, Steer, "steer", steer::run);
        phase!(self, step, Neighbours, "neighbours", avoid::find_neighbours);
        phase!(self, step, Avoid, "avoid", avoid::run);
        phase!(self, step, Events, "events", Self::publish_events);
    }

    fn publish_events(&mut self, _step: Step) {
        company::apply(self);
        let (events, order) = (&mut self.state.rest.outbox.events, &mut self.scratch.event_order);
        order.clear();
        order.extend(events.iter().zip(0..).map(|(event, place)| (event.agent.index() as u64) << 32 | place));
        order.sort_unstable();
        self.events.clear();
        self.events.extend(order.iter().map(|&key| events[key as u32 as usize]));
        events.clear();
    }
}
