//! The one-lane reference.

use super::{Lanes, Mask, Quad};

impl Mask for bool {
    #[inline(always)]
    fn bits(self) -> u32 {
        u32::from(self)
    }
}

impl Lanes for f32 {
    const WIDTH: usize = 1;
    type Mask = bool;
    type Interleaved = Self;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn load(values: &[f32]) -> Self {
        values[0]
    }

    #[inline(always)]
    fn store(self, values: &mut [f32]) {
        values[0] = self;
    }

    #[inline(always)]
    fn gather<const N: usize>(table: &[[Quad; N]], rows: &[u32], part: usize) -> [Self; 8] {
        let row = &table[(rows[0] as usize).min(table.len() - 1)];
        bytemuck::cast([row[part], row[part + 1]])
    }

    #[inline(always)]
    fn transpose<const N: usize>(rows: &[[Quad; N]], part: usize) -> [Self; 4] {
        rows[0][part]
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        f32::sqrt(self)
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        if self < other { self } else { other }
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        if self > other { self } else { other }
    }

    #[inline(always)]
    fn lt(self, other: Self) -> Self::Mask {
        self < other
    }

    #[inline(always)]
    fn le(self, other: Self) -> Self::Mask {
        self <= other
    }

    #[inline(always)]
    fn select(mask: bool, yes: Self, no: Self) -> Self {
        if mask { yes } else { no }
    }

    #[inline(always)]
    fn bit_and(self, other: Self) -> Self {
        f32::from_bits(self.to_bits() & other.to_bits())
    }

    #[inline(always)]
    fn bit_or(self, other: Self) -> Self {
        f32::from_bits(self.to_bits() | other.to_bits())
    }

    #[inline(always)]
    fn int_min(self, other: Self) -> Self {
        if self.int_lt(other) { self } else { other }
    }

    #[inline(always)]
    fn int_max(self, other: Self) -> Self {
        if self.int_lt(other) { other } else { self }
    }

    #[inline(always)]
    fn int_lt(self, other: Self) -> Self::Mask {
        (self.to_bits() as i32) < other.to_bits() as i32
    }

    #[inline(always)]
    fn int_eq(self, other: Self) -> Self::Mask {
        self.to_bits() == other.to_bits()
    }
}
