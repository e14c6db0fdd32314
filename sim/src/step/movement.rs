//! Positions advance by the velocities of the last step.

use glam::Vec3;
use prefetch_index::prefetch_index;
use throng_nav::{Location, NavMesh};

use crate::agents::{AgentRow, Agents, NavQuery, Sleep, Traits};
use crate::base::chunks::{self, ROWS_AHEAD, Shortlist, Split};
use crate::base::clock::Step;
use crate::base::math::limited;
use crate::base::profiler::zone;
use crate::routing::Route;
use crate::yielding::Stance;

pub(super) fn run(agents: &mut Agents, routes: &[Route], stances: &[Stance], nav: &NavMesh, step: Step) {
    let (len, profiles) = (agents.len(), &agents.profiles);
    chunks::for_each(len, (agents.table.rows(), routes, stances), step.parallel, |_, rows| {
        if Sleep::are_all_asleep(rows.0.sleeps) {
            return;
        }
        zone!("move task");
        let len = rows.1.len();
        let (mut agents, routes, stances) = rows.take(len);
        let mut others = Shortlist::new();
        for index in 0..len {
            prefetch_index(routes, index + ROWS_AHEAD);
            prefetch_index(&agents.bodies, index + ROWS_AHEAD);
            let mut agent = agents.row(index);
            if *agent.velocity != Vec3::ZERO && !agent.body.is(Traits::HOST_MOVES.union(Traits::ON_LINK)) {
                let delta = displacement(&agent, &routes[index], stances[index], step.dt);
                let query = profiles.query(nav, agent.body);
                others.push_if(index, !move_within_polygon(&mut agent, query, delta, step.dt));
            }
        }
        nav.prefetch(others.iter().map(|index| agents.bodies[index].polygon()));
        for index in others.iter() {
            let mut agent = agents.row(index);
            let delta = displacement(&agent, &routes[index], stances[index], step.dt);
            let query = profiles.query(nav, agent.body);
            slide(&mut agent, query, delta, step.dt);
        }
    });
}

#[inline(always)]
fn displacement(agent: &AgentRow<'_>, route: &Route, stance: Stance, dt: f32) -> Vec3 {
    let delta = *agent.velocity * dt;
    // The velocity was chosen for the last step's length, and this one may be longer.
    if route.is_walking() {
        let to_corner = agent.body.flatten(route.corner() - agent.body.foot());
        if delta.length_squared() > to_corner.length_squared()
            && !agent.body.is_driven()
            && !stance.gives_way()
        {
            return limited(delta, to_corner.length() + route.after_corner());
        }
    }
    delta
}

/// Makes the move if it needs no query of the mesh.
#[inline(always)]
fn move_within_polygon(agent: &mut AgentRow<'_>, query: NavQuery<'_>, delta: Vec3, dt: f32) -> bool {
    let from = agent.body.location();
    let ahead = Vec3::new(from.position.x + delta.x, from.position.y, from.position.z + delta.z);
    let left = agent.clearance.in_polygon()
        - ((ahead.x - from.position.x).abs() + (ahead.z - from.position.z).abs());
    if left > 0.0 {
        agent.step_to(query, Location { position: ahead, ..from }, agent.body.speed() * dt, left);
    }
    left > 0.0
}

#[inline(always)]
fn slide(agent: &mut AgentRow<'_>, query: NavQuery<'_>, delta: Vec3, dt: f32) {
    let end = if agent.body.is(Traits::USES_MESH) {
        query.nav.slide_with_room(agent.body.location(), delta, query.filter())
    } else {
        query.slide(agent.body, agent.body.location(), delta).map(|end| (end, 0.0))
    };
    if let Some((location, in_polygon)) = end {
        agent.step_to(query, location, agent.body.speed() * dt, in_polygon);
    }
}
