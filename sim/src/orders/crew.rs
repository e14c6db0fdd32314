//! What orders do to the agents that carry them out.

use glam::Vec3;
use throng_nav::{Location, NavMesh};

use super::agenda::{Agenda, Errand};
use crate::agents::{Agents, Control, Outbox, Traits};
use crate::base::clock::Step;
use crate::model::{Facing, OrderKind};
use crate::routing::{Leg, Mode, RouteFlags, Router, Routing, Target};
use crate::turning::Gazes;

/// One that has got nowhere for this many seconds has passed a waypoint that is within this many radii.
const CROWDED: (f32, f32) = (0.5, 8.0);

/// The metres before a waypoint at which an agent has to turn to the next, so as not to brake from `speed`.
pub(crate) fn lead(agents: &Agents, row: usize, speed: f32, dt: f32) -> f32 {
    let body = &agents.bodies[row];
    let acceleration = body.acceleration();
    let braking = if acceleration > 0.0 { speed * speed / (1.4 * acceleration) } else { 0.0 };
    braking + speed * dt * 2.0 + body.radius() * 0.5
}

/// All that orders change.
pub(crate) struct Crew<'a> {
    pub agents: &'a mut Agents,
    pub routing: &'a mut Routing,
    pub gazes: &'a mut Gazes,
    pub outbox: &'a mut Outbox,
    pub nav: &'a NavMesh,
    pub step: Step,
}

impl Crew<'_> {
    pub fn router(&mut self, row: usize) -> Router<'_> {
        self.routing.table.router(row, self.agents, self.nav, self.outbox)
    }

    /// The ground for `point`, or the nearest if that is gone.
    pub fn ground(&self, row: usize, point: Vec3) -> Location {
        let (body, query) = (&self.agents.bodies[row], self.agents.query(self.nav, row));
        let found = query.locate(body, point).ok();
        found.unwrap_or(Location { position: point, ..Location::default() })
    }

    /// Frees an agent from what its last order had it do.
    pub fn release(&mut self, row: usize) {
        self.agents.table.row(row).unbrace(Control::HOLDS);
        self.gazes.set_at_rest(self.agents.ids[row], Facing::Travel);
    }

    /// Readies an agent for an errand, which the next step starts.
    pub fn call_up(&mut self, row: usize, errand: &Errand) {
        self.release(row);
        self.agents.table.bodies[row].set_control(Control::DRIVEN, false);
        self.agents.table.sleeps[row].wake();
        match errand.kind {
            OrderKind::Move | OrderKind::Patrol => self.router(row).await_leg(),
            OrderKind::Attack | OrderKind::AttackInSight => self.attack(row, errand),
            OrderKind::Hold | OrderKind::Wait => self.stand(row),
        }
        if !errand.is_walk() {
            self.gazes.set_at_rest(self.agents.ids[row], errand.facing_at_rest());
        }
    }

    /// One that has arrived stays so.
    pub fn stand(&mut self, row: usize) {
        let (route, goal) = (&self.routing.routes[row], &self.routing.goals[row]);
        if route.mode() != Mode::Idle
            && (route.mode() != Mode::Done || route.is(RouteFlags::PURSUER) || goal.leg() != Leg::Last)
        {
            self.router(row).drop_destination();
        }
    }

    fn attack(&mut self, row: usize, errand: &Errand) {
        let needs_sight = errand.kind == OrderKind::AttackInSight;
        let is_new = !self.routing.pursuits[row].is(errand.target, errand.amount, needs_sight);
        if let Some(target) = self.agents.find(errand.target).filter(|&target| is_new && target != row) {
            let seen = Target::of(self.agents, target);
            self.router(row).begin_pursuit(errand.target, &seen, errand.amount, needs_sight);
            self.routing.list_pursuer(row, self.agents.ids[row]);
        }
    }

    /// One step of an errand without points, for the agents in `rows`.
    pub fn keep_at(&mut self, agenda: &mut Agenda, rows: impl Iterator<Item = usize> + Clone) {
        let Some(errand) = agenda.current().cloned() else { return };
        if !std::mem::replace(&mut agenda.is_begun, true) {
            rows.clone().for_each(|row| self.call_up(row, &errand));
            agenda.delay = errand.amount;
        }
        let is_over = match errand.kind {
            OrderKind::Hold => agenda.len() > 1,
            OrderKind::Wait => agenda.count_down(self.step.dt),
            _ => self.agents.find(errand.target).is_none(),
        };
        if is_over {
            agenda.finish_errand();
            for row in rows {
                self.agents.table.row(row).unbrace(Control::HOLDS);
                if errand.kind != OrderKind::Wait {
                    self.router(row).drop_destination();
                }
            }
        } else if errand.kind == OrderKind::Hold {
            for row in rows {
                // Until it is slow enough it can be pushed away, and must not set off back.
                self.stand(row);
                self.agents.table.row(row).brace(Control::HOLDS);
            }
        }
    }

    /// Whether an agent that is bound for a waypoint has passed it, or cannot. `None` while it is on the way.
    pub fn has_passed(&self, row: usize) -> Option<bool> {
        let (body, route) = (&self.agents.bodies[row], &self.routing.routes[row]);
        match (route.mode(), self.routing.goals[row].leg()) {
            _ if body.is(Traits::ON_LINK) => None,
            (Mode::Idle, _) | (Mode::Pending, Leg::Missed) => Some(false),
            (Mode::Pending, Leg::Passed) => Some(true),
            (Mode::Walking, _)
                if !route.is(RouteFlags::WANTS_ROUTE | RouteFlags::PARTIAL | RouteFlags::LINK_AHEAD) =>
            {
                let remaining = route.remaining(body.foot());
                let is_crowded = route.stalled() > CROWDED.0 && remaining <= body.radius() * CROWDED.1;
                let is_near = remaining <= lead(self.agents, row, body.speed(), self.step.dt);
                (!body.is_stopped() && (is_near || is_crowded)).then_some(true)
            }
            _ => None,
        }
    }
}
