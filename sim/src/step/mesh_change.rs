//! The agents catch up with a mesh that has changed.

use throng_nav::NavMesh;

use crate::agents::{Outbox, Traits};
use crate::base::chunks::{self, PerChunk};
use crate::base::clock::Step;
use crate::base::profiler::zone;
use crate::routing::{MeshChanges, Workers};
use crate::world::{Row, World};

pub(super) fn run(
    world: &mut World,
    nav: &NavMesh,
    workers: &mut Workers,
    outboxes: &mut Vec<Outbox>,
    step: Step,
) {
    let (revision, identity) = world.mesh_seen;
    let is_other_mesh = nav.identity() != identity || nav.revision() < revision;
    if nav.revision() == revision && !is_other_mesh {
        return;
    }
    let boxes = nav.changes_since(revision).filter(|_| !is_other_mesh).map(Iterator::collect);
    let changes = MeshChanges { boxes, is_other_mesh };
    world.note_mesh(nav);
    world.routing.queue.restart();
    workers.unload();
    if is_other_mesh {
        world.traffic.forget_mesh();
    }
    let (rows, profiles, _) = world.rows();
    let len = rows.len();
    chunks::for_each(len, (rows, PerChunk::new(outboxes, len)), step.parallel, |_, (mut rows, outbox)| {
        zone!("mesh change task");
        let outbox = outbox.own();
        for index in 0..rows.len() {
            catch_up(&mut rows.row(index, nav, profiles, outbox), &changes);
        }
    });
    outboxes.iter_mut().for_each(|outbox| world.outbox.take_from(outbox));
}

fn catch_up(row: &mut Row<'_>, changes: &MeshChanges) {
    let (body, query) = (*row.agent.body, row.query);
    if !body.is(Traits::USES_MESH) {
        return;
    }
    row.agent.forget_clearance();
    let is_touched = || {
        changes.is_stale(query.nav, body.polygon())
            || changes.touch(body.foot(), body.foot(), query.settings().height)
    };
    if !body.is(Traits::ON_LINK) && is_touched() {
        row.take_ground(query.find_ground(&body, *row.agent.surface, changes.is_other_mesh));
    }
    row.route(|router| router.revalidate(changes, body.has_lost_ground()));
}
