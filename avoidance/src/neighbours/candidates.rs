//! Those who could be neighbours of a batch, sorted for each lane by keys that hold a distance and a place in the list.

use arrayvec::ArrayVec;

use super::network::merge;
use super::probe::{Probe, Tests};
use super::vicinity::Vicinity;
use super::{Found, LEAF, Layout};
use crate::lanes::{COUNTER, Column, Lanes, Mask, V2};
use crate::records::FAR;

/// A key's low bits are a place in the list.
pub(super) const PLACE: u32 = 0xff;
const CAPACITY: usize = PLACE as usize + 1;
const NOBODY: u32 = 0x7f80_0000;
const MOST_LEAVES: usize = 48;

/// Each place as the bits of a float. Loading one into all lanes is quicker than bringing it from a register.
static PLACES: [f32; CAPACITY] = {
    let (mut places, mut place) = ([0.0; CAPACITY], 0);
    while place < CAPACITY {
        places[place] = f32::from_bits(place as u32);
        place += 1;
    }
    places
};

/// Room to write a whole vector at the end of a full list.
type List = [f32; CAPACITY + LEAF];

pub(super) struct Candidates {
    x: List,
    y: List,
    pub slots: List,
    pub count: usize,
    /// The tests that some candidate could fail.
    pub tests: Tests,
}

impl Candidates {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new() -> Self {
        Self { x: [0.0; _], y: [0.0; _], slots: [0.0; _], count: 0, tests: Tests::NONE }
    }

    /// Lists everybody who could be within `reach` of some lane. False if there are too many.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn collect<L: Lanes>(&mut self, probe: &Probe<'_, L>, vicinity: &Vicinity, reach: L) -> bool {
        let layout = probe.layout;
        let region = probe.region(reach);
        let mut leaves = [0; MOST_LEAVES];
        let Some(leaf_count) = vicinity.leaves_in::<L>(layout, &region, &mut leaves) else { return false };
        let (mut count, mut largest_radius) = (0, 0.0);
        let (mut low, mut high) = (
            V2::new(L::splat(region.min[0]), L::splat(region.min[1])),
            V2::new(L::splat(region.max[0]), L::splat(region.max[1])),
        );
        for &leaf in &leaves[..leaf_count] {
            let (columns, slots) = (&layout.leaves[leaf as usize], L::splat_bits(leaf * LEAF as u32));
            if layout.summary.largest_radius > region.ordinary_radius {
                let radius = layout.boxes.leaf(leaf as usize).largest_radius;
                largest_radius = Lanes::max(radius, largest_radius);
                let excess = Lanes::max(radius - region.ordinary_radius, 0.0) * 1.001;
                low = V2::new(L::splat(region.min[0] - excess), L::splat(region.min[1] - excess));
                high = V2::new(L::splat(region.max[0] + excess), L::splat(region.max[1] + excess));
            }
            if count + LEAF > CAPACITY {
                return false;
            }
            for first in (0..LEAF).step_by(L::WIDTH) {
                let (x, y) = (columns.x.get::<L>(first), columns.y.get::<L>(first));
                let inside = low.x.le(x) & x.le(high.x) & low.y.le(y) & y.le(high.y);
                let end = count % CAPACITY;
                x.compress(inside, &mut self.x[end..]);
                y.compress(inside, &mut self.y[end..]);
                slots.bit_or(L::counting_from(first as u32)).compress(inside, &mut self.slots[end..]);
                count += inside.bits().count_ones() as usize;
            }
        }
        // Candidates are sorted four at a time, so the last four are filled up with nobody, from a slot of another leaf.
        self.x[count..][..4].fill(FAR);
        self.slots[count..][..4].fill(f32::from_bits(((probe.leaf ^ 1) * LEAF) as u32));
        (self.count, self.tests) = (count, probe.tests_among(&leaves[..leaf_count], largest_radius));
        true
    }

    /// The `N` least keys of each lane, in order. `N` is a multiple of four. The first is the agent's own, unless another
    /// stands on the same point and the tests [leave that open](Tests::put_self_first).
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn nearest<L: Lanes, const N: usize>(&self, probe: &Probe<'_, L>, tests: Tests) -> [L; N] {
        let mut nearest = [L::splat_bits(NOBODY); N];
        for first in (0..self.count.div_ceil(4).min(CAPACITY / 4)).map(|four| four * 4) {
            let mut keys = [L::zero(); 4];
            for (place, key) in (first..first + 4).zip(&mut keys) {
                let squared = self.squared(probe, tests, place);
                *key = squared.bit_and(L::splat_bits(!PLACE)).bit_or(L::splat(PLACES[place]));
            }
            merge(&mut nearest, keys);
        }
        nearest
    }

    /// What a candidate is sorted by.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn squared<L: Lanes>(&self, probe: &Probe<'_, L>, tests: Tests, place: usize) -> L {
        let position = V2::new(L::splat(self.x[place]), L::splat(self.y[place]));
        let mut squared = (position - probe.position).length_squared();
        if tests.are_needed() {
            let (tested, avoids) = probe.test(squared, self.slots[place].to_bits() as usize, tests);
            squared = L::select(avoids, tested, L::splat_bits(NOBODY));
        }
        if !tests.put_self_first() {
            squared = L::select(probe.slots.int_eq(L::splat(self.slots[place])), -L::one(), squared);
        }
        squared
    }

    /// The slots in the order of their agents' keys, and where each place has gone.
    #[inline(never)]
    fn by_key(&self, layout: &Layout, table: &mut [f32; CAPACITY], ranks: &mut [u8; CAPACITY]) {
        let key =
            |place: usize| u64::from(layout.key(self.slots[place].to_bits() as usize)) << 8 | place as u64;
        let mut order: ArrayVec<u64, CAPACITY> = (0..self.count).map(key).collect();
        order.sort_unstable();
        for (rank, place) in order.into_iter().map(|key| usize::from(key as u8)).enumerate() {
            (table[rank], ranks[place]) = (self.slots[place], rank as u8);
        }
    }

    /// Sorts the `count` neighbours of all lanes again, by whole distances and keys. In the new keys, how many of the
    /// `nearest` are plainly nearer stands for the top of a distance. That leaves room for its low bits.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn settle_ties<L: Lanes, const N: usize>(
        &self,
        probe: &Probe<'_, L>,
        nearest: &[L; N],
        count: L,
        slots: &mut [Column],
    ) {
        let (mut table, mut ranks) = ([0.0; CAPACITY], [0; CAPACITY]);
        self.by_key(probe.layout, &mut table, &mut ranks);
        let mut settled = [L::splat_bits(NOBODY); N];
        for first in (0..self.count.div_ceil(4).min(CAPACITY / 4)).map(|four| four * 4) {
            let mut keys = [L::zero(); 4];
            for (place, key) in (first..first + 4).zip(&mut keys) {
                let squared = self.squared(probe, self.tests, place);
                let top = squared.bit_and(L::splat_bits(!PLACE));
                let low = squared.bit_and(L::splat_bits(PLACE)).bit_or(L::splat(COUNTER)) - L::splat(COUNTER);
                *key = low.times(CAPACITY as f32) + L::splat(COUNTER + f32::from(ranks[place]));
                for other in &nearest[..N - 1] {
                    *key = *key
                        + L::select(other.int_lt(top), L::splat((CAPACITY * CAPACITY) as f32), L::zero());
                }
            }
            merge(&mut settled, keys);
        }
        for (rank, column) in slots.iter_mut().enumerate().take(N - 2) {
            let slot = settled[rank + 1].look_up(&table, self.count);
            column.set(probe.first, L::select(L::splat_bits(rank as u32).int_lt(count), slot, probe.slots));
        }
    }

    /// Sorts one agent's neighbours again, by whole distances and keys. Their number is right already.
    #[cold]
    pub fn settle_tie(&self, probe: &Probe<'_, f32>, found: &Found, slots: &mut [Column]) {
        let (count, reach) = (found.count.bits()[probe.first] as usize, found.reach.0[probe.first] * 1.001);
        let mut near = ArrayVec::<(u32, u32, f32), CAPACITY>::new();
        for place in 0..self.count {
            let slot = self.slots[place].to_bits() as usize;
            let squared = (V2::new(self.x[place], self.y[place]) - probe.position).length_squared();
            let (squared, avoids) = probe.test(squared, slot, self.tests);
            if squared.sqrt() <= reach && avoids && !probe.slots.int_eq(self.slots[place]) {
                near.push((squared.to_bits(), probe.layout.key(slot), self.slots[place]));
            }
        }
        near.sort_unstable_by_key(|&(squared, key, _)| (squared, key));
        for (column, (.., slot)) in slots[..count].iter_mut().zip(near) {
            column.0[probe.first] = slot;
        }
    }
}
