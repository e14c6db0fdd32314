//! One agent in every system, and the changes to it that concern several.

use throng_nav::{Location, NavMesh};

use crate::agents::{AgentRow, AgentRows, NavQuery, Outbox, Profiles};
use crate::base::chunks::Split;
use crate::resting::{RestRow, RestRows};
use crate::routing::{Mode, RouteRow, RouteRows, Router};
use crate::traffic::{TrafficRow, TrafficRows};
use crate::yielding::{YieldRow, YieldRows};

/// Consecutive rows.
pub(crate) struct Rows<'a> {
    pub agents: AgentRows<'a>,
    pub routing: RouteRows<'a>,
    pub traffic: TrafficRows<'a>,
    pub yielding: YieldRows<'a>,
    pub resting: RestRows<'a>,
}

impl Split for Rows<'_> {
    #[inline(always)]
    fn split_at(self, row: usize) -> (Self, Self) {
        let (agents, routing) = (self.agents.split_at(row), self.routing.split_at(row));
        let (traffic, yielding, resting) =
            (self.traffic.split_at(row), self.yielding.split_at(row), self.resting.split_at(row));
        (
            Self {
                agents: agents.0,
                routing: routing.0,
                traffic: traffic.0,
                yielding: yielding.0,
                resting: resting.0,
            },
            Self {
                agents: agents.1,
                routing: routing.1,
                traffic: traffic.1,
                yielding: yielding.1,
                resting: resting.1,
            },
        )
    }
}

impl Rows<'_> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.agents.ids.len()
    }

    #[inline(always)]
    pub fn row<'a>(
        &'a mut self,
        row: usize,
        nav: &'a NavMesh,
        profiles: &'a Profiles,
        outbox: &'a mut Outbox,
    ) -> Row<'a> {
        Row {
            query: profiles.query(nav, &self.agents.bodies[row]),
            agent: self.agents.row(row),
            routing: self.routing.row(row),
            traffic: self.traffic.row(row),
            yielding: self.yielding.row(row),
            resting: self.resting.row(row),
            outbox,
        }
    }
}

pub(crate) struct Row<'a> {
    pub agent: AgentRow<'a>,
    pub routing: RouteRow<'a>,
    pub traffic: TrafficRow<'a>,
    pub yielding: YieldRow<'a>,
    pub resting: RestRow<'a>,
    pub query: NavQuery<'a>,
    pub outbox: &'a mut Outbox,
}

impl Row<'_> {
    /// Changes its route. If that drops the old one, the other systems forget what belonged to it.
    #[inline(always)]
    pub fn route<T>(&mut self, change: impl FnOnce(&mut Router<'_>) -> T) -> T {
        debug_assert!(self.outbox.dropped_routes.is_empty());
        let result =
            change(&mut self.routing.router(*self.agent.id, self.agent.body, self.query, self.outbox));
        if !self.outbox.dropped_routes.is_empty() {
            self.outbox.dropped_routes.clear();
            self.forget_route();
        }
        result
    }

    #[inline(always)]
    pub(super) fn forget_route(&mut self) {
        self.agent.sleep.wake();
        self.agent.cadence.stop_coasting();
        self.traffic.forget_route();
        self.yielding.forget_route();
        self.resting.forget_route();
    }

    /// Stands it at `location`, which may be far from where it was.
    pub fn place(&mut self, location: Location) {
        self.agent.place(self.query, location);
        self.routing.route.check_sight();
        self.traffic.look_again();
    }

    /// Makes where it stands its home.
    pub fn settle(&mut self) {
        self.resting.settle_at(self.agent.body.foot());
    }

    /// After it has been moved: a resting agent rests here now, unless that is no longer its destination.
    pub fn settle_after_shove(&mut self) {
        if self.routing.route.mode() == Mode::Idle {
            self.settle();
        } else {
            self.route(|router| router.note_shove());
        }
    }

    /// Stands it on a mesh that has changed. With no `ground` there, it waits in the air. Returns whether that has
    /// shoved it.
    pub fn take_ground(&mut self, ground: Option<Location>) -> bool {
        let Some(location) = ground else {
            self.agent.lose_ground();
            self.route(|router| router.wait_for_ground());
            return false;
        };
        let is_shoved = location.position.distance(self.agent.body.foot()) > self.agent.body.radius() * 0.5;
        self.place(location);
        if is_shoved {
            self.settle_after_shove();
        }
        is_shoved
    }
}
