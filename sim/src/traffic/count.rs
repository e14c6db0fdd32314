//! One step's share of the census, and entering what it finds.

use glam::Vec3;
use rayon::prelude::*;
use throng_nav::Planner;
use throng_nav::internal::Passage;

use super::census::{Findings, HELD_AFTER, Notice, Progress};
use super::ledger::Book;
use super::load::MOVING;
use super::step::{TrafficScratch, TrafficStep};
use super::store::Knowledge;
use crate::base::math::{max, min};
use crate::base::profiler::zone;

/// A census takes at least this many seconds.
const SHORTEST_CENSUS: f32 = 1.0;

/// While no more than one agent in so many is in for a wait, it counts this many a second, and takes at most this
/// many seconds.
const CALM_SHARE: u32 = 100;
const CALM_RATE: f32 = 500.0;
const CALM_CENSUS: f32 = 8.0;

/// Agents in one task of the census.
const TASK: usize = 16;

/// Findings are held for one agent in so many at a time, within these bounds.
const WAVE_SHARE: u64 = 1024;
const WAVE: [u64; 2] = [32, 1024];

/// The work of looking for a place for a temporary gate.
const GATE_WORK: u64 = 16;

/// A way of up to this many radii can be plugged by something that routes do not know.
const PLUGGABLE: f32 = 8.0;

/// At this share of its speed, one at the front shows that a passage is not plugged. A full door is passed at little more.
const GETTING_ON: f32 = 0.2;

impl TrafficStep<'_> {
    /// Returns the work that it took.
    pub(super) fn take_census(&mut self, budget: u64, scratch: &mut TrafficScratch) -> u64 {
        zone!("census");
        let (slots, Knowledge { census, seekers, .. }) = (self.agents.slots.end(), &mut self.traffic.known);
        census.seconds += self.step.dt;
        let is_calm = census.round > 1 && seekers.count() <= (slots / CALM_SHARE) as usize;
        let duration = if is_calm {
            (slots as f32 / CALM_RATE).clamp(SHORTEST_CENSUS, CALM_CENSUS)
        } else {
            SHORTEST_CENSUS
        };
        census.allowed = min(census.allowed + self.step.dt / duration, 1.0);
        // The crowd may have been spawned since the last census closed.
        if !census.roll.has_begun() {
            census.roll.restart(self.agents);
        }
        let (share, mut counted, mut work) = (self.traffic.known.census.allowed, 0, 0);
        let largest_wave = (u64::from(slots) / WAVE_SHARE).clamp(WAVE[0], WAVE[1]);
        while work < budget && !self.traffic.known.census.roll.is_through(self.agents, share) {
            // A few agents tell what the next will cost.
            let most = ((budget - work) * counted / work.max(1)).clamp(2, 8 * counted + 2).min(largest_wave);
            work += self.traffic.known.census.roll.call(
                self.agents,
                share,
                [most, budget - work],
                &mut scratch.called,
            );
            work += self.count_wave(&scratch.called, &mut scratch.findings);
            counted += scratch.called.len() as u64;
        }
        if share >= 1.0 && self.traffic.known.census.roll.is_through(self.agents, share) {
            self.close_census();
        }
        work
    }

    /// Returns the work that it took.
    fn count_wave(&mut self, slots: &[u32], findings: &mut Vec<Findings>) -> u64 {
        let (known, tasks) = (&self.traffic.known, slots.len().div_ceil(TASK));
        findings.resize_with(findings.len().max(tasks), Findings::default);
        let scene = self.scene();
        let seeking =
            (self.planner == Planner::Throng).then_some((&self.traffic.table.lanes[..], known.census.round));
        (findings.par_iter_mut().zip(slots.par_chunks(TASK)))
            .with_min_len(if self.step.parallel { 1 } else { usize::MAX })
            .for_each(|(findings, slots)| findings.count((&scene, self.obstacles), slots, seeking));
        for (findings, slots) in findings.iter().zip(slots.chunks(TASK)) {
            self.traffic.known.census.roll.put_back(&slots[findings.counted..]);
        }
        findings[..tasks].iter_mut().map(|findings| self.take_in(findings)).sum()
    }

    /// Returns the work of finding them and of this.
    fn take_in(&mut self, findings: &mut Findings) -> u64 {
        let (known, mut work) = (&mut self.traffic.known, u64::from(findings.work) + 1);
        known.ledger.prefetch(&findings.visits);
        findings.visits.drain(..).for_each(|visit| known.enter(Book::Counting, &visit, 1.0));
        known.seekers.note(findings.seekers.drain(..), self.agents.len());
        findings.standing.drain(..).for_each(|(slot, standing)| known.standers.note(slot, standing));
        for [tile, area_mask] in findings.unsurveyed.drain(..) {
            known.gates.request_survey(self.nav, tile, area_mask);
        }
        for (row, notice) in findings.notices.drain(..) {
            work += self.follow_up(row as usize, notice);
        }
        for (row, corners) in findings.routes.drain(..) {
            self.divert(row as usize, &corners);
        }
        work
    }

    fn follow_up(&mut self, row: usize, notice: Notice) -> u64 {
        let (known, nav, body) = (&mut self.traffic.known, self.nav, &self.agents.bodies[row]);
        let query = self.agents.query(nav, row);
        let (filter, own_layers) = (query.filter(), query.profile.template.layers);
        let mut add_across = |at, ahead: Vec3, widest: f32| {
            let number = known.gates.add_across(nav, at, ahead.cross(body.up()), widest, filter)?;
            known.forget_removed_gates();
            Some(Passage::Gate(number))
        };
        match notice {
            Notice::Bound(Progress { passage, is_forward, walk, pace, stalled }) => {
                let stream = known.ledger.stream(Book::Counting, passage, is_forward, own_layers);
                let [count, walks, paces] = stream.walkers;
                stream.walkers = [count + 1.0, walks + walk, paces + pace];
                match stalled.filter(|_| stream.held != MOVING) {
                    Some(seconds) if seconds > HELD_AFTER => stream.held = max(stream.held, seconds),
                    Some(_) if pace > GETTING_ON => stream.held = MOVING,
                    _ => {}
                }
                return 0;
            }
            Notice::Turn(at, outward) => {
                if let Ok(at) = nav.locate(at, filter)
                    && let Some(number) = known.gates.add_spur(nav, at, outward, filter)
                {
                    known.forget_removed_gates();
                    known.ledger.stream(Book::Counting, Passage::Gate(number), true, own_layers);
                }
            }
            Notice::Stuck(at, ahead) => {
                if let Some(gate) = add_across(at, ahead, body.radius() * PLUGGABLE) {
                    known.ledger.stream(Book::Counting, gate, true, own_layers);
                }
            }
            Notice::Blocked(obstruction) => {
                let Some(gate) = add_across(obstruction.at, obstruction.ahead, f32::INFINITY) else {
                    return GATE_WORK;
                };
                for is_forward in [false, true] {
                    let stream = known.ledger.stream(Book::Counting, gate, is_forward, obstruction.layers);
                    stream.blocked = max(stream.blocked, obstruction.seconds);
                }
            }
        }
        GATE_WORK
    }

    fn close_census(&mut self) {
        let known = &mut self.traffic.known;
        let census = &mut known.census;
        known.ledger.close(&mut known.gates, census.seconds);
        for slot in census.roll.left_over().filter(|&slot| self.agents.slots.row_in(slot).is_none()) {
            if known.standers.standing(slot) != 0 {
                known.standers.note(slot, 0);
            }
        }
        census.roll.restart(self.agents);
        (census.round, census.seconds, census.allowed) = (census.round + 1, 0.0, 0.0);
        known.seekers.close_census();
        known.forget_removed_gates();
    }
}
