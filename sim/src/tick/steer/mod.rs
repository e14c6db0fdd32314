//! The `steer` phase: each agent's desired velocity, and the walls that avoidance needs to know of.

mod walls;

use glam::Vec3;
use throng_nav::{NavMesh, PolygonId};

use super::chunks::{self, Chunk, Cues};
use super::{Step, company, corners, heading, lanes, pace, posts};
use crate::frame::{greater, lesser, limited};
use crate::profiler::zone;
use crate::state::{
    ASLEEP, Footing, Ground, Marks, Mode, Order, Outbox, Profiles, Row, Rows, State, Traits, Walker,
};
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
    chunk.cues.resize(rows.ids.len(), Cues::empty());
    find_outlines(rows.footings, profiles, obstacles, step.dt, &mut chunk.outlines);
    let mut traits = Traits::empty();
    for index in 0..rows.ids.len() {
        let (footing, walker, wish) =
            (&mut rows.footings[index], &mut rows.walkers[index], &mut rows.wishes[index]);
        traits |= footing.traits;
        courses.set(index, rows.velocities[index], footing);
        if rows.calms[index] >= ASLEEP && wish.wall_count == 0 {
            continue;
        }
        let ground = Ground { nav, profile: profiles.get(footing.profile) };
        if chunk.outlines.is_empty()
            && rows.calms[index] == 0
            && let Some(velocity) = stride_on(footing, walker, ground, step.dt)
        {
            (wish.velocity, wish.wall_count, chunk.cues[index]) = (velocity, 0, Cues::PLAIN | Cues::WALKS);
            footing.signs = 0;
        } else {
            chunk.cues[index] = steer_row(&mut rows.row(index), ground, obstacles, chunk, step);
        }
    }
    courses.turn(rows.headings, step.dt);
    chunk.traits = traits;
}

/// The usual case, kept short: making progress in the open, far from the corner and from the route's end.
/// It changes nothing unless it answers, and then does what [`steer_row`] would, to within rounding.
#[inline(always)]
fn stride_on(footing: &Footing, walker: &mut Walker, ground: Ground<'_>, dt: f32) -> Option<Vec3> {
    const HARMLESS: Marks = Marks::LAST_LEG.union(Marks::PARTIAL).union(Marks::STRICT).union(Marks::LISTED);
    let (settings, speed) = (&ground.profile.settings, footing.speed);
    let (x, z) = (walker.corner.x - footing.foot.x, walker.corner.z - footing.foot.z);
    let distance = (x * x + z * z).sqrt();
    let (remaining, is_last_leg) = (distance + walker.beyond, walker.is(Marks::LAST_LEG));
    let left = remaining - walker.stop;
    let is_usual = (walker.mode == Mode::Walking)
        & HARMLESS.contains(walker.marks)
        & Traits::USES_MESH.contains(footing.traits)
        & !settings.immovable
        & (distance > footing.radius + walker.stop + speed * dt * 1.01 + 0.5)
        & ((speed * speed < left * settings.acceleration * 0.5) | (settings.acceleration == 0.0))
        & (is_last_leg | (walker.approach.dot(footing.foot - walker.corner) > 1e-3))
        & (!footing.is(Traits::USES_MESH)
            | (walker.clearance > speed * greater(settings.wall_time_horizon, dt)))
        & (walker.stalled + dt <= company::PATIENCE)
        & (remaining <= walker.milestone + footing.radius * 4.0);
    if !is_usual {
        return None;
    }
    let has_progressed = remaining < walker.milestone - stride(footing);
    // Arithmetic, as these would be branches that no processor can foretell.
    walker.milestone = [walker.milestone, remaining][usize::from(has_progressed)];
    walker.stalled = (walker.stalled + dt) * f32::from(!has_progressed);
    walker.look_again -= speed * dt * f32::from(!is_last_leg);
    let scale = speed / (distance * (1.0 + walker.swerve * walker.swerve).sqrt());
    Some(Vec3::new((x - z * walker.swerve) * scale, 0.0, (z + x * walker.swerve) * scale))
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
