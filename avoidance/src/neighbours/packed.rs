//! The usual search: one list of candidates for a whole batch, within a little more than the last step's reach.

use super::Found;
use super::candidates::{Candidates, PLACE};
use super::probe::{Probe, Tests};
use super::vicinity::Vicinity;
use crate::lanes::{Column, Lanes, Mask, set_bits};

/// With more lanes than this that hold a tie, as on a lattice, settling all at once is quicker than settling each.
const MOST_TIES: u32 = 4;

/// The first try looks at most this many times as far as the last step needed.
pub(super) const MOST_GROWTH: f32 = 1.25;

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
        if borderline != 0 {
            return false;
        }
        let fell_short = count.int_lt(probe.wanted) & reach.lt(probe.range);
        if !fell_short.any() {
            probe.record(found, count, furthest);
            if ties.count_ones() > MOST_TIES {
                candidates.settle_ties(probe, &nearest, count, slots);
                return true;
            }
            for lane in set_bits(ties) {
                candidates.settle_tie(&Probe::new(layout, probe.leaf, probe.first + lane), found, slots);
            }
            return true;
        }
        reach = L::select(fell_short, reach.times(1.6), reach);
    }
    false
}
