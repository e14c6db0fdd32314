//! Taking agents onto links, over them and off them.

use glam::Vec3;
use throng_nav::{Location, NavMesh};

use super::crossings::{Crossing, Links};
use crate::agents::{Agents, Outbox, Traits};
use crate::base::math::{limited, max, min};
use crate::base::profiler::zone;
use crate::model::{AgentId, EventKind, LinkCrossing};
use crate::routing::{RouteFlags, RouteTable};
use crate::yielding::YieldTable;

/// Agents follow each other onto a link this many radii apart, so that they do not land on each other.
const SPACING: f32 = 2.6;

/// The slowest that an agent is taken to cross, in metres per second.
const CRAWL: f32 = 0.01;

/// What crossing a link changes.
pub(crate) struct Traversal<'a> {
    pub links: &'a mut Links,
    pub agents: &'a mut Agents,
    pub routes: &'a mut RouteTable,
    pub yielding: &'a mut YieldTable,
    pub outbox: &'a mut Outbox,
    pub nav: &'a NavMesh,
}

impl Traversal<'_> {
    pub fn advance(&mut self, dt: f32) {
        zone!("links");
        self.carry(dt);
        self.admit(dt);
    }

    fn carry(&mut self, dt: f32) {
        for index in (0..self.links.crossings.len()).rev() {
            self.links.crossings[index].elapsed += dt;
            let crossing = self.links.crossings[index];
            let Some(row) = self.agents.find(crossing.agent) else { continue };
            let query = self.agents.profiles.query(self.nav, &self.agents.table.bodies[row]);
            if !query.profile.crosses_by_itself() {
                continue;
            }
            if crossing.elapsed >= crossing.duration - dt * 1e-3 {
                self.land(row, true);
            } else {
                let position = crossing.start
                    + (crossing.way.to - crossing.start) * (crossing.elapsed / crossing.duration);
                let mut agent = self.agents.table.row(row);
                agent.step_to(query, Location { position, polygon: agent.body.polygon() }, 0.0, 0.0);
            }
        }
    }

    /// Whoever has waited longest goes first.
    fn admit(&mut self, dt: f32) {
        let mut waiting = std::mem::take(&mut self.links.waiting);
        let wait = |agent: AgentId| {
            self.agents.find(agent).map_or(0, |row| self.routes.routes[row].stalled().to_bits())
        };
        waiting.sort_unstable_by_key(|&agent| (std::cmp::Reverse(wait(agent)), agent));
        for agent in waiting.drain(..) {
            let Some(row) = self.agents.find(agent) else { continue };
            let (route, body) = (&self.routes.routes[row], &self.agents.bodies[row]);
            if route.is_walking()
                && route.is(RouteFlags::LINK_AHEAD)
                && !body.is_stopped()
                && !body.is(Traits::ON_LINK)
                && body.foot().distance(route.corner()) <= body.radius() * 2.0 + body.speed() * dt
            {
                self.enter(row);
            }
        }
        self.links.waiting = waiting;
    }

    /// Starts the agent over the link at its next corner, if there is room.
    pub fn enter(&mut self, row: usize) -> Option<LinkCrossing> {
        let (id, body) = (self.agents.ids[row], &self.agents.bodies[row]);
        let &[.., exit, entry] = self.routes.corner_lists[row].as_slice() else { return None };
        let way = LinkCrossing { link: entry.link?, from: entry.position, to: exit.position };
        let link = self.nav.link(way.link).filter(|link| link.enabled)?;
        let (mut crossing_now, mut is_too_close) = (0, false);
        for other in self.links.crossings.iter().filter(|other| other.way.link == way.link) {
            crossing_now += 1;
            is_too_close |=
                other.elapsed < other.headway && other.way.to.distance(way.to) < body.radius() * SPACING;
        }
        if is_too_close || link.capacity.is_some_and(|capacity| crossing_now >= capacity) {
            return None;
        }

        let (start, speed) = (body.foot(), max(body.speed(), CRAWL));
        let length = start.distance(way.to);
        let duration = max(link.duration.unwrap_or(length / speed), 1e-3);
        let headway = body.radius() * SPACING / max(min(speed, length / duration), speed * 0.25);
        let place = self.links.index_of(id).err()?;
        self.links
            .crossings
            .insert(place, Crossing { agent: id, way, start, elapsed: 0.0, duration, headway });
        self.routes.router(row, self.agents, self.nav, self.outbox).enter_link();
        self.yielding.row(row).stop_giving_way();
        let is_carried = self.agents.query(self.nav, row).profile.crosses_by_itself();
        let mut agent = self.agents.table.row(row);
        agent.set_on_link(true);
        *agent.velocity = if is_carried { (way.to - start) / duration } else { Vec3::ZERO };
        agent.sleep.wake();
        self.outbox.emit(id, EventKind::LinkEntered(way));
        Some(way)
    }

    /// Ends the agent's crossing, if it has one, and leaves it in the air.
    pub fn leave(&mut self, row: usize) {
        self.take_crossing(row);
    }

    fn take_crossing(&mut self, row: usize) -> Option<Crossing> {
        let mut agent = self.agents.table.row(row);
        let crossing = self.links.take(*agent.id)?;
        agent.set_on_link(false);
        self.outbox.emit(crossing.agent, EventKind::LinkLeft(crossing.way.link));
        Some(crossing)
    }

    /// Puts a crossing agent on the mesh at one end, or at the other if that one is gone.
    pub fn land(&mut self, row: usize, at_far_end: bool) {
        let Some(crossing) = self.take_crossing(row) else { return };
        let (nav, mut agent) = (self.nav, self.agents.table.row(row));
        let query = self.agents.profiles.query(nav, agent.body);
        let far = query.locate(agent.body, crossing.way.to).ok().filter(|_| at_far_end);
        let near = || {
            query
                .locate(agent.body, crossing.start)
                .ok()
                .or_else(|| nav.relocate(crossing.start, query.filter()))
        };
        agent.sleep.wake();
        let Some(location) = far.or_else(near) else {
            agent.lose_ground();
            return self.routes.router(row, self.agents, nav, self.outbox).wait_for_ground();
        };
        agent.place(query, location);
        *agent.velocity = if far.is_some() {
            limited(agent.body.flatten(*agent.velocity), agent.body.speed())
        } else {
            Vec3::ZERO
        };
        self.routes.router(row, self.agents, nav, self.outbox).leave_link(far.is_some());
    }
}
