//! The nearest neighbours of every agent.
//!
//! Agents sit in slots, sixteen to a leaf, in the order of a k-d tree. The order is kept for as long as
//! the leaves stay compact, and boxes over it are refitted in each step. Neighbours are sorted by exact
//! distance and then by key, so the order of the slots never shows in a result.

mod boxes;
mod candidates;
mod cover;
mod exact;
mod layout;
mod leaf;
mod network;
mod order;
mod packed;
mod probe;
mod screens;
mod summary;
mod vicinity;

use prefetch_index::prefetch_index;
use rayon::prelude::*;

use crate::lanes::{Column, Kernel, Lanes, MAX_WIDTH, Mask, dispatch};
use crate::tasks::{Workers, zone};
pub use cover::Cover;
pub(crate) use layout::{Layout, NO_AGENT};
pub(crate) use leaf::Leaf;
use probe::Probe;
pub(crate) use screens::Hidden;
pub use screens::Screens;
use vicinity::Vicinity;

/// Slots in a leaf, and children of a node.
pub(crate) const LEAF: usize = MAX_WIDTH;

/// Slots in a task: one node of leaves.
pub(crate) const GROUP: usize = LEAF * LEAF;

/// What the search found for one leaf.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Found {
    /// Integers: how many neighbours each slot has.
    pub count: Column,
    /// The distance beyond which nobody matters to each slot, or -1 if that is not known yet.
    pub reach: Column,
}

impl Found {
    pub const UNKNOWN: Self = Self { count: Column::ZERO, reach: Column([-1.0; LEAF]) };
}

#[derive(Clone, Default)]
pub(crate) struct Neighbours {
    pub found: Vec<Found>,
    /// For each group, a bit for each leaf within reach of a change. In the others, the last answers hold.
    awake: Vec<u16>,
    /// `stride` columns of slots for each leaf, nearest first.
    pub slots: Vec<Column>,
    pub stride: usize,
    /// By leaf, if any of its neighbours is behind a wall.
    hidden: Vec<Option<Box<Hidden>>>,
}

impl Neighbours {
    pub fn search(&mut self, layout: &Layout, dt: f32, wake_all: bool, workers: Workers) {
        let stride = layout.summary.most_neighbours.max(1) as usize;
        let wake_all = wake_all || stride != self.stride;
        self.stride = stride;
        self.found.resize(layout.leaf_count(), Found::UNKNOWN);
        self.slots.resize(layout.leaf_count() * stride, Column::ZERO);
        self.awake.resize(layout.leaf_count() / LEAF, 0);
        (self.found.par_chunks_mut(LEAF), self.slots.par_chunks_mut(LEAF * stride), &mut self.awake)
            .into_par_iter()
            .enumerate()
            .with_min_len(workers.groups_per_task)
            .for_each(|(group, (found, slots, awake))| {
                zone!("neighbours task");
                dispatch(
                    workers.simd,
                    SearchGroup { layout, group, found, slots, awake, stride, dt, wake_all },
                );
            });
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn is_awake(&self, leaf: usize) -> bool {
        self.awake[leaf / LEAF] >> (leaf % LEAF) & 1 == 1
    }

    #[inline]
    pub fn of_leaf(&self, leaf: usize) -> &[Column] {
        &self.slots[leaf * self.stride..][..self.stride]
    }

    /// Asks for the furthest neighbours of `leaf`, as the nearer ones are mostly in it, and for the lists of the next.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn prefetch_for_solve(&self, layout: &Layout, leaf: usize) {
        let Some(columns) = self.slots.get(leaf * self.stride..(leaf + 1) * self.stride) else { return };
        for column in columns.iter().rev().take(4) {
            column.bits().iter().for_each(|&slot| prefetch_index(&layout.bodies, slot as usize));
        }
        self.prefetch_lists(leaf + 1);
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn prefetch_lists(&self, leaf: usize) {
        (0..self.stride).for_each(|rank| prefetch_index(&self.slots, leaf * self.stride + rank));
        prefetch_index(&self.found, leaf);
    }

    pub fn memory_bytes(&self) -> usize {
        self.found.capacity() * size_of::<Found>()
            + self.slots.capacity() * size_of::<Column>()
            + self.hidden.capacity() * size_of::<usize>()
            + self.hidden.iter().flatten().count() * size_of::<Hidden>()
    }
}

struct SearchGroup<'a> {
    layout: &'a Layout,
    group: usize,
    found: &'a mut [Found],
    slots: &'a mut [Column],
    awake: &'a mut u16,
    stride: usize,
    dt: f32,
    wake_all: bool,
}

impl Kernel for SearchGroup<'_> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn run<L: Lanes>(self) {
        let layout = self.layout;
        let mut candidates = candidates::Candidates::new();
        let mut vicinity = Vicinity::new();
        let mut furthest = L::zero();
        *self.awake = 0;
        for (child, found) in self.found.iter_mut().enumerate() {
            let leaf = self.group * LEAF + child;
            if self.wake_all || layout.boxes.is_stirred_near::<L>(leaf, &found.reach) {
                *self.awake |= 1 << child;
                for first in (0..LEAF).step_by(L::WIDTH) {
                    furthest = furthest.max(found.reach.get(first));
                }
            }
        }
        let furthest = furthest.greatest();
        if furthest > 0.0 {
            vicinity.survey::<L>(layout, self.group, furthest * packed::MOST_GROWTH * 1.01);
        }
        for (child, (found, slots)) in
            self.found.iter_mut().zip(self.slots.chunks_mut(self.stride)).enumerate()
        {
            let leaf = self.group * LEAF + child;
            if *self.awake >> child & 1 == 0 {
                continue;
            }
            if layout.boxes.is_empty(leaf) {
                found.count = Column::ZERO;
                found.reach = Column::ZERO;
                continue;
            }
            layout.prefetch_for_search(leaf + 2);
            for first in (0..LEAF).step_by(L::WIDTH) {
                let probe = Probe::<L>::new(layout, leaf, first);
                if !probe.is_seeking().any() {
                    found.count.set(first, L::zero());
                } else if !packed::search(&probe, self.dt, &vicinity, &mut candidates, found, slots) {
                    exact::search(&probe, found, slots);
                }
            }
        }
    }
}
