//! What the traffic of one step works on.

use throng_nav::{Corner, NavMesh, Planner};

use super::census::Findings;
use super::flows::Count;
use super::lanes::Turns;
use super::ledger::Visit;
use super::reroute::BatchScratch;
use super::scene::Scene;
use super::store::Traffic;
use crate::agents::{Agents, Outbox};
use crate::base::clock::Step;
use crate::obstacles::Obstacles;
use crate::routing::RouteTable;

#[derive(Default)]
pub(crate) struct TrafficScratch {
    pub(super) counts: Vec<Count>,
    pub(super) turns: Vec<Turns>,
    pub(super) called: Vec<u32>,
    pub(super) findings: Vec<Findings>,
    pub(super) batches: Vec<BatchScratch>,
    pub(super) visits: Vec<(Visit, f32)>,
}

impl TrafficScratch {
    pub fn memory_bytes(&self) -> usize {
        self.counts.iter().map(Count::memory_bytes).sum::<usize>()
            + self.turns.iter().map(Turns::memory_bytes).sum::<usize>()
            + self.called.capacity() * size_of::<u32>()
            + self.findings.iter().map(Findings::memory_bytes).sum::<usize>()
            + self.batches.iter().map(BatchScratch::memory_bytes).sum::<usize>()
            + self.visits.capacity() * size_of::<(Visit, f32)>()
    }
}

pub(crate) struct TrafficStep<'a> {
    pub traffic: &'a mut Traffic,
    pub routes: &'a mut RouteTable,
    pub outbox: &'a mut Outbox,
    pub agents: &'a Agents,
    pub obstacles: &'a Obstacles,
    pub nav: &'a NavMesh,
    pub planner: Planner,
    pub step: Step,
}

impl TrafficStep<'_> {
    pub(super) fn scene(&self) -> Scene<'_> {
        self.traffic.known.scene(self.nav, self.agents, self.routes, self.step.simd)
    }

    /// A lane that leads away from the first of `corners` is put aside, or it would take the agent back to its old way.
    pub(super) fn divert(&mut self, row: usize, corners: &[Corner]) {
        self.routes.router(row, self.agents, self.nav, self.outbox).divert(corners);
        let (own, body) = (self.traffic.table.row(row), &self.agents.bodies[row]);
        own.lane.look_again();
        let to_corner = self.routes.routes[row].corner() - body.foot();
        if own.steering.lane(body.up()).is_some_and(|lane| lane.dot(to_corner) < 0.0) {
            own.steering.follow_route();
            own.lane.put_aside(self.step);
        }
    }
}
