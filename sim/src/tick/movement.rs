//! The `move` phase: positions advance by the velocities of the last step.

use glam::Vec3;
use throng_nav::Location;

use super::{Step, chunks, links};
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
        for index in 0..rows.ids.len() {
            let mut row = rows.row(index);
            if *row.velocity != Vec3::ZERO && !row.footing.is(Traits::HOST_MOVES.union(Traits::ON_LINK)) {
                let ground = Ground { nav, profile: profiles.get(row.footing.profile) };
                advance(&mut row, ground, step.dt);
            }
        }
    });
    rest.obstacles.advance(step.dt);
    links::cross(&mut crowd.state, &crowd.nav, step.dt);
    crowd.state.watch_after_move();
}

#[inline(always)]
fn advance(row: &mut Row<'_>, ground: Ground<'_>, dt: f32) {
    let mut delta = *row.velocity * dt;
    // The velocity was chosen for the last step's length, and this one may be longer.
    if row.walker.mode == Mode::Walking && !row.walker.is(Marks::DRIVEN | Marks::YIELDS) {
        let to_corner = row.footing.flatten(row.walker.corner - row.footing.foot);
        if delta.length_squared() > to_corner.length_squared() {
            delta = limited(delta, to_corner.length() + row.walker.beyond);
        }
    }
    let from = row.footing.location();
    let ahead = Vec3::new(from.position.x + delta.x, from.position.y, from.position.z + delta.z);
    let room = row.walker.room - ((ahead.x - from.position.x).abs() + (ahead.z - from.position.z).abs());
    let end = if room > 0.0 {
        Some((Location { position: ahead, ..from }, room))
    } else if row.footing.is(Traits::USES_MESH) {
        ground.nav.slide_with_room(from, delta, &ground.profile.settings.filter)
    } else {
        ground.slide(row.footing, from, delta).map(|end| (end, 0.0))
    };
    if let Some((location, room)) = end {
        row.step_to(ground, location);
        (row.walker.room, row.walker.clearance) = (room, row.walker.clearance - row.footing.speed * dt);
    }
}
