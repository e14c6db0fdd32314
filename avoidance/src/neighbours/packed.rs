//! The usual search: one list of candidates for a whole batch, sorted by a network of integer
//! minima and maxima on keys that hold a distance and a place in the list.

use arrayvec::ArrayVec;

use super::probe::{Probe, Tests};
use super::vicinity::Vicinity;
use super::{Found, LEAF};
use crate::lanes::{Column, Lanes, Mask, V2, set_bits};
use crate::records::FAR;

/// A key's low bits are a place in the list.
const PLACE: u32 = 0xff;
const CAPACITY: usize = PLACE as usize + 1;
const NOBODY: u32 = 0x7f80_0000;
const MOST_LEAVES: usize = 48;

/// With more lanes than this that hold a tie, the exact search is quicker than settling each.
const MOST_TIES: u32 = 4;

/// The first try looks at most this many times as far as the last step needed.
pub(super) const MOST_GROWTH: f32 = 1.25;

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
    slots: List,
    count: usize,
    /// The tests that some candidate could fail.
    tests: Tests,
}

impl Candidates {
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn new() -> Self {
        Self { x: [0.0; _], y: [0.0; _], slots: [0.0; _], count: 0, tests: Tests::NONE }
    }

    /// Lists everybody who could be within `reach` of some lane. False if there are too many.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn collect<L: Lanes>(&mut self, probe: &Probe<'_, L>, vicinity: &Vicinity, reach: L) -> bool {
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
    fn nearest<L: Lanes, const N: usize>(&self, probe: &Probe<'_, L>, tests: Tests) -> [L; N] {
        let mut nearest = [L::splat_bits(NOBODY); N];
        for first in (0..self.count.div_ceil(4).min(CAPACITY / 4)).map(|four| four * 4) {
            let mut keys = [L::zero(); 4];
            for (place, key) in (first..first + 4).zip(&mut keys) {
                let position = V2::new(L::splat(self.x[place]), L::splat(self.y[place]));
                let mut squared = (position - probe.position).length_squared();
                if tests.are_needed() {
                    let (tested, avoids) = probe.test(squared, self.slots[place].to_bits() as usize, tests);
                    squared = L::select(avoids, tested, L::splat_bits(NOBODY));
                }
                if !tests.put_self_first() {
                    squared = L::select(probe.slots.int_eq(L::splat(self.slots[place])), -L::one(), squared);
                }
                *key = squared.bit_and(L::splat_bits(!PLACE)).bit_or(L::splat(PLACES[place]));
            }
            merge(&mut nearest, keys);
        }
        nearest
    }

    /// Sorts one agent's neighbours again, by whole distances and keys. Their number is right already.
    #[cold]
    fn settle_tie(&self, probe: &Probe<'_, f32>, found: &Found, slots: &mut [Column]) {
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

#[cfg_attr(not(unoptimised), inline(always))]
fn order<L: Lanes>(keys: &mut [L], low: usize, high: usize) {
    (keys[low], keys[high]) = (keys[low].int_min(keys[high]), keys[low].int_max(keys[high]));
}

/// Keeps the `N` least of the sorted `nearest` and four more keys, by Batcher's bitonic merge.
#[cfg_attr(not(unoptimised), inline(always))]
fn merge<L: Lanes, const N: usize>(nearest: &mut [L; N], mut keys: [L; 4]) {
    for (low, high) in [(0, 1), (2, 3), (0, 2), (1, 3), (1, 2)] {
        order(&mut keys, low, high);
    }
    for (rank, key) in keys.into_iter().enumerate() {
        nearest[N - 1 - rank] = nearest[N - 1 - rank].int_min(key);
    }
    // The list now rises and then falls.
    halve::<L, N, 16>(nearest);
    halve::<L, N, 8>(nearest);
    halve::<L, N, 4>(nearest);
    halve::<L, N, 2>(nearest);
    halve::<L, N, 1>(nearest);
}

/// One stage of the merge. The list stands at the top of a power of two, over keys that are below all.
#[cfg_attr(not(unoptimised), inline(always))]
fn halve<L: Lanes, const N: usize, const STRIDE: usize>(keys: &mut [L; N]) {
    // Written out, as the keys stay in registers only if every index is a constant.
    macro_rules! each {
        ($($low:literal)+) => {$(
            if const { ($low + N.next_power_of_two() - N) & STRIDE == 0 && $low + STRIDE < N } {
                order(keys, $low, $low + STRIDE);
            }
        )+};
    }
    each!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22);
}

/// False if this batch needs the exact search.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn search<L: Lanes>(
    probe: &Probe<'_, L>,
    dt: f32,
    vicinity: &Vicinity,
    candidates: &mut Candidates,
    found: &mut Found,
    slots: &mut [Column],
) -> bool {
    // One key is the agent's own, and one more than is wanted shows whether the cut falls inside a tie.
    match slots.len() {
        ..=10 => search_with::<L, 12>(probe, dt, vicinity, candidates, found, slots),
        11..=22 => search_with::<L, 24>(probe, dt, vicinity, candidates, found, slots),
        _ => false,
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
fn search_with<L: Lanes, const N: usize>(
    probe: &Probe<'_, L>,
    dt: f32,
    vicinity: &Vicinity,
    candidates: &mut Candidates,
    found: &mut Found,
    slots: &mut [Column],
) -> bool {
    let layout = probe.layout;
    let last_reach = found.reach.get::<L>(probe.first);
    let from_density = L::splat(layout.boxes.leaf(probe.leaf).extent() * 0.3);
    let seconds = dt * (1.0 + f32::from(layout.headers[probe.leaf].extra_steps));
    let from_last_step = last_reach
        + L::splat(2.0 * layout.summary.top_speed * seconds).min(last_reach.times(MOST_GROWTH - 1.0));
    let mut reach = L::select(last_reach.lt(L::zero()), from_density, from_last_step);
    for _attempt in 0..3 {
        reach = reach.min(probe.range);
        if !candidates.collect(probe, vicinity, reach) {
            return false;
        }
        // The usual cases are compiled apart.
        let nearest: [L; N] = match candidates.tests {
            Tests::NONE => candidates.nearest(probe, Tests::NONE),
            Tests::RANKS => candidates.nearest(probe, Tests::RANKS),
            tests => candidates.nearest(probe, tests),
        };
        if candidates.tests.put_self_first()
            && (probe.is_seeking() & nearest[1].int_lt(L::splat_bits(PLACE + 1))).any()
        {
            return false;
        }
        // A key holds only the top of a distance, so one that is too close to call counts as a tie.
        let limit = (reach * reach).bit_and(L::splat_bits(!PLACE));
        let is_final = probe.range.le(reach);
        let (mut count, mut furthest) = (L::zero(), L::zero());
        let (mut ties, mut borderline) = (0, 0);
        let Some(table) = candidates.slots.first_chunk() else { return false };
        for (rank, column) in slots.iter_mut().enumerate().take(N - 2) {
            let key = nearest[rank + 1];
            let is_wanted = L::splat_bits(rank as u32).int_lt(probe.wanted);
            let is_taken = is_wanted & key.int_lt(limit);
            borderline |= (is_wanted & is_final & key.bit_and(L::splat_bits(!PLACE)).int_eq(limit)).bits();
            let rounded_up = key.bit_or(L::splat_bits(PLACE));
            ties |= (is_taken & rounded_up.int_eq(nearest[rank + 2].bit_or(L::splat_bits(PLACE)))).bits();
            count = L::select(is_taken, L::splat_bits(rank as u32 + 1), count);
            furthest = L::select(is_taken, rounded_up, furthest);
            let slot = key.look_up(table, candidates.count);
            column.set(probe.first, L::select(is_taken, slot, probe.slots));
        }
        if borderline != 0 || ties.count_ones() > MOST_TIES {
            return false;
        }
        let fell_short = count.int_lt(probe.wanted) & reach.lt(probe.range);
        if !fell_short.any() {
            probe.record(found, count, furthest);
            for lane in set_bits(ties) {
                candidates.settle_tie(&Probe::new(layout, probe.leaf, probe.first + lane), found, slots);
            }
            return true;
        }
        reach = L::select(fell_short, reach.times(1.6), reach);
    }
    false
}
