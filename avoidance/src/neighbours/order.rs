//! Sorts agents so that every aligned run of 4, 16, 256, 4096... is compact.

use super::LEAF;
use crate::lanes::ordered_bits;

/// The narrowest back end that gains from a compact run.
const SMALLEST_RUN: usize = 4;

/// Runs at least this long are split between two threads.
const PARALLEL_RUN: usize = 2048;

#[derive(Clone, Copy)]
pub(super) struct Item {
    pub position: [f32; 3],
    pub key: u32,
    pub index: u32,
    pub reach: f32,
}

pub(super) fn sort(items: &mut [Item], parallel: bool) {
    let count = items.len();
    if count <= SMALLEST_RUN {
        return;
    }
    let mut run = if count <= LEAF { SMALLEST_RUN } else { LEAF };
    while run * LEAF < count {
        run *= LEAF;
    }
    let middle = count.div_ceil(run).div_ceil(2) * run;
    let axis = widest_axis(items);
    // Ties go by key, which lets the exact search skip most of a pile that stands on one point.
    items.select_nth_unstable_by_key(middle, |item| {
        i64::from(ordered_bits(item.position[axis].to_bits() as i32)) << 32 | i64::from(item.key)
    });
    let (low, high) = items.split_at_mut(middle);
    if parallel && count >= PARALLEL_RUN {
        rayon::join(|| sort(low, true), || sort(high, true));
    } else {
        sort(low, false);
        sort(high, false);
    }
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
