//! What a held-up agent does about the neighbours that hold it up: give way, or arrive as one of a group.
//!
//! Right of way goes to whoever has less far to go. Backing off makes that lead larger, so a decision
//! holds until the two have passed. An agent that backs off passes the claim on to those behind it.

use glam::Vec3;
use prefetch_index::prefetch_index;
use throng_nav::{Corner, NavMesh};

use super::avoid::Avoiders;
use super::groups;
use crate::state::{Deference, Footing, Marks, Mode, Rest, State, Traits, Walker, Wish};
use crate::{AgentId, Crowd};

/// An agent is held up below this share of its desired speed.
const HELD_UP: f32 = 0.6;

/// Distances between centres, in summed radii: touching, and still in the way of someone who has right of way.
const TOUCHING: f32 = 1.35;
const IN_THE_WAY: f32 = 2.0;

/// Seconds without progress before an agent gives way, and how long it keeps doing so without being pressed.
pub(super) const PATIENCE: f32 = 0.7;
const COURTESY: f32 = 0.4;

/// Seconds without progress after which a claim moves everyone that it touches.
const URGENT: f32 = 2.0;

/// Seconds without progress after which whoever a claim has not moved is cornered, though by others and not by walls.
const HOPELESS: f32 = 10.0;

/// Seconds for which one way out is tried after that.
const SPELL: f32 = 1.5;

/// Seconds for which a cornered agent has right of way.
const BREAKING_OUT: f32 = 6.0;

/// How many agents deep a claim reaches where there is room to step aside.
const FIRST_HOPS: f32 = 3.0;
const HOPS_PER_SECOND: f32 = 2.0;

#[derive(Clone, Copy)]
pub(super) enum Response {
    /// This row backs off: the agent's own, or that of someone at rest in its way.
    GiveWay(u32, Deference),
    /// It touches this row, which rests at the same destination.
    JoinGroup(u32),
    /// Someone who will not move stands on its destination.
    StopShort,
    /// It cannot back off.
    Cornered,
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
    pub deferences: &'a [Deference],
}

/// Lower goes first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Rank {
    priority: u8,
    has_room: bool,
    defers: bool,
    remaining: f32,
    agent: AgentId,
}

#[inline(always)]
pub(super) fn is_held_up(safe: Vec3, wish: Vec3) -> bool {
    safe.dot(wish) < wish.length_squared() * HELD_UP
}

/// Signs. Unless it is backing off, a walker has cause to look round only beside one who rests or gives way, or
/// if it has stalled itself, beside one who has too.
pub(super) const NOT_WALKING_ON: u8 = 1;
pub(super) const STALLED: u8 = 2;

#[inline(always)]
pub(super) fn signs(walker: &Walker) -> u8 {
    if walker.mode != Mode::Walking || walker.is(Marks::STOPPED | Marks::YIELDS) {
        NOT_WALKING_ON
    } else if walker.stalled > PATIENCE {
        STALLED
    } else {
        0
    }
}

impl Company<'_> {
    /// Asks for what looking round reads of this row.
    #[inline(always)]
    pub fn prepare(&self, row: usize) {
        prefetch_index(self.footings, row);
        prefetch_index(self.footings, row + 1);
        prefetch_index(self.walkers, row);
        prefetch_index(self.wishes, row);
        prefetch_index(self.deferences, row);
    }

    fn is_free_to_give_way(&self, row: usize) -> bool {
        let footing = &self.footings[row];
        !self.walkers[row].is(Marks::DRIVEN | Marks::STOPPED)
            && !footing.is(Traits::ON_LINK)
            && self.rest.profiles.get(footing.profile).is_sociable()
    }

    #[inline(never)]
    pub fn look_round(&self, row: usize, safe: Vec3, responses: &mut Vec<(u32, Response)>) {
        if !self.is_free_to_give_way(row) {
            return;
        }
        let (footing, walker) = (&self.footings[row], &self.walkers[row]);
        let reach = if walker.is(Marks::YIELDS) { IN_THE_WAY } else { TOUCHING };
        let mut touching = 0;
        let mut claim: Option<(Rank, usize, usize)> = None;
        for other in self.avoiders.neighbours(footing, row) {
            let contact = footing.radius + self.footings[other].radius;
            let (away, distance) =
                footing.flatten(footing.foot - self.footings[other].foot).normalize_and_length();
            if distance > contact * reach {
                break;
            }
            let is_touching = distance <= contact * TOUCHING;
            touching += u32::from(is_touching);
            if is_touching && let Some(arrival) = self.arrival_beside(row, other, contact) {
                return responses.push((row as u32, arrival));
            }
            if let Some(leader) = self.claimant(row, other, away)
                && self.rank(leader) < claim.map_or_else(|| self.rank(row), |(rank, ..)| rank)
            {
                claim = Some((self.rank(leader), leader, other));
            }
            // Those at rest do not look round, so they are asked.
            let is_resting =
                self.walkers[other].mode != Mode::Walking && !self.walkers[other].is(Marks::YIELDS);
            if is_touching
                && is_resting
                && let Some(leader) = self.claimant(other, row, -away)
                && self.is_free_to_give_way(other)
                && self.rank(leader) < self.rank(other)
            {
                responses.extend(self.give_way(other, leader, row).map(|response| (row as u32, response)));
            }
        }
        let Some((_, leader, presser)) = claim else { return };
        let is_pinned =
            walker.is(Marks::YIELDS) && walker.mode == Mode::Walking && safe.length() < footing.speed * 0.1;
        let waited = self.walkers[leader].stalled;
        let has_no_way_back =
            is_pinned && leader == presser && waited > if touching == 1 { URGENT } else { HOPELESS };
        if has_no_way_back && !self.walkers[leader].is(Marks::CORNERED) {
            return responses.push((row as u32, Response::Cornered));
        }
        responses.extend(self.give_way(row, leader, presser).map(|response| (row as u32, response)));
    }

    /// A claim reaches further into the crowd for each second that its leader gets nowhere.
    fn give_way(&self, row: usize, leader: usize, presser: usize) -> Option<Response> {
        let hops = if presser == leader { 0 } else { self.deferences[presser].hops };
        let is_in_one_lane = self.is_in_one_lane(row);
        let hops = if is_in_one_lane { hops } else { hops.saturating_add(1) };
        (f32::from(hops) <= FIRST_HOPS + HOPS_PER_SECOND * self.walkers[leader].stalled).then(|| {
            let direction = self.way_back(row, leader, presser, is_in_one_lane);
            Response::GiveWay(
                row as u32,
                Deference {
                    leader: self.ids[leader],
                    leader_row: leader as u32,
                    direction,
                    seconds_left: COURTESY,
                    hops,
                },
            )
        })
    }

    /// Whether walls on both sides leave no room for two abreast.
    fn is_in_one_lane(&self, row: usize) -> bool {
        let footing = &self.footings[row];
        let (room, filter) = (footing.radius * 2.2, &self.rest.profiles.get(footing.profile).settings.filter);
        if !footing.is(Traits::USES_MESH) || self.walkers[row].clearance > room {
            return false;
        }
        let (mut sides, mut count, mut is_narrow) = ([(Vec3::ZERO, 0.0); 8], 0, false);
        self.nav.walls_near(footing.location(), room, filter, |from, to| {
            let inward = (to - from).cross(footing.up).normalize_or_zero();
            let distance = inward.dot(footing.foot - from);
            is_narrow |= sides.iter().any(|&(other, gap)| inward.dot(other) < -0.7 && distance + gap < room);
            sides[count % sides.len()] = (inward, distance);
            count += 1;
        });
        is_narrow
    }

    fn rank(&self, row: usize) -> Rank {
        let (walker, footing) = (&self.walkers[row], &self.footings[row]);
        let is_under_way = walker.mode == Mode::Walking;
        let priority = self.rest.profiles.get(footing.profile).settings.priority;
        let remaining = if is_under_way { walker.remaining(footing.foot) } else { f32::MAX };
        let defers = walker.is(Marks::DEFERS) || !is_under_way;
        Rank { priority, has_room: !walker.is(Marks::CORNERED), defers, remaining, agent: self.ids[row] }
    }

    fn arrival_beside(&self, row: usize, other: usize, contact: f32) -> Option<Response> {
        let (walker, theirs) = (&self.walkers[row], &self.walkers[other]);
        if walker.mode != Mode::Walking || theirs.mode == Mode::Walking && !theirs.is(Marks::STOPPED) {
            return None;
        }
        let end = self.routes[row].first()?.position;
        if theirs.mode == Mode::Done && end.distance(theirs.corner) <= contact * 0.5 {
            // Only someone further in can keep an agent from the middle, where there may be room by now.
            let is_further_in = end.distance_squared(self.footings[other].foot)
                < end.distance_squared(self.footings[row].foot);
            return (is_further_in || !walker.is(Marks::LISTED | Marks::DEFERS))
                .then_some(Response::JoinGroup(other as u32));
        }
        let is_covered =
            walker.is(Marks::LAST_LEG) && end.distance(self.footings[other].foot) < contact * 1.15;
        (is_covered && walker.stalled > URGENT).then_some(Response::StopShort)
    }

    /// The agent on whose behalf `other` presses this one along `away`, if it does.
    fn claimant(&self, row: usize, other: usize, away: Vec3) -> Option<usize> {
        let (walker, theirs) = (&self.walkers[row], &self.walkers[other]);
        let is_walking = walker.mode == Mode::Walking;
        let is_stand_off = theirs.mode == Mode::Walking
            && theirs.stalled > PATIENCE
            && (!is_walking || walker.stalled > PATIENCE);
        if !is_stand_off && !theirs.is(Marks::YIELDS) && !walker.is(Marks::YIELDS) {
            return None;
        }
        let is_own_group = |end: &Corner| end.position.distance(walker.corner) <= self.footings[row].radius;
        if walker.mode == Mode::Done && self.routes[other].first().is_some_and(is_own_group) {
            return None;
        }
        let pressure = self.wishes[other].velocity.normalize_or_zero().dot(away);
        let resistance = || if is_walking { -self.way(row).dot(away) } else { 0.0 };
        if theirs.is(Marks::YIELDS) {
            let leader = (pressure > 0.1).then(|| self.leader_of(other))?.filter(|&leader| leader != row)?;
            let is_urgent = self.walkers[leader].stalled > URGENT;
            return (is_urgent || pressure > 0.5 && resistance() >= 0.0).then_some(leader);
        }
        // The longer a stand-off lasts, the less it takes to be part of it: two can wedge a door while walking nearly abreast.
        let is_in_the_way = if is_stand_off && is_walking {
            pressure > -0.3 && pressure + resistance() > if theirs.stalled > URGENT { 0.0 } else { 0.5 }
        } else if is_stand_off && theirs.stalled > URGENT {
            pressure > 0.1
        } else {
            pressure > 0.5 && (!is_walking || resistance() > 0.0)
        };
        (theirs.mode == Mode::Walking && is_in_the_way && !self.is_queueing(other)).then_some(other)
    }

    fn leader_of(&self, row: usize) -> Option<usize> {
        let Deference { leader, leader_row, .. } = self.deferences[row];
        let is_still_there = self.ids.get(leader_row as usize) == Some(&leader);
        if is_still_there { Some(leader_row as usize) } else { self.rest.slots.row(leader.0) }
    }

    fn way(&self, row: usize) -> Vec3 {
        self.footings[row].flatten(self.walkers[row].corner - self.footings[row].foot).normalize_or_zero()
    }

    /// Whether it only waits behind someone who goes the same way. Then the claim is that agent's to make.
    fn is_queueing(&self, row: usize) -> bool {
        let (footing, way) = (&self.footings[row], self.way(row));
        let offset = |other: usize| self.footings[other].foot - footing.foot;
        let is_near = |&other: &usize| {
            offset(other).length() <= (footing.radius + self.footings[other].radius) * IN_THE_WAY
        };
        self.avoiders.neighbours(footing, row).take_while(is_near).any(|other| {
            self.walkers[other].mode == Mode::Walking
                && !self.walkers[other].is(Marks::STOPPED | Marks::DRIVEN)
                && offset(other).dot(way) > 0.0
                && self.way(other).dot(way) > 0.0
                && self.rank(other) < self.rank(row)
        })
    }

    /// Away from whoever presses, and along the leader's route, which is sure to lead out of a winding passage.
    fn way_back(&self, row: usize, leader: usize, presser: usize, is_in_one_lane: bool) -> Vec3 {
        let footing = &self.footings[row];
        let away = footing.flatten(footing.foot - self.footings[presser].foot).normalize_or_zero();
        // The way back may lead into a hollow corner, so in the end every other spell tries one to the side.
        let spell = (self.walkers[leader].stalled / SPELL) as u32;
        if self.walkers[leader].stalled > HOPELESS && spell % 2 == 1 {
            let draw = (spell ^ self.ids[row].0.slot << 16).wrapping_mul(0x9e37_79b9) >> 30;
            let (back, aside) = [(0.7, 0.7), (0.7, -0.7), (0.0, 1.0), (0.0, -1.0)][draw as usize];
            return away * back + away.cross(footing.up) * aside;
        }
        let own_way = self.way(row);
        if self.walkers[row].mode == Mode::Walking && own_way.dot(self.way(leader)) > 0.0 {
            // Both want to go the same way, so it falls in behind.
            return (away - own_way).normalize_or(away);
        }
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
        if is_in_one_lane {
            return onward;
        }
        // Stepping off the line lets the leader by as soon as there is room.
        let pressure = self.wishes[presser].velocity.normalize_or_zero();
        let right = pressure.cross(footing.up);
        let aside = if away.dot(right) > 0.05 { right } else { -right };
        (onward + away * 0.5 + aside * 0.7).normalize_or(away)
    }
}

pub(super) fn apply(crowd: &mut Crowd) {
    groups::admit(crowd);
    let State { agents, rest } = &mut crowd.state;
    for (row, response) in crowd.scratch.chunks.iter_mut().flat_map(|chunk| chunk.responses.drain(..)) {
        let mut row =
            agents.row(if let Response::GiveWay(other, _) = response { other } else { row } as usize);
        *row.calm = 0;
        match response {
            Response::GiveWay(_, deference) => {
                *row.deference = deference;
                row.walker.marks.remove(Marks::RETURNING | Marks::CORNERED);
                row.walker.marks.insert(Marks::YIELDS);
            }
            Response::Cornered => {
                row.deference.seconds_left = BREAKING_OUT;
                row.walker.marks.remove(Marks::YIELDS);
                row.walker.marks.insert(Marks::CORNERED);
            }
            Response::StopShort => row.finish(true, &mut rest.outbox),
            Response::JoinGroup(_) => {}
        }
    }
}
