//! Letting newcomers into the gathering at their destination. A gathering is everyone whose route has ended at one point.

use std::f32::consts::PI;

use glam::Vec3;
use throng_nav::NavMesh;
use throng_nav::internal::floor_space;

use super::arrival::{Arrival, Hindrance};
use super::doorway::{flow_from, is_doorway};
use super::home::{FAR_AWAY, RestTable};
use super::shape::{SHUFFLE, Shape};
use super::short_stops::ShortStops;
use crate::agents::{Agents, Outbox, Traits};
use crate::avoid::Solvers;
use crate::base::math::{limited, max};
use crate::base::profiler::zone;
use crate::routing::{Mode, RouteFlags, RouteTable};
use crate::yielding::{HOPELESS_AFTER, YieldTable};

/// The seconds that a shuffle outlasts the last newcomer.
const SHUFFLE_SECONDS: f32 = 0.4;

/// In summed radii: further than this from everyone, a member is not held out by the others.
const APART: f32 = 2.0;

/// For each second without progress, a newcomer settles for a place this share of the disc's radius further out.
const IMPATIENCE: f32 = 0.25;

/// After this many seconds without progress in a doorway, a newcomer takes the room to be full.
const ROOM_FULL_AFTER: f32 = 5.0;

enum Verdict {
    GoOn,
    Arrive,
    /// It gets no further, and is too far out to have arrived.
    StopShort,
}

#[derive(Default)]
struct Gathering {
    shape: Shape,
    /// The places that it has to clear: where newcomers wait in a doorway, and landings.
    doorways: Vec<Vec3>,
}

/// The gatherings that someone wants to join in this step, sorted by the bits of their destinations.
#[derive(Default)]
pub(crate) struct Tally(Vec<([u32; 3], Gathering)>);

fn key(destination: Vec3) -> [u32; 3] {
    destination.to_array().map(f32::to_bits)
}

impl Tally {
    fn find(&mut self, destination: Vec3) -> Option<&mut Gathering> {
        let index = self.0.binary_search_by_key(&key(destination), |gathering| gathering.0).ok()?;
        Some(&mut self.0[index].1)
    }
}

/// What arrivals change. Of `agents`, that is only who sleeps.
pub(crate) struct Admission<'a> {
    pub resting: &'a mut RestTable,
    pub short_stops: &'a mut ShortStops,
    pub routes: &'a mut RouteTable,
    pub yielding: &'a mut YieldTable,
    pub agents: &'a mut Agents,
    pub outbox: &'a mut Outbox,
    pub solvers: &'a Solvers,
    pub nav: &'a NavMesh,
}

impl Admission<'_> {
    /// Ends the routes of those who are near enough, and has their gatherings make room.
    /// `on_landings` are rows that keep somebody from landing, each with the landing, which is a doorway too.
    pub fn run(
        mut self,
        arrivals: impl Iterator<Item = Arrival> + Clone,
        on_landings: &[(usize, Vec3)],
        tally: &mut Tally,
    ) {
        zone!("gatherings");
        self.short_stops.release(self.routes, self.agents, self.nav, self.outbox);
        let newcomers = arrivals.clone().filter(|arrival| arrival.hindrance == Hindrance::Member);
        let on_landings =
            on_landings.iter().filter(|&&(row, _)| self.routes.routes[row].mode() == Mode::Done);
        let members = newcomers
            .clone()
            .map(|arrival| arrival.other as usize)
            .chain(on_landings.clone().map(|&(row, _)| row));
        tally.0.clear();
        tally
            .0
            .extend(members.map(|member| (key(self.routes.routes[member].corner()), Gathering::default())));
        if !tally.0.is_empty() {
            tally.0.sort_unstable_by_key(|gathering| gathering.0);
            tally.0.dedup_by_key(|gathering| gathering.0);
            self.count_members(tally);
            newcomers.for_each(|arrival| self.note_doorway(arrival, tally));
            for &(row, landing) in on_landings {
                if let Some(gathering) = tally.find(self.routes.routes[row].corner()) {
                    gathering.doorways.push(landing);
                }
            }
            (0..self.agents.len()).for_each(|row| self.make_room(row, tally));
        }
        for arrival in arrivals {
            let (row, other) = (arrival.row as usize, arrival.other as usize);
            let verdict = match arrival.hindrance {
                Hindrance::Member => tally
                    .find(self.routes.routes[other].corner())
                    .map_or(Verdict::GoOn, |gathering| self.judge(row, gathering)),
                Hindrance::Occupant => Verdict::Arrive,
                Hindrance::Rival => Verdict::StopShort,
            };
            let mut router = self.routes.router(row, self.agents, self.nav, self.outbox);
            match verdict {
                Verdict::GoOn => continue,
                Verdict::Arrive => router.finish(true),
                Verdict::StopShort => {
                    router.stop_short();
                    self.short_stops.add(self.agents, row, other);
                }
            }
            // Only a gathering needs room. One who is beside its destination may be pushed no further than any other.
            let body = &self.agents.bodies[row];
            let spare =
                if arrival.hindrance == Hindrance::Occupant { body.radius() * (FAR_AWAY - 1.0) } else { 0.0 };
            self.resting
                .reaches
                .cell(row)
                .set(max(self.routes.routes[row].remaining(body.foot()) - spare, 0.0));
        }
    }

    /// What becomes of one who touches a member of the gathering at its destination.
    fn judge(&self, row: usize, Gathering { shape, doorways }: &Gathering) -> Verdict {
        let (body, route) = (&self.agents.bodies[row], &self.routes.routes[row]);
        let (remaining, disc) =
            (route.remaining(body.foot()), shape.radius_with(body.radius()) + route.stop());
        // One who comes back stops at the rim, or it would push the next one out.
        let rim = if route.is(RouteFlags::GOING_BACK) { body.radius() * 2.0 } else { 0.0 };
        // Walls can leave a gathering less room than a disc, so those who get no further settle for more.
        if remaining - rim > disc * (1.0 + max(route.stalled() - 1.0, 0.0) * IMPATIENCE)
            || doorways.contains(&body.foot())
        {
            return Verdict::GoOn;
        }
        let (query, radius) =
            (self.agents.query(self.nav, row), remaining - route.stop() - body.radius() * 2.0);
        let floor = || {
            let end = self.routes.corner_lists[row].end().and_then(|end| query.locate(body, end).ok());
            let on_mesh = end.filter(|_| body.is(Traits::USES_MESH));
            on_mesh.map_or(PI * radius * radius, |end| floor_space(self.nav, end, radius, query.filter()))
        };
        if remaining <= disc || floor() <= shape.floor_with(body.radius()) {
            Verdict::Arrive
        } else if route.stalled() > HOPELESS_AFTER && !route.is(RouteFlags::PURSUER) {
            Verdict::StopShort
        } else {
            Verdict::GoOn
        }
    }

    fn note_doorway(&self, Arrival { row, other, .. }: Arrival, tally: &mut Tally) {
        let (row, other) = (row as usize, other as usize);
        let (body, route, destination) =
            (&self.agents.bodies[row], &self.routes.routes[row], self.routes.routes[other].corner());
        let Some(gathering) = tally.find(destination) else { return };
        let (query, widest) =
            (self.agents.query(self.nav, row), gathering.shape.radius_with(body.radius()) * 2.0);
        // One that is outside can touch a member who is in the doorway.
        let is_in_doorway = |row: usize| {
            self.agents.clearances[row].wall_distance() < widest * 0.5
                && is_doorway(body, query, [self.agents.bodies[row].foot(), destination], widest)
        };
        if body.is(Traits::USES_MESH)
            && !route.is(RouteFlags::PURSUER)
            && route.stalled() < ROOM_FULL_AFTER
            && (is_in_doorway(row) || is_in_doorway(other))
        {
            gathering.doorways.push(body.foot());
        }
    }

    fn count_members(&self, tally: &mut Tally) {
        for (body, route) in self.agents.bodies.iter().zip(&self.routes.routes) {
            if route.mode() == Mode::Done
                && let Some(gathering) = tally.find(route.corner())
            {
                gathering.shape.add(body, route.corner());
            }
        }
    }

    #[inline]
    fn make_room(&mut self, row: usize, tally: &mut Tally) {
        let (body, route) = (&self.agents.bodies[row], &mut self.routes.routes[row]);
        let is_free = route.mode() == Mode::Done && !body.is_overridden();
        if !(is_free && self.agents.profiles.get(body.profile()).is_sociable()) {
            return;
        }
        let Some(Gathering { shape, doorways }) = tally.find(route.corner()) else { return };
        let nearest = self.solvers.neighbours(body, row).next().map(|other| &self.agents.bodies[other]);
        let is_alone = nearest.is_none_or(|other| {
            other.foot().distance(body.foot()) > (body.radius() + other.radius()) * APART
        });
        let mut member = self.resting.row(row);
        // Whatever made it settle for a place further out is gone if nobody is near it.
        let allowed = if is_alone || !route.is(RouteFlags::CROWDED_OUT) { 0.0 } else { *member.reach };
        // The flow from a doorway fills half a disc, which reaches further.
        let flow = flow_from(doorways, body);
        let allowed = if flow.is_some() { max(allowed, route.remaining(body.foot())) } else { allowed };
        *member.reach = max(allowed, shape.radius_with(body.radius()) + route.stop());
        // Whoever got to the very spot first stops insisting on it.
        member.give_up_home();
        route.share_goal();
        if !body.is(Traits::FLIES) {
            let direction =
                flow.map_or_else(|| shape.shuffle(body, route.corner()), |flow| limited(flow, SHUFFLE));
            self.yielding.row(row).make_room(direction, SHUFFLE_SECONDS);
            self.agents.table.sleeps[row].wake();
        }
    }
}
