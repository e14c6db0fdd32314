//! The `commands` phase: the agents catch up with the mesh.

use glam::Vec3;
use throng_nav::{Bounds, Corner, PolygonId};

use super::{Step, chunks, links, reorder};
use crate::Crowd;
use crate::profiler::zone;
use crate::state::{Ground, Marks, Mode, Outbox, Row, State, Traits};

pub(super) fn run(crowd: &mut Crowd, step: Step) {
    crowd.nav.update(step.dt);
    follow_mesh(crowd, step);
    reorder::run(crowd, step);
}

/// Where the mesh has changed; `None` is everywhere.
struct Changes(Option<Vec<Bounds>>);

impl Changes {
    fn touch(&self, from: Vec3, to: Vec3, margin: f32) -> bool {
        let (low, high) = (from.min(to) - margin, from.max(to) + margin);
        self.0.as_ref().is_none_or(|boxes| {
            boxes.iter().any(|changed| (low.cmple(changed.max) & high.cmpge(changed.min)).all())
        })
    }
}

fn follow_mesh(crowd: &mut Crowd, step: Step) {
    let (nav, State { agents, rest }) = (&crowd.nav, &mut crowd.state);
    // A mesh that was swapped for another can reuse polygon ids, so none of them is trusted.
    let is_other_mesh = nav.identity() != rest.mesh_identity || nav.revision() < rest.mesh_revision;
    if nav.revision() == rest.mesh_revision && !is_other_mesh {
        return;
    }
    let changes =
        Changes(nav.changes_since(rest.mesh_revision).filter(|_| !is_other_mesh).map(Iterator::collect));
    (rest.mesh_revision, rest.mesh_identity) = (nav.revision(), nav.identity());
    rest.searches.forget_mesh();
    crowd.scratch.planner.unload();
    let profiles = &rest.profiles;
    chunks::for_each(
        agents,
        &mut crowd.scratch.chunks,
        &mut rest.outbox,
        step.parallel,
        |mut rows, chunk| {
            zone!("mesh change task");
            for index in 0..rows.ids.len() {
                let mut row = rows.row(index);
                if row.footing.is(Traits::USES_MESH) {
                    let ground = Ground { nav, profile: profiles.get(row.footing.profile) };
                    catch_up(&mut row, ground, &changes, is_other_mesh, &mut chunk.outbox);
                }
            }
        },
    );
}

fn catch_up(
    row: &mut Row<'_>,
    ground: Ground<'_>,
    changes: &Changes,
    is_other_mesh: bool,
    outbox: &mut Outbox,
) {
    let (foot, height) = (row.footing.foot, ground.profile.settings.height);
    let is_stale = |polygon| is_other_mesh || !ground.nav.is_current(polygon);
    // Any new wall could be the nearest.
    (row.walker.clearance, row.walker.room, *row.calm) = (0.0, 0.0, 0);
    let was_off_mesh = row.footing.polygon == PolygonId::NONE;
    if !row.footing.is(Traits::ON_LINK)
        && (is_stale(row.footing.polygon) || changes.touch(foot, foot, height))
    {
        match ground.find_footing(row.footing, row.order, is_other_mesh) {
            Some(location) => row.regain_footing(ground, location, outbox),
            None => row.lose_footing(outbox),
        }
    }
    if row.walker.mode == Mode::Idle {
        return;
    }

    let was_gone = row.walker.is(Marks::GOAL_GONE);
    if is_stale(row.order.goal.polygon) {
        row.find_goal_again(ground);
    }
    if row.footing.polygon == PolygonId::NONE {
        return;
    }
    let auto_repath = ground.profile.settings.auto_repath;
    let is_gone = row.walker.is(Marks::GOAL_GONE);
    match row.walker.mode {
        Mode::Pending if was_off_mesh => row.request_route(outbox),
        Mode::Done if is_gone && !was_gone && !row.walker.is(Marks::PARTIAL) => row.await_route(outbox),
        Mode::Walking => match first_break(row, ground, changes) {
            Some(_) if auto_repath || row.footing.is(Traits::ON_LINK) => row.await_route(outbox),
            Some(_) if row.walker.is(Marks::STRICT) => row.fail(outbox),
            Some((passed, end)) => stop_at(row, passed, end),
            None => {}
        },
        _ => {}
    }
    // Any change could have opened the way.
    if auto_repath && row.walker.is(Marks::PARTIAL) {
        row.request_route(outbox);
    }
}

/// How many corners can still be reached, and where the route ends after them, if it is cut.
fn first_break(row: &Row<'_>, ground: Ground<'_>, changes: &Changes) -> Option<(usize, Vec3)> {
    let (nav, settings) = (ground.nav, &ground.profile.settings);
    let mut from = Corner { position: row.footing.foot, link: None };
    let mut location = Some(row.footing.location());
    for (passed, &corner) in row.route.iter().rev().enumerate() {
        let is_being_crossed = passed == 0 && row.footing.is(Traits::ON_LINK);
        let start = location.take();
        if let Some(link) = from.link {
            if !links::still_joins(ground, link, from.position, corner.position) {
                return Some((passed - 1, from.position));
            }
        } else if !is_being_crossed && changes.touch(from.position, corner.position, settings.height) {
            let start = start.or_else(|| nav.locate(from.position, &settings.filter).ok());
            let Some(start) = start else { return Some((passed.saturating_sub(1), from.position)) };
            location = nav.sight(start, corner.position, &settings.filter).map(|sight| sight.end);
            if location.is_none() {
                let hit = nav.raycast(start.position, corner.position, &settings.filter).ok();
                return Some((passed, hit.map_or(start.position, |hit| hit.position)));
            }
        }
        from = corner;
    }
    None
}

fn stop_at(row: &mut Row<'_>, passed: usize, end: Vec3) {
    let cut = row.route.len() - passed;
    row.route.splice(..cut, [Corner { position: end, link: None }]);
    row.walker.marks.insert(Marks::PARTIAL);
    row.measure_route();
    row.walker.milestone = row.walker.remaining(row.footing.foot);
}
