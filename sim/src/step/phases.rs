//! The order of the systems. Each reads what the ones before it wrote.

use std::time::{Duration, Instant};

use throng_avoidance::Simd;
use throng_nav::NavMesh;

use super::scratch::Scratch;
use super::{mesh_change, movement, safe_velocity, steer};
use crate::avoid::Scene;
use crate::base::clock::Step;
use crate::base::profiler::zone;
use crate::groups::Admission;
use crate::model::{CrowdSettings, Event, Phase, Timings};
use crate::routing::{self, Planning};
use crate::world::World;

/// All that a step works on.
pub(crate) struct Stepper<'a> {
    pub world: &'a mut World,
    pub nav: &'a mut NavMesh,
    pub scratch: &'a mut Scratch,
    pub events: &'a mut Vec<Event>,
    pub settings: &'a CrowdSettings,
    pub simd: Simd,
    pub step: Step,
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

macro_rules! phase {
    ($timings:ident, $phase:ident, $name:literal, $run:expr) => {{
        zone!($name);
        $timings.phases[Phase::$phase as usize] = timed(|| $run);
    }};
}

impl Stepper<'_> {
    pub fn run(mut self) -> Timings {
        let mut timings = Timings::default();
        phase!(timings, Commands, "commands", self.catch_up());
        phase!(timings, Move, "move", self.advance());
        phase!(timings, Plan, "plan", self.plan(&mut timings.traffic));
        phase!(timings, Steer, "steer", self.steer(&mut timings.traffic));
        phase!(timings, Neighbours, "neighbours", self.find_neighbours());
        phase!(timings, Avoid, "avoid", self.avoid());
        phase!(timings, Events, "events", self.conclude());
        self.world.tick += 1;
        timings
    }

    fn catch_up(&mut self) {
        let Self { world, nav, scratch, step, .. } = self;
        if std::mem::replace(&mut scratch.last_dt, step.dt) != step.dt {
            // Sleepers keep the walls that they could reach in a step of the old length.
            world.agents.wake_all();
        }
        nav.update(step.dt);
        mesh_change::run(world, nav, &mut scratch.workers, &mut scratch.outboxes, *step);
        scratch.row_order.maintain(world, &mut scratch.solvers, *step);
    }

    fn advance(&mut self) {
        let Self { world, nav, step, .. } = self;
        world.watches.before_move(&world.agents, step.dt);
        movement::run(&mut world.agents, &world.routing.routes, &world.yielding.stances, nav, *step);
        world.obstacles.advance(step.dt);
        world.traverse_links(nav, |links| links.advance(step.dt));
        world.watches.after_move(&world.agents);
    }

    fn plan(&mut self, traffic: &mut Duration) {
        let Self { world, nav, scratch, settings, step, .. } = self;
        let World { routing, agents, outbox, .. } = world;
        routing::pursue(routing, agents, nav, outbox, *step);
        let (queue, routes, parallel) = (&mut routing.queue, &mut routing.table, step.parallel);
        Planning { queue, routes, outbox, agents, nav, settings, parallel }.run(&mut scratch.workers);
        world.forget_dropped_routes(nav);
        *traffic += timed(|| world.traffic_step(nav, settings.planner, *step).plan(&mut scratch.traffic));
    }

    fn steer(&mut self, traffic: &mut Duration) {
        let Self { world, nav, scratch, settings, step, .. } = self;
        *traffic += timed(|| world.traffic_step(nav, settings.planner, *step).steer(&mut scratch.traffic));
        steer::run(world, nav, &mut scratch.outboxes, &mut scratch.surroundings, &mut scratch.steered, *step);
    }

    fn find_neighbours(&mut self) {
        let Self { world, scratch, simd, step, .. } = self;
        let scene =
            Scene { agents: &world.agents, obstacles: &world.obstacles, surroundings: &scratch.surroundings };
        scratch.solvers.find_neighbours(scene, *simd, *step);
    }

    fn avoid(&mut self) {
        let Self { world, nav, scratch, step, .. } = self;
        let scene =
            Scene { agents: &world.agents, obstacles: &world.obstacles, surroundings: &scratch.surroundings };
        scratch.solvers.solve(scene);
        safe_velocity::run(world, nav, &scratch.solvers, &scratch.steered, &mut scratch.verdicts, *step);
    }

    fn conclude(&mut self) {
        self.admit_to_groups();
        self.give_way();
        self.publish_events();
    }

    fn admit_to_groups(&mut self) {
        let Self { world, nav, scratch, .. } = self;
        let World { groups, routing, yielding, agents, outbox, .. } = world;
        let arrivals = scratch.verdicts.iter().flat_map(|chunk| chunk.arrivals.iter().copied());
        let (routes, solvers) = (&mut routing.table, &scratch.solvers);
        Admission { groups, routes, yielding, agents, outbox, solvers, nav }
            .run(arrivals, &mut scratch.groups);
        world.forget_dropped_routes(nav);
    }

    fn give_way(&mut self) {
        zone!("right of way");
        for &decision in self.scratch.verdicts.iter().flat_map(|chunk| &chunk.decisions) {
            self.world.yielding.apply(decision);
            self.world.groups.row(decision.row()).stop_returning();
            self.world.agents.table.sleeps[decision.row()].wake();
        }
    }

    /// By agent, and then by time.
    fn publish_events(&mut self) {
        let (events, order) = (&mut self.world.outbox.events, &mut self.scratch.event_order);
        order.clear();
        order.extend(events.iter().zip(0..).map(|(event, place)| (event.agent.index() as u64) << 32 | place));
        order.sort_unstable();
        self.events.clear();
        self.events.extend(order.iter().map(|&key| events[key as u32 as usize]));
        events.clear();
    }
}
