//! One step's share of the searches for other ways, and deciding who takes them.

use rayon::prelude::*;

use super::lane::Note;
use super::ledger::Visit;
use super::reroute::{Batch, BatchScratch, Proposal};
use super::step::{TrafficScratch, TrafficStep};
use super::store::Traffic;
use crate::base::profiler::zone;

/// One search for other ways runs at a time for each so many agents.
const AGENTS_PER_SEARCH: usize = 1 << 15;

impl TrafficStep<'_> {
    /// Returns the work that it took.
    pub(super) fn find_other_ways(&mut self, budget: u64, scratch: &mut TrafficScratch) -> u64 {
        zone!("other ways");
        let mut batches = std::mem::take(&mut self.traffic.known.batches);
        batches.resize_with(1 + self.agents.len() / AGENTS_PER_SEARCH, Batch::default);
        scratch.batches.resize_with(batches.len(), BatchScratch::default);
        let mut work = 0;
        while work < budget {
            let Traffic { table, known, .. } = &mut *self.traffic;
            for batch in batches.iter_mut().filter(|batch| batch.is_free()) {
                batch.unseen.extend(known.seekers.next_batch());
            }
            let busy = batches.iter().filter(|batch| !batch.is_free()).count() as u64;
            if busy == 0 {
                break;
            }
            let share = (budget - work).div_ceil(busy).min(1 << 30) as u32;
            let scene = known.scene(self.nav, self.agents, self.routes, self.step.simd);
            let tasks = batches.par_iter_mut().zip(&mut scratch.batches);
            let tasks = tasks.with_min_len(if self.step.parallel { 1 } else { usize::MAX });
            work += 1 + tasks
                .map(|(batch, own)| u64::from(batch.advance(&scene, (&table.lanes, self.step), share, own)))
                .sum::<u64>();
            for row in scratch.batches.iter_mut().flat_map(|batch| batch.served.drain(..)) {
                self.traffic.table.lanes[row as usize].set(Note::WasServed, true);
            }
            for proposal in scratch.batches.iter_mut().flat_map(|batch| batch.proposals.drain(..)) {
                work += (proposal.old.len() + proposal.new.len()) as u64;
                self.decide(&proposal, &mut scratch.visits);
            }
        }
        self.traffic.known.batches = batches;
        work
    }

    /// Each change is entered before the next is weighed, so no more change than the other way has room for.
    fn decide(
        &mut self,
        Proposal { row, corners, old, new, least_gain, margin }: &Proposal,
        visits: &mut Vec<(Visit, f32)>,
    ) {
        let (row, Traffic { table, known, .. }) = (*row as usize, &mut *self.traffic);
        let scene = known.scene(self.nav, self.agents, self.routes, self.step.simd);
        let Some((walker, reluctance)) = scene.walker(row).zip(table.lanes[row].reluctance(self.step)) else {
            return;
        };
        visits.clear();
        let before = scene.tolls(&walker, old, old, |visit| visits.push((visit, -1.0)));
        if before - scene.tolls(&walker, new, old, |visit| visits.push((visit, 1.0)))
            <= least_gain + margin * reluctance
        {
            return;
        }
        known.rebook(self.agents.ids[row].0.slot, visits);
        table.lanes[row].note_change(self.step);
        self.traffic.reroutes += 1;
        self.divert(row, corners);
    }
}
