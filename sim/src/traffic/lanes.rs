//! The pass that gives each agent a course, about four times a second and for a share of the rows on each step.

use super::scene::Scene;
use super::signals::{Report, Signals};
use super::steering::{Course, TrafficRows, TrafficTable, period};
use super::turn::Turn;
use crate::base::chunks::{self, CHUNK, PerChunk};
use crate::base::clock::Step;

/// A course holds for one more turn for each so many leads to the gate, up to the second number.
const LEADS_PER_TURN: f32 = 4.0;
const MOST_TURNS: u32 = 4;

/// Within this many body widths of a busy doorway, an agent is in its queue.
const QUEUE_REACH: f32 = 16.0;

/// Rows that take their turn together.
const BLOCK: usize = 16;

/// What one chunk's task reports.
#[derive(Default)]
pub(super) struct Turns {
    /// Whether one of those whose turn it was heeds traffic.
    pub is_heeded: bool,
    pub reports: Vec<Report>,
    /// The rows of those who walk away from their corners.
    pub past_corners: Vec<u32>,
}

pub(super) fn choose(
    table: &mut TrafficTable,
    scene: &Scene<'_>,
    signals: &Signals,
    turns: &mut Vec<Turns>,
    step: Step,
) {
    let len = scene.agents.len();
    let tasks = (table.rows(), PerChunk::new(turns, len));
    chunks::for_each(len, tasks, step.parallel, |first, (rows, turns)| {
        turns.own().take_all(rows, first, scene, signals, step);
    });
}

impl Turns {
    fn take_all(
        &mut self,
        mut rows: TrafficRows<'_>,
        first: usize,
        scene: &Scene<'_>,
        signals: &Signals,
        step: Step,
    ) {
        let (end, period) = (scene.agents.len().min(first + CHUNK), period(step));
        let blocks = (first..end).step_by(BLOCK).filter(|&block| step.is_turn_of(block / BLOCK, period));
        self.is_heeded = false;
        for row in blocks.flat_map(|block| block..end.min(block + BLOCK)) {
            let own = rows.row(row - first);
            // Sleepers do not walk, and are quicker to tell.
            let walker = scene.agents.sleeps[row].is_active().then(|| scene.walker(row)).flatten();
            let Some(walker) = walker.filter(|walker| walker.profile.heeds_traffic()) else {
                own.steering.follow_route();
                continue;
            };
            self.is_heeded = true;
            let turn = Turn { scene, signals, walker, row, lane: own.lane, reports: &mut self.reports, step };
            let Some(course) = turn.take() else { continue };
            if matches!(course, Course::Lane(way) if way.dot(walker.route.corner() - walker.body.foot()) < 0.0)
            {
                self.past_corners.push(row as u32);
            }
            own.steering.set_course(course, walker.body.up());
        }
    }
}

impl Turn<'_> {
    /// `None` keeps the course that it has.
    #[inline(always)]
    fn take(mut self) -> Option<Course> {
        self.lane.until_change = self.lane.until_change.saturating_sub(1);
        self.lane.until_look = self.lane.until_look.saturating_sub(1);
        let mut approach = self.lane.gate().and_then(|gate| self.approach(gate));
        let passed = approach.filter(|approach| !self.is_ahead(approach));
        if let Some(way) = passed.and_then(|passed| self.way_out(&passed)) {
            return Some(Course::Lane(way));
        }
        let (old, must_look) = (self.lane.gate(), passed.is_some() || self.lane.until_look == 0);
        if must_look {
            approach = self.look();
        }
        let Some((gate, approach)) = self.lane.gate().zip(approach) else {
            return Some(self.way_to_link().map_or(Course::Route, Course::Lane));
        };
        if approach.width < self.walker.diameter() {
            return Some(self.obey_signal(gate, &approach));
        }
        // The further off the gate is, the longer a course holds.
        let turns = ((approach.distance() / (self.lead() * LEADS_PER_TURN)) as u32).clamp(1, MOST_TURNS);
        if !must_look && u32::from(self.lane.until_look) % (1 << turns.ilog2()) != 0 {
            return None;
        }
        let Some(band) = self.band(&approach) else { return Some(Course::Route) };
        if band.needed == 0.0
            && band.opposed == 0.0
            && approach.distance() < self.walker.diameter() * QUEUE_REACH
        {
            return Some(Course::Queue);
        }
        // In a turn a stream drifts inward, so its places are not renewed on the way unless it is hemmed in.
        if must_look || band.opposed > 0.0 {
            self.take_place(&approach, &band, old != Some(gate));
        }
        Some(self.way_to(&approach, &band).map_or(Course::Route, Course::Lane))
    }
}
