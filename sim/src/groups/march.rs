//! A group on its route: each member heads for its lane a few steps on, at the speed that keeps it in rank.

use glam::{Vec2, Vec3};
use throng_nav::Location;

use super::forming::HALTING;
use super::group::Group;
use super::matching::assign;
use super::shapes::Sizes;
use super::track::Survey;
use crate::agents::Traits;
use crate::base::math::{max, min};
use crate::model::{Formation, GroupStatus};
use crate::orders::{Crew, lead};
use crate::routing::{Leg, Mode, RouteFlags};

/// Members head for where they will be in this many seconds.
const LOOK_AHEAD: f32 = 1.0;

/// Walkers leave this many radii between their centres, so a tight formation loosens to that on the march.
const MARCHING_ROOM: f32 = 2.35;

/// The share of the pace that a member gives up for each radius by which it is outside a narrowing formation.
const FALLING_BACK: f32 = 0.55;

/// Per second: how fast a member closes the distance to its rank.
const DRESSING: f32 = 0.8;

/// As shares of the pace: the slowest that a member goes to fall back, the fastest that it goes to catch up, and the
/// slowest that the ranks go while somebody lags.
const SLOWEST: f32 = 0.35;
const FASTEST: f32 = 1.5;
const WAITING: f32 = 0.85;

/// The stations for which a lane may have no ground, before a member keeps to the route itself.
const LONGEST_DETOUR: usize = 64;

/// The march is over once one member in so many has run out of track.
const FRONT: usize = 8;

impl Group {
    /// Sorts the followers by size.
    pub(super) fn measure(&mut self, followers: &[(usize, usize)], crew: &Crew<'_>) -> Sizes {
        let radii: Vec<_> = followers.iter().map(|&(_, row)| crew.agents.bodies[row].radius()).collect();
        let sizes = Sizes::new(&radii, &self.settings);
        followers
            .iter()
            .zip(&sizes.classes)
            .for_each(|(&(index, _), &class)| self.members[index].class = class);
        sizes
    }

    /// The slots of the formation, for these `axes` to the right and ahead.
    pub(super) fn slots(&self, followers: &[(usize, usize)], sizes: &Sizes, axes: [Vec3; 2]) -> Vec<Vec2> {
        let kept = followers
            .iter()
            .map(|&(index, _)| Vec2::from(axes.map(|axis| axis.dot(self.members[index].kept))));
        sizes.slots(&self.settings, kept)
    }

    /// Gives each slot to whoever is nearest, among those that it was made for.
    pub(super) fn share_out(&self, slots: &[Vec2], positions: &[Vec2], sizes: &Sizes) -> Vec<Vec2> {
        let fits_anyone = matches!(self.settings.formation, Formation::Offsets(_));
        let classes: Vec<_> =
            sizes.classes.iter().map(|&class| if fits_anyone { 0 } else { class }).collect();
        assign(positions, slots, &classes).into_iter().map(|slot| slots[slot]).collect()
    }

    /// Starts along `corners`, the first of which is where the scout stands.
    pub(super) fn begin_march(
        &mut self,
        crew: &mut Crew<'_>,
        followers: &[(usize, usize)],
        scout: usize,
        corners: Vec<Vec3>,
    ) {
        let (sizes, pace) = (self.measure(followers, crew), Self::pace(followers, crew.agents));
        let (body, query) = (&crew.agents.bodies[scout], crew.agents.query(crew.nav, scout));
        self.facing = body.flatten(corners[1] - corners[0]).normalize_or(self.facing);
        let mut slots = self.slots(followers, &sizes, [self.facing.cross(body.up()), self.facing]);
        if !matches!(self.settings.formation, Formation::Keep | Formation::Offsets(_)) {
            let room =
                Vec2::new(0.0, pace * query.profile.template.time_gap) + sizes.radius() * MARCHING_ROOM;
            slots.iter_mut().for_each(|slot| *slot *= (room / sizes.pitch()).max(Vec2::ONE));
        }
        let (low, high) =
            slots.iter().fold((Vec2::ZERO, Vec2::ZERO), |(low, high), &slot| (low.min(slot), high.max(slot)));
        let survey =
            Survey { query, body, low, high, pitch: sizes.pitch(), look: self.look(crew, scout, pace) };
        self.track = survey.track(corners);

        let mut positions = Vec::with_capacity(followers.len());
        for &(index, row) in followers {
            let (body, query) = (&crew.agents.bodies[row], crew.agents.query(crew.nav, row));
            let member = &mut self.members[index];
            let reach = body.foot().distance(self.track.corners()[0]);
            member.station =
                self.track.join(body.foot(), reach, |centre| query.is_in_view(body, centre)) as u32;
            member.at = self.track.follow(body.foot(), &mut member.station).0;
            positions.push(member.at);
        }
        for (&(index, _), slot) in followers.iter().zip(self.share_out(&slots, &positions, &sizes)) {
            self.members[index].slot = slot;
        }
        self.status = GroupStatus::Moving;
        self.keep_ranks(crew, followers, pace);
        followers.iter().for_each(|&(index, row)| self.aim(crew, index, row, pace, true));
    }

    /// The metres that a member looks ahead. It must not have to brake before it looks again.
    fn look(&self, crew: &Crew<'_>, row: usize, pace: f32) -> f32 {
        let (top, step) = (crew.agents.bodies[row].speed(), crew.step);
        let speed = if self.settings.keep_pace { min(top, pace * FASTEST) } else { top };
        let until_next = (step.turn_period() * 2) as f32 * step.dt;
        max(speed * LOOK_AHEAD, lead(crew.agents, row, speed, step.dt) + speed * until_next)
    }

    /// One step. Returns whether the group is as near the route's end as it marches.
    pub(super) fn march(&mut self, crew: &mut Crew<'_>, followers: &[(usize, usize)]) -> bool {
        let pace = Self::pace(followers, crew.agents);
        let Some(middle) = self.keep_ranks(crew, followers, pace) else { return false };
        let (mut at_end, mut front, mut side) = (0, 0.0, 0.0);
        for &(index, row) in followers {
            let member = self.members[index];
            if crew.step.is_turn_of(member.agent.index(), crew.step.turn_period() * 2) {
                self.aim(crew, index, row, pace, false);
            }
            let braking = lead(crew.agents, row, crew.agents.velocities[row].length(), crew.step.dt);
            at_end += usize::from(self.track.ahead(member.station as usize, braking) + 1 == self.track.len());
            (front, side) = (max(front, member.slot.y), max(side, member.slot.x.abs()));
        }
        let early = if self.agenda.stops_at_point() {
            max(self.look(crew, followers[0].1, pace), pace * HALTING * 0.5) + min(front, side)
        } else {
            lead(crew.agents, followers[0].1, pace, crew.step.dt)
        };
        middle + early >= self.track.end().0 || at_end >= followers.len().div_ceil(FRONT)
    }

    /// Finds where each member is, and its speed. Returns the depth of the formation's middle, unless nobody can move.
    fn keep_ranks(&mut self, crew: &Crew<'_>, followers: &[(usize, usize)], pace: f32) -> Option<f32> {
        let (mut middles, mut rates) =
            (Vec::with_capacity(followers.len()), Vec::with_capacity(followers.len()));
        for &(index, row) in followers {
            let (member, body, route) =
                (&mut self.members[index], &crew.agents.bodies[row], &crew.routing.routes[row]);
            let (at, rate) = self.track.follow(body.foot(), &mut member.station);
            (member.at, member.speed) = (at, body.speed());
            rates.push(rate);
            let is_cut_off = route.is(RouteFlags::PARTIAL) || crew.routing.goals[row].leg() == Leg::Missed;
            if !(body.is_stopped() || body.speed() == 0.0 || is_cut_off) {
                middles.push(at.y - member.slot.y);
            }
        }
        let last = middles.iter().copied().reduce(min)?;
        let half = middles.len() / 2;
        let middle = *middles.select_nth_unstable_by(half, f32::total_cmp).1;
        if self.settings.keep_pace {
            let lag = max(middle - last - crew.agents.bodies[followers[0].1].radius(), 0.0);
            let speed = max(pace - lag * DRESSING * 0.5, pace * WAITING);
            for (&(index, row), rate) in followers.iter().zip(rates) {
                let member = &mut self.members[index];
                let behind = (middle + member.slot.y - member.at.y) / rate;
                // Where a rank does not fit abreast, those who are kept out of their lanes fall back until there is room.
                let outside =
                    if rate < 0.99 { (member.at.x.abs() - member.slot.x.abs()) * rate } else { 0.0 };
                let kept_out = max(outside / crew.agents.bodies[row].radius() - 0.5, 0.0);
                let most = if kept_out > 0.0 { 1.0 - kept_out * FALLING_BACK } else { FASTEST };
                member.speed = max(min(speed + behind * DRESSING, pace * most), pace * SLOWEST);
            }
            // To fall back is to go slower than the others, so it does not slow them all.
            let mut speeds: Vec<_> = followers.iter().map(|&(index, _)| self.members[index].speed).collect();
            let usual = *speeds.select_nth_unstable_by((followers.len() - 1) / 2, f32::total_cmp).1;
            for &(index, _) in followers {
                self.members[index].speed += max(pace * WAITING - usual, 0.0);
            }
        }
        Some(middle)
    }

    /// Sends a member to the first free ground on its lane that is far enough ahead.
    fn aim(&self, crew: &mut Crew<'_>, index: usize, row: usize, pace: f32, is_new_track: bool) {
        let (body, query, member) =
            (&crew.agents.bodies[row], crew.agents.query(crew.nav, row), &self.members[index]);
        if body.is(Traits::ON_LINK) || body.has_lost_ground() {
            return;
        }
        let look = self.look(crew, row, pace);
        let first = self.track.ahead(member.station as usize, look);
        let in_view = |point: Vec3| {
            let most = query.settings().height * 0.5 + member.slot.x.abs();
            query.reach(body, body.location(), point).filter(|ground| ground.position.distance(point) <= most)
        };
        let ground = |point: Vec3| {
            let is_there = |ground: &Location| {
                body.flatten(ground.position - point).length() <= body.radius() * 0.25
                    && query.nav.is_reachable(body.location(), *ground, query.filter())
            };
            in_view(point).or_else(|| query.locate(body, point).ok().filter(is_there))
        };
        let lane = |station: usize| self.track.lane(station, member.slot.x);
        // Where the route bends, a nearer point is in view and takes no search. One in a pillar has to be gone round early.
        let nearest = self.track.ahead(member.station as usize, look * 0.3);
        let goal = match ground(lane(first)) {
            Some(far) => (nearest..=first).rev().find_map(|station| in_view(lane(station))).or(Some(far)),
            None => (first..self.track.len()).take(LONGEST_DETOUR).find_map(|station| ground(lane(station))),
        };
        let goal = goal.unwrap_or_else(|| crew.ground(row, self.track.centre(first)));

        let (route, before) = (crew.routing.routes[row], crew.routing.goals[row].location().position);
        let is_same = before.distance(goal.position) <= body.radius() * 0.1 && route.mode() != Mode::Idle;
        // A way round something stands until it is nearly walked.
        let is_going_round = route.is(RouteFlags::WANTS_ROUTE)
            || route.is_walking()
                && !route.is(RouteFlags::LAST_LEG)
                && route.remaining(body.foot()) > look * 0.75;
        let mut router = crew.router(row);
        if is_new_track || !is_same && (!is_going_round || router.can_go_straight(goal)) {
            router.head_on(goal, Leg::Onward, 0.0);
        }
    }
}
