//! Agents at rest: they make way through avoidance, and come back here.

use glam::Vec3;

use super::{Step, pace};
use crate::frame::lesser;
use crate::state::{Ground, Marks, Mode, Outbox, Row, Traits};

/// An agent goes back once it is this many radii from its post, and has arrived no longer at the second.
const AWAY: f32 = 0.3;
const FAR_AWAY: f32 = 4.0;

/// Seconds that it waits for the way to clear, and that it keeps trying without progress.
const WAIT: f32 = 0.5;
const PERSISTENCE: f32 = 1.5;

/// Two agents whose posts overlap would take turns for ever, so each stops after this many returns in a row.
const MOST_RETURNS: u8 = 4;
const SECONDS_IN_A_ROW: f32 = 6.0;

#[inline(always)]
pub(super) fn is_away(row: &Row<'_>, ground: Ground<'_>) -> bool {
    let away = row.footing.radius * AWAY;
    row.walker.is(Marks::HAS_POST)
        && !row.walker.is(Marks::STOPPED | Marks::DRIVEN)
        && !row.footing.is(Traits::DISABLED)
        && ground.profile.is_sociable()
        && ground.profile.settings.holds_post
        && row.footing.foot.distance_squared(row.order.post) > away * away
}

#[inline]
pub(super) fn desire(row: &mut Row<'_>, ground: Ground<'_>, outbox: &mut Outbox, step: Step) -> Vec3 {
    if row.walker.is(Marks::RETURNING) {
        return walk_back(row, ground, step.dt);
    }
    if has_been_carried_off(row, ground) {
        row.walker.marks.insert(Marks::DEFERS);
        row.await_route(outbox);
    } else if is_away(row, ground) {
        wait_to_return(row, ground, outbox, step);
    } else if row.walker.mode == Mode::Idle && !row.walker.is(Marks::HAS_POST) && *row.velocity == Vec3::ZERO
    {
        row.take_post();
    }
    Vec3::ZERO
}

/// One who arrived as part of a group has no post, but has arrived no longer once it is well outside the group.
#[inline(always)]
fn has_been_carried_off(row: &Row<'_>, ground: Ground<'_>) -> bool {
    row.walker.mode == Mode::Done
        && row.walker.is(Marks::CROWDED_OUT)
        && !row.walker.is(Marks::HAS_POST | Marks::STOPPED | Marks::DRIVEN)
        && ground.profile.settings.holds_post
        && row.walker.remaining(row.footing.foot) > row.walker.milestone + row.footing.radius * FAR_AWAY
}

fn wait_to_return(row: &mut Row<'_>, ground: Ground<'_>, outbox: &mut Outbox, step: Step) {
    let distance = row.footing.foot.distance(row.order.post);
    if row.walker.mode == Mode::Done && distance > row.footing.radius * FAR_AWAY {
        row.walker.marks.insert(Marks::DEFERS);
        return row.await_route(outbox);
    }
    let is_left_alone = row.velocity.length() < row.footing.speed * 0.05;
    row.walker.stalled = if is_left_alone { row.walker.stalled + step.dt } else { 0.0 };
    if row.walker.stalled < WAIT {
        return;
    }
    let is_in_a_row =
        (step.tick as u32).wrapping_sub(row.order.last_return) as f32 * step.dt < SECONDS_IN_A_ROW;
    (row.order.returns, row.order.last_return) =
        (if is_in_a_row { row.order.returns.saturating_add(1) } else { 1 }, step.tick as u32);
    let filter = &ground.profile.settings.filter;
    let is_open = !row.footing.is(Traits::USES_MESH)
        || ground.nav.sight(row.footing.location(), row.order.post, filter).is_some();
    (row.walker.stalled, row.walker.milestone) = (0.0, distance);
    if is_open && row.order.returns <= MOST_RETURNS {
        row.walker.marks.insert(Marks::RETURNING);
    } else {
        row.take_post();
    }
}

fn walk_back(row: &mut Row<'_>, ground: Ground<'_>, dt: f32) -> Vec3 {
    let (direction, distance) = row.footing.flatten(row.order.post - row.footing.foot).normalize_and_length();
    row.walker.stalled += dt;
    if distance < row.walker.milestone - row.footing.radius * 0.1 {
        (row.walker.milestone, row.walker.stalled) = (distance, 0.0);
    }
    if distance <= row.footing.radius * AWAY * 0.25 + row.footing.tolerance() {
        row.walker.marks.remove(Marks::RETURNING);
    } else if row.walker.stalled > PERSISTENCE {
        row.take_post();
    } else {
        let speed = pace::wanted_speed(row, &ground.profile.settings, direction, distance, distance, dt);
        return direction * lesser(lesser(speed, row.footing.speed * 0.5), distance * 4.0);
    }
    row.walker.stalled = 0.0;
    Vec3::ZERO
}
