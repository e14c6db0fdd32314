//! Keeping the grid of flow: about twice a second, every walker adds its direction to a cell. Each step counts a share.

use std::ops::Range;

use wide::{f32x4, u32x4};

use super::flow_grid::{Entry, Flow, FlowGrid, Points};
use super::steering::{FourSteerings, Steering};
use crate::agents::{AgentBody, Agents, Profile, Traits};
use crate::base::archive::Archive;
use crate::base::chunks::{self, CHUNK, PerChunk, Shortlist};
use crate::base::clock::Step;
use crate::base::frame::Frame;
use crate::base::math::{hash64, min};
use crate::base::profiler::zone;
use crate::base::simd::{gather, gather_four};
use crate::routing::Route;

/// A crowd is not split into shares of fewer rows than this.
const LEAST_SHARE: usize = 512;

/// Entries are held for one row in so many at a time, and for at least a chunk.
const WAVE_SHARE: usize = 64;

/// The side of a cell, in mean radii.
const CELL: f32 = 5.0;

/// Walkers count as held up below this share of their top speed.
const BRISK: f32 = 0.6;

#[derive(Default)]
pub(super) struct Flows {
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
pub(super) fn is_walker(agents: &Agents, routes: &[Route], row: usize) -> bool {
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
pub(super) struct Walkers {
    pub positions: Points,
    pub directions: Points,
    /// Metres to their corners.
    pub distances: f32x4,
    pub classes: u32x4,
}

impl Walkers {
    #[inline(always)]
    pub fn new(agents: &Agents, routes: &[Route], rows: [usize; 4]) -> Self {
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

/// How a crowd is split over the steps of a period.
struct Shares {
    len: usize,
    count: usize,
    /// Of this step in the period.
    place: usize,
}

impl Shares {
    fn new(len: usize, step: Step) -> Self {
        let period = period(step) as usize;
        Self {
            len,
            count: len.div_ceil(LEAST_SHARE).clamp(1, period / 2),
            place: step.tick as usize % period,
        }
    }

    fn rows(&self, share: usize) -> Option<Range<usize>> {
        (share < self.count).then(|| self.len * share / self.count..self.len * (share + 1) / self.count)
    }
}

impl Flows {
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

    /// The grid and the rows whose turn it is to read it. That begins as soon as counting has ended, as the grid ages.
    pub fn readers(&self, len: usize, step: Step) -> Option<(&FlowGrid, Range<usize>)> {
        let shares = Shares::new(len, step);
        Some((&self.grid, shares.rows((shares.place + 1).checked_sub(shares.count)?)?))
    }

    /// Counts this step's share of the crowd.
    pub fn advance(
        &mut self,
        steerings: &[Steering],
        agents: &Agents,
        routes: &[Route],
        counts: &mut Vec<Count>,
        step: Step,
    ) {
        zone!("flows");
        let shares = Shares::new(agents.len(), step);
        if shares.place == 0 {
            let radius = self.millimetres.checked_div(self.count).map_or(0, |mean| mean.max(1));
            self.grid.clear(radius as f32 * 1e-3 * CELL, self.lowest);
            (self.count, self.millimetres) = (0, 0);
        }
        if let Some(rows) = shares.rows(shares.place) {
            let wave = (agents.len() / (WAVE_SHARE * CHUNK)).max(1) * CHUNK;
            for first in rows.clone().step_by(wave) {
                self.count(first..rows.end.min(first + wave), steerings, agents, routes, counts, step);
            }
        }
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
}
