//! Sorts agents so that every aligned run of 4, 16, 256, 4096... is compact, a few levels of the tree in each step.

use std::ops::Range;

use super::LEAF;
use super::leaf::Leaf;
use crate::lanes::ordered_bits;
use crate::tasks::zone;

/// The narrowest back end that gains from a compact run.
const SMALLEST_RUN: usize = 4;

/// Runs at least this long are split between two threads.
const PARALLEL_RUN: usize = 2048;

const LEVELS_PER_STEP: u32 = 2;

/// An order that is made for a later moment gets better before it gets worse. That moment is this share of the last
/// order's life ahead, or these seconds if that is less, as velocities hold no longer.
const LEAD: [f32; 2] = [0.4, 0.5];

#[derive(Clone, Copy)]
pub(super) struct Item {
    pub position: [f32; 3],
    pub slot: u32,
}

#[derive(Clone, Default)]
pub(super) struct Order {
    items: Vec<Item>,
    /// How many slots were in use when it began.
    slots: usize,
    /// The levels that are done, while it is under way.
    levels: Option<u32>,
    /// Seconds since the last one was finished.
    age: f32,
}

impl Order {
    pub fn is_under_way(&self) -> bool {
        self.levels.is_some()
    }

    pub fn slots(&self) -> usize {
        self.slots
    }

    /// The seconds ahead for which to sort `count` agents.
    pub fn lead(&self, count: usize, dt: f32) -> f32 {
        let steps = (count / SMALLEST_RUN).max(1).ilog2() / LEVELS_PER_STEP + 1;
        (steps as f32 * dt).min(LEAD[1]) + (self.age * LEAD[0]).min(LEAD[1])
    }

    /// Drops any that is under way. There are `count` items, from the first `slots`.
    pub fn begin(&mut self, items: impl Iterator<Item = Item>, count: usize, slots: usize) {
        self.items.clear();
        self.items.reserve(count);
        self.items.extend(items);
        (self.slots, self.levels) = (slots, Some(0));
    }

    /// Does the share of a step of `dt` seconds. True if that has finished it.
    pub fn advance(&mut self, leaves: &[Leaf], dt: f32, parallel: bool) -> bool {
        self.age += dt;
        self.is_under_way() && self.sort(leaves, LEVELS_PER_STEP, parallel)
    }

    pub fn finish(&mut self, leaves: &[Leaf], parallel: bool) {
        self.sort(leaves, u32::MAX, parallel);
    }

    fn sort(&mut self, leaves: &[Leaf], levels: u32, parallel: bool) -> bool {
        zone!("spatial sort");
        let done = self.levels.unwrap_or(0);
        let levels = done..done.saturating_add(levels);
        self.levels = Some(levels.end).filter(|_| !split(&mut self.items, leaves, levels, parallel));
        self.age = if self.is_under_way() { self.age } else { 0.0 };
        !self.is_under_way()
    }

    /// In the new order, what `read` says of each old slot. All is read before the first is returned.
    pub fn moves(
        &mut self,
        read: &dyn Fn(usize) -> (u32, f32),
    ) -> impl ExactSizeIterator<Item = (u32, f32)> + use<'_> {
        for item in &mut self.items {
            (item.slot, item.position[0]) = read(item.slot as usize);
        }
        self.items.iter().map(|item| (item.slot, item.position[0]))
    }

    pub fn memory_bytes(&self) -> usize {
        self.items.capacity() * size_of::<Item>()
    }
}

/// Makes the splits of these levels below `items`. Returns whether there are no deeper ones.
fn split(items: &mut [Item], leaves: &[Leaf], levels: Range<u32>, parallel: bool) -> bool {
    let count = items.len();
    if count <= SMALLEST_RUN || levels.is_empty() {
        return count <= SMALLEST_RUN;
    }
    let mut run = if count <= LEAF { SMALLEST_RUN } else { LEAF };
    while run * LEAF < count {
        run *= LEAF;
    }
    let middle = count.div_ceil(run).div_ceil(2) * run;
    if levels.start == 0 {
        let axis = widest_axis(items);
        // Many ties go by key, which lets the exact search skip most of a pile that stands on one point.
        let place = |item: &Item| ordered_bits(item.position[axis].to_bits() as i32);
        let key = |item: &Item| leaves[item.slot as usize / LEAF].keys[item.slot as usize % LEAF];
        items.select_nth_unstable_by_key(middle, place);
        let cut = place(&items[middle]);
        if items[..middle].iter().filter(|item| place(item) == cut).count() > LEAF {
            items.select_nth_unstable_by_key(middle, |item| (place(item), key(item)));
        }
    }
    let (low, high) = items.split_at_mut(middle);
    let below = |items| split(items, leaves, levels.start.saturating_sub(1)..levels.end - 1, parallel);
    let (low, high) = if parallel && count >= PARALLEL_RUN {
        rayon::join(|| below(low), || below(high))
    } else {
        (below(low), below(high))
    };
    low && high
}

fn widest_axis(items: &[Item]) -> usize {
    let (mut low, mut high) = (wide::f32x4::splat(f32::MAX), wide::f32x4::splat(f32::MIN));
    for item in items {
        let [x, y, z] = item.position;
        let position = wide::f32x4::from_array([x, y, z, 0.0]);
        low = low.fast_min(position);
        high = high.fast_max(position);
    }
    let [x, y, z, _] = (high - low).to_array();
    if z > x && z > y { 2 } else { usize::from(y > x) }
}
