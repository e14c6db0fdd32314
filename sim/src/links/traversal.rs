//! Taking agents onto links, over them and off them.

use glam::Vec3;
use throng_nav::internal::{Hole, Holes, is_on_platform, is_unloaded};
use throng_nav::{Location, NavMesh};

use super::crossings::{Crossing, Links, Waiter};
use super::landing::{Landings, SPACING};
use super::turns::{Arbiter, FIRST_IN_LINE, Turns};
use crate::agents::{Agents, Outbox, Traits};
use crate::base::clock::Step;
use crate::base::math::{limited, max, min};
use crate::base::profiler::zone;
use crate::model::{AgentId, EventKind, LinkCrossing};
use crate::routing::{LINK_QUEUE, RouteFlags, RouteTable, waits_for_platform};
use crate::yielding::{HOPELESS_AFTER, YieldTable};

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
    /// Returns [those who are on landings](Turns::on_landings).
    pub fn advance(&mut self, step: Step) -> Vec<(usize, Vec3)> {
        zone!("links");
        self.end_waits();
        let Self { links, agents, routes, yielding, nav, .. } = self;
        let mut turns = Arbiter { links, agents, routes, yielding, nav, step }.run();
        self.carry(turns.as_mut(), step.dt);
        self.admit(turns.as_mut(), step.dt);
        turns.map(|turns| turns.on_landings).unwrap_or_default()
    }

    /// The time that they have waited for a platform is no reason to push when it has come. Those far back leave the queue.
    fn end_waits(&mut self) {
        self.links.queue.retain_mut(|waiter| {
            let Some(row) = self.agents.find(waiter.agent) else { return true };
            let is_early =
                waits_for_platform(&self.routes.goals[row], &self.routes.corner_lists[row], self.nav);
            if !std::mem::replace(&mut waiter.was_early, is_early) || is_early {
                return true;
            }
            self.routes.router(row, self.agents, self.nav, self.outbox).forget_stall();
            let body = &self.agents.bodies[row];
            body.flatten(self.routes.routes[row].corner() - body.foot()).length()
                <= body.radius() * LINK_QUEUE
        });
    }

    fn landings<'a>(&'a self, turns: &'a Turns) -> Landings<'a> {
        let Self { links, agents, routes, yielding, nav, .. } = self;
        Landings {
            links,
            agents,
            routes,
            yielding,
            nav,
            occupancy: &turns.occupancy,
            airspace: &turns.airspace,
        }
    }

    /// Whoever is nearest to landing goes first. One whose landing is taken waits short of it, as do those behind.
    fn carry(&mut self, mut turns: Option<&mut Turns>, dt: f32) {
        let mut order: Vec<_> = self
            .links
            .crossings()
            .map(|crossing| (crossing.duration - crossing.elapsed, crossing.agent))
            .collect();
        radsort::sort_by_key(&mut order, |&(left, _)| left);
        for (_, agent) in order {
            let (Some(row), Some(&crossing)) = (self.agents.find(agent), self.links.crossing(agent)) else {
                continue;
            };
            let (elapsed, to) = (crossing.elapsed + dt, crossing.way.to);
            if !self.agents.query(self.nav, row).profile.crosses_by_itself() {
                self.links.crossing_mut(agent).into_iter().for_each(|crossing| crossing.elapsed = elapsed);
                continue;
            }
            let lands = elapsed >= crossing.duration - dt * 1e-3;
            let position = if lands {
                to
            } else {
                crossing.start + (to - crossing.start) * (elapsed / crossing.duration)
            };
            if lands && let Some(way_on) = self.way_on(row, to) {
                self.halt(row, 0.0, way_on, turns.as_deref_mut());
                continue;
            }
            let landings = turns.as_deref().map(|turns| self.landings(turns));
            let blocker =
                landings.as_ref().and_then(|landings| Some((landings, landings.blocker(row, position, to)?)));
            let is_sudden = |landings: &Landings| {
                landings.surprises_a_walker(row, position, to, crossing.duration - elapsed)
            };
            if blocker.is_some()
                || turns.as_deref().is_some_and(|turns| self.is_held_up(row, &crossing, position, turns))
                || landings.as_ref().is_some_and(is_sudden)
            {
                let beside = blocker
                    .filter(|(landings, other)| !landings.is_leaving(*other))
                    .and_then(|(landings, _)| landings.beside(row, to, crossing.halted));
                self.halt(row, dt, beside, turns.as_deref_mut());
                continue;
            }
            self.links.crossing_mut(agent).into_iter().for_each(|crossing| crossing.elapsed = elapsed);
            self.agents.table.velocities[row] = crossing.velocity();
            if lands {
                self.land(row, true);
                turns.iter_mut().for_each(|turns| turns.occupancy.note(self.agents, row));
            } else {
                let query = self.agents.profiles.query(self.nav, &self.agents.table.bodies[row]);
                let mut agent = self.agents.table.row(row);
                agent.step_to(query, Location { position, polygon: agent.body.polygon() }, 0.0, 0.0);
                if let Some(turns) = turns.as_deref_mut().filter(|_| crossing.halted > 0.0) {
                    turns.halted.note(self.agents, row, &crossing);
                }
            }
        }
    }

    /// Whether a step to `position` runs into another in the air. It waits for all who came before it in this step. For a
    /// while it also waits for a late one that it is behind.
    fn is_held_up(&self, row: usize, crossing: &Crossing, position: Vec3, turns: &Turns) -> bool {
        let (agents, reach) = (&*self.agents, self.agents.footprint_radius(row));
        let foot = |row: usize| agents.bodies[row].foot();
        let runs_into = |other: usize| {
            (position - foot(row)).dot(foot(other) - foot(row)) > 0.0
                && agents.would_overlap(row, position, other)
        };
        let is_behind = |other: usize| {
            let theirs = self.links.crossing(agents.ids[other]);
            theirs.is_some_and(|theirs| (theirs.way.to - foot(other)).dot(foot(row) - foot(other)) <= 0.0)
        };
        turns.halted.near(position, reach).any(runs_into)
            || crossing.halted < HOPELESS_AFTER
                && turns.late.near(position, reach).any(|other| runs_into(other) && is_behind(other))
    }

    /// If the ground at `to` has been unloaded or carved away: where the agent can land instead, if anywhere.
    fn way_on(&self, row: usize, to: Vec3) -> Option<Option<Vec3>> {
        let (body, query) = (&self.agents.bodies[row], self.agents.query(self.nav, row));
        let is_there = |ground: Location| body.flatten(ground.position - to).length() <= body.tolerance();
        if query.locate(body, to).is_ok_and(is_there) {
            return None;
        }
        let mut surfaces = self.nav.surfaces().filter(|(_, surface)| {
            surface.enabled && surface.data.settings().agent_type == query.filter().agent_type()
        });
        surfaces.find_map(|(id, _)| match Holes::default().at(self.nav, id, to, query.filter()) {
            _ if is_unloaded(self.nav, id, to) => Some(None),
            Hole::Exit(exit) => Some(Some(exit.position)),
            Hole::Closed | Hole::None => None,
        })
    }

    /// Holds a crossing agent for this step, of which it has been `kept` so many seconds by others. From the next, it makes for
    /// `beside` at its own speed. If a platform has left meanwhile, it goes back.
    fn halt(&mut self, row: usize, kept: f32, mut beside: Option<Vec3>, turns: Option<&mut Turns>) {
        self.agents.table.velocities[row] = Vec3::ZERO;
        let body = &self.agents.bodies[row];
        let Some(crossing) = self.links.crossing_mut(self.agents.ids[row]) else { return };
        crossing.halted += kept;
        let moves_apart = crossing.platforms[0] != crossing.platforms[1];
        if moves_apart && !self.nav.is_link_docked(crossing.way.link) {
            (crossing.platforms[1], crossing.goes_back, beside) =
                (crossing.platforms[0], true, Some(crossing.way.from));
        }
        if let Some(to) = beside.or(moves_apart.then_some(crossing.way.to)) {
            let speed =
                max(max(body.speed(), CRAWL), crossing.start.distance(crossing.way.to) / crossing.duration);
            (crossing.start, crossing.way.to, crossing.elapsed) = (body.foot(), to, 0.0);
            crossing.duration = max(body.foot().distance(to) / speed, 1e-3);
        }
        if let Some(turns) = turns {
            turns.airspace.note(self.agents, row, crossing);
            turns.halted.note(self.agents, row, crossing);
        }
    }

    /// Whoever has waited longest goes first.
    fn admit(&mut self, mut turns: Option<&mut Turns>, dt: f32) {
        let mut waiting = std::mem::take(&mut self.links.waiting);
        let wait = |agent: AgentId| {
            self.agents.find(agent).map_or(0, |row| self.routes.routes[row].stalled().to_bits())
        };
        waiting.sort_by_cached_key(|&agent| (std::cmp::Reverse(wait(agent)), agent));
        for agent in waiting.drain(..) {
            let Some(row) = self.agents.find(agent) else { continue };
            let (route, body) = (&self.routes.routes[row], &self.agents.bodies[row]);
            if route.is_walking()
                && route.is(RouteFlags::LINK_AHEAD)
                && !body.is_stopped()
                && !body.is(Traits::ON_LINK)
                && body.foot().distance(route.corner()) <= body.radius() * 2.0 + body.speed() * dt
                && turns.as_ref().is_none_or(|turns| turns.held.binary_search(&agent).is_err())
            {
                let landing = turns.as_deref().map(|turns| self.landings(turns).for_departure(row));
                if landing != Some(None)
                    && self.enter(row, landing.flatten()).is_some()
                    && let (Some(turns), Some(crossing)) = (&mut turns, self.links.crossing(agent))
                {
                    turns.airspace.note(self.agents, row, crossing);
                }
            }
        }
        self.links.waiting = waiting;
    }

    /// Starts the agent over the link at its next corner, if there is room. It lands where its route does, or at
    /// `landing`.
    pub fn enter(&mut self, row: usize, landing: Option<Vec3>) -> Option<LinkCrossing> {
        let (id, body) = (self.agents.ids[row], &self.agents.bodies[row]);
        let [entry, exit] = self.routes.corner_lists[row].next_two()?;
        let way =
            LinkCrossing { link: entry.link?, from: entry.position, to: landing.unwrap_or(exit.position) };
        let link =
            self.nav.link(way.link).filter(|link| link.enabled && self.nav.is_link_docked(way.link))?;
        let (mut crossing_now, mut is_too_close, mut free_after) = (0, false, 0.0);
        for other in self.links.crossings_on(way.link) {
            crossing_now += 1;
            if other.way.to.distance(way.to) < body.radius() * SPACING {
                is_too_close |= other.elapsed < other.headway;
                free_after = max(free_after, other.duration - other.elapsed + other.headway);
            }
        }
        if is_too_close
            || body.is(Traits::ON_LINK)
            || link.capacity.is_some_and(|capacity| crossing_now >= capacity)
        {
            return None;
        }

        let (start, speed) = (body.foot(), max(body.speed(), CRAWL));
        let length = start.distance(way.to);
        // At its own speed, it would go through a slower one ahead.
        let duration = max(link.duration.unwrap_or(max(length / speed, free_after)), 1e-3);
        let headway = body.radius() * SPACING / max(min(speed, length / duration), speed * 0.25);
        let own = self.agents.surfaces[row].get().filter(|_| is_on_platform(self.nav, body.polygon()));
        let platforms = [own, if link.from_platform == own { link.to_platform } else { link.from_platform }];
        self.links.add(Crossing {
            agent: id,
            way,
            start,
            elapsed: 0.0,
            duration,
            headway,
            halted: 0.0,
            goes_back: false,
            platforms,
        });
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
            let mut ends = [crossing.start, crossing.way.from].into_iter();
            let on_ground = ends.find_map(|end| query.locate(agent.body, end).ok());
            on_ground.or_else(|| nav.relocate(crossing.start, query.filter()))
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
        self.routes
            .router(row, self.agents, nav, self.outbox)
            .leave_link(far.is_some() && !crossing.goes_back);
        let (route, body) = (&self.routes.routes[row], &self.agents.bodies[row]);
        if route.is(RouteFlags::LINK_AHEAD)
            && route.corner().distance(body.foot()) <= body.radius() * LINK_QUEUE
            && let Err(place) = self.links.place_in_queue(crossing.agent)
        {
            self.links.queue.insert(
                place,
                Waiter { agent: crossing.agent, waited: FIRST_IN_LINE, is_open: false, was_early: false },
            );
        }
    }
}
