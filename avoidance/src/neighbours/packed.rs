//! The usual search: one list of candidates for a whole batch, sorted by a network of integer
//! minima and maxima on keys that hold a distance and a place in the list.

use super::probe::{Probe, Tests};
use super::{Found, LEAF};
use crate::lanes::{Column, Lanes, Mask, Quad, set_bits};

/// A key's low bits are a place in the list.
const PLACE: u32 = 0xff;
const CAPACITY: usize = PLACE as usize + 1;
const NOBODY: u32 = 0x7f80_0000;
const MOST_LEAVES: usize = 48;

pub(super) struct Candidates<L> {
    keys: [L; CAPACITY],
    /// The slot's bits, first in a quad so that lanes can gather it.
    slots: [[Quad; 1]; CAPACITY],
    count: usize,
}

impl<L: Lanes> Candidates<L> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { keys: [L::zero(); CAPACITY], slots: [[[0.0; 4]]; CAPACITY], count: 0 }
    }

    /// Lists everybody within `reach` of some lane. False if there are too many.
    #[inline(always)]
    fn collect(&mut self, probe: &Probe<'_, L>, reach: L) -> bool {
        let layout = probe.layout;
        let region = probe.region(reach);
        let mut leaves = [0; MOST_LEAVES];
        let Some(leaf_count) = layout.boxes.leaves_in::<L>(&region, false, &mut leaves) else { return false };
        self.count = 0;
        for &leaf in &leaves[..leaf_count] {
            let leaf = leaf as usize;
            if self.count + LEAF > CAPACITY {
                return false;
            }
            let tests = probe.tests(layout.boxes.leaf(leaf).largest_radius);
            let mut inside = if tests.sizes { (1 << LEAF) - 1 } else { 0 };
            for first in (0..LEAF).step_by(L::WIDTH) {
                let (x, y) = (layout.leaves[leaf].x.get::<L>(first), layout.leaves[leaf].y.get::<L>(first));
                let along = L::splat(region.min[0]).le(x) & x.le(L::splat(region.max[0]));
                let across = L::splat(region.min[1]).le(y) & y.le(L::splat(region.max[1]));
                inside |= (along & across).bits() << first;
            }
            if tests.are_needed() {
                self.add(probe, leaf, inside, reach * reach, tests);
            } else {
                self.add(probe, leaf, inside, reach * reach, Tests::NONE);
            }
        }
        true
    }

    #[inline(always)]
    fn add(&mut self, probe: &Probe<'_, L>, leaf: usize, members: u32, reach_squared: L, tests: Tests) {
        let rows = &probe.layout.rows[leaf * LEAF..][..LEAF];
        let mut count = self.count;
        for member in set_bits(members) {
            let slot = leaf * LEAF + member;
            let (squared, avoids) = probe.measure(slot, &rows[member], tests);
            let is_near = avoids & squared.lt(reach_squared);
            self.keys[count % CAPACITY] = L::select(is_near, squared, L::splat_bits(NOBODY));
            self.slots[count % CAPACITY][0][0] = f32::from_bits(slot as u32);
            count += usize::from(is_near.any());
        }
        self.count = count;
    }

    /// The `N` least keys of each lane, in order.
    #[inline(always)]
    fn nearest<const N: usize>(&self) -> [L; N] {
        let mut nearest = [L::splat_bits(NOBODY); N];
        for (place, squared) in self.keys[..self.count].iter().enumerate() {
            let key = squared.bit_and(L::splat_bits(!PLACE)).bit_or(L::splat_bits(place as u32));
            for rank in (1..N).rev() {
                nearest[rank] = nearest[rank].int_min(nearest[rank - 1].int_max(key));
            }
            nearest[0] = nearest[0].int_min(key);
        }
        nearest
    }
}

/// False if this batch needs the exact search.
#[inline(always)]
pub(super) fn search<L: Lanes>(
    probe: &Probe<'_, L>,
    dt: f32,
    candidates: &mut Candidates<L>,
    found: &mut Found,
    slots: &mut [Column],
) -> bool {
    // One key more than is wanted shows whether the cut falls inside a tie.
    match slots.len() {
        ..=10 => search_with::<L, 11>(probe, dt, candidates, found, slots),
        11..=24 => search_with::<L, 25>(probe, dt, candidates, found, slots),
        _ => false,
    }
}

#[inline(always)]
fn search_with<L: Lanes, const N: usize>(
    probe: &Probe<'_, L>,
    dt: f32,
    candidates: &mut Candidates<L>,
    found: &mut Found,
    slots: &mut [Column],
) -> bool {
    let layout = probe.layout;
    let last_reach = found.reach.get::<L>(probe.first);
    let from_density = L::splat(layout.boxes.leaf(probe.leaf).girth() * 0.3);
    let from_last_step =
        last_reach + L::splat(2.0 * layout.summary.top_speed * dt).min(last_reach.times(0.25));
    let mut reach = L::select(last_reach.lt(L::zero()), from_density, from_last_step);
    for _attempt in 0..3 {
        reach = reach.min(probe.range);
        if !candidates.collect(probe, reach) {
            return false;
        }
        let nearest = candidates.nearest::<N>();
        let (mut count, mut furthest) = (L::zero(), L::zero());
        let mut ties = 0;
        for (rank, column) in slots.iter_mut().enumerate().take(N - 1) {
            let key = nearest[rank];
            let is_taken =
                key.int_lt(L::splat_bits(NOBODY)) & L::splat_bits(rank as u32).int_lt(probe.wanted);
            let rounded_up = key.bit_or(L::splat_bits(PLACE));
            ties |= (is_taken & rounded_up.int_eq(nearest[rank + 1].bit_or(L::splat_bits(PLACE)))).bits();
            count = L::select(is_taken, L::splat_bits(rank as u32 + 1), count);
            furthest = L::select(is_taken, rounded_up, furthest);
            let [slot, ..] = L::gather(&candidates.slots, key.bit_and(L::splat_bits(PLACE)), 0);
            column.set(probe.first, L::select(is_taken, slot, probe.slots));
        }
        if ties != 0 {
            return false;
        }
        let fell_short = count.int_lt(probe.wanted) & reach.lt(probe.range);
        if !fell_short.any() {
            probe.record(found, count, furthest);
            return true;
        }
        reach = L::select(fell_short, reach.times(1.6), reach);
    }
    false
}
