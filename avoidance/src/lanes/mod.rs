//! One agent per lane: the operations that every kernel is written in.
//!
//! Each operation is exactly rounded and works lane by lane, so all back ends give the same bits.
//! Kernels must be `#[inline(always)]` down to these calls and hold no closure that touches lanes,
//! or they are compiled without the instruction set that [`dispatch`] chose.
//! Under `cfg(unoptimised)` the large ones are not inlined: there, inlined calls share no stack slots, and one frame
//! would take megabytes.

/// Calls intrinsics that touch registers only, from a method of a type that proves their feature.
#[cfg(target_arch = "x86_64")]
macro_rules! intrinsic {
    ($call:expr) => {{
        // SAFETY: no memory is touched, and the lane type is only used once its feature was detected.
        unsafe { $call }
    }};
}

#[cfg(target_arch = "x86_64")]
macro_rules! operator {
    ($lanes:ty, $operator:ident, $method:ident, $intrinsic:ident) => {
        impl $operator for $lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(intrinsic!($intrinsic(self.0, other.0)))
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx512;
mod level;
#[cfg(target_arch = "x86_64")]
mod pair;
mod portable;
mod scalar;
mod vector;

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use bytemuck::{Pod, Zeroable};

pub use level::Simd;
pub(crate) use vector::{V2, V3};

/// The widest back end. Every width divides it.
pub(crate) const MAX_WIDTH: usize = 16;

/// From this float to twice that, the low bits count by ones.
pub(crate) const COUNTER: f32 = (1 << 23) as f32;

/// Four values that are loaded together and transposed into lanes.
pub(crate) type Quad = [f32; 4];

/// One value for each of [`MAX_WIDTH`] agents, on its own cache line.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Column(pub [f32; MAX_WIDTH]);

impl Column {
    pub const ZERO: Self = Self([0.0; MAX_WIDTH]);

    #[inline(always)]
    pub fn bits(&self) -> &[u32; MAX_WIDTH] {
        bytemuck::cast_ref(self)
    }

    #[inline(always)]
    pub fn bits_mut(&mut self) -> &mut [u32; MAX_WIDTH] {
        bytemuck::cast_mut(self)
    }

    #[inline(always)]
    pub fn get<L: Lanes>(&self, first: usize) -> L {
        L::load(&self.0[first..])
    }

    #[inline(always)]
    pub fn set<L: Lanes>(&mut self, first: usize, value: L) {
        value.store(&mut self.0[first..]);
    }

    /// Reads what [`set_mask`](Self::set_mask) wrote, at any width.
    #[inline(always)]
    pub fn mask<L: Lanes>(&self, first: usize) -> L::Mask {
        self.get::<L>(first).int_lt(L::zero())
    }

    #[inline(always)]
    pub fn set_mask<L: Lanes>(&mut self, first: usize, mask: L::Mask) {
        self.set(first, L::select(mask, L::splat_bits(u32::MAX), L::zero()));
    }

    #[inline(always)]
    pub fn of<L: Lanes>(value: L) -> Self {
        let mut column = Self::ZERO;
        column.set(0, value);
        column
    }
}

pub(crate) trait Mask:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
    /// Bit `i` is lane `i`.
    fn bits(self) -> u32;

    #[inline(always)]
    fn any(self) -> bool {
        self.bits() != 0
    }
}

/// The `int_` and `bit_` operations read each lane's bits as an `i32`.
pub(crate) trait Lanes:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    const WIDTH: usize;
    type Mask: Mask;
    /// What a kernel runs quickest on if each of its steps waits for the last.
    type Interleaved: Lanes;

    fn splat(value: f32) -> Self;
    fn load(values: &[f32]) -> Self;
    fn store(self, values: &mut [f32]);
    /// Quads `part` and `part + 1` of the row that each lane names, transposed. Indices past the end read the last row.
    fn gather<const N: usize>(table: &[[Quad; N]], rows: &[u32], part: usize) -> [Self; 8];
    /// Quad `part` of consecutive rows, transposed.
    fn transpose<const N: usize>(rows: &[[Quad; N]], part: usize) -> [Self; 4];

    fn sqrt(self) -> Self;
    /// `if self < other { self } else { other }`, also for NaN and signed zeros.
    fn min(self, other: Self) -> Self;
    /// `if self > other { self } else { other }`, also for NaN and signed zeros.
    fn max(self, other: Self) -> Self;
    fn lt(self, other: Self) -> Self::Mask;
    fn le(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;

    fn bit_and(self, other: Self) -> Self;
    fn bit_or(self, other: Self) -> Self;
    fn int_min(self, other: Self) -> Self;
    fn int_max(self, other: Self) -> Self;
    fn int_lt(self, other: Self) -> Self::Mask;
    fn int_eq(self, other: Self) -> Self::Mask;

    /// Writes the lanes in `mask` to the front of `values`, and anything to the rest of a vector's length.
    #[inline(always)]
    fn compress(self, mask: Self::Mask, values: &mut [f32]) {
        let (column, bits) = (Column::of(self), mask.bits());
        let mut count = 0;
        for lane in 0..Self::WIDTH {
            values[count] = column.0[lane];
            count += (bits >> lane & 1) as usize;
        }
    }

    /// The reverse of [`transpose`](Self::transpose): a quad for each lane.
    #[inline(always)]
    fn interleave([a, b, c, d]: [Self; 4], quads: &mut [Quad]) {
        let [a, b, c, d] = [Column::of(a), Column::of(b), Column::of(c), Column::of(d)];
        for (lane, quad) in quads[..Self::WIDTH].iter_mut().enumerate() {
            *quad = [a.0[lane], b.0[lane], c.0[lane], d.0[lane]];
        }
    }

    /// The entries that the low bytes of the lanes name. Only the first `used` entries need come out right.
    #[inline(always)]
    fn look_up(self, table: &[f32; 256], _used: usize) -> Self {
        let mut column = Column::of(self);
        for entry in &mut column.0[..Self::WIDTH] {
            *entry = table[usize::from(entry.to_bits() as u8)];
        }
        column.get(0)
    }

    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0.0)
    }

    #[inline(always)]
    fn one() -> Self {
        Self::splat(1.0)
    }

    #[inline(always)]
    fn splat_bits(bits: u32) -> Self {
        Self::splat(f32::from_bits(bits))
    }

    /// The integers from `first` upwards.
    #[inline(always)]
    fn counting_from(first: u32) -> Self {
        let mut column = Column::ZERO;
        for lane in 0..Self::WIDTH {
            column.bits_mut()[lane] = first + lane as u32;
        }
        column.get(0)
    }

    #[inline(always)]
    fn gt(self, other: Self) -> Self::Mask {
        other.lt(self)
    }

    #[inline(always)]
    fn clamp(self, low: Self, high: Self) -> Self {
        self.max(low).min(high)
    }

    #[inline(always)]
    fn times(self, factor: f32) -> Self {
        self * Self::splat(factor)
    }

    #[inline(always)]
    fn shares_a_bit(self, other: Self) -> Self::Mask {
        !self.bit_and(other).int_eq(Self::zero())
    }

    /// The least lane. Only for culling: the result depends on the width.
    #[inline(always)]
    fn least(self) -> f32 {
        Column::of(self).0[..Self::WIDTH].iter().fold(f32::INFINITY, |least, &lane| Lanes::min(lane, least))
    }

    /// The greatest lane, likewise.
    #[inline(always)]
    fn greatest(self) -> f32 {
        -(-self).least()
    }
}

/// Maps a float's bits to an integer with the same order, and back.
#[inline(always)]
pub(crate) fn ordered_bits(bits: i32) -> i32 {
    bits ^ ((bits >> 31) & i32::MAX)
}

/// The indices of the set bits, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = bits.trailing_zeros() as usize;
        bits &= bits.wrapping_sub(1);
        (index < 32).then_some(index % MAX_WIDTH)
    })
}

/// Work that can run at any width.
pub(crate) trait Kernel {
    fn run<L: Lanes>(self);
}

impl Simd {
    /// Runs plain code that the compiler may give this level's instructions. Only what is inlined into `work` gains.
    #[doc(hidden)]
    #[inline]
    pub fn run(self, work: impl FnOnce()) {
        struct Plain<F>(F);
        impl<F: FnOnce()> Kernel for Plain<F> {
            #[inline(always)]
            fn run<L: Lanes>(self) {
                self.0();
            }
        }
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 | Self::Avx512 if avx2::is_supported() => avx2::run(Plain(work)),
            _ => Plain(work).run::<f32>(),
        }
    }
}

/// Runs `kernel` on `simd`, or on the portable lanes if this CPU lacks it.
pub(crate) fn dispatch(simd: Simd, kernel: impl Kernel) {
    match simd {
        Simd::Scalar => kernel.run::<f32>(),
        #[cfg(target_arch = "x86_64")]
        Simd::Avx2 if avx2::is_supported() => avx2::run(kernel),
        #[cfg(target_arch = "x86_64")]
        Simd::Avx512 if avx512::is_supported() => avx512::run(kernel),
        _ => kernel.run::<portable::Portable>(),
    }
}
