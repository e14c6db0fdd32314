//! Four lanes through `wide`: SSE2, NEON or WebAssembly, fixed at compile time.

use bytemuck::cast;
use wide::{f32x4, i32x4};

use super::{Lanes, Mask, Quad};

pub(super) type Portable = f32x4;

#[inline(always)]
fn ints(lanes: f32x4) -> i32x4 {
    cast(lanes)
}

impl Mask for f32x4 {
    #[inline(always)]
    fn bits(self) -> u32 {
        self.to_bitmask()
    }
}

impl Lanes for f32x4 {
    const WIDTH: usize = 4;
    type Mask = f32x4;
    type Interleaved = Self;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        f32x4::splat(value)
    }

    #[inline(always)]
    fn load(values: &[f32]) -> Self {
        f32x4::from_array([values[0], values[1], values[2], values[3]])
    }

    #[inline(always)]
    fn store(self, values: &mut [f32]) {
        values[..4].copy_from_slice(self.as_array());
    }

    #[inline(always)]
    fn gather<const N: usize>(table: &[[Quad; N]], rows: &[u32], part: usize) -> [Self; 8] {
        let rows = [0, 1, 2, 3].map(|lane| &table[(rows[lane] as usize).min(table.len() - 1)]);
        cast([part, part + 1].map(|part| f32x4::transpose(rows.map(|row| f32x4::from_array(row[part])))))
    }

    #[inline(always)]
    fn transpose<const N: usize>(rows: &[[Quad; N]], part: usize) -> [Self; 4] {
        f32x4::transpose([0, 1, 2, 3].map(|row| f32x4::from_array(rows[row][part])))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        f32x4::sqrt(self)
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        self.simd_lt(other).select(self, other)
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        self.simd_gt(other).select(self, other)
    }

    #[inline(always)]
    fn lt(self, other: Self) -> Self::Mask {
        self.simd_lt(other)
    }

    #[inline(always)]
    fn le(self, other: Self) -> Self::Mask {
        self.simd_le(other)
    }

    #[inline(always)]
    fn select(mask: Self, yes: Self, no: Self) -> Self {
        mask.select(yes, no)
    }

    #[inline(always)]
    fn bit_and(self, other: Self) -> Self {
        self & other
    }

    #[inline(always)]
    fn bit_or(self, other: Self) -> Self {
        self | other
    }

    #[inline(always)]
    fn int_min(self, other: Self) -> Self {
        cast(ints(self).min(ints(other)))
    }

    #[inline(always)]
    fn int_max(self, other: Self) -> Self {
        cast(ints(self).max(ints(other)))
    }

    #[inline(always)]
    fn int_lt(self, other: Self) -> Self::Mask {
        cast(ints(self).simd_lt(ints(other)))
    }

    #[inline(always)]
    fn int_eq(self, other: Self) -> Self::Mask {
        cast(ints(self).simd_eq(ints(other)))
    }
}
