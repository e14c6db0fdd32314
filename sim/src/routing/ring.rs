//! Places round a target for its attackers: on a circle within their range, clear of walls and of each other.

use std::f32::consts::TAU;

use glam::Vec3;
use throng_nav::internal::walls_from_above;

use crate::agents::{AgentBody, Agents, NavQuery, Traits};
use crate::base::frame::Frame;
use crate::base::math::{max, min};

/// Directions in which walls are looked for.
const RAYS: usize = 24;

/// Attackers stand this many diameters apart, and those who wait the second.
const PITCH: [f32; 2] = [1.03, 1.15];

/// Radii between the centres of one ring and the next. The first leaves a way round for those who have a place.
const RING_GAP: [f32; 2] = [3.2, 2.3];

/// An attacker is sent at most this many radians round at a time, so that it goes round its target and not through it.
const FURTHEST_ROUND: f32 = 0.7;

/// One attacker, as its target sees it.
#[derive(Clone, Copy)]
pub(super) struct Attacker {
    /// Its place among the pursuers.
    pub index: usize,
    pub distance: f32,
    pub radius: f32,
    pub bearing: f32,
}

impl Attacker {
    pub fn new(index: usize, agents: &Agents, row: usize, target: &AgentBody) -> Self {
        let offset = Frame::new(target.up()).to_ground(agents.bodies[row].foot() - target.foot());
        let (bearing, radius) = (libm::atan2f(offset.y, offset.x), agents.bodies[row].radius());
        Self { index, distance: offset.length(), radius, bearing }
    }
}

/// Open ground on a ring, in radians, and the attackers that it has taken in.
struct Arc {
    start: f32,
    length: f32,
    used: f32,
    /// Each with its angle from the start, and the angle that it takes up.
    members: Vec<(Attacker, f32, f32)>,
}

impl Arc {
    /// Radians from its start to `bearing`, which are negative or beyond its length outside it.
    fn place_of(&self, bearing: f32) -> f32 {
        libm::remainderf(bearing - self.start - self.length * 0.5, TAU) + self.length * 0.5
    }

    /// Moves its members as little as it takes to part them. Returns their bearings.
    fn spread(&mut self) -> impl Iterator<Item = (Attacker, f32)> {
        let members = &mut self.members;
        members.sort_by(|a, b| a.1.total_cmp(&b.1));
        let is_circle = self.length >= TAU;
        if is_circle && !members.is_empty() {
            // The circle is opened at its widest gap.
            let gap_before = |place: usize| match place {
                0 => members[0].1 + TAU - members[members.len() - 1].1,
                _ => members[place].1 - members[place - 1].1,
            };
            let first =
                (0..members.len()).max_by(|&a, &b| gap_before(a).total_cmp(&gap_before(b))).unwrap_or(0);
            members[..first].iter_mut().for_each(|member| member.1 += TAU);
            members.rotate_left(first);
        }
        // Pooling adjacent violators: a pool is a run of members who touch, as the sum of its wished starts and a count.
        let (mut pools, mut before) = (Vec::<(f32, f32)>::new(), 0.0);
        for &(_, angle, width) in members.iter() {
            let mut pool = (angle - before - width * 0.5, 1.0);
            while let Some(last) = pools.pop_if(|last| last.0 / last.1 > pool.0 / pool.1) {
                pool = (pool.0 + last.0, pool.1 + last.1);
            }
            pools.push(pool);
            before += width;
        }
        let spare = max(self.length - self.used, 0.0);
        let ends = pools.first().zip(pools.last()).filter(|_| is_circle);
        let least = ends.map_or(0.0, |(first, last)| (first.0 / first.1 + last.0 / last.1 - spare) * 0.5);
        let starts = pools.into_iter().flat_map(|pool| std::iter::repeat_n(pool.0 / pool.1, pool.1 as usize));
        let mut angle = self.start;
        members.iter().zip(starts).map(move |(&(attacker, _, width), start)| {
            angle += width;
            (attacker, angle - width * 0.5 + min(max(start, least), least + spare))
        })
    }
}

/// A target, and the mesh as its attackers see it.
pub(super) struct Ring<'a> {
    pub target: &'a AgentBody,
    pub attacker: &'a AgentBody,
    pub query: NavQuery<'a>,
}

impl Ring<'_> {
    fn direction(&self, bearing: f32) -> Vec3 {
        let (sine, cosine) = libm::sincosf(bearing);
        Frame::new(self.target.up()).to_world(Vec3::new(cosine, 0.0, sine))
    }

    fn open_arcs(&self, radius: f32) -> Vec<Arc> {
        let (step, mut has_walls) = (TAU / RAYS as f32, self.target.profile() != self.attacker.profile());
        walls_from_above(self.query.nav, self.target.location(), radius, self.query.filter(), |_, _| {
            has_walls = true
        });
        let is_open: [bool; RAYS] = std::array::from_fn(|ray| {
            let room = || {
                self.query.room_along(
                    self.attacker,
                    self.target.foot(),
                    self.direction(ray as f32 * step),
                    radius,
                )
            };
            !(has_walls && self.attacker.is(Traits::USES_MESH)) || room() >= radius * 0.9
        });
        let arc = |start, length| Arc { start, length, used: 0.0, members: Vec::new() };
        if is_open.iter().all(|&is_open| is_open) {
            return vec![arc(0.0, TAU)];
        }
        let firsts = (0..RAYS).filter(|&ray| is_open[ray] && !is_open[(ray + RAYS - 1) % RAYS]);
        let run = |first: usize| (first..).take_while(|ray| is_open[ray % RAYS]).count();
        // The mesh keeps centres off walls, so a body may reach past an arc's last ray.
        let spare = min(self.attacker.radius() / radius, step);
        firsts
            .map(|first| arc(first as f32 * step - spare, (run(first) - 1) as f32 * step + 2.0 * spare))
            .collect()
    }

    /// Gives places to `attackers`, who come in the order of their claims. The first ring is as near to `radii[0]` as their
    /// number allows, and no larger than `radii[1]`. Those who find no room at all get no place.
    pub fn share_out(
        &self,
        attackers: &mut Vec<Attacker>,
        radii: [f32; 2],
        mut give: impl FnMut(usize, Vec3),
    ) {
        let girth: f32 = attackers.iter().map(|attacker| attacker.radius * 2.0 * PITCH[1]).sum();
        let open: f32 = self.open_arcs(radii[0]).iter().map(|arc| arc.length).sum();
        let (mut radius, mut ring) = (min(max(radii[0], girth / max(open, 0.1)), radii[1]), 0);
        loop {
            let (mut arcs, before) = (self.open_arcs(radius), attackers.len());
            attackers.retain(|&attacker| {
                let width = 2.0 * libm::asinf(min(attacker.radius * PITCH[ring] / radius, 1.0));
                let outside =
                    |arc: &Arc| (arc.place_of(attacker.bearing) - arc.length * 0.5).abs() - arc.length * 0.5;
                let nearest = arcs.iter_mut().min_by(|a, b| outside(a).total_cmp(&outside(b)));
                let Some(arc) =
                    nearest.filter(|arc| arc.members.is_empty() || arc.used + width <= arc.length)
                else {
                    return true;
                };
                arc.used += width;
                arc.members.push((attacker, arc.place_of(attacker.bearing), width));
                false
            });
            for (attacker, bearing) in arcs.iter_mut().flat_map(Arc::spread) {
                let turn =
                    libm::remainderf(bearing - attacker.bearing, TAU).clamp(-FURTHEST_ROUND, FURTHEST_ROUND);
                give(attacker.index, self.target.foot() + self.direction(attacker.bearing + turn) * radius);
            }
            if attackers.is_empty() || attackers.len() == before {
                return;
            }
            radius += attackers.iter().map(|attacker| attacker.radius).fold(0.0, max) * RING_GAP[ring];
            ring = 1;
        }
    }
}
