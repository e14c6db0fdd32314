//! Vectors whose components are lanes.

use std::ops::{Add, Mul, Neg, Sub};

use super::{Column, Lanes};

/// Lengths below this have no direction.
const TINY: f32 = 1e-12;

macro_rules! vector {
    ($name:ident, $first:ident, $($axis:ident),+) => {
        #[derive(Clone, Copy)]
        pub(crate) struct $name<L> {
            pub $first: L,
            $(pub $axis: L,)+
        }

        impl<L: Lanes> $name<L> {
            #[inline(always)]
            pub fn new($first: L, $($axis: L),+) -> Self {
                Self { $first, $($axis),+ }
            }

            #[inline(always)]
            pub fn zero() -> Self {
                Self { $first: L::zero(), $($axis: L::zero()),+ }
            }

            #[inline(always)]
            pub fn dot(self, other: Self) -> L {
                self.$first * other.$first $(+ self.$axis * other.$axis)+
            }

            #[inline(always)]
            pub fn length_squared(self) -> L {
                self.dot(self)
            }

            /// The unit vector, or zero, and the length.
            #[inline(always)]
            pub fn direction_and_length(self) -> (Self, L) {
                let length = self.length_squared().sqrt();
                (self * (L::one() / length.max(L::splat(TINY))), length)
            }

            /// Unchanged, to the bit, if it is short enough.
            #[inline(always)]
            pub fn limited(self, limit: L) -> Self {
                let length = self.length_squared().sqrt();
                Self::select(length.gt(limit), self * (limit / length), self)
            }

            /// `target`, or as far towards it as `step` reaches.
            #[inline(always)]
            pub fn towards(self, target: Self, step: L) -> Self {
                let change = target - self;
                let length = change.length_squared().sqrt();
                Self::select(length.gt(step), self + change * (step / length), target)
            }

            #[inline(always)]
            pub fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
                Self { $first: L::select(mask, yes.$first, no.$first), $($axis: L::select(mask, yes.$axis, no.$axis)),+ }
            }
        }

        impl<L: Lanes> Add for $name<L> {
            type Output = Self;

            #[inline(always)]
            fn add(self, other: Self) -> Self {
                Self { $first: self.$first + other.$first, $($axis: self.$axis + other.$axis),+ }
            }
        }

        impl<L: Lanes> Sub for $name<L> {
            type Output = Self;

            #[inline(always)]
            fn sub(self, other: Self) -> Self {
                Self { $first: self.$first - other.$first, $($axis: self.$axis - other.$axis),+ }
            }
        }

        impl<L: Lanes> Mul<L> for $name<L> {
            type Output = Self;

            #[inline(always)]
            fn mul(self, factor: L) -> Self {
                Self { $first: self.$first * factor, $($axis: self.$axis * factor),+ }
            }
        }

        impl<L: Lanes> Neg for $name<L> {
            type Output = Self;

            #[inline(always)]
            fn neg(self) -> Self {
                Self { $first: -self.$first, $($axis: -self.$axis),+ }
            }
        }
    };
}

vector!(V2, x, y);
vector!(V3, x, y, z);

/// The plane's (x, y) is the world's (x, z), so seen from above a positive turn is to the right.
impl<L: Lanes> V2<L> {
    /// Positive when `other` points to the right of `self`.
    #[inline(always)]
    pub fn cross(self, other: Self) -> L {
        self.x * other.y - self.y * other.x
    }

    #[inline(always)]
    pub fn right(self) -> Self {
        Self::new(-self.y, self.x)
    }
}

impl<L: Lanes> V3<L> {
    #[inline(always)]
    pub fn times(self, factor: f32) -> Self {
        self * L::splat(factor)
    }
}

impl V2<Column> {
    pub const ZERO: Self = Self { x: Column::ZERO, y: Column::ZERO };

    #[inline(always)]
    pub fn get<L: Lanes>(&self, first: usize) -> V2<L> {
        V2::new(self.x.get(first), self.y.get(first))
    }

    #[inline(always)]
    pub fn set<L: Lanes>(&mut self, first: usize, value: V2<L>) {
        self.x.set(first, value.x);
        self.y.set(first, value.y);
    }
}
