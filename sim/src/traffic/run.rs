//! One step's share of traffic's work, under a budget that grows with the crowd and no faster.

use super::bearing;
use super::lane::turn_seconds;
use super::lanes;
use super::ledger::Ledger;
use super::reroute::Batch;
use super::step::{TrafficScratch, TrafficStep};
use super::store::Traffic;
use crate::agents::Outbox;
use crate::base::chunks::{self, PerChunk};
use crate::base::math::{max, min};
use crate::base::profiler::zone;

/// Units of work in a second, each about one polygon: for each agent, and at least.
/// The census may use the searches' part while nobody waits for one. A small crowd is soon counted, but its searches are as long.
const CENSUS_WORK: [f32; 2] = [3.0, 9_000.0];
const SEARCH_WORK: [f32; 2] = [3.0, 21_000.0];

/// Seconds for which traffic goes on after the last who heeds it was seen.
const LINGER: f32 = 2.0;

impl TrafficStep<'_> {
    /// Gives the agents whose turn it is their lanes.
    pub fn steer(self, scratch: &mut TrafficScratch, outboxes: &mut Vec<Outbox>) {
        let Traffic { table, flows, known, .. } = self.traffic;
        let (agents, routes) = (self.agents, &self.routes.routes);
        flows.advance(&table.steerings, agents, routes, &mut scratch.counts, self.step);
        bearing::advance(table, flows, agents, routes, self.step);
        zone!("lanes");
        let mut signals = std::mem::take(&mut known.signals);
        let (scene, turn_seconds) =
            (known.scene(self.nav, self.agents, self.routes, self.step.simd), turn_seconds(self.step));
        lanes::choose(table, &scene, &signals, flows.whole_grid(self.step), &mut scratch.turns, self.step);
        for report in scratch.turns.iter_mut().flat_map(|turns| turns.reports.drain(..)) {
            signals.note(&scene, report, self.step.hand);
        }
        signals.advance(self.step.dt, turn_seconds * 1.5);
        known.signals = signals;
        if scratch.turns.iter().any(|turns| !turns.past_corners.is_empty()) {
            let len = agents.len();
            let tasks =
                (self.routes.rows(), PerChunk::new(&mut scratch.turns, len), PerChunk::new(outboxes, len));
            chunks::for_each(len, tasks, self.step.parallel, |first, (mut routes, turns, outbox)| {
                let (past_corners, outbox) = (&mut turns.own().past_corners, outbox.own());
                for row in past_corners.drain(..).map(|index| first + usize::from(index)) {
                    let (mut route, query) = (routes.row(row - first), agents.query(self.nav, row));
                    route.router(agents.ids[row], &agents.bodies[row], query, outbox).leave_corner_behind();
                }
            });
            outboxes.iter_mut().for_each(|outbox| self.outbox.take_from(outbox));
        }
        if scratch.turns.iter().any(|turns| turns.is_heeded) {
            known.awake = LINGER + turn_seconds * 2.0;
        }
    }

    /// Counts some of the crowd, and looks for other ways.
    pub fn plan(mut self, scratch: &mut TrafficScratch) {
        let (known, dt) = (&mut self.traffic.known, self.step.dt);
        if known.awake <= 0.0 {
            return;
        }
        zone!("traffic");
        known.awake -= dt;
        if known.revision != self.nav.revision() {
            known.gates.catch_up(self.nav, std::mem::replace(&mut known.revision, self.nav.revision()));
        }
        let [census_rate, search_rate] =
            [CENSUS_WORK, SEARCH_WORK].map(|[each, least]| max(each * self.agents.len() as f32, least));
        let rate = census_rate + search_rate;
        let budget = (rate * min(dt, 1.0)) as u64 + 1;
        let allowance = budget.saturating_sub(known.debt);
        let mut work =
            u64::from(known.gates.survey(self.nav, (allowance * 3 / 4).min(u32::MAX.into()) as u32));
        known.forget_removed_gates();
        let has_seekers = known.seekers.has_backlog() || !known.batches.iter().all(Batch::is_free);
        let left = allowance.saturating_sub(work);
        let for_census = if has_seekers { (left as f32 * (census_rate / rate)) as u64 } else { left };
        work += self.take_census(for_census, scratch);
        work += self.find_other_ways(allowance.saturating_sub(work), scratch);
        let known = &mut self.traffic.known;
        known.debt = (known.debt + work).saturating_sub(budget);
        if known.awake <= 0.0 {
            known.ledger = Ledger::default();
        }
    }
}
