//! The `move` phase: positions advance by the velocities of the last step.

use glam::Vec3;
use prefetch_index::prefetch_index;
use throng_nav::Location;

use super::chunks::{self, ROWS_AHEAD, Shortlist};
use super::{Step, links};
use crate::Crowd;
use crate::frame::limited;
use crate::profiler::zone;
use crate::state::{Ground, Marks, Mode, Row, State, Traits};

pub(super) fn run(crowd: &mut Crowd, step: Step) {
    crowd.state.watch_before_move(step.dt);
    let (nav, State { agents, rest }) = (&crowd.nav, &mut crowd.state);
    let profiles = &rest.profiles;
    chunks::for_each(agents, &mut crowd.scratch.chunks, &mut rest.outbox, step.parallel, |rows, _| {
        if chunks::are_all_asleep(rows.calms) {
            return;
        }
        zone!("move task");
        let mut rows = rows.squared();
        let mut others = Shortlist::new();
        for index in 0..rows.ids.len() {
            prefetch_index(&rows.walkers, index + ROWS_AHEAD);
            prefetch_index(&rows.footings, index + ROWS_AHEAD);
            let mut row = rows.row(index);
            if *row.velocity != Vec3::ZERO && !row.footing.is(Traits::HOST_MOVES.union(Traits::ON_LINK)) {
                let ground = Ground { nav, profile: profiles.get(row.footing.profile) };
                others.push_if(index, !advance_within_room(&mut row, ground, step.dt));
            }
        }
        nav.prefetch(others.iter().map(|index| rows.footings[index].polygon));
        for index in others.iter() {
            let ground = Ground { nav, profile: profiles.get(rows.footings[index].profile) };
            advance(&mut rows.row(index), ground, step.dt);
        }
    });
    rest.obstacles.advance(step.dt);
    links::cross(&mut crowd.state, &crowd.nav, step.dt);
    crowd.state.watch_after_move();
}

#[inline(always)]
fn stride(row: &Row<'_>, dt: f32) -> Vec3 {
    let mut delta = *row.velocity * dt;
    // The velocity was chosen for the last step's length, and this one may be longer.
    if row.walker.mode == Mode::Walking && !row.walker.is(Marks::DRIVEN | Marks::YIELDS) {
        let to_corner = row.footing.flatten(row.walker.corner - row.footing.foot);
        if delta.length_squared() > to_corner.length_squared() {
            delta = limited(delta, to_corner.length() + row.walker.beyond);
        }
    }
    delta
}

/// Makes the move if it needs no query of the mesh.
#[inline(always)]
fn advance_within_room(row: &mut Row<'_>, ground: Ground<'_>, dt: f32) -> bool {
    let (from, delta) = (row.footing.location(), stride(row, dt));
    let ahead = Vec3::new(from.position.x + delta.x, from.position.y, from.position.z + delta.z);
    let room = row.walker.room - ((ahead.x - from.position.x).abs() + (ahead.z - from.position.z).abs());
    if room > 0.0 {
        end_move(row, ground, Location { position: ahead, ..from }, room, dt);
    }
    room > 0.0
}

#[inline(always)]
fn advance(row: &mut Row<'_>, ground: Ground<'_>, dt: f32) {
    let (from, delta) = (row.footing.location(), stride(row, dt));
    let end = if row.footing.is(Traits::USES_MESH) {
        ground.nav.slide_with_room(from, delta, &ground.profile.settings.filter)
    } else {
        ground.slide(row.footing, from, delta).map(|end| (end, 0.0))
    };
    if let Some((location, room)) = end {
        end_move(row, ground, location, room, dt);
    }
}

#[inline(always)]
fn end_move(row: &mut Row<'_>, ground: Ground<'_>, location: Location, room: f32, dt: f32) {
    row.step_to(ground, location);
    (row.walker.room, row.walker.clearance) = (room, row.walker.clearance - row.footing.speed * dt);
}
