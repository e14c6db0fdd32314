//! Following a route from corner to corner, and finding the way back to it after a push.

use glam::Vec3;
use throng_nav::PathStatus;

use super::with_search;
use crate::EventKind;
use crate::frame::greater;
use crate::state::{Ground, Marks, Outbox, Row, Traits};

/// A way back to the route that takes more search work than this goes through the queue.
const REPAIR_WORK: u32 = 200;

#[inline(always)]
pub(super) fn keep_up(row: &mut Row<'_>, ground: Ground<'_>, outbox: &mut Outbox, dt: f32) {
    row.walker.look_again -= row.footing.speed * dt;
    let is_due = row.walker.is(Marks::CHECK_SIGHT)
        || (is_round_corner(row) && row.walker.look_again <= 0.0)
        || is_at_corner(row);
    if is_due {
        look_ahead(row, ground, outbox);
    }
}

/// A route bends round its corners, so the next one cannot be in view before the agent has crossed the line of the next leg.
#[inline(always)]
fn is_round_corner(row: &Row<'_>) -> bool {
    row.walker.approach.dot(row.footing.foot - row.walker.corner) <= 1e-3
}

#[inline(always)]
fn is_at_corner(row: &Row<'_>) -> bool {
    let tolerance = row.footing.tolerance();
    row.footing.flatten(row.walker.corner - row.footing.foot).length_squared() <= tolerance * tolerance
}

#[inline(never)]
fn look_ahead(row: &mut Row<'_>, ground: Ground<'_>, outbox: &mut Outbox) {
    let was_disturbed = row.walker.is(Marks::CHECK_SIGHT);
    row.walker.marks.remove(Marks::CHECK_SIGHT);
    let sight = |row: &Row<'_>, point| {
        ground.nav.sight(row.footing.location(), point, &ground.profile.settings.filter)
    };
    let mut is_in_view =
        !was_disturbed || !row.footing.is(Traits::USES_MESH) || sight(row, row.walker.corner).is_some();
    while let &[.., after, corner] = row.route.as_slice()
        && corner.link.is_none()
    {
        let is_there = is_in_view && is_at_corner(row);
        if !is_there && is_in_view && !is_round_corner(row) {
            break;
        }
        if !is_there && !is_shortcut(row, ground, after.position) {
            row.walker.look_again = row.footing.foot.distance(corner.position) * 0.25;
            break;
        }
        row.pass_corner();
        outbox.emit(*row.id, EventKind::CornerReached);
        is_in_view = true;
    }
    if !is_in_view {
        repair(row, ground, outbox);
    }
}

/// Whether `after` is in straight view, and going there costs no more than going by the corner.
fn is_shortcut(row: &Row<'_>, ground: Ground<'_>, after: Vec3) -> bool {
    let (nav, filter, here) = (ground.nav, &ground.profile.settings.filter, row.footing.location());
    let Some(direct) = nav.sight(here, after, filter) else { return !row.footing.is(Traits::USES_MESH) };
    if direct.cost <= here.position.distance(after) * 1.001 {
        return true;
    }
    let by_corner = nav
        .sight(here, row.walker.corner, filter)
        .and_then(|first| Some(first.cost + nav.sight(first.end, after, filter)?.cost));
    by_corner.is_none_or(|cost| direct.cost <= cost * 1.001 + 0.01)
}

/// A wall has come between the agent and its corner: adds the corners that lead round it.
fn repair(row: &mut Row<'_>, ground: Ground<'_>, outbox: &mut Outbox) {
    let filter = &ground.profile.settings.filter;
    let is_repaired = ground.nav.locate(row.walker.corner, filter).is_ok_and(|corner| {
        with_search(|search| {
            search.begin(ground.nav, row.footing.location(), corner, filter, &[]);
            let is_found = search.advance(ground.nav, REPAIR_WORK).status == Some(PathStatus::Complete);
            if let Some((_, detour)) = search.corners().split_last().filter(|_| is_found) {
                row.route.extend(detour.iter().rev().copied());
            }
            is_found
        })
    });
    if is_repaired {
        let before = row.walker.remaining(row.footing.foot);
        row.measure_route();
        let detour = row.walker.remaining(row.footing.foot) - before;
        // The old corner may not be worth a long way round.
        if detour > greater(row.footing.radius * 4.0, before * 0.05) && !row.walker.is(Marks::LAST_LEG) {
            row.request_route(outbox);
        }
    } else {
        row.await_route(outbox);
    }
}

/// Whether the route's end is truly as near as the corners say: not behind a thin wall that the agent was pushed round.
#[cold]
pub(super) fn is_end_in_reach(row: &mut Row<'_>, ground: Ground<'_>) -> bool {
    let is_open = !row.footing.is(Traits::USES_MESH)
        || is_at_corner(row)
        || ground
            .nav
            .sight(row.footing.location(), row.walker.corner, &ground.profile.settings.filter)
            .is_some();
    row.walker.marks.set(Marks::CHECK_SIGHT, !is_open);
    is_open
}
