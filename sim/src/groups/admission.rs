//! Letting newcomers into the group at their destination. A group is everyone whose route has ended at one point.

use glam::Vec3;
use throng_nav::NavMesh;

use super::arrival::Arrival;
use super::home::GroupTable;
use super::shape::Shape;
use crate::agents::{Agents, Outbox, Traits};
use crate::avoid::Solvers;
use crate::base::math::max;
use crate::base::profiler::zone;
use crate::routing::{Mode, RouteFlags, RouteTable};
use crate::yielding::YieldTable;

/// The seconds that a shuffle outlasts the last newcomer.
const SHUFFLE_SECONDS: f32 = 0.4;

/// In summed radii: further than this from everyone, a member is not held out by the others.
const APART: f32 = 2.0;

/// The groups that someone wants to join in this step, sorted by the bits of their destinations.
#[derive(Default)]
pub(crate) struct Tally(Vec<([u32; 3], Shape)>);

fn key(destination: Vec3) -> [u32; 3] {
    destination.to_array().map(f32::to_bits)
}

impl Tally {
    fn find(&mut self, destination: Vec3) -> Option<&mut Shape> {
        let index = self.0.binary_search_by_key(&key(destination), |group| group.0).ok()?;
        Some(&mut self.0[index].1)
    }
}

/// What arrivals change. Of `agents`, that is only who sleeps.
pub(crate) struct Admission<'a> {
    pub groups: &'a mut GroupTable,
    pub routes: &'a mut RouteTable,
    pub yielding: &'a mut YieldTable,
    pub agents: &'a mut Agents,
    pub outbox: &'a mut Outbox,
    pub solvers: &'a Solvers,
    pub nav: &'a NavMesh,
}

impl Admission<'_> {
    /// Ends the routes of those who are near enough, and has their groups make room.
    pub fn run(mut self, arrivals: impl Iterator<Item = Arrival> + Clone, tally: &mut Tally) {
        zone!("groups");
        let members = arrivals.clone().filter_map(|arrival| arrival.member);
        tally.0.clear();
        tally.0.extend(
            members.map(|member| (key(self.routes.routes[member as usize].corner()), Shape::default())),
        );
        if !tally.0.is_empty() {
            tally.0.sort_unstable_by_key(|group| group.0);
            tally.0.dedup_by_key(|group| group.0);
            self.count_members(tally);
            (0..self.agents.len()).for_each(|row| self.make_room(row, tally));
        }
        for Arrival { row, member } in arrivals {
            let (row, routes) = (row as usize, &self.routes.routes);
            let (body, route) = (&self.agents.bodies[row], &routes[row]);
            // Walls can leave a group less room than a disc, so those who get no further settle for more.
            let slack = 1.0 + max(route.stalled() - 1.0, 0.0) * 0.25;
            let is_near = |shape: &mut Shape| {
                route.remaining(body.foot()) <= (shape.radius_with(body.radius()) + route.stop()) * slack
            };
            if member.is_none_or(|member| tally.find(routes[member as usize].corner()).is_some_and(is_near)) {
                self.routes.router(row, self.agents, self.nav, self.outbox).finish(true);
                self.groups.reaches[row].0 = self.routes.routes[row].remaining(body.foot());
            }
        }
    }

    fn count_members(&self, tally: &mut Tally) {
        for (body, route) in self.agents.bodies.iter().zip(&self.routes.routes) {
            if route.mode() == Mode::Done
                && let Some(shape) = tally.find(route.corner())
            {
                shape.add(body, route.corner());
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
        let Some(shape) = tally.find(route.corner()) else { return };
        let nearest = self.solvers.neighbours(body, row).next().map(|other| &self.agents.bodies[other]);
        let is_alone = nearest.is_none_or(|other| {
            other.foot().distance(body.foot()) > (body.radius() + other.radius()) * APART
        });
        let mut member = self.groups.row(row);
        // Whatever made it settle for a place further out is gone if nobody is near it.
        let allowed = if is_alone || !route.is(RouteFlags::CROWDED_OUT) { 0.0 } else { member.reach.0 };
        member.reach.0 = max(allowed, shape.radius_with(body.radius()) + route.stop());
        // Whoever got to the very spot first stops insisting on it.
        member.give_up_home();
        route.share_goal();
        if !body.is(Traits::FLIES) {
            self.yielding.row(row).make_room(shape.shuffle(body, route.corner()), SHUFFLE_SECONDS);
            self.agents.table.sleeps[row].wake();
        }
    }
}
