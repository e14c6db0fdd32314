//! The pass that gives each agent a course, about four times a second and for a share of the rows on each step.

use prefetch_index::prefetch_index;

use super::approach::Approach;
use super::bypass::grids_per_look;
use super::flow_grid::FlowGrid;
use super::lane::{Note, period, turn_seconds};
use super::scene::Scene;
use super::signals::{Report, Signals};
use super::steering::Course;
use super::table::{TrafficRows, TrafficTable};
use super::turn::Turn;
use crate::base::chunks::{self, CHUNK, PerChunk, Shortlist};
use crate::base::clock::Step;
use crate::base::profiler::zone;

/// A course holds for one more turn for each so many leads to the gate, up to the second number. One turn in that many
/// is a full one.
const LEADS_PER_TURN: f32 = 4.0;
const MOST_TURNS: u32 = 4;

/// Within this many body widths of a busy doorway, an agent is in its queue.
const QUEUE_REACH: f32 = 16.0;

/// Within this many body widths of a gate, it keeps to its lane whatever heap is there.
const LANE_REACH: f32 = 24.0;

/// Within the second of these body widths of a gate that is narrower than the first, spreading would fill the way out.
const NARROWS: [f32; 2] = [16.0, 50.0];

/// A stream that needs this many body widths is broad: the cells of the grid of flow tell its sides apart.
const BROAD: f32 = 5.0;

/// Rows that take their turn together.
const BLOCK: usize = 16;

/// What one chunk's task reports.
#[derive(Default)]
pub(super) struct Turns {
    /// Whether one of those whose turn it was heeds traffic.
    pub is_heeded: bool,
    pub reports: Vec<Report>,
    /// Those of the chunk who walk away from their corners.
    pub past_corners: Vec<u8>,
}

pub(super) fn choose(
    table: &mut TrafficTable,
    scene: &Scene<'_>,
    signals: &Signals,
    flow: Option<(&FlowGrid, u32)>,
    turns: &mut Vec<Turns>,
    step: Step,
) {
    let len = scene.agents.len();
    let tasks = (table.rows(), PerChunk::new(turns, len));
    chunks::for_each(len, tasks, step.parallel, |first, (rows, turns)| {
        zone!("lanes task");
        step.simd.run(
            #[inline(always)]
            || turns.own().take_all(rows, first, scene, signals, flow, step),
        );
    });
}

impl Turns {
    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.reports.capacity() * size_of::<Report>() + self.past_corners.capacity()
    }

    #[inline(always)]
    fn take_all(
        &mut self,
        mut rows: TrafficRows<'_>,
        first: usize,
        scene: &Scene<'_>,
        signals: &Signals,
        flow: Option<(&FlowGrid, u32)>,
        step: Step,
    ) {
        let (end, period) = (scene.agents.len().min(first + CHUNK), period(step));
        let blocks = (first..end).step_by(BLOCK).filter(|&block| step.is_turn_of(block / BLOCK, period));
        self.is_heeded = false;
        // The same blocks of the next chunk are due too, and lie too far apart for the processor to foresee.
        for row in blocks.clone().flat_map(|block| [block, block + BLOCK / 2, block + BLOCK - 1]) {
            prefetch_index(&*rows.lanes, row - first + CHUNK);
            prefetch_index(&scene.agents.ids, row + CHUNK);
        }
        let mut due = Shortlist::new();
        for row in blocks.flat_map(|block| block..end.min(block + BLOCK)) {
            let lane = &mut rows.lanes[row - first];
            lane.count_turn();
            let is_full_turn = turn_number(scene.agents.ids[row].0.slot, step).is_multiple_of(MOST_TURNS);
            let holds = lane.is(Note::Holds) & (lane.until_look > 0) & !is_full_turn;
            self.is_heeded |= holds;
            due.push_if(row - first, !holds);
        }
        let due = due.iter().map(|index| first + index);
        // Each of these loops asks for what the next one reads.
        for row in due.clone() {
            scene.prefetch(row);
            prefetch_index(&*rows.steerings, row - first);
            prefetch_index(&scene.agents.clearances, row);
        }
        let gates = due.clone().filter_map(|row| Some(rows.lanes[row - first].gate()?.0));
        for gate in gates.clone() {
            scene.gates.prefetch(gate);
            scene.ledger.prefetch_gate(gate);
        }
        gates.for_each(|gate| scene.ledger.prefetch_load(gate));
        let awake = due.clone().filter(|&row| scene.agents.sleeps[row].is_active());
        let is_looking = |&row: &usize| rows.lanes[row - first].until_look == 0;
        scene.nav.prefetch(awake.clone().filter(is_looking).map(|row| scene.agents.bodies[row].polygon()));
        let reads_corners = |row: &usize| flow.is_some() || is_looking(row);
        awake.filter(reads_corners).for_each(|row| scene.routes.corner_lists[row].prefetch_ahead());
        for row in due {
            let own = rows.row(row - first);
            // Sleepers do not walk, and are quicker to tell.
            let walker = scene.agents.sleeps[row].is_active().then(|| scene.walker(row)).flatten();
            let Some(walker) = walker.filter(|walker| walker.profile.heeds_traffic()) else {
                own.steering.follow_route();
                own.lane.set(Note::Holds, false);
                continue;
            };
            self.is_heeded = true;
            let (lane, steering, reports) = (&mut *own.lane, *own.steering, &mut self.reports);
            let course = Turn { scene, signals, walker, row, lane, steering, reports, step }.take(flow);
            course.into_iter().for_each(|course| own.steering.set_course(course, walker.body.up()));
            let to_corner = walker.route.corner() - walker.body.foot();
            if (matches!(course, Some(Course::Lane(_))) || own.lane.is(Note::OnBypass))
                && own.steering.heading(to_corner, walker.body.up()).dot(to_corner) < 0.0
            {
                self.past_corners.push((row - first) as u8);
            }
        }
    }
}

/// The even turns are those with a grid.
#[inline(always)]
fn turn_number(slot: u32, step: Step) -> u32 {
    (step.tick as u32 / period(step)).wrapping_add(slot << 1).wrapping_sub(1)
}

impl Turn<'_> {
    /// `None` keeps the course that it has. On every second turn it has the `flow` and that grid's number.
    #[inline(always)]
    fn take(mut self, flow: Option<(&FlowGrid, u32)>) -> Option<Course> {
        let slot = self.scene.agents.ids[self.row].0.slot;
        let was_on_bypass = self.lane.is(Note::OnBypass);
        self.lane.set(Note::OnBypass, false);
        self.lane.set(Note::Holds, false);
        let mut approach = self.lane.gate().and_then(|gate| self.approach(gate));
        let is_passed = approach.is_some_and(|approach| !self.is_ahead(&approach));
        let (old, must_look) = (self.lane.gate(), is_passed || self.lane.until_look == 0);
        if must_look {
            approach = self.look();
        }
        if let Some((number, _)) = self.lane.gate() {
            self.walker = self.walker.meeting(self.signals.largest_at(self.scene.gates, number));
        }
        self.lane.set(Note::InTheOpen, self.may_spread(approach.as_ref()));
        let is_due = |&(grid, number): &(&FlowGrid, u32)| {
            number.wrapping_add(slot) & (grids_per_look(grid, self.walker.speed(), self.step) - 1) == 0
        };
        let grid = flow.filter(is_due);
        if (grid.is_some() || was_on_bypass) && self.may_bypass(approach.as_ref()) {
            // Between two looks at the grid, it keeps to its bypass.
            let way = grid.and_then(|(grid, _)| self.bypass(grid));
            if way.is_some() || grid.is_none() {
                self.lane.set(Note::OnBypass, true);
                return way.map(Course::Lane);
            }
        }
        self.lane.set(Note::Holds, flow.is_some_and(|(grid, _)| self.course_holds(grid, approach.as_ref())));
        let Some((gate, approach)) = self.lane.gate().zip(approach) else {
            return Some(self.way_to_link().map_or(Course::Route, Course::Lane));
        };
        if self.walker.is_single_file(approach.width) {
            return Some(self.obey_signal(gate, &approach));
        }
        // The further off the gate is, the longer a course holds.
        let turns = ((approach.distance() / (self.lead() * LEADS_PER_TURN)) as u32).clamp(1, MOST_TURNS);
        if !must_look && !was_on_bypass && !turn_number(slot, self.step).is_multiple_of(1 << turns.ilog2()) {
            return None;
        }
        self.lane.set(Note::OnOwnSide, false);
        let Some(band) = self.band(&approach) else { return Some(Course::Route) };
        if band.needed == 0.0
            && band.opposed == 0.0
            && approach.distance() < self.walker.diameter() * QUEUE_REACH
        {
            return Some(Course::Queue);
        }
        let is_broad = band.needed > self.walker.diameter() * BROAD;
        let is_placed = is_broad && self.follow_rank(&approach, &band, flow.map(|(grid, _)| grid));
        // In a turn a stream drifts inward, so other places are not renewed on the way unless it is hemmed in.
        if !is_placed && (must_look || was_on_bypass || band.opposed > 0.0) {
            self.take_place(&approach, &band, old != Some(gate));
        }
        if is_broad {
            let is_within = approach.aside < band.limit && approach.distance() < approach.width;
            self.lane.set(Note::OnOwnSide, band.opposed > 0.0 && is_within);
        }
        Some(self.way_to(&approach, &band).map_or(Course::Route, Course::Lane))
    }

    /// Whether the turns up to its next full one would all leave its course as it is.
    #[inline(always)]
    fn course_holds(&self, grid: &FlowGrid, gate: Option<&Approach>) -> bool {
        let walk = self.walker.speed() * turn_seconds(self.step) * MOST_TURNS as f32;
        let is_far = |gate: &Approach| {
            !self.walker.is_single_file(gate.width)
                && gate.before > walk + self.lead()
                && gate.distance() > walk + self.lead() * LEADS_PER_TURN * MOST_TURNS as f32
        };
        gate.map_or(self.walker.corners.with_links().is_empty(), is_far)
            && grids_per_look(grid, self.walker.speed(), self.step) > 1
    }

    /// The flows of the pedestrian preset are fitted without spreading or bypasses.
    #[inline(always)]
    fn may_leave_its_line(&self) -> bool {
        self.walker.may_change_route() && !self.walker.is_person()
    }

    #[inline(always)]
    fn may_spread(&self, gate: Option<&Approach>) -> bool {
        let [narrow, near] = NARROWS.map(|widths| widths * self.walker.diameter());
        gate.is_none_or(|gate| gate.width >= narrow || gate.distance() >= near) && self.may_leave_its_line()
    }

    #[inline(always)]
    fn may_bypass(&self, gate: Option<&Approach>) -> bool {
        let body = self.walker.diameter();
        gate.is_none_or(|gate| !self.walker.is_single_file(gate.width) && gate.distance() > body * LANE_REACH)
            && self.may_leave_its_line()
    }
}
