//! Two vectors as one. A chain of steps that each wait for the last then has a second chain beside it.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use super::{Lanes, Mask, Quad};

/// The lanes of each half.
const HALF: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Pair<T>(T, T);

macro_rules! by_halves {
    ($($method:ident -> $result:ty),+) => {$(
        #[inline(always)]
        fn $method(self, other: Self) -> $result {
            Pair(self.0.$method(other.0), self.1.$method(other.1))
        }
    )+};
}

macro_rules! operators {
    ($($operator:ident $method:ident),+) => {$(
        impl<T: $operator<Output = T>> $operator for Pair<T> {
            type Output = Self;

            by_halves!($method -> Self);
        }
    )+};
}

operators!(Add add, Sub sub, Mul mul, Div div, BitAnd bitand, BitOr bitor);

impl<T: Neg<Output = T>> Neg for Pair<T> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}

impl<T: Not<Output = T>> Not for Pair<T> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0, !self.1)
    }
}

impl<M: Mask> Mask for Pair<M> {
    #[inline(always)]
    fn bits(self) -> u32 {
        self.0.bits() | self.1.bits() << HALF
    }

    #[inline(always)]
    fn any(self) -> bool {
        (self.0 | self.1).any()
    }
}

#[inline(always)]
fn zip<L: Lanes, const N: usize>(low: [L; N], high: [L; N]) -> [Pair<L>; N] {
    let mut pairs = [Pair::zero(); N];
    for index in 0..N {
        pairs[index] = Pair(low[index], high[index]);
    }
    pairs
}

impl<L: Lanes> Lanes for Pair<L> {
    const WIDTH: usize = {
        assert!(L::WIDTH == HALF);
        HALF * 2
    };
    type Mask = Pair<L::Mask>;
    type Interleaved = Self;

    by_halves!(min -> Self, max -> Self, bit_and -> Self, bit_or -> Self, int_min -> Self, int_max -> Self);
    by_halves!(lt -> Self::Mask, le -> Self::Mask, int_lt -> Self::Mask, int_eq -> Self::Mask);

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(L::splat(value), L::splat(value))
    }

    #[inline(always)]
    fn load(values: &[f32]) -> Self {
        Self(L::load(values), L::load(&values[HALF..]))
    }

    #[inline(always)]
    fn store(self, values: &mut [f32]) {
        self.0.store(values);
        self.1.store(&mut values[HALF..]);
    }

    #[inline(always)]
    fn gather<const N: usize>(table: &[[Quad; N]], rows: &[u32], part: usize) -> [Self; 8] {
        zip(L::gather(table, rows, part), L::gather(table, &rows[HALF..], part))
    }

    #[inline(always)]
    fn transpose<const N: usize>(rows: &[[Quad; N]], part: usize) -> [Self; 4] {
        zip(L::transpose(rows, part), L::transpose(&rows[HALF..], part))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt(), self.1.sqrt())
    }

    #[inline(always)]
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
        Self(L::select(mask.0, yes.0, no.0), L::select(mask.1, yes.1, no.1))
    }
}
