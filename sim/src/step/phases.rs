//! The order of the systems. Each reads what the ones before it wrote.

use std::time::{Duration, Instant};

use throng_avoidance::Solver;
use throng_nav::NavMesh;

use super::scratch::Scratch;
use super::{mesh_change, movement, safe_velocity, steer};
use crate::avoid::Scene;
use crate::base::clock::Step;
use crate::base::profiler::zone;
use crate::model::{CrowdSettings, Event, Phase, Timings};
use crate::resting::Admission;
use crate::routing::{self, Planning};
use crate::world::World;
use crate::yielding::part_before;

/// A step that is longer than the first of these seconds is cut into equal parts of at most the second. At the first, a
/// crush already takes a fifth longer than with short steps.
const LONGEST_WHOLE: f32 = Solver::LONGEST_NEXT_STEP;
const LONGEST_PART: f32 = 0.05;

/// All that a step works on.
pub(crate) struct Stepper<'a> {
    pub world: &'a mut World,
    pub nav: &'a mut NavMesh,
    pub scratch: &'a mut Scratch,
    pub events: &'a mut Vec<Event>,
    pub settings: &'a CrowdSettings,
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
        $timings.phases[Phase::$phase as usize] += timed(|| $run);
    }};
}

impl Stepper<'_> {
    pub fn run(mut self) -> Timings {
        let (mut timings, whole) = (Timings::default(), self.step.dt);
        self.world.groups.clear_events();
        // A tenth of a second stays whole however it was rounded.
        let parts =
            if whole * 0.9999 <= LONGEST_WHOLE { 1.0 } else { (whole / LONGEST_PART * 0.9999).ceil() };
        for part in 0..parts as u32 {
            self.world.extra_parts += u64::from(part > 0);
            let (dt, tick) = (whole / parts, self.world.tick + self.world.extra_parts);
            self.step =
                Step { dt, last_dt: std::mem::replace(&mut self.world.last_dt, dt), tick, ..self.step };
            phase!(timings, Commands, "commands", self.catch_up((part == 0).then_some(whole)));
            phase!(timings, Move, "move", self.advance());
            phase!(timings, Plan, "plan", self.plan(part == 0, &mut timings.traffic));
            phase!(timings, Steer, "steer", self.steer(&mut timings.traffic));
            phase!(timings, Neighbours, "neighbours", self.find_neighbours(whole));
            phase!(timings, Avoid, "avoid", self.avoid());
            phase!(timings, Events, "events", self.conclude((part + 1 == parts as u32).then_some(whole)));
        }
        self.world.tick += 1;
        self.world.spatial.forget();
        timings
    }

    /// The mesh is updated in the first part, by the seconds of the `whole` step.
    fn catch_up(&mut self, whole: Option<f32>) {
        let Self { world, nav, scratch, step, .. } = self;
        if step.dt != step.last_dt {
            // Sleepers keep the walls that they could reach in a step of the old length.
            world.agents.wake_all();
        }
        if let Some(dt) = whole {
            world.follow_platforms(nav);
            {
                zone!("carve");
                nav.update(dt);
            }
            mesh_change::run(world, nav, scratch, *step);
        }
        scratch.row_order.maintain(world, &mut scratch.solvers, *step);
    }

    fn advance(&mut self) {
        let Self { world, nav, scratch, step, .. } = self;
        world.watches.before_move(&world.agents, *step);
        movement::run(&mut world.agents, &world.routing.routes, &world.yielding.stances, nav, *step);
        world.obstacles.advance(step.dt);
        scratch.on_landings = world.traverse_links(nav, |links| links.advance(*step));
        world.watches.after_move(&world.agents);
    }

    fn plan(&mut self, is_first_part: bool, traffic: &mut Duration) {
        let Self { world, nav, scratch, settings, step, .. } = self;
        let World { routing, agents, outbox, .. } = world;
        routing::pursue(routing, agents, nav, outbox, *step);
        world.command(nav, *step, |orders, groups, crew| {
            orders.advance(crew);
            groups.advance(crew);
        });
        world.choose(nav, settings.planner, *step);
        let World { routing, agents, outbox, .. } = world;
        let more_to_come = routing.recheck.more_to_come();
        let (queue, routes, parallel) = (&mut routing.queue, &mut routing.table, step.parallel);
        // A budget that the host has set is for the whole step.
        if is_first_part || settings.search_budget.is_none() {
            Planning { queue, routes, outbox, agents, nav, settings, parallel, more_to_come }
                .run(&mut scratch.workers);
        }
        world.command(nav, *step, |_, groups, crew| groups.take_routes(crew));
        *traffic += timed(|| world.traffic_step(nav, settings.planner, *step).plan(&mut scratch.traffic));
    }

    fn steer(&mut self, traffic: &mut Duration) {
        let Self { world, nav, scratch, settings, step, .. } = self;
        world.area_speeds.apply(&mut world.agents, &world.routing.routes, nav, step.dt);
        let traffic_step = world.traffic_step(nav, settings.planner, *step);
        *traffic += timed(|| traffic_step.steer(&mut scratch.traffic, &mut scratch.outboxes));
        world.gazes.turn(&world.agents, &world.routing, step.dt, &mut scratch.yaws);
        scratch.walls.prepare(nav);
        steer::run(
            world,
            nav,
            &scratch.walls,
            &mut scratch.outboxes,
            &mut scratch.surroundings,
            &mut scratch.steered,
            *step,
        );
        scratch.yaws.iter().for_each(|&(row, yaw)| world.agents.table.headings[row].face(yaw));
        world.groups.keep_pace(&mut world.agents, &world.yielding);
        world.vehicles.steer(&mut world.agents, &mut world.routing.table, step.dt);
    }

    fn find_neighbours(&mut self, whole: f32) {
        let Self { world, nav, scratch, step, .. } = self;
        let scene =
            Scene { agents: &world.agents, obstacles: &world.obstacles, surroundings: &scratch.surroundings };
        scratch.solvers.find_neighbours(scene, nav, &scratch.walls, *step, whole);
    }

    fn avoid(&mut self) {
        let Self { world, nav, scratch, step, .. } = self;
        let scene =
            Scene { agents: &world.agents, obstacles: &world.obstacles, surroundings: &scratch.surroundings };
        scratch.solvers.solve(scene);
        safe_velocity::run(world, nav, &scratch.solvers, &scratch.steered, &mut scratch.verdicts, *step);
        world.vehicles.drive(&mut world.agents, &scratch.solvers, step.dt);
    }

    /// The last part is given the seconds of the `whole` step.
    fn conclude(&mut self, whole: Option<f32>) {
        self.admit_to_gatherings();
        self.give_way();
        self.world
            .command(self.nav, self.step, |_, groups, crew| groups.swap_slots(crew, &self.scratch.solvers));
        let Some(dt) = whole else { return };
        if dt > self.step.dt {
            let World { agents, routing, yielding, .. } = self.world;
            let whole = Step { dt, last_dt: self.step.dt, ..self.step };
            movement::slow_host_bodies(agents, &routing.routes, &yielding.stances, whole);
        }
        self.publish_events();
    }

    fn admit_to_gatherings(&mut self) {
        let Self { world, nav, scratch, .. } = self;
        let World { resting, short_stops, routing, yielding, agents, outbox, .. } = world;
        let arrivals = scratch.verdicts.iter().flat_map(|chunk| chunk.arrivals.iter().copied());
        let (routes, solvers) = (&mut routing.table, &scratch.solvers);
        Admission { resting, short_stops, routes, yielding, agents, outbox, solvers, nav }.run(
            arrivals,
            &scratch.on_landings,
            &mut scratch.gatherings,
        );
        world.forget_dropped_routes(nav);
    }

    fn give_way(&mut self) {
        zone!("right of way");
        for &decision in self.scratch.verdicts.iter().flat_map(|chunk| &chunk.decisions) {
            if self.world.groups.stands_firm(&self.world.agents, decision.row(), decision.leader()) {
                continue;
            }
            self.world.yielding.apply(decision);
            self.world.resting.row(decision.row()).stop_returning();
            self.world.agents.table.sleeps[decision.row()].wake();
        }
        let World { agents, routing, yielding, .. } = self.world;
        let ploughs = self.scratch.verdicts.iter().flat_map(|chunk| &chunk.ploughs).map(|&row| row as usize);
        part_before(ploughs, agents, &routing.routes, yielding);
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
