//! Which agent sits in which slot, and the copy of it that the kernels read.

use prefetch_index::prefetch_index;
use rayon::prelude::*;

use super::boxes::{Boxes, Node};
use super::leaf::{Leaf, LeafHeader, NO_KIND, load_leaf};
use super::order::{Item, Order};
use super::summary::Summary;
use super::{Found, GROUP, LEAF};
use crate::lanes::{Kernel, Lanes, Quad, dispatch};
use crate::records::{Body, FAR, Kind, Vertical};
use crate::tasks::{Workers, zone};
use crate::{AgentSource, Space};

/// An empty slot, or an agent that has none.
pub(crate) const NO_AGENT: u32 = u32::MAX;

/// Once the mean leaf has grown by the first factor, the slots are sorted again over the next steps. At the second, they
/// are sorted at once.
const LOOSE: f32 = 1.2;
const LOOSEST: f32 = 2.0;

/// The same for the slots that are used, as a multiple of the agents.
const SPARSE: f32 = 1.35;

/// How far ahead of the reading the source is told what comes.
const LEAVES_AHEAD: usize = 4;

/// The cache lines of a leaf's columns.
const LINES_IN_LEAF: usize = size_of::<Leaf>() / 64;

#[derive(Clone, Copy, Default)]
struct LoadReport {
    summary: Summary,
    growth: f32,
    has_left: bool,
}

impl LoadReport {
    fn merged(self, other: Self) -> Self {
        Self {
            summary: self.summary.merged(other.summary),
            growth: self.growth + other.growth,
            has_left: self.has_left || other.has_left,
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Layout {
    pub space: Space,
    /// The agent's index in each slot, for a whole number of groups.
    pub members: Vec<[u32; LEAF]>,
    pub headers: Vec<LeafHeader>,
    pub leaves: Vec<Leaf>,
    /// By slot.
    pub bodies: Vec<Body>,
    /// By slot; empty on flat ground.
    pub verticals: Vec<Vertical>,
    pub kinds: Vec<Kind>,
    pub boxes: Boxes,
    pub summary: Summary,
    /// The longest that the next step is taken to be, in seconds.
    pub longest_step: f32,
    /// The slot of each agent.
    pub slot_of: Vec<u32>,
    /// Slots from here on have not been filled since the last sort.
    used: usize,
    occupied: usize,
    order: Order,
    /// What the source said of its kinds when they were read.
    lasting_kinds: (usize, u64),
}

impl Layout {
    pub fn new(space: Space) -> Self {
        Self { space, ..Self::default() }
    }

    pub fn leaf_count(&self) -> usize {
        self.leaves.len()
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn body_table(&self) -> &[[Quad; 2]] {
        bytemuck::cast_slice(&self.bodies)
    }

    /// Eight settings from quad `part` on, of the kinds of a batch.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn settings<L: Lanes>(&self, leaf: usize, first: usize, part: usize) -> [L; 8] {
        self.settings_of(&self.leaves[leaf].kinds[first..], self.headers[leaf].is_uniform, part)
    }

    /// The same for any `kinds`, which are all one if it `is_uniform`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn settings_of<L: Lanes>(&self, kinds: &[u32], is_uniform: bool, part: usize) -> [L; 8] {
        let table: &[[Quad; 4]] = bytemuck::cast_slice(&self.kinds);
        if !is_uniform {
            return L::gather(table, kinds, part);
        }
        let (kind, mut settings) = (&table[kinds[0] as usize], [L::zero(); 8]);
        for (index, setting) in settings.iter_mut().enumerate() {
            *setting = L::splat(kind[part + index / 4][index % 4]);
        }
        settings
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn prefetch_for_search(&self, leaf: usize) {
        if let Some(columns) = self.leaves.get(leaf) {
            prefetch_index(&columns.bottom.0[..], 0);
            prefetch_index(&columns.radius.0[..], 0);
            prefetch_index(&columns.kinds[..], 0);
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn prefetch_for_solve(&self, leaf: usize) {
        if let Some(columns) = self.leaves.get(leaf) {
            prefetch_index(&columns.max_speed.0[..], 0);
            prefetch_index(&columns.wish_z.0[..], 0);
            prefetch_index(&columns.acceleration.0[..], 0);
            prefetch_index(&columns.kinds[..], 0);
            (0..LEAF).step_by(2).for_each(|lane| prefetch_index(&self.bodies, leaf * LEAF + lane));
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn kind(&self, slot: usize) -> &Kind {
        &self.kinds[self.leaves[slot / LEAF].kinds[slot % LEAF] as usize]
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn key(&self, slot: usize) -> u32 {
        self.leaves[slot / LEAF].keys[slot % LEAF]
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn member(&self, slot: usize) -> u32 {
        self.members.as_flattened()[slot]
    }

    fn is_filled(&self, slot: usize) -> bool {
        self.leaves[slot / LEAF].kinds[slot % LEAF] != NO_KIND
    }

    /// Brings the slots up to date with `source`. A sort carries each agent's reach along in `found`.
    pub fn update(&mut self, source: &impl AgentSource, found: &mut Vec<Found>, dt: f32, workers: Workers) {
        while self.slot_of.len() > source.count() {
            self.swap_remove(self.slot_of.len() - 1);
        }
        self.slot_of.resize(source.count(), NO_AGENT);
        self.read_kinds(source);
        if self.order.advance(&self.leaves, dt, workers.is_parallel()) {
            self.take_order(found);
        }
        self.assign_slots(source);
        let report = self.load(source, workers);
        if report.has_left {
            self.free_slots();
        }
        let (leaves, is_sparse) =
            (self.used.div_ceil(LEAF) as f32, self.occupied as f32 * SPARSE < self.used as f32);
        if report.growth > LOOSEST * leaves {
            self.begin_order(0.0);
            self.order.finish(&self.leaves, workers.is_parallel());
            self.take_order(found);
            self.load(source, workers);
        } else if (report.growth > LOOSE * leaves || is_sparse) && !self.order.is_under_way() {
            self.begin_order(self.order.lead(self.occupied, dt));
        }
        self.boxes.refit();
    }

    fn read_kinds(&mut self, source: &impl AgentSource) {
        let lasting = source.lasting_kinds();
        let known =
            if std::mem::replace(&mut self.lasting_kinds, lasting) == lasting { lasting.0 } else { 0 };
        self.kinds.resize(1 + known, Kind::nobody());
        self.kinds.extend((known..source.kind_count()).map(|kind| Kind::new(&source.kind(kind), self.space)));
    }

    pub fn swap_remove(&mut self, index: usize) {
        let slot = self.slot_of.swap_remove(index);
        if slot != NO_AGENT {
            self.set_member(slot as usize, NO_AGENT);
            self.occupied -= 1;
        }
        if let Some(&moved) = self.slot_of.get(index).filter(|&&slot| slot != NO_AGENT) {
            self.set_member(moved as usize, index as u32);
        }
    }

    /// The agent at `old_indices[i]` is now at `i`.
    pub fn renumber(&mut self, old_indices: &[u32]) {
        let members = self.members.as_flattened_mut();
        members.fill(NO_AGENT);
        for (new, &old) in (0..).zip(old_indices) {
            if let Some(&slot) = self.slot_of.get(old as usize).filter(|&&slot| slot != NO_AGENT) {
                members[slot as usize] = new;
            }
        }
        self.slot_of.clear();
        self.slot_of.resize(old_indices.len(), NO_AGENT);
        self.occupied = 0;
        for (slot, &member) in members.iter().enumerate() {
            match self.slot_of.get_mut(member as usize) {
                Some(own) => (*own, self.occupied) = (slot as u32, self.occupied + 1),
                None => self.headers[slot / LEAF].is_stale = true,
            }
        }
    }

    pub fn drop_sort(&mut self) {
        self.order = Order::default();
    }

    fn set_member(&mut self, slot: usize, index: u32) {
        self.members.as_flattened_mut()[slot] = index;
        self.headers[slot / LEAF].is_stale = true;
    }

    fn resize(&mut self, slots: usize) {
        let groups = slots.div_ceil(GROUP).max(1);
        self.members.resize(groups * LEAF, [NO_AGENT; LEAF]);
        self.headers.resize(groups * LEAF, LeafHeader::EMPTY);
        self.leaves.resize(groups * LEAF, Leaf::EMPTY);
        self.bodies.resize(groups * GROUP, Body::EMPTY);
        self.verticals
            .resize(if self.space == Space::Flat { 0 } else { groups * GROUP }, Vertical::default());
        self.boxes.resize(groups);
    }

    fn assign_slots(&mut self, source: &impl AgentSource) {
        let first_free = self.used;
        if self.occupied < self.slot_of.len() {
            for (index, slot) in self.slot_of.iter_mut().enumerate() {
                if *slot == NO_AGENT && source.motion(index).is_some() {
                    *slot = self.used as u32;
                    self.used += 1;
                }
            }
        }
        self.resize(self.used);
        if self.used > first_free {
            self.occupied += self.used - first_free;
            for index in 0..self.slot_of.len() {
                let slot = self.slot_of[index] as usize;
                if (first_free..self.used).contains(&slot) {
                    self.set_member(slot, index as u32);
                }
            }
        }
    }

    fn free_slots(&mut self) {
        for slot in 0..self.used {
            let member = self.member(slot);
            if member != NO_AGENT && !self.is_filled(slot) {
                self.slot_of[member as usize] = NO_AGENT;
                self.members.as_flattened_mut()[slot] = NO_AGENT;
                self.occupied -= 1;
            }
        }
    }

    fn load(&mut self, source: &impl AgentSource, workers: Workers) -> LoadReport {
        let (members, kinds) = (&self.members, &self.kinds);
        let groups = (
            self.headers.par_chunks_mut(LEAF),
            self.leaves.par_chunks_mut(LEAF),
            self.bodies.par_chunks_mut(GROUP),
            &mut self.boxes.levels[0],
        );
        let groups = groups.into_par_iter().enumerate();
        let load = |(number, (headers, leaves, bodies, node)), verticals| {
            let (members, mut report) = (&members[number * LEAF..], LoadReport::default());
            dispatch(
                workers.simd,
                LoadGroup {
                    source,
                    kinds,
                    members,
                    headers,
                    leaves,
                    bodies,
                    verticals,
                    node,
                    report: &mut report,
                },
            );
            report
        };
        let report = if self.space == Space::Flat {
            let reports = groups.with_min_len(workers.groups_per_task).map(|group| load(group, &mut []));
            reports.reduce(LoadReport::default, LoadReport::merged)
        } else {
            let groups =
                groups.zip(self.verticals.par_chunks_mut(GROUP)).with_min_len(workers.groups_per_task);
            groups
                .map(|(group, verticals)| load(group, verticals))
                .reduce(LoadReport::default, LoadReport::merged)
        };
        self.summary = report.summary;
        report
    }

    /// Begins to sort the agents by where they will be in `lead` seconds.
    fn begin_order(&mut self, lead: f32) {
        zone!("spatial sort");
        let Self { order, leaves, bodies, .. } = self;
        let filled = (0..self.used).filter(|&slot| leaves[slot / LEAF].kinds[slot % LEAF] != NO_KIND);
        let items = filled.map(|slot| {
            let (leaf, Body { x, y, velocity, .. }) = (&leaves[slot / LEAF], bodies[slot]);
            Item {
                position: [x + velocity[0] * lead, y + velocity[1] * lead, leaf.bottom.0[slot % LEAF]],
                slot: slot as u32,
            }
        });
        order.begin(items, self.occupied, self.used);
    }

    /// Those who have left since the sort began leave holes, and those who have come are given new slots.
    fn take_order(&mut self, found: &mut Vec<Found>) {
        zone!("spatial sort");
        let (members, newcomers) = (self.members.as_flattened(), self.order.slots()..self.used);
        for &member in members[newcomers].iter().filter(|&&member| member != NO_AGENT) {
            (self.slot_of[member as usize], self.occupied) = (NO_AGENT, self.occupied - 1);
        }
        let mut order = std::mem::take(&mut self.order);
        let moves = order.moves(&|slot| {
            (members[slot], found.get(slot / LEAF).map_or(-1.0, |found| found.reach.0[slot % LEAF]))
        });
        self.used = moves.len();
        self.members.clear();
        self.headers.clear();
        self.resize(self.used);
        self.headers[..self.used.div_ceil(LEAF)].iter_mut().for_each(|header| header.least_extent = FAR);
        found.clear();
        found.resize(self.leaves.len(), Found::UNKNOWN);
        for (slot, (member, reach)) in moves.enumerate().filter(|(_, (member, _))| *member != NO_AGENT) {
            (self.members.as_flattened_mut()[slot], self.slot_of[member as usize]) = (member, slot as u32);
            found[slot / LEAF].reach.0[slot % LEAF] = reach;
        }
        self.order = order;
    }

    pub fn memory_bytes(&self) -> usize {
        self.bodies.capacity() * size_of::<Body>()
            + self.verticals.capacity() * size_of::<Vertical>()
            + self.kinds.capacity() * size_of::<Kind>()
            + self.members.capacity() * size_of::<[u32; LEAF]>()
            + self.headers.capacity() * size_of::<LeafHeader>()
            + self.leaves.capacity() * size_of::<Leaf>()
            + self.slot_of.capacity() * size_of::<u32>()
            + self.order.memory_bytes()
            + self.boxes.memory_bytes()
    }
}

struct LoadGroup<'a, S> {
    source: &'a S,
    kinds: &'a [Kind],
    /// This group's, and on to the end.
    members: &'a [[u32; LEAF]],
    headers: &'a mut [LeafHeader],
    leaves: &'a mut [Leaf],
    bodies: &'a mut [Body],
    verticals: &'a mut [Vertical],
    node: &'a mut Node,
    report: &'a mut LoadReport,
}

impl<S: AgentSource> Kernel for LoadGroup<'_, S> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn run<L: Lanes>(self) {
        zone!("load task");
        let Self { source, kinds, members, headers, leaves, bodies, verticals, node, report } = self;
        node.stirred = 0;
        let children = headers.iter_mut().zip(&mut *leaves).zip(bodies.as_chunks_mut().0);
        for (child, ((header, leaf), bodies)) in children.enumerate() {
            let is_unchanged = |&member: &u32| member == NO_AGENT || source.is_unchanged(member as usize);
            if header.is_stale || !members[child].iter().all(is_unchanged) {
                for &member in members.get(child + LEAVES_AHEAD).into_iter().flatten() {
                    source.prepare(member as usize);
                }
                (0..LINES_IN_LEAF)
                    .for_each(|line| prefetch_index(&leaf.x.0[..], (2 * LINES_IN_LEAF + line) * LEAF));
                (0..LEAF).step_by(2).for_each(|lane| prefetch_index(&bodies[..], 2 * LEAF + lane));
                let verticals = verticals.get_mut(child * LEAF..).unwrap_or_default();
                report.has_left |= load_leaf(header, leaf, bodies, verticals, &members[child], source, kinds);
                node.stirred |= 1 << child;
            }
        }
        // A pass of its own, as columns cannot be read in lanes straight after they were written one by one.
        for (child, (header, leaf)) in headers.iter_mut().zip(&*leaves).enumerate() {
            let mut bounds = header.bounds;
            if node.stirred >> child & 1 != 0 {
                header.describe::<L>(leaf, kinds);
                // The box keeps the old positions for one step, so that those left behind wake up too.
                bounds.include(&header.bounds);
            }
            node.set_child(child, &bounds);
            report.summary = report.summary.merged(header.summary);
            if !header.bounds.is_empty() {
                report.growth += header.growth();
            }
        }
    }
}
