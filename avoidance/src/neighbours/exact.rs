//! The search for ties, piles and long lists: whole distances and keys, and a reach that shrinks as it goes.

use super::boxes::MAX_DEPTH;
use super::probe::Probe;
use super::{Found, LEAF};
use crate::MAX_NEIGHBOURS;
use crate::lanes::{Column, Lanes, Mask};

#[derive(Clone, Copy)]
struct Entry<L> {
    squared: L,
    key: L,
    slot: L,
}

impl<L: Lanes> Entry<L> {
    #[cfg_attr(not(unoptimised), inline(always))]
    fn precedes(&self, other: &Self) -> L::Mask {
        self.squared.lt(other.squared) | (self.squared.le(other.squared) & self.key.int_lt(other.key))
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self {
            squared: L::select(mask, yes.squared, no.squared),
            key: L::select(mask, yes.key, no.key),
            slot: L::select(mask, yes.slot, no.slot),
        }
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn search<L: Lanes>(probe: &Probe<'_, L>, found: &mut Found, slots: &mut [Column]) {
    let levels = &probe.layout.boxes.levels;
    // Key 0 loses no tie, which keeps out whoever stands exactly at the range.
    let nobody = Entry { squared: probe.range * probe.range, key: L::zero(), slot: probe.slots };
    let mut nearest = [nobody; MAX_NEIGHBOURS as usize];
    let nearest = &mut nearest[..slots.len()];
    let mut last = nobody;

    // The stack starts with the siblings of each ancestor, so that the nearest subtrees come off first.
    let mut pending = [(0_u8, 0_u32); 2 * MAX_DEPTH * LEAF];
    let mut waiting = 0;
    for level in (0..levels.len()).rev() {
        let ancestor = probe.leaf / LEAF.pow(level as u32);
        for distance in (usize::from(level > 0)..LEAF).rev() {
            pending[waiting] = (level as u8, (ancestor ^ distance) as u32);
            waiting += 1;
        }
    }
    while waiting > 0 {
        waiting -= 1;
        let (level, index) = (pending[waiting].0 as usize, pending[waiting].1 as usize);
        let bounds = levels[level][index / LEAF].child(index % LEAF);
        let (squared, may_avoid) = probe.measure_bounds(&bounds);
        let best_inside = Entry { squared, key: L::splat_bits(bounds.lowest_key), slot: probe.slots };
        if bounds.is_empty() || !(may_avoid & best_inside.precedes(&last)).any() {
            continue;
        }
        if level > 0 {
            for child in (0..LEAF).rev() {
                pending[waiting] = (level as u8 - 1, (index * LEAF + child) as u32);
                waiting += 1;
            }
            continue;
        }
        let tests = probe.tests(bounds.largest_radius);
        for slot in index * LEAF..(index + 1) * LEAF {
            let (squared, avoids) = probe.measure(slot, tests);
            let mut entry = Entry {
                squared,
                key: L::splat_bits(probe.layout.key(slot)),
                slot: L::splat_bits(slot as u32),
            };
            let enters = avoids & entry.precedes(&last);
            if !enters.any() {
                continue;
            }
            for (rank, held) in nearest.iter_mut().enumerate() {
                let displaces = enters & entry.precedes(held);
                (*held, entry) =
                    (Entry::select(displaces, entry, *held), Entry::select(displaces, *held, entry));
                last = Entry::select(probe.wanted.int_eq(L::splat_bits(rank as u32 + 1)), *held, last);
            }
        }
    }

    let mut count = L::zero();
    for (rank, (entry, column)) in nearest.iter().zip(slots).enumerate() {
        let is_taken = !entry.slot.int_eq(probe.slots) & L::splat_bits(rank as u32).int_lt(probe.wanted);
        count = L::select(is_taken, L::splat_bits(rank as u32 + 1), count);
        column.set(probe.first, L::select(is_taken, entry.slot, probe.slots));
    }
    probe.record(found, count, last.squared);
}
