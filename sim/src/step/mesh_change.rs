//! The agents catch up with a mesh that has changed.

use throng_nav::NavMesh;
use throng_nav::internal::Holes;

use super::scratch::Scratch;
use crate::agents::{Occupancy, Traits};
use crate::base::chunks::{self, PerChunk};
use crate::base::clock::Step;
use crate::base::math::max;
use crate::base::profiler::zone;
use crate::routing::MeshChanges;
use crate::world::{Row, World};

/// One who is put out of a hole finds room within this many radii of its rim, or else parts from the others there.
const SPREAD: f32 = 12.0;

pub(super) fn run(world: &mut World, nav: &NavMesh, scratch: &mut Scratch, step: Step) {
    let (revision, identity) = world.mesh_seen;
    let is_other_mesh = nav.identity() != identity || nav.revision() < revision;
    if nav.revision() == revision && !is_other_mesh {
        return;
    }
    let boxes = nav.changes_since(revision).filter(|_| !is_other_mesh).map(Iterator::collect);
    let changes = MeshChanges { boxes, is_other_mesh };
    world.note_mesh(nav);
    world.routing.queue.restart();
    let Scratch { workers, solvers, outboxes, .. } = scratch;
    workers.unload();
    solvers.note_mesh_change(changes.boxes.as_deref());
    if is_other_mesh {
        world.traffic.forget_mesh();
    }
    let (rows, profiles, _) = world.rows();
    let (len, mut shoved) = (rows.len(), Vec::<Vec<usize>>::new());
    let tasks = (rows, PerChunk::new(outboxes, len), PerChunk::new(&mut shoved, len));
    chunks::for_each(len, tasks, step.parallel, |first, (mut rows, outbox, shoved)| {
        zone!("mesh change task");
        let (outbox, shoved, mut holes) = (outbox.own(), shoved.own(), Holes::default());
        for index in 0..rows.len() {
            if catch_up(&mut rows.row(index, nav, profiles, outbox), &changes, &mut holes) {
                shoved.push(first + index);
            }
        }
    });
    outboxes.iter_mut().for_each(|outbox| world.outbox.take_from(outbox));
    spread_out(world, nav, &shoved.concat());
}

/// Gives each of those who were put out of a hole a place of its own, as near as there is one.
fn spread_out(world: &mut World, nav: &NavMesh, shoved: &[usize]) {
    let bodies = &world.agents.bodies;
    let Some(reach) = shoved.iter().map(|&row| bodies[row].radius() * SPREAD).reduce(max) else { return };
    let mut occupancy = Occupancy::survey(&world.agents, shoved.iter().map(|&row| bodies[row].foot()), reach);
    for &row in shoved {
        let body = world.agents.bodies[row];
        let room = occupancy.room(&world.agents, nav, row, body.location(), body.radius() * SPREAD);
        if room.is_some_and(|room| room != body.location()) {
            world.row(row, nav).take_ground(room);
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
    let is_touched = || {
        changes.is_stale(query.nav, body.polygon())
            || changes.touch(body.foot(), body.foot(), query.settings().height)
    };
    let is_shoved = !body.is(Traits::ON_LINK)
        && is_touched()
        && row.take_ground(query.find_ground(&body, *row.agent.surface, changes.is_other_mesh, holes));
    row.route(|router| router.revalidate(changes, body.has_lost_ground()));
    is_shoved
}
