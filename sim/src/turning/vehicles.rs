//! Agents that move only along their heading. Avoidance chooses a velocity as for anyone; a vehicle turns towards that,
//! and takes the part of it that it can drive.

use std::collections::BTreeMap;
use std::f32::consts::FRAC_PI_4;

use glam::Vec3;

use super::shunt::Shunt;
use crate::agents::{Agents, Traits, angle_to};
use crate::avoid::Solvers;
use crate::base::archive::Archive;
use crate::base::math::{max, min};
use crate::base::profiler::zone;
use crate::model::AgentId;
use crate::routing::RouteTable;

/// One that turns on the spot drives at full speed up to the first of these radians off its course, and not at all from
/// the second.
const OFF_COURSE: [f32; 2] = [0.25, FRAC_PI_4];

/// One with a turning circle asks for a velocity at most this many radians off its heading. It slows to this share of its
/// speed in the sharpest turn, and backs up at the same.
const LOCK: f32 = 0.5;
const MANEUVERING: f32 = 0.5;

/// Within this many radii of a destination that no turn leads to, it has arrived.
const NEAR_ENOUGH: f32 = 0.1;

/// It is held up below this share of the speed that it wants.
const CRAWL: f32 = 0.1;

/// Avoidance changes a velocity a little in each step. A vehicle steers for where so many more such changes would lead.
const DODGE_LEAD: f32 = 3.0;

#[derive(Clone, Default)]
pub(crate) struct Vehicles {
    /// For those with a turning circle who do not simply drive on.
    shunts: BTreeMap<AgentId, Shunt>,
    /// Within a step: each one's row, the velocity that its route or the host asked for, and its speed before avoidance.
    wishes: Vec<(usize, Vec3, f32)>,
}

impl Vehicles {
    /// Before avoidance: those with a turning circle ask for what they can drive.
    pub fn steer(&mut self, agents: &mut Agents, routes: &mut RouteTable, dt: f32) {
        zone!("steer vehicles");
        self.wishes.clear();
        let shunts = std::mem::take(&mut self.shunts);
        for row in 0..if agents.profiles.has_vehicles() { agents.len() } else { 0 } {
            let (body, wish) = (&agents.bodies[row], agents.intents[row].velocity);
            let settings = &agents.profiles.get(body.profile()).settings;
            if !settings.vehicle || body.is(Traits::DISABLED) {
                continue;
            }
            self.wishes.push((row, wish, agents.velocities[row].length()));
            let (circle, route, speed) = (settings.turning_radius, &routes.routes[row], wish.length());
            if circle == 0.0 || speed == 0.0 || body.is(Traits::ON_LINK | Traits::FLIES) {
                continue;
            }
            let (heading, up) = (agents.headings[row], body.up());
            let (forward, angle) = (heading.forward(up), angle_to(wish, heading.yaw(), up));
            let inward = up.cross(forward) * angle.signum();
            let to_corner = body.flatten(route.corner() - body.foot());
            // In turning radii from the middle of its circle. No turn leads to a point inside that.
            let follows_route = route.is_walking() && !body.is_driven() && route.after_corner() == 0.0;
            let room = if follows_route { to_corner.distance(inward * circle) / circle } else { f32::MAX };
            // One that only just misses its point drives on until that is beside it.
            let is_inside = room < 0.9 && angle.abs() > OFF_COURSE[0] || room < 1.0 && angle.abs() > 1.0;
            if is_inside && to_corner.length() < body.radius() * NEAR_ENOUGH {
                // It would not do better at a second try, as beside a wall it cannot come in straight.
                routes.routes[row].stop_within(body.radius() * NEAR_ENOUGH);
                agents.table.intents[row].velocity = Vec3::ZERO;
                continue;
            }
            let mut shunt = shunts.get(&agents.ids[row]).copied().unwrap_or_default();
            let is_held_up = agents.velocities[row].length() < speed * CRAWL;
            shunt.advance(is_held_up, is_inside, angle.abs() < OFF_COURSE[0] * 0.5, dt);
            if shunt != Shunt::default() {
                self.shunts.insert(agents.ids[row], shunt);
            }
            let (sine, cosine) = libm::sincosf(min(angle.abs(), LOCK));
            // Faster than this, its angular speed would not keep it on its circle.
            let cornering = min(body.speed() * MANEUVERING, settings.angular_speed.to_radians() * circle);
            let pace = body.speed() + (cornering - body.speed()) * min(angle.abs() / LOCK, 1.0);
            agents.table.intents[row].velocity = if shunt.is_backing {
                forward * -cornering
            } else {
                (forward * cosine + inward * sine) * min(speed, pace)
            };
        }
    }

    /// After avoidance: turns them, and keeps their velocities to their headings.
    pub fn drive(&mut self, agents: &mut Agents, solvers: &Solvers, dt: f32) {
        zone!("drive vehicles");
        let moves: Vec<_> = self
            .wishes
            .iter()
            .map(|&(row, wish, before)| self.next_move(agents, solvers, row, wish, before, dt))
            .collect();
        for ((row, ..), (yaw, velocity)) in self.wishes.drain(..).zip(moves) {
            agents.table.headings[row].face(yaw);
            agents.table.velocities[row] = velocity + Vec3::ZERO;
        }
    }

    /// Its new heading and velocity.
    fn next_move(
        &self,
        agents: &Agents,
        solvers: &Solvers,
        row: usize,
        wish: Vec3,
        before: f32,
        dt: f32,
    ) -> (f32, Vec3) {
        let (body, safe, mut heading) = (&agents.bodies[row], agents.velocities[row], agents.headings[row]);
        if wish == Vec3::ZERO && safe == Vec3::ZERO {
            return (heading.yaw(), safe);
        }
        let (settings, up) = (&agents.profiles.get(body.profile()).settings, body.up());
        let is_backing = self.shunts.get(&agents.ids[row]).is_some_and(|shunt| shunt.is_backing);
        let (way, forward) = (body.flatten(wish).normalize_or_zero(), heading.forward(up));
        // Being pushed back is no reason to turn about. Only a dodge that it has to make turns it from its way.
        let asked = agents.intents[row].velocity.normalize_or_zero();
        let change = safe - forward * before.copysign(safe.dot(forward));
        let is_free = solvers.neighbours(body, row).next().is_none() && agents.intents[row].walls().is_none();
        let dodge =
            (safe + change * DODGE_LEAD).reject_from_normalized(asked) + asked * max(safe.dot(asked), 0.0);
        let course =
            if is_backing || is_free || safe.dot(asked) < 0.0 && before > 0.0 || dodge.length() < 1e-3 {
                way
            } else if settings.turning_radius > 0.0 {
                dodge.normalize_or_zero() + way * 0.5
            } else {
                dodge
            };
        let left = if way == Vec3::ZERO { 0.0 } else { angle_to(course, heading.yaw(), up) };
        let mut most = settings.angular_speed.to_radians() * dt;
        let mut speed = body.flatten(safe).dot(forward);
        if body.is(Traits::ON_LINK | Traits::FLIES) {
            return (heading.yaw() + left.clamp(-most, most), safe);
        }
        if settings.turning_radius > 0.0 {
            speed = free_speed(agents, solvers, row, forward, speed, dt);
            most = min(most, speed.abs() * dt / settings.turning_radius);
        }
        let straight_on = (heading.yaw(), forward * speed + (safe - body.flatten(safe)));
        let turn = left.clamp(-most, most);
        heading.face(heading.yaw() + turn);
        let forward = heading.forward(up);
        if settings.turning_radius == 0.0 {
            let off = max(left.abs() - most, 0.0);
            let share = ((OFF_COURSE[1] - off) / (OFF_COURSE[1] - OFF_COURSE[0])).clamp(0.0, 1.0);
            let braked = if body.acceleration() > 0.0 { before - body.acceleration() * dt } else { 0.0 };
            speed = min(body.flatten(safe).dot(forward), max(body.speed() * share, braked));
            speed = if way == Vec3::ZERO { speed } else { max(speed, 0.0) };
        }
        let free = free_speed(agents, solvers, row, forward, speed, dt);
        // A turn towards somebody can cost it the speed that the turn needs.
        if turn.abs() * settings.turning_radius > free.abs() * dt * 1.01 {
            return straight_on;
        }
        (heading.yaw(), forward * free + (safe - body.flatten(safe)))
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        archive.value_unless("turning.shunts", self.shunts.is_empty(), &mut self.shunts);
    }
}

/// As much of `speed` along `forward` as keeps it off its neighbours, which only the safe velocity was sure to do.
fn free_speed(agents: &Agents, solvers: &Solvers, row: usize, forward: Vec3, speed: f32, dt: f32) -> f32 {
    let body = &agents.bodies[row];
    solvers.neighbours(body, row).fold(speed, |speed, other| {
        let (towards, distance) =
            body.flatten(agents.bodies[other].foot() - body.foot()).normalize_and_length();
        let gap = (distance - body.radius() - agents.bodies[other].radius()) / dt;
        let theirs = max(-agents.velocities[other].dot(towards), 0.0);
        let allowed = max(max(agents.velocities[row].dot(towards), (gap - theirs) * 0.5), 0.0);
        let closing = forward.dot(towards) * speed;
        if closing > allowed { speed * (allowed / closing) } else { speed }
    })
}
