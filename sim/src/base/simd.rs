//! Loading four rows into the lanes of a SIMD vector.

use bytemuck::cast;
use wide::{f32x4, i32x4};

#[inline(always)]
pub(crate) fn gather(value: impl Fn(usize) -> f32) -> f32x4 {
    f32x4::from_array([value(0), value(1), value(2), value(3)])
}

#[inline(always)]
pub(crate) fn mask(holds: impl Fn(usize) -> bool) -> f32x4 {
    gather(|lane| f32::from_bits(u32::from(holds(lane)).wrapping_neg()))
}

#[inline(always)]
pub(crate) fn gather_words(word: impl Fn(usize) -> u16) -> i32x4 {
    i32x4::from([word(0).into(), word(1).into(), word(2).into(), word(3).into()])
}

/// A mask of the `words` that have none of these `bits`.
#[inline(always)]
pub(crate) fn has_none(words: i32x4, bits: u16) -> f32x4 {
    cast((words & i32x4::splat(bits.into())).simd_eq(i32x4::ZERO))
}

/// A vector for each of four numbers that lie side by side in a row.
#[inline(always)]
pub(crate) fn gather_four(four: impl Fn(usize) -> [f32; 4]) -> [f32x4; 4] {
    f32x4::transpose([
        f32x4::from_array(four(0)),
        f32x4::from_array(four(1)),
        f32x4::from_array(four(2)),
        f32x4::from_array(four(3)),
    ])
}

/// In a fixed order, as that of `reduce_add` depends on the processor.
#[inline(always)]
pub(crate) fn sum(lanes: f32x4) -> f32 {
    let [a, b, c, d] = lanes.to_array();
    (a + b) + (c + d)
}
