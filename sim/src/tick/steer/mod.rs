//! The `steer` phase: each agent's desired velocity, and the walls that avoidance needs to know of.

mod stride;
mod walls;

use glam::Vec3;
use prefetch_index::prefetch_index;
use throng_nav::{NavMesh, PolygonId};

use super::chunks::{self, Chunk, Cues, ROWS_AHEAD, Shortlist};
use super::{Step, company, corners, heading, lanes, pace, posts};
use crate::frame::{greater, lesser, limited};
use crate::profiler::zone;
use crate::state::{ASLEEP, Footing, Ground, Marks, Mode, Order, Outbox, Profiles, Row, Rows, State, Traits};
use crate::{Crowd, EventKind, Obstacle};
use walls::{add_walls, find_outlines};

/// Seconds without progress after which an agent is blocked.
const BLOCKED_AFTER: f32 = 3.0;

/// A blocked agent looks for another way this often, in seconds.
const REROUTE_EVERY: f32 = 4.0;

pub(super) fn run(crowd: &mut Crowd, step: Step) {
    lanes::choose(crowd, step);
    let (nav, State { agents, rest }) = (&crowd.nav, &mut crowd.state);
    let (profiles, obstacles) = (&rest.profiles, &rest.obstacles.all);
    chunks::for_each(agents, &mut crowd.scratch.chunks, &mut rest.outbox, step.parallel, |rows, chunk| {
        steer_chunk(rows, chunk, nav, profiles, obstacles, step);
    });
    for chunk in &mut crowd.scratch.chunks {
        rest.at_links.append(&mut chunk.at_links);
    }
}

fn steer_chunk(
    rows: Rows<'_>,
    chunk: &mut Chunk,
    nav: &NavMesh,
    profiles: &Profiles,
    obstacles: &[Obstacle],
    step: Step,
) {
    // The walls of sleepers stay as they are, as long as the whole chunk sleeps.
    if chunks::are_all_asleep(rows.calms) {
        return;
    }
    zone!("steer task");
    let mut rows = rows.squared();
    let mut courses = heading::Courses::new();
    chunk.walls.clear();
    chunk.cues.clear();
    // Those who stride on keep these cues, and those of sleepers are not read.
    chunk.cues.resize(rows.ids.len(), Cues::PLAIN | Cues::WALKS);
    find_outlines(rows.footings, profiles, obstacles, step.dt, &mut chunk.outlines);
    let (mut traits, mut others) = (Traits::empty(), Shortlist::new());
    for first in (0..rows.ids.len()).step_by(4) {
        let is_open = chunk.outlines.is_empty() && first + 4 <= rows.ids.len();
        let strode = if is_open { stride::stride_on(&mut rows, first, profiles, step.dt) } else { 0 };
        for index in first..rows.ids.len().min(first + 4) {
            prefetch_index(&rows.walkers, index + ROWS_AHEAD);
            prefetch_index(&rows.footings, index + ROWS_AHEAD);
            traits |= rows.footings[index].traits;
            courses.set(index, rows.velocities[index], &rows.footings[index]);
            let sleeps = (rows.calms[index] >= ASLEEP) & (rows.wishes[index].wall_count == 0);
            others.push_if(index, (strode >> (index - first) & 1 == 0) & !sleeps);
        }
    }
    others.iter().for_each(|index| prefetch_index(&rows.deferences, index));
    nav.prefetch(others.iter().map(|index| rows.footings[index].polygon));
    for index in others.iter() {
        let ground = Ground { nav, profile: profiles.get(rows.footings[index].profile) };
        chunk.cues[index] = steer_row(&mut rows.row(index), ground, obstacles, chunk, step);
    }
    courses.turn(rows.headings, step.dt);
    chunk.traits = traits;
}

/// The metres that count as progress.
#[inline(always)]
fn stride(footing: &Footing) -> f32 {
    lesser(footing.radius * 0.5, footing.speed * 0.25)
}

#[inline(never)]
fn steer_row(
    row: &mut Row<'_>,
    ground: Ground<'_>,
    obstacles: &[Obstacle],
    chunk: &mut Chunk,
    step: Step,
) -> Cues {
    let desired = desire(row, ground, chunk, step);
    let is_at_rest = desired == Vec3::ZERO
        && *row.velocity == Vec3::ZERO
        && !row.walker.is(Marks::RETURNING | Marks::YIELDS | Marks::CORNERED);
    let is_settled = is_at_rest
        && (row.walker.mode != Mode::Walking || row.walker.is(Marks::STOPPED))
        && !posts::is_away(row, ground);
    *row.calm = if is_settled && !row.footing.is(Traits::ON_LINK) { ASLEEP.min(*row.calm + 1) } else { 0 };
    row.wish.velocity = desired;
    row.footing.signs = company::signs(row.walker);
    add_walls(row, ground, obstacles, chunk, step.dt);
    cues(row, ground, step.dt)
}

#[inline(always)]
fn cues(row: &Row<'_>, ground: Ground<'_>, dt: f32) -> Cues {
    let (step, walks) = (row.footing.speed * dt * 1.01, row.walker.mode == Mode::Walking);
    let is_far_from_end = row.walker.beyond >= step
        || row.footing.flatten(row.walker.corner - row.footing.foot).length_squared() > step * step;
    let is_plain = walks
        && is_far_from_end
        && !row.walker.is(Marks::STOPPED)
        && !row.footing.is(Traits::ON_LINK)
        && !ground.profile.settings.immovable;
    let mut cues = Cues::empty();
    cues.set(Cues::PLAIN, is_plain);
    cues.set(Cues::WALKS, walks);
    cues.set(Cues::STALLED, walks && row.walker.stalled > company::PATIENCE);
    cues.set(Cues::BACKS_OFF, row.walker.is(Marks::YIELDS) && row.deference.leader != Order::NOBODY);
    cues
}

#[inline(always)]
fn desire(row: &mut Row<'_>, ground: Ground<'_>, chunk: &mut Chunk, step: Step) -> Vec3 {
    let is_off_mesh = row.footing.is(Traits::USES_MESH) && row.footing.polygon == PolygonId::NONE;
    if row.footing.is(Traits::DISABLED | Traits::ON_LINK) || is_off_mesh {
        return if row.footing.is(Traits::ON_LINK) {
            limited(*row.velocity, row.footing.speed)
        } else {
            Vec3::ZERO
        };
    }
    let mut desired = Vec3::ZERO;
    if row.walker.mode == Mode::Walking && !row.walker.is(Marks::STOPPED) {
        desired = walk(row, ground, chunk, step);
    }
    if row.walker.is(Marks::DRIVEN) {
        return limited(row.footing.movable_part(row.order.drive), row.footing.speed);
    }
    if row.walker.is(Marks::CORNERED) {
        row.deference.seconds_left -= step.dt;
        row.walker.marks.set(Marks::CORNERED, row.deference.seconds_left > 0.0);
    } else if row.walker.is(Marks::YIELDS) {
        row.deference.seconds_left -= step.dt;
        if row.deference.seconds_left > 0.0 {
            return row.deference.direction * row.footing.speed;
        }
        row.walker.marks.remove(Marks::YIELDS);
        row.walker.marks.insert(Marks::CHECK_SIGHT);
    }
    if matches!(row.walker.mode, Mode::Idle | Mode::Done) {
        return posts::desire(row, ground, &mut chunk.outbox, step);
    }
    desired
}

#[inline(always)]
fn walk(row: &mut Row<'_>, ground: Ground<'_>, chunk: &mut Chunk, step: Step) -> Vec3 {
    let outbox = &mut chunk.outbox;
    if !row.walker.is(Marks::LAST_LEG) || row.walker.is(Marks::CHECK_SIGHT) {
        corners::keep_up(row, ground, outbox, step.dt);
        if row.walker.mode != Mode::Walking {
            return Vec3::ZERO;
        }
    }
    let (footing, settings) = (*row.footing, &ground.profile.settings);
    let to_corner = row.walker.corner - footing.foot;
    let along_ground = footing.flatten(to_corner);
    let (distance, tolerance) = (along_ground.length(), footing.tolerance());
    let remaining = distance + row.walker.beyond;
    if distance <= greater(row.walker.stop + tolerance, footing.radius) {
        if (to_corner - along_ground).length() > settings.height * 0.5 + distance
            && footing.is(Traits::USES_MESH)
        {
            // It has been pushed under or over its corner.
            row.walker.marks.insert(Marks::CHECK_SIGHT);
        } else if remaining <= row.walker.stop + tolerance && corners::is_end_in_reach(row, ground) {
            arrive(row, outbox);
            return Vec3::ZERO;
        }
    }
    let mut left = remaining - row.walker.stop;
    if row.walker.is(Marks::LINK_AHEAD) && distance <= greater(footing.radius, footing.speed * step.dt) {
        chunk.at_links.push(*row.id);
        left = lesser(left, distance + footing.radius);
    }
    note_progress(row, ground, remaining, outbox, step.dt);
    let direction = along_ground / greater(distance, 1e-9);
    lanes::turned(direction, footing.up, row.walker.swerve)
        * pace::wanted_speed(row, settings, direction, left, remaining, step.dt)
}

#[cold]
fn arrive(row: &mut Row<'_>, outbox: &mut Outbox) {
    row.finish(false, outbox);
    if !row.walker.is(Marks::DRIVEN) {
        *row.velocity = Vec3::ZERO;
    } else if row.order.drive != Vec3::ZERO {
        // The host's velocity carries it on, so it is not going to be here.
        row.drop_destination(outbox);
    }
}

#[inline(always)]
fn note_progress(row: &mut Row<'_>, ground: Ground<'_>, remaining: f32, outbox: &mut Outbox, dt: f32) {
    if remaining < row.walker.milestone - stride(row.footing) || row.walker.is(Marks::DRIVEN) {
        (row.walker.milestone, row.walker.stalled) = (remaining, 0.0);
        return row.unblock(outbox);
    }
    let before = row.walker.stalled;
    row.walker.stalled += dt;
    // After being pushed back, progress counts from there.
    if row.walker.is(Marks::YIELDS) || remaining > row.walker.milestone + row.footing.radius * 4.0 {
        row.walker.milestone = remaining;
    }
    if row.walker.stalled > 1.0 {
        note_stall(row, ground, before, outbox);
    }
}

#[inline(never)]
fn note_stall(row: &mut Row<'_>, ground: Ground<'_>, before: f32, outbox: &mut Outbox) {
    let stalled = row.walker.stalled;
    let has_ticked_over = |period: f32| (stalled / period) as u32 != (before / period) as u32;
    if has_ticked_over(1.0) {
        row.walker.marks.insert(Marks::CHECK_SIGHT);
    }
    if stalled >= BLOCKED_AFTER && !row.walker.is(Marks::BLOCKED) {
        row.walker.marks.insert(Marks::BLOCKED);
        outbox.emit(*row.id, EventKind::Blocked);
    }
    let may_reroute = ground.profile.settings.reroute_round_jams
        && ground.profile.is_sociable()
        && row.footing.is(Traits::USES_MESH);
    if may_reroute && has_ticked_over(REROUTE_EVERY) {
        row.walker.marks.insert(Marks::JAMMED);
        row.request_route(outbox);
    }
}
