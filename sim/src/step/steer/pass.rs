//! The pass over the rows: four at a time where they cruise, and the others one by one.

use glam::Vec3;
use prefetch_index::prefetch_index;
use throng_nav::NavMesh;

use super::cruise::cruise;
use super::desire::desired_velocity;
use super::{coast, sight};
use crate::agents::{Cadence, Control, Courses, FourBodies, Outbox, Profiles, Sleep, Traits};
use crate::avoid::{Course, Surroundings, WallCache};
use crate::base::chunks::{self, PerChunk, ROWS_AHEAD, Shortlist, Split};
use crate::base::clock::Step;
use crate::base::profiler::zone;
use crate::base::simd::mask;
use crate::model::AgentId;
use crate::obstacles::Obstacles;
use crate::routing::FourRoutes;
use crate::step::hints::Hints;
use crate::world::{Row, Rows, World};
use crate::yielding::{STAND_OFF_AFTER, neighbour_flags, squeezes};

/// Where a change of the mesh can touch a chunk, and whether somebody there has a route to walk.
#[derive(Clone, Copy)]
pub(in crate::step) struct Surveyed {
    pub low: Vec3,
    pub high: Vec3,
    pub has_routes: bool,
}

/// What one chunk's task reports.
#[derive(Default)]
pub(in crate::step) struct Steered {
    /// For each row.
    pub hints: Vec<Hints>,
    at_links: Vec<(AgentId, bool)>,
    /// It holds for as long as the whole chunk sleeps.
    pub surveyed: Option<Surveyed>,
}

impl Steered {
    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.hints.capacity() + self.at_links.capacity() * size_of::<(AgentId, bool)>()
    }
}

/// What every task reads.
struct Pass<'a> {
    nav: &'a NavMesh,
    walls: &'a WallCache,
    profiles: &'a Profiles,
    obstacles: &'a Obstacles,
    step: Step,
}

pub(in crate::step) fn run(
    world: &mut World,
    nav: &NavMesh,
    walls: &WallCache,
    outboxes: &mut Vec<Outbox>,
    surroundings: &mut Vec<Surroundings>,
    steered: &mut Vec<Steered>,
    step: Step,
) {
    let (rows, profiles, obstacles) = world.rows();
    let (len, pass) = (rows.len(), Pass { nav, walls, profiles, obstacles, step });
    let tasks =
        (rows, PerChunk::new(outboxes, len), PerChunk::new(surroundings, len), PerChunk::new(steered, len));
    chunks::for_each(len, tasks, step.parallel, |_, (rows, outbox, surroundings, steered)| {
        // The walls of sleepers stay as they are, as long as the whole chunk sleeps.
        if !Sleep::are_all_asleep(rows.agents.sleeps) {
            step.simd.run(
                #[inline(always)]
                || pass.steer_chunk(rows, outbox.own(), surroundings.own(), steered.own()),
            );
        }
    });
    outboxes.iter_mut().for_each(|outbox| world.outbox.take_from(outbox));
    world.links.line_up(steered.iter_mut().flat_map(|chunk| chunk.at_links.drain(..)));
}

impl Pass<'_> {
    #[inline(always)]
    fn steer_chunk(
        &self,
        rows: Rows<'_>,
        outbox: &mut Outbox,
        surroundings: &mut Surroundings,
        steered: &mut Steered,
    ) {
        zone!("steer task");
        let (len, dt) = (rows.len(), self.step.dt);
        let (mut rows, mut courses) = (rows.take(len), Courses::new());
        let has_coasters = !Cadence::are_all_full(rows.agents.cadences);
        if has_coasters {
            coast::choose(&mut rows, self.profiles, self.step);
        }
        surroundings.begin(&rows.agents, self.profiles, self.obstacles, dt);
        steered.surveyed = None;
        steered.hints.clear();
        // Those who coast keep these hints, and those of sleepers are not read.
        steered.hints.resize(len, Hints::PLAIN | Hints::WALKS);
        let (mut others, mut by_walls) = (Shortlist::new(), Shortlist::new());
        for first in (0..len / 4).map(|four| four * 4) {
            for index in first..first + 4 {
                prefetch_index(&rows.routing.routes, index + ROWS_AHEAD);
                prefetch_index(&rows.agents.bodies, index + ROWS_AHEAD);
            }
            let (agents, four) = (&rows.agents, first..first + 4);
            let bodies = FourBodies::new(
                &agents.bodies[four.clone()],
                &agents.velocities[four.clone()],
                self.profiles,
            );
            let routes = FourRoutes::new(&rows.routing.routes[four.clone()], &bodies);
            if bodies.are_without(Traits::FLIES | Traits::TILTED, Control::DRIVEN).all() {
                let ([x, _, z], in_company) = (routes.to_corner, &agents.in_company[four]);
                let has_way = routes.is_walking & bodies.are_without(Traits::empty(), Control::STOPPED);
                courses.set_four(first, &bodies, mask(|lane| in_company[lane]), ([x, z], has_way));
            } else {
                four.for_each(|index| self.set_course(&rows, index, &mut courses));
            }
            let reports = (&mut steered.hints[..], &mut steered.at_links);
            let [cruised, near_walls] = cruise(&mut rows, first, (&bodies, &routes), reports, self.nav, dt);
            by_walls
                .push_four(first, if surroundings.has_outlines() { cruised } else { cruised & near_walls });
            others.push_four(first, !cruised);
        }
        for index in len / 4 * 4..len {
            self.set_course(&rows, index, &mut courses);
            others.push_if(index, true);
        }
        others.retain(|index| {
            let intent = &rows.agents.intents[index];
            !(rows.agents.sleeps[index].is_asleep() & intent.walls().is_none() | intent.beat.coasts())
        });
        let traits = rows.agents.bodies.iter().fold(Traits::empty(), |traits, body| traits | body.traits());
        self.nav.prefetch(others.iter().map(|index| rows.agents.bodies[index].polygon()));
        for index in others.iter() {
            let row = &mut rows.row(index, self.nav, self.profiles, outbox);
            steered.hints[index] = self.steer_row(row, surroundings, &mut steered.at_links);
        }
        let listed = by_walls.iter().filter(|&index| rows.agents.clearances[index].is_known());
        self.walls.prefetch(self.nav, listed.map(|index| rows.agents.bodies[index].polygon()));
        for index in by_walls.iter() {
            let (agent, route) = (&mut rows.agents.row(index), &mut rows.routing.routes[index]);
            let (query, seconds) = (self.profiles.query(self.nav, agent.body), agent.intent.beat.seconds(dt));
            let course = Course { corner: route.corner(), follows_route: true };
            if surroundings.add_walls(agent, query, course, (self.walls, self.obstacles), seconds) {
                route.note_wall_ahead();
            }
        }
        sight::look_for_corners(&mut rows, self.nav, self.profiles, outbox, self.step);
        if has_coasters {
            coast::add_hints(rows.agents.intents, &mut steered.hints);
        }
        courses.turn(rows.agents.headings, dt);
        surroundings.finish(traits);
    }

    #[inline(never)]
    fn set_course(&self, rows: &Rows<'_>, index: usize, courses: &mut Courses) {
        let (agents, body) = (&rows.agents, &rows.agents.bodies[index]);
        let profile = self.profiles.get(body.profile());
        courses.set(
            index,
            (body, profile),
            agents.velocities[index],
            agents.in_company[index],
            way(rows, index),
        );
    }

    #[inline(always)]
    fn steer_row(
        &self,
        row: &mut Row<'_>,
        surroundings: &mut Surroundings,
        at_links: &mut Vec<(AgentId, bool)>,
    ) -> Hints {
        let desired = desired_velocity(row, at_links, self.step);
        let (body, route, stance) = (&*row.agent.body, &*row.routing.route, *row.yielding.stance);
        let is_at_rest = desired == Vec3::ZERO
            && *row.agent.velocity == Vec3::ZERO
            && stance.is_normal()
            && row.agent.intent.beat.is_plain()
            && (!route.is_walking() || body.is_stopped())
            && !body.is(Traits::ON_LINK)
            && !row.resting.is_returning()
            && !row.resting.is_away(body, row.query);
        row.agent.sleep.count(is_at_rest);
        row.agent.intent.set(
            desired,
            neighbour_flags(body, route, stance),
            row.traffic.steering.is_queueing(),
            stance.gives_way(),
        );
        if squeezes(route, stance) {
            row.agent.intent.squeeze();
        }
        let follows_route = route.is_walking() && !body.is_driven() && !stance.gives_way();
        let course = Course { corner: route.corner(), follows_route };
        let seconds = row.agent.intent.beat.seconds(self.step.dt);
        if surroundings.add_walls(&mut row.agent, row.query, course, (self.walls, self.obstacles), seconds) {
            row.routing.route.note_wall_ahead();
        }
        hints(row, self.step.dt)
    }
}

/// Where an agent wants to go, and whether it wants to go anywhere.
#[inline(always)]
fn way(rows: &Rows<'_>, index: usize) -> (Vec3, bool) {
    let (body, route) = (&rows.agents.bodies[index], &rows.routing.routes[index]);
    if body.is_driven() {
        (rows.agents.drives[index], rows.agents.drives[index] != Vec3::ZERO)
    } else {
        (route.corner() - body.foot(), route.is_walking() & !body.is_stopped())
    }
}

#[inline(always)]
fn hints(row: &Row<'_>, dt: f32) -> Hints {
    let (body, route) = (&*row.agent.body, &*row.routing.route);
    let (step, walks) = (body.speed() * dt * 1.01, route.is_walking());
    let is_far_from_end = route.after_corner() >= step
        || body.flatten(route.corner() - body.foot()).length_squared() > step * step;
    let is_plain = walks
        && is_far_from_end
        && !body.is_stopped()
        && !body.is(Traits::ON_LINK)
        && !row.query.settings().immovable;
    let mut hints = Hints::empty();
    hints.set(Hints::PLAIN, is_plain);
    hints.set(Hints::WALKS, walks);
    hints.set(Hints::STALLED, walks && route.stalled() > STAND_OFF_AFTER);
    hints.set(Hints::BACKS_OFF, row.yielding.stance.backs_off());
    hints
}
