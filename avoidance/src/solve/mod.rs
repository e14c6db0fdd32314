//! From neighbours and walls to safe velocities.

mod batch;
mod crowd;
mod encounters;
mod fallback;
mod manner;
mod members;
mod orca;
mod pedestrian;
mod plane;
mod program;
mod sightings;
mod spheres;
mod walls;

use std::cell::RefCell;

use arrayvec::ArrayVec;
use bytemuck::{Pod, Zeroable};
use prefetch_index::prefetch_index;
use rayon::prelude::*;

use crate::lanes::{Kernel, Lanes, Mask, V2, V3, dispatch, set_bits};
use crate::neighbours::{GROUP, LEAF, Layout, Neighbours};
use crate::records::{Body, FLAGS};
use crate::tasks::{Workers, zone};
use crate::{Space, Wall};
use batch::Batch;
pub(crate) use batch::Step;
use fallback::Fallback;
use members::{Members, Pack};
use plane::Planes;
use walls::LeafWalls;

/// A leaf costs the same however few in it can move. Up to so many, they are packed with those of other leaves.
const MOST_PACKED: u32 = 12;

/// What the solver chose for one slot.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(16))]
pub(crate) struct Answer {
    /// In the world's axes.
    pub velocity: [f32; 3],
    /// The flags of those beside it, [`INFEASIBLE`] and [`EXPIRY`].
    notes: u32,
}

/// The bit which says that the half-planes left no velocity, or had to give.
const INFEASIBLE: u32 = FLAGS + 1;

/// The high half of a float: one over the seconds for which the velocity is safe, rounded up.
const EXPIRY: u32 = 0xffff_0000;

impl Answer {
    #[inline]
    pub fn expiry_rate(&self) -> f32 {
        f32::from_bits(self.notes & EXPIRY)
    }

    pub fn is_infeasible(&self) -> bool {
        self.notes & INFEASIBLE != 0
    }

    #[inline]
    pub fn flags_beside(&self) -> u8 {
        self.notes as u8
    }
}

/// What lanes chose for one batch.
struct Choice<L: Lanes> {
    velocity: V3<L>,
    /// Only the low bits count.
    flags: L,
    /// The most that one step uses of its part of the gap to a neighbour, as a share.
    used: L,
    is_infeasible: L::Mask,
}

impl<L: Lanes> Choice<L> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn publish(self, answers: &mut [Answer], dt: L) {
        // Cutting off the low half takes away less than one part in 128.
        let expiry = (self.used * (L::splat(1.008) / dt)).bit_and(L::splat_bits(EXPIRY));
        let flags = self.flags.bit_and(L::splat_bits(FLAGS)).bit_or(expiry);
        let notes = L::select(self.is_infeasible, flags.bit_or(L::splat_bits(INFEASIBLE)), flags);
        L::interleave(
            [self.velocity.x, self.velocity.z, self.velocity.y, notes],
            bytemuck::cast_slice_mut(answers),
        );
    }
}

/// The walls of the agent with an index.
pub(crate) type WallLoader<'a, 'b> = &'b (dyn Fn(usize) -> &'a [Wall] + Sync);

#[derive(Default)]
struct Scratch {
    pack: Pack,
    kernels: KernelScratch,
}

#[derive(Default)]
struct KernelScratch {
    walls: LeafWalls,
    planes: Planes,
    crowd: crowd::Scratch,
    spheres: spheres::Scratch,
    fallback: Fallback,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

pub(crate) fn solve(
    layout: &Layout,
    neighbours: &Neighbours,
    load_walls: WallLoader<'_, '_>,
    step: Step,
    answers: &mut [Answer],
    workers: Workers,
) {
    answers.par_chunks_mut(GROUP).enumerate().with_min_len(workers.groups_per_task).for_each(
        |(group, answers)| {
            zone!("avoid task");
            // Taken and not borrowed, as the wall loader is the user's code and could step another solver.
            let mut scratch = SCRATCH.take();
            dispatch(
                workers.simd,
                SolveGroup { layout, neighbours, load_walls, step, group, answers, scratch: &mut scratch },
            );
            SCRATCH.set(scratch);
        },
    );
}

struct SolveGroup<'a, 'walls> {
    layout: &'a Layout,
    neighbours: &'a Neighbours,
    load_walls: WallLoader<'walls, 'a>,
    step: Step,
    group: usize,
    answers: &'a mut [Answer],
    scratch: &'a mut Scratch,
}

impl Kernel for SolveGroup<'_, '_> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn run<L: Lanes>(self) {
        self.solve::<L::Interleaved, L>();
    }
}

/// Who is solved at once.
#[derive(Clone, Copy)]
enum Task<'a> {
    Leaf(usize),
    Pack(&'a [u32]),
}

impl SolveGroup<'_, '_> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn solve<L: Lanes, P: Lanes>(mut self) {
        let (mut leaves, mut loose) = (ArrayVec::new(), ArrayVec::new());
        self.sort_out(&mut leaves, &mut loose);
        let Self { layout, neighbours, load_walls, step, answers, scratch, .. } = self;
        let Scratch { pack, kernels } = scratch;
        let tasks = leaves.iter().copied().map(Task::Leaf).chain(loose.chunks(LEAF).map(Task::Pack));
        // Walls lie all over memory, so all are asked for before the first is read.
        let mut walls = ArrayVec::<_, GROUP>::new();
        for task in tasks.clone() {
            let slots = set_bits(task.with_walls(layout)).map(|lane| task.slot(lane));
            walls.extend(slots.map(|slot| load_walls(layout.member(slot) as usize)));
        }
        walls.iter().for_each(|walls| prefetch_index(walls, 0));
        let (mut walls, mut of_pack) = (walls.iter(), [Answer::default(); LEAF]);
        for task in tasks {
            kernels.walls.clear();
            for (lane, walls) in set_bits(task.with_walls(layout)).zip(&mut walls) {
                kernels.walls.set(lane, walls);
            }
            let (members, own_answers) = match task {
                Task::Leaf(leaf) => {
                    layout.prefetch_for_solve(leaf + 2);
                    neighbours.prefetch_for_solve(layout, leaf + 1);
                    (Members::of_leaf(layout, neighbours, leaf), &mut answers[leaf * LEAF % GROUP..][..LEAF])
                }
                Task::Pack(slots) => (pack.fill(layout, neighbours, slots), &mut of_pack[..]),
            };
            for first in (0..LEAF).step_by(L::WIDTH) {
                let batch = Batch::<L>::new(layout, &members, first, step);
                let choice = match layout.space {
                    Space::Flat => solve_flat::<L, P>(&batch, kernels),
                    Space::Volume => spheres::solve(&batch, &mut kernels.spheres),
                };
                choice.publish(&mut own_answers[first..], batch.dt);
            }
            if let Task::Pack(slots) = task {
                slots.iter().zip(of_pack).for_each(|(&slot, answer)| answers[slot as usize % GROUP] = answer);
            }
        }
        kernels.fallback.solve::<L>(answers);
    }

    /// Lists the `leaves` that are solved whole. Of the others it lists the slots that can move, and answers the rest.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn sort_out(&mut self, leaves: &mut ArrayVec<usize, LEAF>, loose: &mut ArrayVec<u32, GROUP>) {
        let layout = self.layout;
        for (leaf, answers) in (self.group * LEAF..).zip(self.answers.chunks_mut(LEAF)) {
            if !self.neighbours.is_awake(leaf) {
                continue;
            }
            let movable = u32::from(layout.headers[leaf].movable);
            if layout.boxes.is_empty(leaf) {
                answers.fill(Answer::default());
            } else if layout.space == Space::Volume || movable.count_ones() > MOST_PACKED {
                leaves.push(leaf);
            } else {
                let wishes = layout.bodies[leaf * LEAF..].iter().zip(layout.leaves[leaf].wish_z.0);
                for (answer, (&Body { wish: [x, y], .. }, z)) in answers.iter_mut().zip(wishes) {
                    *answer = Answer { velocity: [x, z, y], notes: 0 };
                }
                loose.extend(set_bits(movable).map(|lane| (leaf * LEAF + lane) as u32));
            }
        }
    }
}

impl Task<'_> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn slot(self, lane: usize) -> usize {
        match self {
            Self::Leaf(leaf) => leaf * LEAF + lane,
            Self::Pack(slots) => slots[lane] as usize,
        }
    }

    /// A bit for each lane.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn with_walls(self, layout: &Layout) -> u32 {
        let bit = |slot: usize| layout.headers[slot / LEAF].with_walls >> (slot % LEAF) & 1;
        match self {
            Self::Leaf(leaf) => layout.headers[leaf].with_walls,
            Self::Pack(slots) => slots.iter().rev().fold(0, |bits, &slot| bits << 1 | bit(slot as usize)),
        }
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn solve_flat<L: Lanes, P: Lanes>(batch: &Batch<'_, L>, scratch: &mut KernelScratch) -> Choice<L> {
    let KernelScratch { walls, planes, crowd, fallback, .. } = scratch;
    planes.clear();
    walls.add_planes(batch, planes);
    let wall_count = planes.len();
    let (mut velocity, mut flags, mut is_infeasible) = (batch.wish, L::zero(), L::zero().lt(L::zero()));
    let mut used = L::zero();
    let is_crowd = batch.is_movable & !batch.is_orca;
    if is_crowd.any() {
        let choice = crowd::solve::<L, P>(batch, planes, crowd);
        velocity = V2::select(is_crowd, V2::new(choice.velocity.x, choice.velocity.y), velocity);
        (flags, used) = (L::select(is_crowd, choice.flags, flags), L::select(is_crowd, choice.used, used));
        is_infeasible = is_crowd & choice.is_infeasible;
    }
    let is_orca = batch.is_movable & batch.is_orca;
    if is_orca.any() {
        planes.truncate(wall_count);
        orca::add_planes(batch, planes);
        let wish = batch.velocity.towards(batch.wish, batch.velocity_step);
        let outcome = program::nearest(planes, wish, batch.max_speed, is_orca);
        velocity = V2::select(is_orca, outcome.velocity, velocity);
        is_infeasible = is_infeasible | outcome.failed;
        fallback.queue(batch, planes, wall_count, &outcome);
    }
    Choice { velocity: V3::new(velocity.x, velocity.y, batch.wish_z), flags, used, is_infeasible }
}
