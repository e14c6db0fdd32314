//! Which agent sits in which slot, and the copy of it that the kernels read.

use rayon::prelude::*;

use super::boxes::{Bounds, Boxes, Node};
use super::order::{self, Item};
use super::summary::{Extremes, Summary};
use super::{Found, GROUP, LEAF};
use crate::lanes::{Column, prefetch};
use crate::row::{FAR, Row, Table};
use crate::tasks::{Workers, zone};
use crate::{AgentSource, Space};

/// An empty slot, or an agent that has none.
pub(crate) const NO_AGENT: u32 = u32::MAX;

/// The slots are sorted again once the mean leaf has grown by this factor.
const LOOSEST: f32 = 1.35;

/// One stretched leaf counts for no more than this.
const WORST_GROWTH: f32 = 16.0;

/// One leaf's positions in columns, and what is remembered about it between steps.
#[derive(Clone, Copy)]
pub(crate) struct Leaf {
    pub x: Column,
    pub y: Column,
    /// The agent's index in each slot.
    pub members: [u32; LEAF],
    pub has_walls: bool,
    bounds: Bounds,
    summary: Summary,
    girth_when_sorted: f32,
    /// Its members changed, whatever the source promises about them.
    is_stale: bool,
}

impl Leaf {
    const EMPTY: Self = Self {
        x: Column([FAR; LEAF]),
        y: Column([FAR; LEAF]),
        members: [NO_AGENT; LEAF],
        has_walls: false,
        bounds: Bounds::EMPTY,
        summary: Summary::NOBODY,
        girth_when_sorted: 0.0,
        is_stale: true,
    };

    /// Copies the members in, and returns whether one of them has left.
    #[inline(always)]
    fn load(&mut self, rows: &mut [Row], source: &impl AgentSource, space: Space) -> bool {
        let (mut extremes, mut has_left, count) = (Extremes::NOBODY, false, source.count());
        let mut wall_count = 0;
        for (lane, slot) in rows[..LEAF].iter_mut().enumerate() {
            let index = self.members[lane] as usize;
            let agent = if index < count { source.agent(index) } else { None };
            let Some(agent) = agent else {
                has_left |= self.members[lane] != NO_AGENT;
                (*slot, self.x.0[lane], self.y.0[lane]) = (Row::EMPTY, FAR, FAR);
                continue;
            };
            let row = Row::new(&agent, source.key(index), space);
            (*slot, self.x.0[lane], self.y.0[lane]) = (row, row.x, row.y);
            extremes.include(&row);
            wall_count += source.walls(index).len();
        }
        (self.bounds, self.summary) = extremes.finish();
        (self.has_walls, self.is_stale) = (wall_count > 0, false);
        has_left
    }

    fn growth(&self) -> f32 {
        ((self.bounds.girth() + 1e-3) / (self.girth_when_sorted + 1e-3)).min(WORST_GROWTH)
    }
}

#[derive(Clone, Copy, Default)]
struct LoadReport {
    summary: Summary,
    growth: f32,
    has_left: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Layout {
    pub space: Space,
    /// A whole number of groups.
    pub rows: Vec<Row>,
    pub leaves: Vec<Leaf>,
    pub boxes: Boxes,
    pub summary: Summary,
    /// The slot of each agent.
    pub slot_of: Vec<u32>,
    /// Slots from here on have not been filled since the last sort.
    used: usize,
    seated: usize,
    items: Vec<Item>,
    new_indices: Vec<u32>,
}

impl Layout {
    pub fn new(space: Space) -> Self {
        Self { space, ..Self::default() }
    }

    pub fn leaf_count(&self) -> usize {
        self.leaves.len()
    }

    #[inline(always)]
    pub fn table(&self) -> &Table {
        bytemuck::cast_slice(&self.rows)
    }

    #[inline(always)]
    pub fn prefetch_leaf(&self, leaf: usize) {
        const LINES: usize = LEAF * size_of::<Row>() / 64;
        let bytes: &[u8] = bytemuck::cast_slice(&self.rows);
        for line in 0..LINES {
            prefetch(bytes, (leaf * LINES + line) * 64);
        }
    }

    #[inline]
    pub fn member(&self, slot: usize) -> u32 {
        self.leaves[slot / LEAF].members[slot % LEAF]
    }

    /// Brings the slots up to date with `source`. A sort carries each agent's reach along in `found`.
    pub fn update(&mut self, source: &impl AgentSource, found: &mut Vec<Found>, workers: Workers) {
        while self.slot_of.len() > source.count() {
            self.swap_remove(self.slot_of.len() - 1);
        }
        self.slot_of.resize(source.count(), NO_AGENT);
        self.seat_newcomers(source);
        let report = self.load(source, workers);
        if report.has_left {
            self.unseat_leavers();
        }
        let leaves = self.used.div_ceil(LEAF) as f32;
        if report.growth > LOOSEST * leaves || self.seated as f32 * LOOSEST < self.used as f32 {
            self.sort(found, workers);
            self.load(source, workers);
            for leaf in &mut self.leaves {
                leaf.girth_when_sorted = leaf.bounds.girth();
            }
        }
        self.boxes.refit();
    }

    pub fn swap_remove(&mut self, index: usize) {
        let slot = self.slot_of.swap_remove(index);
        if slot != NO_AGENT {
            self.set_member(slot as usize, NO_AGENT);
            self.seated -= 1;
        }
        if let Some(&moved) = self.slot_of.get(index).filter(|&&slot| slot != NO_AGENT) {
            self.set_member(moved as usize, index as u32);
        }
    }

    /// The agent at `old_indices[i]` is now at `i`.
    pub fn renumber(&mut self, old_indices: &[u32]) {
        let new_indices = &mut self.new_indices;
        new_indices.clear();
        new_indices.resize(self.slot_of.len(), NO_AGENT);
        for (new, &old) in old_indices.iter().enumerate() {
            if let Some(index) = new_indices.get_mut(old as usize) {
                *index = new as u32;
            }
        }
        self.slot_of.clear();
        self.slot_of.resize(old_indices.len(), NO_AGENT);
        self.seated = 0;
        for (number, leaf) in self.leaves.iter_mut().enumerate() {
            for (lane, member) in
                leaf.members.iter_mut().enumerate().filter(|(_, member)| **member != NO_AGENT)
            {
                *member = new_indices[*member as usize];
                match self.slot_of.get_mut(*member as usize) {
                    Some(slot) => (*slot, self.seated) = ((number * LEAF + lane) as u32, self.seated + 1),
                    None => leaf.is_stale = true,
                }
            }
        }
    }

    fn set_member(&mut self, slot: usize, index: u32) {
        let leaf = &mut self.leaves[slot / LEAF];
        leaf.members[slot % LEAF] = index;
        leaf.is_stale = true;
    }

    fn resize(&mut self, slots: usize) {
        let groups = slots.div_ceil(GROUP).max(1);
        self.rows.resize(groups * GROUP, Row::EMPTY);
        self.leaves.resize(groups * LEAF, Leaf::EMPTY);
        self.boxes.resize(groups);
    }

    fn seat_newcomers(&mut self, source: &impl AgentSource) {
        let first_free = self.used;
        if self.seated < self.slot_of.len() {
            for (index, slot) in self.slot_of.iter_mut().enumerate() {
                if *slot == NO_AGENT && source.agent(index).is_some() {
                    *slot = self.used as u32;
                    self.used += 1;
                }
            }
        }
        self.resize(self.used);
        if self.used > first_free {
            self.seated += self.used - first_free;
            for index in 0..self.slot_of.len() {
                let slot = self.slot_of[index] as usize;
                if (first_free..self.used).contains(&slot) {
                    self.set_member(slot, index as u32);
                }
            }
        }
    }

    fn unseat_leavers(&mut self) {
        for slot in 0..self.used {
            let member = &mut self.leaves[slot / LEAF].members[slot % LEAF];
            if *member != NO_AGENT && self.rows[slot].is_filled == 0 {
                self.slot_of[*member as usize] = NO_AGENT;
                *member = NO_AGENT;
                self.seated -= 1;
            }
        }
    }

    fn load(&mut self, source: &impl AgentSource, workers: Workers) -> LoadReport {
        let space = self.space;
        let report =
            (self.leaves.par_chunks_mut(LEAF), self.rows.par_chunks_mut(GROUP), &mut self.boxes.levels[0])
                .into_par_iter()
                .with_min_len(workers.groups_per_task)
                .map(|(leaves, rows, node)| load_group(leaves, rows, node, source, space))
                .reduce(LoadReport::default, |a, b| LoadReport {
                    summary: a.summary.merged(b.summary),
                    growth: a.growth + b.growth,
                    has_left: a.has_left || b.has_left,
                });
        self.summary = report.summary;
        report
    }

    fn sort(&mut self, found: &mut Vec<Found>, workers: Workers) {
        zone!("spatial sort");
        let mut items = std::mem::take(&mut self.items);
        items.clear();
        items.extend(self.rows.iter().enumerate().filter(|(_, row)| row.is_filled != 0).map(
            |(slot, row)| Item {
                position: [row.x, row.y, row.bottom],
                key: row.key,
                index: self.member(slot),
                reach: found.get(slot / LEAF).map_or(-1.0, |found| found.reach.0[slot % LEAF]),
            },
        ));
        order::sort(&mut items, workers.is_parallel());
        self.used = items.len();
        self.leaves.clear();
        self.resize(items.len());
        found.clear();
        found.resize(self.leaves.len(), Found::UNKNOWN);
        for (slot, item) in items.iter().enumerate() {
            self.leaves[slot / LEAF].members[slot % LEAF] = item.index;
            self.slot_of[item.index as usize] = slot as u32;
            found[slot / LEAF].reach.0[slot % LEAF] = item.reach;
        }
        self.items = items;
    }

    pub fn memory_bytes(&self) -> usize {
        self.rows.capacity() * size_of::<Row>()
            + self.leaves.capacity() * size_of::<Leaf>()
            + (self.slot_of.capacity() + self.new_indices.capacity()) * size_of::<u32>()
            + self.items.capacity() * size_of::<Item>()
            + self.boxes.memory_bytes()
    }
}

fn load_group(
    leaves: &mut [Leaf],
    rows: &mut [Row],
    node: &mut Node,
    source: &impl AgentSource,
    space: Space,
) -> LoadReport {
    zone!("load task");
    let mut report = LoadReport::default();
    node.stirred = 0;
    for (child, (leaf, rows)) in leaves.iter_mut().zip(rows.chunks_mut(LEAF)).enumerate() {
        let mut bounds = leaf.bounds;
        let is_unchanged = |&member: &u32| member == NO_AGENT || source.is_unchanged(member as usize);
        if leaf.is_stale || !leaf.members.iter().all(is_unchanged) {
            report.has_left |= leaf.load(rows, source, space);
            // The box keeps the old positions for one step, so that those left behind wake up too.
            bounds.include(&leaf.bounds);
            node.stirred |= 1 << child;
        }
        node.set_child(child, &bounds);
        report.summary = report.summary.merged(leaf.summary);
        if !leaf.bounds.is_empty() {
            report.growth += leaf.growth();
        }
    }
    report
}
