//! A sorting network of integer minima and maxima, which sorts each lane by itself.

use crate::lanes::Lanes;

#[cfg_attr(not(unoptimised), inline(always))]
fn order<L: Lanes>(keys: &mut [L], low: usize, high: usize) {
    (keys[low], keys[high]) = (keys[low].int_min(keys[high]), keys[low].int_max(keys[high]));
}

/// Keeps the `N` least of the sorted `nearest` and four more keys, by Batcher's bitonic merge.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn merge<L: Lanes, const N: usize>(nearest: &mut [L; N], mut keys: [L; 4]) {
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
