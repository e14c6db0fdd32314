//! From neighbours and walls to safe velocities.

mod batch;
mod crowd;
mod fallback;
mod orca;
mod plane;
mod program;
mod spheres;
mod walls;

use std::cell::RefCell;

use glam::Vec3;
use rayon::prelude::*;

use crate::Space;
use crate::lanes::{Column, Kernel, Lanes, Mask, V2, dispatch};
use crate::neighbours::{GROUP, LEAF, Layout, Neighbours};
use crate::tasks::{Workers, zone};
use batch::Batch;
use fallback::Fallback;
use plane::Planes;
pub(crate) use walls::LeafWalls;

/// What the solver chose for one slot.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
pub(crate) struct Answer {
    pub velocity: Vec3,
    /// Its half-planes left no velocity, or had to give.
    pub is_infeasible: bool,
    pub is_beside_flagged: bool,
}

/// The answers for one leaf, as lanes write them.
struct Safe {
    x: Column,
    y: Column,
    z: Column,
    /// These two have a bit for each slot.
    infeasible: u32,
    beside_flagged: u32,
}

impl Safe {
    const REST: Self =
        Self { x: Column::ZERO, y: Column::ZERO, z: Column::ZERO, infeasible: 0, beside_flagged: 0 };

    #[inline(always)]
    fn publish(&self, answers: &mut [Answer; LEAF]) {
        for (lane, answer) in answers.iter_mut().enumerate() {
            *answer = Answer {
                velocity: Vec3::new(self.x.0[lane], self.z.0[lane], self.y.0[lane]),
                is_infeasible: self.infeasible >> lane & 1 != 0,
                is_beside_flagged: self.beside_flagged >> lane & 1 != 0,
            };
        }
    }
}

/// Fills in the walls of a leaf's members.
pub(crate) type WallLoader<'a> = &'a (dyn Fn(&[u32; LEAF], &mut LeafWalls) + Sync);

#[derive(Default)]
struct Scratch {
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
    load_walls: WallLoader<'_>,
    dt: f32,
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
                SolveGroup { layout, neighbours, load_walls, dt, group, answers, scratch: &mut scratch },
            );
            SCRATCH.set(scratch);
        },
    );
}

struct SolveGroup<'a> {
    layout: &'a Layout,
    neighbours: &'a Neighbours,
    load_walls: WallLoader<'a>,
    dt: f32,
    group: usize,
    answers: &'a mut [Answer],
    scratch: &'a mut Scratch,
}

impl Kernel for SolveGroup<'_> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { layout, neighbours, load_walls, dt, group, answers, scratch } = self;
        let mut sightings = crowd::Sightings::new();
        for (child, answers) in answers.as_chunks_mut().0.iter_mut().enumerate() {
            let leaf = group * LEAF + child;
            if !neighbours.found[leaf].is_awake {
                continue;
            }
            let safe = &mut { Safe::REST };
            if layout.boxes.is_empty(leaf) {
                safe.publish(answers);
                continue;
            }
            layout.prefetch_for_solve(leaf + 2);
            neighbours.prefetch_for_solve(layout, leaf + 1);
            if layout.labels[leaf].has_walls {
                load_walls(&layout.members[leaf], &mut scratch.walls);
            } else {
                scratch.walls.clear();
            }
            for first in (0..LEAF).step_by(L::WIDTH) {
                let batch = Batch::<L>::new(layout, neighbours, leaf, first, dt);
                let infeasible = match layout.space {
                    Space::Flat => solve_flat(&batch, scratch, &mut sightings, safe),
                    Space::Volume => spheres::solve(&batch, &mut scratch.spheres, safe),
                };
                safe.infeasible |= infeasible << first;
            }
            safe.publish(answers);
        }
        scratch.fallback.solve::<L>(answers);
    }
}

/// Returns a bit for each infeasible lane.
#[inline(always)]
fn solve_flat<L: Lanes>(
    batch: &Batch<'_, L>,
    scratch: &mut Scratch,
    sightings: &mut crowd::Sightings<L>,
    safe: &mut Safe,
) -> u32 {
    let Scratch { walls, planes, crowd, fallback, .. } = scratch;
    planes.clear();
    walls.add_planes(batch, planes);
    let wall_count = planes.len();
    let (mut velocity, mut infeasible) = (batch.wish, 0);
    let is_crowd = batch.is_movable & !batch.is_orca;
    if is_crowd.any() {
        let (chosen, gave_way) = crowd::solve(batch, planes, crowd, sightings, &mut safe.beside_flagged);
        velocity = V2::select(is_crowd, chosen, velocity);
        infeasible |= (is_crowd & gave_way).bits();
    }
    let is_orca = batch.is_movable & batch.is_orca;
    if is_orca.any() {
        planes.truncate(wall_count);
        orca::add_planes(batch, planes);
        let wish = batch.velocity.towards(batch.wish, batch.velocity_step);
        let outcome = program::nearest(planes, wish, batch.max_speed, is_orca);
        velocity = V2::select(is_orca, outcome.velocity, velocity);
        infeasible |= fallback.queue(batch, planes, wall_count, &outcome, is_orca);
    }
    safe.x.set(batch.first, velocity.x);
    safe.y.set(batch.first, velocity.y);
    safe.z.set(batch.first, batch.wish_z);
    infeasible
}
