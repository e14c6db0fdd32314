//! Where no gate tells them a side, walkers bear away before they meet a stream or a gridlock.
//!
//! About twice a second, every walker adds its direction to a cell of a coarse grid, and then reads the cells ahead.
//! Each step does a share of the one or of the other.

use std::ops::Range;

use wide::{f32x4, u32x4};

use super::flow_grid::{Entry, Flow, FlowGrid, Points};
use super::steering::{FourSteerings, Lane, Steering, TrafficTable};
use crate::agents::{AgentBody, Agents, Profile, Traits};
use crate::base::archive::Archive;
use crate::base::chunks::{self, CHUNK, PerChunk, Shortlist};
use crate::base::clock::Step;
use crate::base::frame::Frame;
use crate::base::math::{hash64, min};
use crate::base::profiler::zone;
use crate::base::simd::{gather, gather_four, mask};
use crate::routing::Route;

/// A crowd is not split into shares of fewer rows than this.
const LEAST_SHARE: usize = 512;

/// Entries are held for one row in so many at a time, and for at least so many chunks.
const WAVE_SHARE: usize = 64;
const LEAST_WAVE: usize = 2;

/// The side of a cell, in mean radii.
const CELL: f32 = 5.0;

/// How many cells ahead a walker looks.
const SAMPLES: [f32; 5] = [1.0, 2.5, 4.5, 7.0, 10.0];

/// A cell with no more oncoming walkers than this is left to ordinary avoidance.
const STRAGGLERS: f32 = 1.0;

/// The bias for each further oncoming walker, and at most.
const PASSING: f32 = 0.3;
const SHARPEST_PASSING: f32 = 0.8;

/// Walkers count as held up below this share of their top speed.
const BRISK: f32 = 0.6;

/// A cell's gridlock is its held-up walkers, less those who go the reader's way. This is the weight of one who crosses.
const CROSSING: f32 = 0.3;

/// The bias round a gridlock for each walker in it, and at most. Everyone circling one way unwinds it.
const CIRCLING: f32 = 1.8;
const SHARPEST_CIRCLING: f32 = 2.0;

#[derive(Default)]
pub(super) struct Bearings {
    grid: FlowGrid,
    /// Of those counted so far, which size the next grid: how many, their radii in millimetres, and the least height.
    count: u64,
    millimetres: u64,
    lowest: f32,
}

/// The walkers of one chunk.
#[derive(Default)]
pub(super) struct Count {
    entries: Vec<Entry>,
    millimetres: u64,
    lowest: f32,
}

impl Count {
    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.entries.capacity() * size_of::<Entry>()
    }

    /// Lists the walkers among the rows from `first`.
    #[inline(always)]
    fn take(
        &mut self,
        first: usize,
        steerings: &[Steering],
        agents: &Agents,
        routes: &[Route],
        grid: &FlowGrid,
    ) {
        let mut walkers = Shortlist::new();
        (0..steerings.len())
            .for_each(|index| walkers.push_if(index, is_walker(agents, routes, first + index)));
        (self.millimetres, self.lowest) = (0, f32::INFINITY);
        for row in walkers.iter().map(|index| first + index) {
            self.millimetres += u64::from((agents.bodies[row].radius() * 1e3) as u32);
            self.lowest = min(self.lowest, height(agents, row));
        }
        for (indices, count) in walkers.by_four() {
            let (four, rows) =
                (FourSteerings::new(|lane| steerings[indices[lane]]), indices.map(|index| first + index));
            let Walkers { positions, directions: [x, _, z], classes, .. } =
                Walkers::new(agents, routes, rows);
            let progress =
                gather(|lane| agents.velocities[rows[lane]].dot(agents.intents[rows[lane]].velocity));
            let speed = gather(|lane| agents.bodies[rows[lane]].speed());
            let slowness = f32x4::ONE - progress / (speed * speed).fast_max(f32x4::splat(1e-6)) / BRISK;
            let held_up = slowness.fast_max(f32x4::ZERO).fast_min(f32x4::ONE) & !four.wait();
            let [way_x, way_z] = four.headings([x, z]);
            let flow =
                Flow { direction: four.turn([x, z]), held_up, held_way: [way_x * held_up, way_z * held_up] };
            self.entries.extend(grid.entries(positions, classes, &flow));
            self.entries.truncate(self.entries.len() - 4 + count);
        }
    }
}

#[inline(always)]
fn height(agents: &Agents, row: usize) -> f32 {
    agents.profiles.get(agents.bodies[row].profile()).settings.height
}

/// Only agents that would avoid each other share cells.
#[inline(always)]
pub(super) fn class_of(body: &AgentBody, profile: &Profile) -> Option<u32> {
    let mut class = profile.stream_class?;
    if body.is(Traits::TILTED) {
        let with_axis = |class: u64, axis: f32| class.rotate_left(21) ^ u64::from(axis.to_bits());
        class = body.up().to_array().into_iter().fold(class, with_axis);
    }
    Some((hash64(class) >> 32) as u32)
}

/// Whether the grid counts it.
#[inline(always)]
fn is_walker(agents: &Agents, routes: &[Route], row: usize) -> bool {
    // Sleepers do not walk, and are quicker to tell.
    agents.sleeps[row].is_active() && {
        let body = &agents.bodies[row];
        routes[row].is_walking()
            & !body.is_overridden()
            & !body.is(Traits::FLIES | Traits::ON_LINK)
            & agents.profiles.get(body.profile()).stream_class.is_some()
    }
}

/// Four walkers as the grid sees them, each in its own plane.
struct Walkers {
    positions: Points,
    directions: Points,
    /// Metres to their corners.
    distances: f32x4,
    classes: u32x4,
}

impl Walkers {
    #[inline(always)]
    fn new(agents: &Agents, routes: &[Route], rows: [usize; 4]) -> Self {
        let (mut positions, mut aheads, mut classes) = ([[0.0; 4]; 4], [[0.0; 4]; 4], [0; 4]);
        for (lane, row) in rows.into_iter().enumerate() {
            let body = &agents.bodies[row];
            let (mut position, mut corner) = (body.foot(), routes[row].corner());
            if body.is(Traits::TILTED) {
                let frame = Frame::new(body.up());
                (position, corner) = (frame.to_local(position), frame.to_local(corner));
            }
            (positions[lane], aheads[lane]) = (position.extend(0.0).into(), corner.extend(0.0).into());
            classes[lane] = class_of(body, agents.profiles.get(body.profile())).unwrap_or(0);
        }
        let ([x, y, z, _], corners) = (gather_four(|lane| positions[lane]), gather_four(|lane| aheads[lane]));
        let ahead = [corners[0] - x, corners[1] - y, corners[2] - z];
        let distances = (ahead[0] * ahead[0] + ahead[2] * ahead[2]).sqrt();
        let length = distances.fast_max(f32x4::splat(1e-6));
        let directions = [ahead[0] / length, ahead[1] / length, ahead[2] / length];
        Self { positions: [x, y, z], directions, distances, classes: classes.into() }
    }
}

/// Ticks from one grid to the next. It is counted in the first half of them.
fn period(step: Step) -> u32 {
    step.turn_period() * 4
}

pub(super) fn grid_seconds(step: Step) -> f32 {
    period(step) as f32 * step.dt
}

impl Bearings {
    /// The grid and how many came before it, in the half of its life in which it is sure to be whole.
    pub fn whole_grid(&self, step: Step) -> Option<(&FlowGrid, u32)> {
        let (tick, period) = (step.tick as u32, period(step));
        (tick % period >= period / 2 && self.grid.side() > 0.0).then_some((&self.grid, tick / period))
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.grid.copy_from(&source.grid);
        (self.count, self.millimetres, self.lowest) = (source.count, source.millimetres, source.lowest);
    }

    pub fn memory_bytes(&self) -> usize {
        self.grid.memory_bytes()
    }

    pub fn archive(&mut self, archive: &mut Archive<'_>) {
        self.grid.archive(archive);
        archive.value("flow.walkers", &mut self.count);
        archive.value("flow.millimetres", &mut self.millimetres);
        archive.value("flow.lowest", &mut self.lowest);
    }

    pub fn is_sound(&self) -> bool {
        self.grid.is_sound() && self.count < 1 << 56 && self.millimetres < 1 << 60
    }

    pub fn advance(
        &mut self,
        TrafficTable { steerings, lanes }: &mut TrafficTable,
        agents: &Agents,
        routes: &[Route],
        counts: &mut Vec<Count>,
        step: Step,
    ) {
        zone!("bearings");
        let period = period(step) as usize;
        let (place, shares) =
            (step.tick as usize % period, agents.len().div_ceil(LEAST_SHARE).clamp(1, period / 2));
        let share = |index: usize| agents.len() * index / shares..agents.len() * (index + 1) / shares;
        if place == 0 {
            let radius = self.millimetres.checked_div(self.count).map_or(0, |mean| mean.max(1));
            self.grid.clear(radius as f32 * 1e-3 * CELL, self.lowest);
            (self.count, self.millimetres) = (0, 0);
        }
        if place < shares {
            let (rows, wave) = (share(place), (agents.len() / (WAVE_SHARE * CHUNK)).max(LEAST_WAVE) * CHUNK);
            for first in rows.clone().step_by(wave) {
                self.count(first..rows.end.min(first + wave), steerings, agents, routes, counts, step);
            }
        }
        // Reading begins as soon as counting has ended, as the grid ages.
        let Some(rows) = (place + 1).checked_sub(shares).filter(|&index| index < shares).map(share) else {
            return;
        };
        let tasks = (&mut steerings[rows.clone()], &lanes[rows.clone()]);
        chunks::for_each(rows.len(), tasks, step.parallel, |first, own| {
            step.simd.run(
                #[inline(always)]
                || self.bear_away(rows.start + first, own, agents, routes, step.hand),
            );
        });
    }

    fn count(
        &mut self,
        rows: Range<usize>,
        steerings: &[Steering],
        agents: &Agents,
        routes: &[Route],
        counts: &mut Vec<Count>,
        step: Step,
    ) {
        if self.grid.side() == 0.0 {
            let Some(first) = rows.clone().find(|&row| is_walker(agents, routes, row)) else { return };
            self.grid.clear(agents.bodies[first].radius() * CELL, height(agents, first));
        }
        let tasks = (&steerings[rows.clone()], PerChunk::at_least(counts, rows.len()));
        chunks::for_each(rows.len(), tasks, step.parallel, |first, (steerings, count)| {
            step.simd.run(
                #[inline(always)]
                || count.own().take(rows.start + first, steerings, agents, routes, &self.grid),
            );
        });
        for count in counts.iter_mut().filter(|count| !count.entries.is_empty()) {
            self.lowest = if self.count == 0 { count.lowest } else { min(self.lowest, count.lowest) };
            (self.count, self.millimetres) =
                (self.count + count.entries.len() as u64, self.millimetres + count.millimetres);
            step.simd.run(
                #[inline(always)]
                || {
                    for entry in count.entries.drain(..) {
                        self.grid.add(&entry);
                    }
                },
            );
        }
    }

    /// Gives the rows from `first` their biases.
    #[inline(always)]
    fn bear_away(
        &self,
        first: usize,
        (steerings, lanes): (&mut [Steering], &[Lane]),
        agents: &Agents,
        routes: &[Route],
        hand: f32,
    ) {
        let mut walkers = Shortlist::new();
        for (index, steering) in steerings.iter_mut().enumerate() {
            let is_walker = is_walker(agents, routes, first + index);
            walkers.push_if(index, is_walker);
            if !is_walker && !steering.is_blank() {
                steering.bias = 0.0;
            }
        }
        for (indices, _) in walkers.by_four() {
            let four = FourSteerings::new(|lane| steerings[indices[lane]]);
            let walkers = Walkers::new(agents, routes, indices.map(|index| first + index));
            let wanted = self.wanted_bias(four, &walkers, mask(|lane| lanes[indices[lane]].is_on_own_side()));
            // Some of the old bias stays, so that it does not flick.
            let blend = (four.bias + (wanted & four.bear_away()) * hand) * 0.5;
            for (index, blend) in indices.into_iter().zip(blend.to_array()) {
                steerings[index].bias = if blend.abs() > 0.02 { blend } else { 0.0 };
            }
        }
    }

    /// From how many come the other way and how many are in gridlock, as far as each goes its present way.
    #[inline(always)]
    fn wanted_bias(&self, steerings: FourSteerings, walkers: &Walkers, on_own_side: f32x4) -> f32x4 {
        let ([x, y, z], [to_x, to_y, to_z], zero) = (walkers.positions, walkers.directions, f32x4::ZERO);
        let ([way_x, way_z], way_y) =
            (steerings.headings([to_x, to_z]), steerings.lanes()[0].select(zero, to_y));
        let along = |[x, z]: [f32x4; 2]| x * way_x + z * way_z;
        let (mut oncoming, mut gridlock) = (zero, zero);
        for cells in SAMPLES {
            let metres = f32x4::splat(cells * self.grid.side());
            let points = [x + way_x * metres, y + way_y * metres, z + way_z * metres];
            let Flow { direction, held_up, held_way: held_way @ [held_x, held_z] } =
                self.grid.at(points, walkers.classes);
            let is_before_corner = metres.simd_lt(walkers.distances);
            oncoming += (-along(direction) - STRAGGLERS).fast_max(zero) & is_before_corner;
            // A stream that all comes one way is no gridlock.
            let agreement = along(held_way).fast_max((held_x * held_x + held_z * held_z).sqrt() * 0.5);
            gridlock += (held_up * CROSSING - agreement * 0.5).fast_max(zero) & is_before_corner;
        }
        // Bearing away from a stream that keeps to the other side would only leave a strip of the gate empty.
        let passing = (oncoming * PASSING).fast_min(f32x4::splat(SHARPEST_PASSING)) & !on_own_side;
        passing.fast_max((gridlock * CIRCLING).fast_min(f32x4::splat(SHARPEST_CIRCLING)))
    }
}
