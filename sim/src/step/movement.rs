//! Positions advance by the velocities of the last step.

use glam::Vec3;
use prefetch_index::prefetch_index;
use throng_nav::internal::{prefetch_heights, slide_after};
use throng_nav::{Location, NavMesh};

use crate::agents::{AgentRow, Agents, NavQuery, Sleep, Traits};
use crate::base::chunks::{self, ROWS_AHEAD, Shortlist, Split};
use crate::base::clock::Step;
use crate::base::math::limited;
use crate::base::profiler::zone;
use crate::routing::Route;
use crate::yielding::Stance;

/// Avoidance has not allowed for a wall that turns a move aside, so a move is cut short once that comes to these radii.
const DEFLECTION: f32 = 0.04;

/// Seconds without progress after which one with nobody beside it counts as held by a wall.
const HELD_BY_WALL_AFTER: f32 = 1.0;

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
                let delta =
                    displacement(&agent, &routes[index], stances[index], agent.expiry.seconds_of(step));
                let query = profiles.query(nav, agent.body);
                others.push_if(index, !move_within_polygon(&mut agent, query, delta, step.dt));
            }
        }
        nav.prefetch(others.iter().map(|index| agents.bodies[index].polygon()));
        prefetch_heights(
            nav,
            others.iter().map(
                #[inline(always)]
                |index| {
                    let (body, velocity) = (&agents.bodies[index], agents.velocities[index]);
                    (
                        Location { position: body.foot() + velocity * step.dt, polygon: body.polygon() },
                        agents.triangles[index],
                    )
                },
            ),
        );
        for index in others.iter() {
            let mut agent = agents.row(index);
            let delta = displacement(&agent, &routes[index], stances[index], agent.expiry.seconds_of(step));
            let query = profiles.query(nav, agent.body);
            slide(&mut agent, query, delta, step.dt);
        }
    });
}

/// After a step that was cut into parts: the host moves its bodies for all of `whole` at once, so their velocities have
/// to be safe for that long.
pub(super) fn slow_host_bodies(agents: &mut Agents, routes: &[Route], stances: &[Stance], whole: Step) {
    for row in 0..agents.len() {
        let agent = agents.table.row(row);
        if agent.body.is(Traits::HOST_MOVES) && !agent.body.is(Traits::ON_LINK) {
            let delta = displacement(&agent, &routes[row], stances[row], agent.expiry.seconds_of(whole));
            if delta != *agent.velocity * whole.dt {
                *agent.velocity = delta / whole.dt;
            }
        }
    }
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
        // Far from the origin, rounding would take away all of a slow step: a last one, or one along a wall.
        let least = agent.body.foot().abs().max_element() * f32::EPSILON;
        if delta.length_squared() < least * least && delta.dot(to_corner) > 0.0 {
            let is_held_by_wall = route.stalled() > HELD_BY_WALL_AFTER && !*agent.is_in_company;
            if is_held_by_wall || to_corner.length_squared() < agent.body.radius() * agent.body.radius() {
                return delta.normalize_or_zero() * least;
            }
        }
    }
    delta
}

/// Makes the move if it needs no query of the mesh.
#[inline(always)]
fn move_within_polygon(agent: &mut AgentRow<'_>, query: NavQuery<'_>, delta: Vec3, dt: f32) -> bool {
    let from = agent.body.foot();
    let (x, z) = (from.x + delta.x, from.z + delta.z);
    let left = agent.clearance.in_polygon() - ((x - from.x).abs() + (z - from.z).abs());
    if left > 0.0 {
        agent.step_within_polygon(query, [x, z], agent.body.speed() * dt, left);
    }
    left > 0.0
}

#[inline(always)]
fn slide(agent: &mut AgentRow<'_>, query: NavQuery<'_>, delta: Vec3, dt: f32) {
    let end = if agent.body.is(Traits::USES_MESH) {
        let (from, most) = (agent.body.location(), agent.body.radius() * DEFLECTION + agent.body.tolerance());
        let mut slide = |delta| slide_after(query.nav, from, delta, query.filter(), agent.triangle);
        slide(delta).and_then(|end| {
            let deflection = agent.body.flatten(end.0.position - from.position - delta).length_squared();
            let is_safe = deflection <= most * most || agent.body.is(Traits::IGNORES_OTHERS);
            if is_safe { Some(end) } else { slide(delta * (most / deflection.sqrt())) }
        })
    } else {
        query.slide(agent.body, agent.body.location(), delta).map(|end| (end, 0.0))
    };
    if let Some((location, in_polygon)) = end {
        agent.step_to(query, location, agent.body.speed() * dt, in_polygon);
    }
}
