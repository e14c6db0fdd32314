//! The `steer` phase: each agent's desired velocity, and the walls that avoidance needs to know of.

use glam::{Vec2, Vec3, Vec3Swizzles};
use throng_avoidance::Wall;
use throng_nav::{NavMesh, PolygonId};

use super::chunks::{self, Chunk};
use super::{Step, avoid, company, corners, heading, lanes, pace, posts};
use crate::frame::{Frame, greater, lesser, limited};
use crate::profiler::zone;
use crate::state::{ASLEEP, Footing, Ground, Marks, Mode, Outbox, Profiles, Row, Rows, State, Traits};
use crate::{Crowd, EventKind, Obstacle, Preset};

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
    heading::turn(rows.headings, rows.velocities, rows.footings, step.dt);
    chunk.walls.clear();
    chunk.is_plain.clear();
    chunk.is_plain.resize(rows.ids.len(), false);
    find_outlines(rows.footings, profiles, obstacles, step.dt, &mut chunk.outlines);
    let mut traits = Traits::empty();
    for index in 0..rows.ids.len() {
        let mut row = rows.row(index);
        traits |= row.footing.traits;
        if *row.calm >= ASLEEP && row.wish.wall_count == 0 {
            continue;
        }
        let ground = Ground { nav, profile: profiles.get(row.footing.profile) };
        let desired = desire(&mut row, ground, chunk, step);
        let is_at_rest =
            desired == Vec3::ZERO && *row.velocity == Vec3::ZERO && !row.walker.is(Marks::RETURNING);
        let is_settled = is_at_rest
            && (row.walker.mode != Mode::Walking || row.walker.is(Marks::STOPPED))
            && !posts::is_away(&row, ground);
        *row.calm =
            if is_settled && !row.footing.is(Traits::ON_LINK) { ASLEEP.min(*row.calm + 1) } else { 0 };
        row.wish.velocity = desired;
        chunk.is_plain[index] = is_plain(&row, ground, step.dt);
        add_walls(&mut row, ground, obstacles, chunk, step.dt);
    }
    chunk.traits = traits;
}

#[inline(always)]
fn is_plain(row: &Row<'_>, ground: Ground<'_>, dt: f32) -> bool {
    let stride = row.footing.speed * dt * 1.01;
    row.walker.mode == Mode::Walking
        && !row.walker.is(Marks::YIELDS | Marks::STOPPED)
        && !row.footing.is(Traits::ON_LINK)
        && !ground.profile.settings.immovable
        && row.walker.stalled <= company::PATIENCE
        && (row.walker.beyond >= stride
            || row.footing.flatten(row.walker.corner - row.footing.foot).length_squared() > stride * stride)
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
        row.order.deference.seconds_left -= step.dt;
        row.walker.marks.set(Marks::CORNERED, row.order.deference.seconds_left > 0.0);
    } else if row.walker.is(Marks::YIELDS) {
        row.order.deference.seconds_left -= step.dt;
        if row.order.deference.seconds_left > 0.0 {
            return row.order.deference.direction * row.footing.speed;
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
    let stride = lesser(row.footing.radius * 0.5, row.footing.speed * 0.25);
    if remaining < row.walker.milestone - stride || row.walker.is(Marks::DRIVEN) {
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

/// Lists the outlines that some agent of the chunk could come near.
fn find_outlines(
    footings: &[Footing],
    profiles: &Profiles,
    obstacles: &[Obstacle],
    dt: f32,
    near: &mut Vec<u32>,
) {
    near.clear();
    if obstacles.is_empty() {
        return;
    }
    let (mut low, mut high) = (Vec2::MAX, Vec2::MIN);
    for footing in footings {
        let settings = &profiles.get(footing.profile).settings;
        let reach =
            footing.radius * 2.0 + footing.speed * (settings.time_horizon + settings.wall_time_horizon + dt);
        (low, high) = (low.min(footing.foot.xz() - reach), high.max(footing.foot.xz() + reach));
    }
    let is_near = |obstacle: &Obstacle| {
        obstacle
            .as_outline()
            .map(|outline| outline.bounds())
            .is_some_and(|(min, max)| (low.cmple(max.xz()) & high.cmpge(min.xz())).all())
    };
    near.extend(obstacles.iter().zip(0..).filter(|(obstacle, _)| is_near(obstacle)).map(|(_, row)| row));
}

#[inline(always)]
fn add_walls(row: &mut Row<'_>, ground: Ground<'_>, obstacles: &[Obstacle], chunk: &mut Chunk, dt: f32) {
    let first_wall = chunk.walls.len();
    if !row.footing.is(Traits::IGNORES_OTHERS | Traits::FLIES | Traits::DISABLED | Traits::ON_LINK) {
        if row.footing.is(Traits::USES_MESH) {
            let reach = wall_reach(row, ground, dt);
            if row.walker.clearance <= reach {
                add_mesh_walls(row, ground, reach, &mut chunk.walls);
            }
        }
        if !chunk.outlines.is_empty() && !row.footing.is(Traits::TILTED) {
            add_outlines(row, ground, obstacles, chunk, dt);
        }
    }
    (row.wish.first_wall, row.wish.wall_count) = (first_wall as u32, (chunk.walls.len() - first_wall) as u32);
}

/// Walls beyond the next corner are left out, as the route turns or ends before them.
#[inline(always)]
fn wall_reach(row: &Row<'_>, ground: Ground<'_>, dt: f32) -> f32 {
    let (speed, horizon) = (row.footing.speed, ground.profile.settings.wall_time_horizon);
    let reach = if row.walker.mode == Mode::Walking
        && !row.walker.is(Marks::DRIVEN | Marks::YIELDS | Marks::STOPPED)
    {
        lesser(speed * horizon, row.footing.foot.distance(row.walker.corner) + 0.01)
    } else {
        row.wish.velocity.length() * horizon
    };
    greater(reach, speed * dt)
}

fn add_mesh_walls(row: &mut Row<'_>, ground: Ground<'_>, reach: f32, walls: &mut Vec<Wall>) {
    let frame = Frame::new(row.footing.up);
    let (foot, corner) = (frame.to_ground(row.footing.foot), frame.to_ground(row.walker.corner));
    let (ahead, slack) = (corner - foot, row.footing.tolerance() * 0.5);
    let (mut is_cut_off, first) = (false, walls.len());
    row.walker.clearance =
        ground.nav.walls_near(row.footing.location(), reach, &ground.profile.settings.filter, |from, to| {
            let (from, to) = (frame.to_ground(from), frame.to_ground(to));
            walls.push(Wall::new(from, to, 0.0));
            // The corner is behind this wall, and the way to it goes through.
            let (along, sides) = (to - from, [ahead.perp_dot(from - foot), ahead.perp_dot(to - foot)]);
            let behind = along.perp_dot(corner - from);
            is_cut_off |= behind < 0.0
                && behind * behind > slack * slack * along.length_squared()
                && sides[0] * sides[1] < 0.0;
        });
    if row.walker.clearance < slack {
        close_nooks(&mut walls[first..]);
    }
    if is_cut_off && row.walker.mode == Mode::Walking && row.walker.look_again <= 0.0 {
        row.walker.marks.insert(Marks::CHECK_SIGHT);
    }
}

/// Avoidance lets an agent on the very end of a wall pass it. Where two walls make a nook, they are made to cross.
#[cold]
fn close_nooks(walls: &mut [Wall]) {
    for first in 0..walls.len() {
        for second in 0..walls.len() {
            let [before, after] =
                [first, second].map(|index| (walls[index].to - walls[index].from).normalize_or_zero());
            if first != second && walls[first].to == walls[second].from && before.perp_dot(after) > -1e-3 {
                walls[first].to += before * 0.05;
                walls[second].from -= after * 0.05;
            }
        }
    }
}

#[inline(never)]
fn add_outlines(row: &mut Row<'_>, ground: Ground<'_>, obstacles: &[Obstacle], chunk: &mut Chunk, dt: f32) {
    let mut agent =
        avoid::describe(row.footing, ground.profile, *row.position, *row.velocity, row.wish.velocity);
    let has_route = row.walker.mode == Mode::Walking && !row.walker.is(Marks::DRIVEN | Marks::YIELDS);
    let look_ahead =
        lesser(agent.max_speed * agent.time_horizon, row.footing.foot.distance(row.walker.corner));
    for outline in chunk.outlines.iter().filter_map(|&row| obstacles[row as usize].as_outline()) {
        outline.walls_near(&agent, greater(agent.wall_time_horizon, dt), &mut chunk.walls);
        if has_route
            && ground.profile.settings.preset != Preset::Orca
            && let Some(way) = outline.way_round(&agent, look_ahead)
        {
            agent.desired_velocity = Vec3::new(way.x, 0.0, way.y) * agent.desired_velocity.length();
            row.wish.velocity = agent.desired_velocity;
        }
    }
}
