//! A group at its point: each member goes to its slot by a way of its own.

use glam::Vec3;

use super::group::Group;
use super::matching::assign;
use super::places::Site;
use super::track::Track;
use crate::base::math::min;
use crate::model::{Facing, GroupStatus};
use crate::orders::Crew;
use crate::routing::{Leg, Mode, RouteFlags};

/// A member is in its slot within this many radii.
const IN_SLOT: f32 = 0.4;

/// Once each member is within this many radii of its slot or gets no further, the group has this many seconds to get all
/// into them.
const NEARLY: (f32, f32) = (4.0, 10.0);

/// Seconds in which members slow from their pace to rest. Ranks that brake as hard as one agent does run into each other.
pub(super) const HALTING: f32 = 2.5;

/// After this many seconds without progress, a member presses on into its slot, or stays if it is in that.
const HELD_UP: f32 = 0.5;

/// Seconds without progress for which a group keeps its sizes apart.
const SIZES_COUNT_FOR: f32 = 5.0;

impl Group {
    /// Lays the formation out round `middle`, facing `forward` unless its order says otherwise.
    pub(super) fn begin_forming(
        &mut self,
        crew: &mut Crew<'_>,
        followers: &[(usize, usize)],
        scout: usize,
        middle: Vec3,
        forward: Vec3,
    ) {
        let (sizes, pace) = (self.measure(followers, crew), Self::pace(followers, crew.agents));
        let (body, query) = (&crew.agents.bodies[scout], crew.agents.query(crew.nav, scout));
        let ordered =
            self.agenda.current().and_then(|errand| errand.facing).filter(|_| self.agenda.stops_at_point());
        let mut directions = [ordered.unwrap_or(forward), forward, self.facing, Vec3::X, Vec3::Y].into_iter();
        self.facing = directions
            .find_map(|direction| direction.reject_from_normalized(body.up()).try_normalize())
            .unwrap_or(Vec3::Z);
        let mut middle = crew.ground(scout, middle);
        if !crew.nav.is_current(middle.polygon) {
            middle = crew
                .nav
                .relocate(middle.position, query.filter())
                .filter(|_| body.polygon() != Default::default())
                .unwrap_or(middle);
        }
        let axes = [self.facing.cross(body.up()), self.facing];
        let site = Site { query, body, middle, axes, pitch: sizes.pitch(), gap: sizes.gap };

        let bodies = followers.iter().map(|&(_, row)| &crew.agents.bodies[row]);
        let (positions, radii): (Vec<_>, Vec<_>) =
            bodies.map(|body| (site.slot(body.foot()), body.radius())).unzip();
        let places =
            site.places(&self.share_out(&self.slots(followers, &sizes, axes), &positions, &sizes), &radii);
        let slots: Vec<_> = places.iter().map(|&place| site.slot(place)).collect();
        (self.status, self.track, self.settling) = (GroupStatus::Forming, Track::default(), 0.0);
        (self.best_remaining, self.stalled) = (f32::MAX, 0.0);
        self.platform = crew.nav.surface_of(middle.polygon);
        for (&(index, row), slot) in followers.iter().zip(assign(&positions, &slots, &sizes.classes)) {
            let member = &mut self.members[index];
            member.place = places[slot];
            member.speed = if self.settings.keep_pace { pace } else { crew.agents.bodies[row].speed() };
            self.send_to_place(crew, index, row);
        }
    }

    pub(super) fn send_to_place(&self, crew: &mut Crew<'_>, index: usize, row: usize) {
        let (goal, stops) = (crew.ground(row, self.members[index].place), self.agenda.stops_at_point());
        crew.router(row).head_on(goal, if stops { Leg::Last } else { Leg::Onward }, 0.0);
        crew.gazes.set_at_rest(
            self.members[index].agent,
            if stops { Facing::Direction(self.facing) } else { Facing::Travel },
        );
    }

    /// Members of different sizes keep to slots of their own size, unless that has the group get nowhere: between walls they
    /// may not be able to pass each other.
    fn note_progress(&mut self, crew: &Crew<'_>, followers: &[(usize, usize)]) {
        let remaining = |&(index, row): &(usize, usize)| {
            let (foot, route) = (crew.agents.bodies[row].foot(), &crew.routing.routes[row]);
            if route.is_walking() { route.remaining(foot) } else { foot.distance(self.members[index].place) }
        };
        let (remaining, enough) =
            (followers.iter().map(remaining).sum::<f32>(), crew.agents.bodies[followers[0].1].radius());
        self.stalled += crew.step.dt;
        if remaining + enough < self.best_remaining {
            (self.best_remaining, self.stalled) = (remaining, 0.0);
        } else if self.stalled > SIZES_COUNT_FOR {
            self.members.iter_mut().for_each(|member| member.class = 0);
        }
    }

    /// One step. Once it is over, returns whether everybody has got there.
    pub(super) fn form(&mut self, crew: &mut Crew<'_>, followers: &[(usize, usize)]) -> Option<bool> {
        if !self.agenda.stops_at_point() {
            let mut on_the_way =
                followers.iter().filter(|&&(_, row)| !crew.agents.bodies[row].is_stopped()).peekable();
            on_the_way.peek()?;
            return on_the_way.try_fold(false, |has_any, &(_, row)| Some(crew.has_passed(row)? | has_any));
        }
        self.note_progress(crew, followers);
        let pace = Self::pace(followers, crew.agents);
        let (mut is_formed, mut is_near, mut is_whole) = (true, true, true);
        for &(index, row) in followers {
            let (body, route, member) =
                (crew.agents.bodies[row], crew.routing.routes[row], self.members[index]);
            let distance = body.flatten(member.place - body.foot()).length() / body.radius();
            let most = if self.settings.keep_pace { pace } else { body.speed() };
            let remaining = if route.is_walking() { route.remaining(body.foot()) } else { f32::MAX };
            let is_held_up = route.stalled() > HELD_UP;
            self.members[index].speed =
                if is_held_up { most } else { min(most, (most * remaining * 2.0 / HALTING).sqrt()) };
            if is_held_up && distance <= if self.settling < NEARLY.1 { IN_SLOT } else { NEARLY.0 } {
                crew.routing.table.routes[row].stop_within(remaining + body.tolerance());
            }
            let has_ended = matches!(route.mode(), Mode::Done | Mode::Idle);
            if has_ended && (route.is(RouteFlags::PARTIAL) || route.mode() == Mode::Idle)
                || body.speed() == 0.0 && distance > IN_SLOT
            {
                is_whole = false;
                continue;
            }
            is_formed &= has_ended && distance <= IN_SLOT;
            is_near &= has_ended || distance <= NEARLY.0 && !body.is_stopped();
            let is_due = crew.step.is_turn_of(member.agent.index(), crew.step.turn_period() * 4);
            if has_ended && distance > IN_SLOT && is_due && self.settling < NEARLY.1 {
                self.send_to_place(crew, index, row);
            }
        }
        if is_near || self.settling > 0.0 {
            self.settling += crew.step.dt;
        }
        let has_ended = |&(_, row): &(usize, usize)| {
            !matches!(crew.routing.routes[row].mode(), Mode::Pending | Mode::Walking)
                || crew.agents.bodies[row].speed() == 0.0
        };
        (is_formed || self.settling >= NEARLY.1 && followers.iter().all(has_ended)).then_some(is_whole)
    }
}
