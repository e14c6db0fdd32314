//! The walls and outlines that an agent could run into.

use glam::{Vec2, Vec3, Vec3Swizzles};
use throng_avoidance::Wall;
use throng_nav::internal::WallList;
use wide::f32x4;

use super::source::describe;
use super::surroundings::Surroundings;
use super::wall_cache::WallCache;
use crate::agents::{AgentRow, NavQuery, Traits};
use crate::base::frame::Frame;
use crate::base::math::{max, min};
use crate::model::Preset;
use crate::obstacles::Obstacles;

/// A wall that is made longer gains these metres, or these radii if that is less. It gains at least this many times the
/// distance within which its end is left out.
const OVERHANG: [f32; 3] = [0.05, 0.25, 2.5];

/// Where an agent is bound.
#[derive(Clone, Copy)]
pub(crate) struct Course {
    /// The next corner of its route.
    pub corner: Vec3,
    /// Whether that route steers it, and not the host or someone that it gives way to.
    pub follows_route: bool,
}

impl Surroundings {
    /// Gives an agent that has none its walls, and bends its desired velocity round outlines. Returns whether a wall stands between
    /// it and its corner.
    #[inline(always)]
    pub fn add_walls(
        &mut self,
        agent: &mut AgentRow<'_>,
        query: NavQuery<'_>,
        course: Course,
        (cache, obstacles): (&WallCache, &Obstacles),
        dt: f32,
    ) -> bool {
        let (first_wall, mut is_cut_off) = (self.walls.len(), false);
        if !agent.body.is(Traits::IGNORES_OTHERS | Traits::FLIES | Traits::DISABLED | Traits::ON_LINK) {
            if agent.body.is(Traits::USES_MESH) {
                let reach = wall_reach(agent, query, course, dt);
                if agent.clearance.wall_distance() <= reach {
                    // A list pays only on ground that stays as it is. One at rest has to get its walls in the same order
                    // each time, as the solver keeps a sleeper's answer.
                    let is_listed = agent.clearance.is_known() && agent.sleep.is_active();
                    let list = is_listed.then(|| cache.list(query.nav, agent.body.polygon())).flatten();
                    is_cut_off = add_mesh_walls(agent, query, list, course.corner, reach, &mut self.walls);
                }
            }
            if self.has_outlines() && !agent.body.is(Traits::TILTED) {
                self.add_outlines(agent, query, course, obstacles, dt);
            }
        }
        if self.walls.len() > first_wall {
            agent.intent.set_walls(self.runs.len() as u8);
            self.runs.push([first_wall as u32, self.walls.len() as u32]);
        }
        is_cut_off
    }

    #[inline(always)]
    fn add_outlines(
        &mut self,
        agent: &mut AgentRow<'_>,
        query: NavQuery<'_>,
        course: Course,
        obstacles: &Obstacles,
        dt: f32,
    ) {
        let mut mover =
            describe(agent.body, query.profile, *agent.position, *agent.velocity, agent.intent.velocity);
        let look_ahead = min(mover.max_speed * mover.time_horizon, agent.body.foot().distance(course.corner));
        let (seconds, position) = (max(mover.wall_time_horizon, dt), mover.position.xz());
        let goes_round = course.follows_route && query.settings().preset != Preset::Orca;
        let mut heading =
            if goes_round { mover.desired_velocity.xz().normalize_or_zero() } else { Vec2::ZERO };
        let (end, reach) = (position + heading * look_ahead, mover.radius + mover.max_speed * seconds);
        self.outlines.clear();
        let (low, high) =
            ((position - reach).min(end - mover.radius), (position + reach).max(end + mover.radius));
        let is_beside_or_ahead = |[low_x, low_z, high_x, high_z]: [f32x4; 4]| {
            let (x, z) = ((low_x + high_x) * 0.5 - position.x, (low_z + high_z) * 0.5 - position.y);
            let (half_x, half_z) = ((high_x - low_x) * 0.5, (high_z - low_z) * 0.5);
            let across = half_x * heading.y.abs() + half_z * heading.x.abs() + mover.radius;
            x.abs().simd_le(half_x + reach) & z.abs().simd_le(half_z + reach)
                | (z * heading.x - x * heading.y).abs().simd_le(across)
        };
        obstacles.outlines().near(low, high, is_beside_or_ahead, &mut self.outlines);
        if self.outlines.len() > 1 {
            self.outlines.sort_unstable();
            self.outlines.dedup();
        }
        let slack = agent.body.tolerance();
        for outline in self.outlines.iter().filter_map(|&row| obstacles.all()[row as usize].as_outline()) {
            let (low, high) = outline.bounds();
            let (middle, half) = ((low + high).xz() * 0.5 - position, (high - low).xz() * 0.5 + slack);
            if middle.abs().cmple(half + reach).all() {
                outline.walls_near(&mover, seconds, &mut self.walls);
            }
            let is_ahead = (heading.perp_dot(middle).abs() <= heading.perp().abs().dot(half) + mover.radius)
                & (heading.dot(middle) + heading.abs().dot(half) >= 0.0);
            if goes_round
                && is_ahead
                && let Some(way) = outline.way_round(&mover, look_ahead)
            {
                heading = way;
                mover.desired_velocity = Vec3::new(way.x, 0.0, way.y) * mover.desired_velocity.length();
                agent.intent.velocity = mover.desired_velocity;
            }
        }
    }
}

/// Walls beyond the next corner are left out, as the route turns or ends before them.
#[inline(always)]
fn wall_reach(agent: &AgentRow<'_>, query: NavQuery<'_>, course: Course, dt: f32) -> f32 {
    let (speed, horizon) = (agent.body.speed(), query.settings().wall_time_horizon);
    let reach = if course.follows_route && !agent.body.is_stopped() {
        min(speed * horizon, agent.body.foot().distance(course.corner) + 0.01)
    } else {
        agent.intent.velocity.length() * horizon
    };
    max(reach, speed * dt)
}

/// Returns whether one of them stands between the agent and `corner`.
#[inline(always)]
fn add_mesh_walls(
    agent: &mut AgentRow<'_>,
    query: NavQuery<'_>,
    list: Option<&WallList>,
    corner: Vec3,
    reach: f32,
    walls: &mut Vec<Wall>,
) -> bool {
    let frame = Frame::new(agent.body.up());
    let (foot, corner) = (frame.to_ground(agent.body.foot()), frame.to_ground(corner));
    let (ahead, slack) = (corner - foot, agent.body.tolerance() * 0.5);
    let (mut is_cut_off, first) = (false, walls.len());
    agent.find_walls(query, list, reach, |from, to| {
        let (from, to) = (frame.to_ground(from), frame.to_ground(to));
        walls.push(Wall::new(from, to, 0.0));
        // The corner is behind this wall, and the way to it goes through.
        let (along, sides) = (to - from, [ahead.perp_dot(from - foot), ahead.perp_dot(to - foot)]);
        let behind = along.perp_dot(corner - from);
        is_cut_off |= behind < 0.0
            && behind * behind > slack * slack * along.length_squared()
            && sides[0] * sides[1] < 0.0;
    });
    let on_tip = max(Wall::TOUCHING[0], foot.abs().max_element() * Wall::TOUCHING[1]);
    let overhang = max(min(OVERHANG[0], agent.body.radius() * OVERHANG[1]), on_tip * OVERHANG[2]);
    join_walls(&mut walls[first..], foot, [on_tip, overhang]);
    close_tip(&mut walls[first..], foot, frame.to_ground(agent.intent.velocity), [on_tip, overhang]);
    is_cut_off
}

/// Avoidance lets an agent pass the very end of a wall. Where two walls meet in a nook or in line, they are made to cross.
/// At a tip, one that the agent is behind gives way to the other: the two would hold it in a wedge.
#[inline]
fn join_walls(walls: &mut [Wall], foot: Vec2, [on_tip, overhang]: [f32; 2]) {
    for first in 0..walls.len() {
        let Some(second) = walls.iter().position(|wall| wall.from == walls[first].to) else { continue };
        let [before, after] = [first, second].map(|index| walls[index].to - walls[index].from);
        if before.perp_dot(after) > -1e-3 * before.dot(after).abs() {
            walls[first].to += before.normalize_or_zero() * overhang;
            walls[second].from -= after.normalize_or_zero() * overhang;
            continue;
        }
        let offset = foot - walls[first].to;
        match [before, after].map(|along| along.perp_dot(offset) < 0.0) {
            _ if offset.length_squared() < on_tip * on_tip => {}
            [true, false] => walls[first] = walls[second],
            [false, true] => walls[second] = walls[first],
            _ => {}
        }
    }
}

/// On the tip of a corner avoidance heeds neither wall, so a dodge could slide along one into a neighbour. The wall that
/// `wish` keeps further from is made to reach past the tip.
#[inline]
fn close_tip(walls: &mut [Wall], foot: Vec2, wish: Vec2, [on_tip, overhang]: [f32; 2]) {
    let is_tip = |end: Vec2| end.distance_squared(foot) < on_tip * on_tip;
    let along = |wall: &Wall| (wall.to - wall.from).normalize_or_zero();
    let at_tip = walls.iter_mut().filter(|wall| is_tip(wall.from) || is_tip(wall.to));
    if let Some(wall) = at_tip.max_by(|a, b| along(a).perp_dot(wish).total_cmp(&along(b).perp_dot(wish))) {
        let more = along(wall) * overhang;
        if is_tip(wall.to) { wall.to += more } else { wall.from -= more }
    }
}
