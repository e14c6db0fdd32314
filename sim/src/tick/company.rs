//! What a held-up agent does about the neighbours that hold it up: give way, or arrive as one of a group.
//!
//! Right of way goes to whoever has less far to go. Backing off makes that lead larger, so a decision
//! holds until the two have passed. An agent that backs off passes the claim on to those behind it.

use glam::Vec3;
use throng_nav::{Corner, NavMesh};

use super::Step;
use super::avoid::Avoiders;
use crate::state::{Deference, Footing, Marks, Mode, Order, Rest, State, Traits, Walker, Wish};
use crate::{AgentId, Crowd};

/// An agent is held up below this share of its desired speed.
const HELD_UP: f32 = 0.6;

/// Distances between centres, in summed radii: touching, and still in the way of someone who has right of way.
const TOUCHING: f32 = 1.35;
const IN_THE_WAY: f32 = 2.0;

/// Seconds without progress before an agent gives way, and how long it keeps doing so without being pressed.
const PATIENCE: f32 = 1.0;
const COURTESY: f32 = 0.4;

/// The share of the ground that a group at rest covers.
const PACKING: f32 = 0.6;

pub(crate) fn tune(index: usize, default: f32) -> f32 {
    static T: std::sync::OnceLock<[f32; 24]> = std::sync::OnceLock::new();
    let v = T.get_or_init(|| {
        std::array::from_fn(|i| std::env::var(format!("S{i}")).ok().map_or(f32::NAN, |v| v.parse().unwrap()))
    })[index];
    if v.is_nan() { default } else { v }
}

#[derive(Clone, Copy)]
pub(super) enum Response {
    GiveWay(Deference),
    /// It touches this row, which rests at the same destination.
    JoinGroup(u32),
    /// Someone who will not move stands on its destination.
    StopShort,
}

/// The whole crowd, to read.
pub(super) struct Company<'a> {
    pub nav: &'a NavMesh,
    pub rest: &'a Rest,
    pub avoiders: &'a Avoiders,
    pub ids: &'a [AgentId],
    pub footings: &'a [Footing],
    pub walkers: &'a [Walker],
    pub wishes: &'a [Wish],
    pub routes: &'a [Vec<Corner>],
    pub orders: &'a [Order],
}

/// Lower goes first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Rank(u8, bool, f32, AgentId);

impl Company<'_> {
    #[inline(always)]
    pub fn respond(&self, row: usize, safe: Vec3) -> Option<Response> {
        let (walker, wish) = (&self.walkers[row], self.wishes[row].velocity);
        let is_held_up = walker.mode == Mode::Walking && safe.dot(wish) < wish.length_squared() * HELD_UP;
        let is_pushed = matches!(walker.mode, Mode::Idle | Mode::Done) && safe != Vec3::ZERO;
        if is_held_up || is_pushed || walker.is(Marks::YIELDS) || walker.stalled > PATIENCE {
            self.look_round(row)
        } else {
            None
        }
    }

    #[inline(never)]
    fn look_round(&self, row: usize) -> Option<Response> {
        let (footing, walker) = (&self.footings[row], &self.walkers[row]);
        let is_free = !walker.is(Marks::DRIVEN | Marks::STOPPED) && !footing.is(Traits::ON_LINK);
        if !is_free || !self.rest.profiles.get(footing.profile).is_sociable() {
            return None;
        }
        let own_rank = self.rank(row);
        let mut claim: Option<(Rank, usize, usize)> = None;
        for other in self.avoiders.neighbours(footing, row) {
            let contact = footing.radius + self.footings[other].radius;
            let (away, distance) =
                footing.flatten(footing.foot - self.footings[other].foot).normalize_and_length();
            if distance > contact * IN_THE_WAY {
                break;
            }
            let is_touching = distance <= contact * TOUCHING;
            if is_touching && let Some(arrival) = self.arrival_beside(row, other, contact) {
                return Some(arrival);
            }
            if (is_touching || walker.is(Marks::YIELDS))
                && let Some(leader) = self.claimant(row, other, away)
                && self.rank(leader) < claim.map_or(own_rank, |(rank, ..)| rank)
            {
                claim = Some((self.rank(leader), leader, other));
            }
        }
        let (_, leader, presser) = claim?;
        let direction = self.way_back(row, leader, presser);
        Some(Response::GiveWay(Deference {
            leader: self.ids[leader],
            direction,
            seconds_left: tune(1, COURTESY),
        }))
    }

    fn rank(&self, row: usize) -> Rank {
        let (walker, footing) = (&self.walkers[row], &self.footings[row]);
        let is_under_way = walker.mode == Mode::Walking;
        let priority = self.rest.profiles.get(footing.profile).settings.priority;
        let remaining = if is_under_way { walker.remaining(footing.foot) } else { f32::MAX };
        Rank(priority, walker.is(Marks::DEFERS) || !is_under_way, remaining, self.ids[row])
    }

    fn arrival_beside(&self, row: usize, other: usize, contact: f32) -> Option<Response> {
        let (walker, theirs) = (&self.walkers[row], &self.walkers[other]);
        if walker.mode != Mode::Walking || theirs.mode == Mode::Walking && !theirs.is(Marks::STOPPED) {
            return None;
        }
        let end = self.routes[row].first()?.position;
        if theirs.mode == Mode::Done && end.distance(theirs.corner) <= contact * 0.5 {
            return Some(Response::JoinGroup(other as u32));
        }
        let is_covered =
            walker.is(Marks::LAST_LEG) && end.distance(self.footings[other].foot) < contact * 1.15;
        (is_covered && walker.stalled > PATIENCE * 2.0).then_some(Response::StopShort)
    }

    /// The agent on whose behalf `other` presses this one along `away`, if it does.
    fn claimant(&self, row: usize, other: usize, away: Vec3) -> Option<usize> {
        let (walker, theirs) = (&self.walkers[row], &self.walkers[other]);
        let their_wish = self.wishes[other].velocity.normalize_or_zero();
        if their_wish.dot(away) < tune(2, 0.5) {
            return None;
        }
        let own_way = self.footings[row].flatten(walker.corner - self.footings[row].foot).normalize_or_zero();
        let is_walking = walker.mode == Mode::Walking;
        if theirs.is(Marks::YIELDS) {
            let leader =
                self.rest.slots.row(self.orders[other].deference.leader.0).filter(|&leader| leader != row)?;
            return (!is_walking || own_way.dot(away) < tune(3, 0.0)).then_some(leader);
        }
        let is_stand_off = walker.is(Marks::YIELDS)
            || (theirs.stalled > tune(0, PATIENCE) && (!is_walking || walker.stalled > tune(0, PATIENCE)));
        let is_opposed = !is_walking || own_way.dot(away) < tune(4, 0.0);
        (theirs.mode == Mode::Walking && is_stand_off && is_opposed).then_some(other)
    }

    /// Away from whoever presses, and along the leader's route, which is sure to lead out of a winding passage.
    fn way_back(&self, row: usize, leader: usize, presser: usize) -> Vec3 {
        let footing = &self.footings[row];
        let away = footing.flatten(footing.foot - self.footings[presser].foot).normalize_or_zero();
        let filter = &self.rest.profiles.get(footing.profile).settings.filter;
        let is_in_view = |corner: &&Corner| {
            footing.is(Traits::USES_MESH)
                && self.nav.sight(footing.location(), corner.position, filter).is_some()
        };
        let route = &self.routes[leader];
        let onward = route[route.len().saturating_sub(3)..]
            .iter()
            .find(is_in_view)
            .map(|corner| footing.flatten(corner.position - footing.foot).normalize_or_zero());
        let onward = onward.filter(|onward| onward.dot(away) > -0.2).unwrap_or(away);
        // Stepping off the line lets the leader by as soon as there is room.
        let pressure = self.wishes[presser].velocity.normalize_or_zero();
        let right = pressure.cross(footing.up);
        let aside = if away.dot(right) > 0.05 { right } else { -right };
        (onward + away * tune(5, 0.5) + aside * tune(6, 0.7)).normalize_or(away)
    }
}

/// For each destination that someone wants to join, the summed squares of the radii of those who rest there.
#[derive(Default)]
pub(super) struct Groups(Vec<([u32; 3], u64)>);

impl Groups {
    fn key(end: Vec3) -> [u32; 3] {
        end.to_array().map(f32::to_bits)
    }

    /// In square millimetres, as whole numbers add up to the same in any order.
    fn size(radius: f32) -> u64 {
        (radius * radius * 1e6) as u64
    }

    fn find(&mut self, end: Vec3) -> Option<&mut u64> {
        let index = self.0.binary_search_by_key(&Self::key(end), |(key, _)| *key).ok()?;
        Some(&mut self.0[index].1)
    }
}

pub(super) fn apply(crowd: &mut Crowd, _step: Step) {
    let (State { agents, rest }, groups) = (&mut crowd.state, &mut crowd.scratch.groups);
    groups.0.clear();
    for (_, response) in crowd.scratch.chunks.iter().flat_map(|chunk| &chunk.responses) {
        if let Response::JoinGroup(member) = *response {
            groups.0.push((Groups::key(agents.walkers[member as usize].corner), 0));
        }
    }
    if !groups.0.is_empty() {
        groups.0.sort_unstable();
        groups.0.dedup();
        for (walker, footing) in
            agents.walkers.iter().zip(&agents.footings).filter(|(walker, _)| walker.mode == Mode::Done)
        {
            if let Some(size) = groups.find(walker.corner) {
                *size = size.saturating_add(Groups::size(footing.radius));
            }
        }
    }
    for (row, response) in crowd.scratch.chunks.iter_mut().flat_map(|chunk| chunk.responses.drain(..)) {
        let mut size = 0;
        if let Response::JoinGroup(member) = response {
            // Whoever got to the very spot first stops insisting on it.
            let member = &mut agents.walkers[member as usize];
            member.marks.remove(Marks::HAS_POST | Marks::RETURNING);
            member.marks.insert(Marks::CROWDED_OUT);
            size = groups.find(member.corner).map_or(0, |size| *size);
        }
        let mut row = agents.row(row as usize);
        *row.calm = 0;
        match response {
            Response::GiveWay(deference) => {
                row.order.deference = deference;
                row.walker.marks.remove(Marks::RETURNING);
                row.walker.marks.insert(Marks::YIELDS);
            }
            Response::StopShort => row.finish(true, &mut rest.outbox),
            Response::JoinGroup(_) => {
                let radius = row.footing.radius;
                let needed = (size.saturating_add(Groups::size(radius)) as f32 * 1e-6 / PACKING).sqrt()
                    + radius
                    + row.walker.stop;
                // Walls can leave a group less room than a disc, so those who get no further settle for more.
                if row.walker.remaining(row.footing.foot) <= needed * (1.0 + row.walker.stalled * 0.25) {
                    row.finish(true, &mut rest.outbox);
                }
            }
        }
    }
}
