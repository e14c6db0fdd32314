//! The walls and outlines that each agent could run into, gathered for avoidance.

use glam::{Vec2, Vec3, Vec3Swizzles};
use throng_avoidance::Wall;

use crate::frame::{Frame, greater, lesser};
use crate::state::{Footing, Ground, Marks, Mode, Profiles, Row, Traits};
use crate::tick::avoid;
use crate::tick::chunks::Chunk;
use crate::{Obstacle, Preset};

/// Lists the outlines that some agent of the chunk could come near.
pub(super) fn find_outlines(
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
pub(super) fn add_walls(
    row: &mut Row<'_>,
    ground: Ground<'_>,
    obstacles: &[Obstacle],
    chunk: &mut Chunk,
    dt: f32,
) {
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
    close_nooks(&mut walls[first..]);
    if is_cut_off && row.walker.mode == Mode::Walking && row.walker.look_again <= 0.0 {
        row.walker.marks.insert(Marks::CHECK_SIGHT);
    }
}

/// Avoidance lets an agent pass the very end of a wall. Where two walls meet in a nook or in line, they are made to cross.
#[inline]
fn close_nooks(walls: &mut [Wall]) {
    for first in 0..walls.len() {
        let Some(second) = walls.iter().position(|wall| wall.from == walls[first].to) else { continue };
        let [before, after] = [first, second].map(|index| walls[index].to - walls[index].from);
        if before.perp_dot(after) > -1e-3 * before.dot(after).abs() {
            walls[first].to += before.normalize_or_zero() * 0.05;
            walls[second].from -= after.normalize_or_zero() * 0.05;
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
