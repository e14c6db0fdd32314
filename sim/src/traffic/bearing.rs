//! Where no gate tells them a side, walkers bear away before they meet a stream or a gridlock.
//!
//! About twice a second, every walker adds its direction to a cell of a coarse grid, and then reads the cells ahead.
//! Each step does a share of the one or of the other.

use std::ops::Range;

use glam::Vec3;

use super::flow_grid::{Entry, FlowGrid};
use super::steering::{Lane, Steering, TrafficTable};
use crate::agents::{AgentBody, Agents, Profile, Profiles, Traits};
use crate::base::archive::Archive;
use crate::base::chunks::{self, PerChunk};
use crate::base::clock::Step;
use crate::base::frame::Frame;
use crate::base::math::{max, min};
use crate::base::profiler::zone;
use crate::routing::Route;

/// A crowd is not split into shares of fewer rows than this.
const LEAST_SHARE: usize = 512;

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
}

/// A walker as the grid sees it, in its own plane.
struct Sample {
    position: Vec3,
    direction: Vec3,
    /// Metres to its corner.
    distance: f32,
    class: u64,
}

/// Only agents that would avoid each other share cells.
#[inline(always)]
pub(super) fn class_of(body: &AgentBody, profile: &Profile) -> Option<u64> {
    let class = profile.stream_class?;
    let with_axis = |class: u64, axis: f32| class.rotate_left(21) ^ u64::from(axis.to_bits());
    Some(if body.is(Traits::TILTED) {
        body.up().to_array().into_iter().fold(class, with_axis)
    } else {
        class
    })
}

#[inline(always)]
fn sample(body: &AgentBody, route: &Route, profiles: &Profiles) -> Option<Sample> {
    let counts = route.is_walking() && !body.is_overridden() && !body.is(Traits::FLIES | Traits::ON_LINK);
    let class = class_of(body, profiles.get(body.profile())).filter(|_| counts)?;
    let (mut position, mut ahead) = (body.foot(), route.corner() - body.foot());
    if body.is(Traits::TILTED) {
        let frame = Frame::new(body.up());
        (position, ahead) = (frame.to_local(position), frame.to_local(ahead));
    }
    let distance = (ahead.x * ahead.x + ahead.z * ahead.z).sqrt();
    Some(Sample { position, direction: ahead / max(distance, 1e-6), distance, class })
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
            self.count(share(place), steerings, agents, routes, counts, step);
        }
        // Reading begins as soon as counting has ended, as the grid ages.
        let Some(rows) = (place + 1).checked_sub(shares).filter(|&index| index < shares).map(share) else {
            return;
        };
        let (len, sleeps) = (rows.len(), &agents.sleeps[rows.clone()]);
        let lanes = &lanes[rows.clone()];
        let rows = (sleeps, &agents.bodies[rows.clone()], &routes[rows.clone()], &mut steerings[rows]);
        chunks::for_each(len, rows, step.parallel, |first, (sleeps, bodies, routes, steerings)| {
            let rows = sleeps.iter().zip(bodies).zip(routes).zip(steerings).zip(&lanes[first..]);
            for ((((sleep, body), route), steering), &lane) in rows {
                if sleep.is_active() || !steering.is_blank() {
                    // Some of the old bias stays, so that it does not flick.
                    let blend = sample(body, route, &agents.profiles).map_or(0.0, |walker| {
                        (steering.bias + self.wanted_bias(*steering, lane, &walker) * step.hand) * 0.5
                    });
                    steering.bias = if blend.abs() > 0.02 { blend } else { 0.0 };
                }
            }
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
        // Sleepers do not walk, and are quicker to tell.
        let walker = |row: usize| {
            agents.sleeps[row]
                .is_active()
                .then(|| sample(&agents.bodies[row], &routes[row], &agents.profiles))?
        };
        let height = |row: usize| agents.profiles.get(agents.bodies[row].profile()).settings.height;
        if self.grid.side() == 0.0 {
            let Some(first) = rows.clone().find(|&row| walker(row).is_some()) else { return };
            self.grid.clear(agents.bodies[first].radius() * CELL, height(first));
        }
        let tasks = (&steerings[rows.clone()], PerChunk::at_least(counts, rows.len()));
        chunks::for_each(rows.len(), tasks, step.parallel, |first, (steerings, count)| {
            let count = count.own();
            (count.millimetres, count.lowest) = (0, f32::INFINITY);
            for (row, steering) in (rows.start + first..).zip(steerings) {
                let Some(walker) = walker(row) else { continue };
                let body = &agents.bodies[row];
                count.millimetres += (body.radius() * 1e3) as u64;
                count.lowest = min(count.lowest, height(row));
                let (way, turned) =
                    (steering.heading(walker.direction, Vec3::Y), steering.turn(walker.direction, Vec3::Y));
                let progress = agents.velocities[row].dot(agents.intents[row].velocity);
                let briskness = min(progress / max(body.speed() * body.speed(), 1e-6), 1.0);
                let slow = if steering.waits() { 0.0 } else { (1.0 - briskness / BRISK).clamp(0.0, 1.0) };
                let amounts = [turned.x, turned.z, slow, way.x * slow, way.z * slow];
                count.entries.push(self.grid.entry(walker.position, walker.class, amounts));
            }
        });
        for count in counts.iter_mut().filter(|count| !count.entries.is_empty()) {
            self.lowest = if self.count == 0 { count.lowest } else { min(self.lowest, count.lowest) };
            (self.count, self.millimetres) =
                (self.count + count.entries.len() as u64, self.millimetres + count.millimetres);
            count.entries.drain(..).for_each(|entry| self.grid.add(&entry));
        }
    }

    #[inline(always)]
    fn wanted_bias(&self, steering: Steering, lane: Lane, walker: &Sample) -> f32 {
        if !steering.bears_away() {
            return 0.0;
        }
        let direction = steering.heading(walker.direction, Vec3::Y);
        let (oncoming, gridlock) = self.look_ahead(walker, direction);
        // Bearing away from a stream that keeps to the other side would only leave a strip of the gate empty.
        let oncoming = if lane.is_on_own_side() { 0.0 } else { oncoming };
        max(min(oncoming * PASSING, SHARPEST_PASSING), min(gridlock * CIRCLING, SHARPEST_CIRCLING))
    }

    /// How many come along `direction` and how many are in gridlock there, as far as the walker goes that way.
    #[inline(always)]
    fn look_ahead(&self, walker: &Sample, direction: Vec3) -> (f32, f32) {
        let side = self.grid.side();
        let along = |x: f32, z: f32| x * direction.x + z * direction.z;
        let (mut oncoming, mut gridlock) = (0.0, 0.0);
        for metres in SAMPLES.iter().map(|cells| cells * side).take_while(|&metres| metres < walker.distance)
        {
            let [flow_x, flow_z, held_up, x, z] =
                self.grid.shared(walker.position + direction * metres, walker.class);
            oncoming += max(-along(flow_x, flow_z) - STRAGGLERS, 0.0);
            // A stream that all comes one way is no gridlock.
            let agreement = max(along(x, z), (x * x + z * z).sqrt() * 0.5);
            gridlock += max(held_up * CROSSING - agreement * 0.5, 0.0);
        }
        (oncoming, gridlock)
    }
}
