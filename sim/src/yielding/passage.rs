//! Giving way between walls. The *lane* is the next stretch of the leader's route: an agent follows it to the first
//! place beside it, and waits there.

use glam::Vec3;
use throng_nav::internal::walls_from_above;

use super::contacts::{Contacts, IN_THE_WAY, URGENT_AFTER};
use super::stance::Retreat;
use crate::agents::Traits;
use crate::base::math::{hash32, max, nearest_on_segment};

/// In summed radii: how far off the lane an agent lets the leader by, and the lengths of the lane, of a probe for
/// room, and of the shortest move that is worth making.
const BESIDE: f32 = 1.25;
const LANE: f32 = 24.0;
const PROBE: f32 = 2.5;
const STRIDE: f32 = 0.5;

/// The cosines and sines of the probes in one quarter of the circle.
const QUARTER: [(f32, f32); 4] = [(1.0, 0.0), (0.924, 0.383), (0.707, 0.707), (0.383, 0.924)];

const PROBES: usize = QUARTER.len() * 4;

/// Seconds for which an agent tries one direction to get loose.
const JOSTLE: f32 = 0.5;

/// Where a point is from the lane, in summed radii.
#[derive(Clone, Copy)]
struct Place {
    along: f32,
    off: f32,
}

impl Place {
    fn is_beside(self) -> bool {
        self.off >= BESIDE
    }

    /// Grows along the lane and into a side passage.
    fn depth(self) -> f32 {
        self.along + self.off
    }
}

impl Contacts<'_> {
    /// Whether walls on both sides leave no room for two abreast, or for a larger `leader` to get by.
    pub fn is_in_single_file(&self, row: usize, leader: usize) -> bool {
        let body = &self.bodies[row];
        let room = body.radius() * 2.2 + max(self.bodies[leader].radius() - body.radius(), 0.0) * 2.0;
        if !body.is(Traits::USES_MESH) || self.clearances[row].wall_distance() > room {
            return false;
        }
        let (mut sides, mut count, mut is_narrow) = ([(Vec3::ZERO, 0.0); 8], 0, false);
        walls_from_above(self.nav, body.location(), room, self.query(row).filter(), |from, to| {
            let inward = (to - from).cross(body.up()).normalize_or_zero();
            let distance = inward.dot(body.foot() - from);
            is_narrow |= sides.iter().any(|&(other, gap)| inward.dot(other) < -0.7 && distance + gap < room);
            sides[count % sides.len()] = (inward, distance);
            count += 1;
        });
        is_narrow
    }

    /// The places that the agent would have at `points`. They go by axis and take no branch, so that the compiler vectorises it.
    fn places<const N: usize>(&self, row: usize, leader: usize, points: [Vec3; N]) -> [Place; N] {
        let (contact, [x, y, z]) =
            (self.contact(row, leader), [0, 1, 2].map(|axis| points.map(|point| point[axis])));
        let point = |index: usize| Vec3::new(x[index], y[index], z[index]);
        let (mut from, mut walked) = (self.bodies[leader].foot(), 0.0);
        let (mut along, mut off): (_, [_; N]) =
            ([0.0; N], std::array::from_fn(|index| from.distance(point(index)) / contact));
        for corner in self.corner_lists[leader].ahead() {
            let length = from.distance(corner.position) / contact;
            for index in 0..N {
                let (share, distance) = nearest_on_segment(from, corner.position, point(index));
                let is_nearer = (distance / contact < off[index]) & (share > 0.0);
                along[index] = if is_nearer { walked + length * share } else { along[index] };
                off[index] = if is_nearer { distance / contact } else { off[index] };
            }
            (from, walked) = (corner.position, walked + length);
            if walked > LANE || corner.link.is_some() {
                break;
            }
        }
        std::array::from_fn(|index| Place { along: along[index], off: off[index] })
    }

    fn place(&self, row: usize, leader: usize) -> Place {
        self.places(row, leader, [self.bodies[row].foot()])[0]
    }

    pub(super) fn is_passed(&self, row: usize, leader: usize) -> bool {
        self.place(row, leader).along == 0.0
    }

    /// Returns a velocity as a share of the top speed. `None` if the agent is in the lane, reaches no place beside it and
    /// is not hemmed in: there the two can pass by sharing the width.
    pub(super) fn way_out(
        &self,
        row: usize,
        leader: usize,
        pusher: Option<usize>,
        is_hemmed_in: bool,
    ) -> Option<(Retreat, Vec3)> {
        let (body, contact) = (&self.bodies[row], self.contact(row, leader));
        let here = self.place(row, leader);
        if here.is_beside() && pusher.is_none_or(|pusher| pusher == leader) {
            return Some((Retreat::Clearing, Vec3::ZERO));
        }
        let (up, pusher) = (body.up() * self.hand, pusher.unwrap_or(leader));
        let away = body.flatten(body.foot() - self.bodies[pusher].foot()).normalize_or_zero();
        let axes = [away, away.cross(up), -away, -away.cross(up)].map(|axis| [axis, axis.cross(up)]);
        let probe = |index: usize| {
            let ([axis, across], (cos, sin)) = (axes[index / 4], QUARTER[index % 4]);
            axis * cos + across * sin
        };
        let (query, mut useful) = (self.query(row), [None; PROBES]);
        let ends: [_; PROBES] = std::array::from_fn(|index| {
            Some(query.slide(body, body.location(), probe(index) * contact * PROBE)?.position)
        });
        let places = self.places(row, leader, ends.map(Option::unwrap_or_default));
        for ((end, there), entry) in ends.into_iter().zip(places).zip(&mut useful) {
            let Some(end) = end else { continue };
            let is_useful = match (here.is_beside(), there.is_beside()) {
                (false, true) => true,
                (false, false) => is_hemmed_in && there.depth() > here.depth() + STRIDE,
                (true, stays_beside) => stays_beside && end.distance(body.foot()) > contact * STRIDE,
            };
            let score = (there.is_beside(), if there.is_beside() { there.off } else { there.depth() });
            *entry = is_useful.then_some((score, end));
        }
        // The best is seldom barred, and finding out reads all its neighbours.
        let take_best = || {
            useful
                .iter_mut()
                .reduce(
                    |best, next| if next.map(|next| next.0) > best.map(|best| best.0) { next } else { best },
                )?
                .take()
        };
        let best = std::iter::from_fn(take_best).find(|&(_, end)| !self.is_barred(row, leader, pusher, end));
        let (retreat, direction) = match best {
            Some((_, end)) => (Retreat::Clearing, body.flatten(end - body.foot()).normalize_or_zero()),
            None if is_hemmed_in || here.is_beside() => (Retreat::Cornered, Vec3::ZERO),
            None => return None,
        };
        // Bodies can wedge between walls so that one must first go the wrong way, so a third of the tries are random.
        let waited = self.routes[leader].stalled();
        let draw = hash32((waited / JOSTLE) as u32 ^ self.ids[row].0.slot << 16);
        let jostles = waited > URGENT_AFTER && draw.is_multiple_of(3);
        Some((retreat, if jostles { probe(draw as usize >> 28) * 0.5 } else { direction }))
    }

    /// Whether the way to `end` runs into someone who will make no room.
    fn is_barred(&self, row: usize, leader: usize, pusher: usize, end: Vec3) -> bool {
        let foot = self.bodies[row].foot();
        let is_near = |&other: &usize| {
            self.bodies[other].foot().distance(foot) <= self.contact(row, other) * IN_THE_WAY
        };
        let stays = |&other: &usize| {
            let is_cornered = self.retreat(other) == Some(Retreat::Cornered);
            is_cornered && self.maneuvers[other].leader == self.ids[leader]
                || !self.is_free_to_give_way(other)
        };
        self.neighbours(row).take_while(is_near).filter(stays).chain([pusher, leader]).any(|other| {
            let (share, distance) = nearest_on_segment(foot, end, self.bodies[other].foot());
            share > 0.0 && distance < self.contact(row, other)
        })
    }
}
