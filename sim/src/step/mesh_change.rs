//! The agents catch up with a mesh that has changed.

use glam::Vec3;
use throng_avoidance::MAX_MAGNITUDE;
use throng_nav::NavMesh;
use throng_nav::internal::{Holes, identity_at};

use super::scratch::Scratch;
use super::steer::Surveyed;
use crate::agents::{Occupancy, Sleep, Traits};
use crate::base::chunks::{self, PerChunk};
use crate::base::clock::Step;
use crate::base::math::max;
use crate::base::profiler::zone;
use crate::routing::{MeshChanges, Mode, Routing};
use crate::world::{Row, Rows, World};

/// One who is put out of a hole finds room within this many radii of its rim, or else parts from the others there.
const SPREAD: f32 = 12.0;

/// The metres and further radii within which a new wall could hide an agent's neighbours.
const NEARBY: [f32; 2] = [5.0, 4.0];

/// Those near a change catch up at once. The routes of the others are checked over the next steps.
pub(super) fn run(world: &mut World, nav: &NavMesh, scratch: &mut Scratch, step: Step) {
    zone!("mesh change");
    let (revision, identity) = world.mesh_seen;
    let is_other_mesh = identity_at(nav, revision) != identity || nav.revision() < revision;
    if is_other_mesh {
        world.routing.queue.restart();
        scratch.workers.unload();
        world.traffic.forget_mesh();
        catch_up_near(&MeshChanges::OTHER_MESH, world, nav, scratch, step);
        world.routing.recheck.skip_to(nav.revision());
    } else if nav.revision() != revision {
        let changes = MeshChanges::since(nav, revision);
        world.note_mesh(nav);
        let has_routes = !changes.changed.is_empty() && catch_up_near(&changes, world, nav, scratch, step);
        if !has_routes && !changes.is_rewired && world.routing.recheck.has_reached(revision) {
            world.routing.recheck.skip_to(nav.revision());
        }
    }
    let World { routing: Routing { recheck, table, .. }, agents, outbox, .. } = world;
    recheck.advance(table, agents, nav, outbox);
    world.forget_dropped_routes(nav);
}

/// Metres from the agent within which a change concerns it at once.
#[inline]
fn reach(rows: &Rows<'_>, index: usize) -> f32 {
    let (body, route) = (&rows.agents.bodies[index], &rows.routing.routes[index]);
    let nearby = max(NEARBY[0] + body.radius() * NEARBY[1], body.speed());
    let walls = max(rows.agents.clearances[index].wall_distance(), nearby);
    match route.mode() {
        _ if body.has_lost_ground() => MAX_MAGNITUDE,
        Mode::Done => walls + body.foot().distance(rows.routing.goals[index].location().position) * 2.0,
        _ => walls,
    }
}

/// Returns whether anybody has a route to walk.
fn catch_up_near(
    changes: &MeshChanges,
    world: &mut World,
    nav: &NavMesh,
    scratch: &mut Scratch,
    step: Step,
) -> bool {
    world.note_mesh(nav);
    let Scratch { walls, outboxes, steered, .. } = scratch;
    walls.forget(nav, changes.changed.boxes());
    let (rows, profiles, _) = world.rows();
    let (len, mut found) = (rows.len(), Vec::<(Vec<usize>, bool)>::new());
    let tasks =
        (rows, PerChunk::new(outboxes, len), PerChunk::new(steered, len), PerChunk::new(&mut found, len));
    chunks::for_each(len, tasks, step.parallel, |first, (mut rows, outbox, steered, found)| {
        let (outbox, known, (shoved, has_routes)) = (outbox.own(), &mut steered.own().surveyed, found.own());
        let is_unchanged = |_: &Surveyed| Sleep::are_all_asleep(rows.agents.sleeps);
        if let Some(chunk) =
            known.filter(is_unchanged).filter(|chunk| !changes.changed.touch(chunk.low, chunk.high, 0.0))
        {
            *has_routes = chunk.has_routes;
            return;
        }
        zone!("mesh change task");
        let (mut chunk, mut holes) =
            (Surveyed { low: Vec3::MAX, high: Vec3::MIN, has_routes: false }, Holes::default());
        for index in 0..rows.len() {
            let (foot, reach) = (rows.agents.bodies[index].foot(), reach(&rows, index));
            (chunk.low, chunk.high) = (chunk.low.min(foot - reach), chunk.high.max(foot + reach));
            chunk.has_routes |= rows.routing.routes[index].is_walking();
            if changes.changed.touch(foot, foot, reach)
                && catch_up(&mut rows.row(index, nav, profiles, outbox), changes, &mut holes)
            {
                shoved.push(first + index);
            }
        }
        (*known, *has_routes) = (Some(chunk), chunk.has_routes);
    });
    outboxes.iter_mut().for_each(|outbox| world.outbox.take_from(outbox));
    spread_out(world, nav, &found.iter().flat_map(|chunk| &chunk.0).copied().collect::<Vec<_>>());
    found.iter().any(|chunk| chunk.1)
}

/// Gives each of those who were put out of a hole the nearest place of its own, or else the least crowded.
fn spread_out(world: &mut World, nav: &NavMesh, shoved: &[usize]) {
    let bodies = &world.agents.bodies;
    let Some(reach) = shoved.iter().map(|&row| bodies[row].radius() * SPREAD).reduce(max) else { return };
    let mut occupancy = Occupancy::survey(&world.agents, shoved.iter().map(|&row| bodies[row].foot()), reach);
    for &row in shoved {
        let body = world.agents.bodies[row];
        let (room, _) =
            occupancy.roomiest(&world.agents, nav, row, body.location(), body.radius() * SPREAD, |_| true);
        if room != body.location() {
            world.row(row, nav).take_ground(Some(room));
            occupancy.note(&world.agents, row);
        }
    }
}

/// Returns whether the change has shoved it.
fn catch_up(row: &mut Row<'_>, changes: &MeshChanges, holes: &mut Holes) -> bool {
    let (body, query) = (*row.agent.body, row.query);
    if !body.is(Traits::USES_MESH) {
        return false;
    }
    row.agent.forget_clearance();
    let is_shoved = !body.is(Traits::ON_LINK)
        && changes.is_stale(query.nav, body.polygon())
        && row.take_ground(query.find_ground(&body, row.agent.surface.get(), changes.is_other_mesh, holes));
    row.route(|router| router.revalidate(changes, body.has_lost_ground()));
    is_shoved
}
