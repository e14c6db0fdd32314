//! 8 lanes of AVX2.
//!
//! [`Avx2`] is private and only [`run`] hands it to a kernel, so its methods run only on a CPU that has AVX2.

use std::arch::x86_64::*;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use super::pair::Pair;
use super::{Kernel, Lanes, Mask, Quad};

pub(super) fn is_supported() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("popcnt")
}

pub(super) fn run(kernel: impl Kernel) {
    #[target_feature(enable = "avx2,bmi1,popcnt")]
    fn enabled(kernel: impl Kernel) {
        kernel.run::<Avx2>();
    }
    assert!(is_supported());
    // SAFETY: the features were detected on the line above.
    unsafe { enabled(kernel) }
}

/// For each mask, the numbers of its lanes, a byte each.
static PACKED_LANES: [u64; 256] = {
    let (mut table, mut mask) = ([0; 256], 1_usize);
    while mask < 256 {
        table[mask] = table[mask & (mask - 1)] << 8 | mask.trailing_zeros() as u64;
        mask += 1;
    }
    table
};

#[derive(Clone, Copy)]
struct Avx2(__m256);

operator!(Avx2, BitAnd, bitand, _mm256_and_ps);
operator!(Avx2, BitOr, bitor, _mm256_or_ps);

impl Not for Avx2 {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(intrinsic!(_mm256_xor_ps(self.0, Self::splat_bits(u32::MAX).0)))
    }
}

impl Mask for Avx2 {
    #[inline(always)]
    fn bits(self) -> u32 {
        intrinsic!(_mm256_movemask_ps(self.0)) as u32
    }
}

impl Avx2 {
    /// Transposes each group of four lanes.
    #[inline(always)]
    fn transposed([a, b, c, d]: [__m256; 4]) -> [Self; 4] {
        intrinsic!({
            let (ab_low, ab_high) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
            let (cd_low, cd_high) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
            [
                Self(_mm256_shuffle_ps::<0x44>(ab_low, cd_low)),
                Self(_mm256_shuffle_ps::<0xee>(ab_low, cd_low)),
                Self(_mm256_shuffle_ps::<0x44>(ab_high, cd_high)),
                Self(_mm256_shuffle_ps::<0xee>(ab_high, cd_high)),
            ]
        })
    }

    #[inline(always)]
    fn ints(self) -> __m256i {
        intrinsic!(_mm256_castps_si256(self.0))
    }
}

operator!(Avx2, Add, add, _mm256_add_ps);
operator!(Avx2, Sub, sub, _mm256_sub_ps);
operator!(Avx2, Mul, mul, _mm256_mul_ps);
operator!(Avx2, Div, div, _mm256_div_ps);

impl Neg for Avx2 {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(intrinsic!(_mm256_xor_ps(self.0, _mm256_set1_ps(-0.0))))
    }
}

impl Lanes for Avx2 {
    const WIDTH: usize = 8;
    type Mask = Self;
    type Interleaved = Pair<Self>;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(intrinsic!(_mm256_set1_ps(value)))
    }

    #[inline(always)]
    fn load(values: &[f32]) -> Self {
        let values = &values[..Self::WIDTH];
        // SAFETY: the slice holds a whole vector, and the CPU has the feature.
        Self(unsafe { _mm256_loadu_ps(values.as_ptr()) })
    }

    #[inline(always)]
    fn store(self, values: &mut [f32]) {
        let values = &mut values[..Self::WIDTH];
        // SAFETY: the slice holds a whole vector, and the CPU has the feature.
        unsafe { _mm256_storeu_ps(values.as_mut_ptr(), self.0) }
    }

    #[inline(always)]
    fn gather<const N: usize>(table: &[[Quad; N]], rows: &[u32], part: usize) -> [Self; 8] {
        assert!(part + 1 < N && !table.is_empty());
        let last = (table.len() - 1).min(u32::MAX as usize) as u32;
        let (mut rows, clamped) = (&rows[..Self::WIDTH], &mut [0; Self::WIDTH]);
        let all = Self::load(bytemuck::cast_slice(rows));
        let within = Self(intrinsic!(_mm256_castsi256_ps(_mm256_min_epu32(
            all.ints(),
            Self::splat_bits(last).ints()
        ))));
        // A branch, so that the loads need not wait for the test.
        if within.int_eq(all).bits() != 0xff {
            within.store(bytemuck::cast_slice_mut(clamped));
            rows = std::hint::black_box(clamped);
        }
        let (mut low, mut high) = ([Self::zero().0; 4], [Self::zero().0; 4]);
        // SAFETY: no index is past `last`, which is in the table, and both quads are in the row.
        // The CPU has the feature.
        unsafe {
            // A volatile read keeps the compiler from extracting each index from the vector, which is slower.
            let row = |lane: usize| std::ptr::read_volatile(&rows[lane]) as usize;
            let at = |lane: usize| table.as_ptr().add(row(lane)).cast::<f32>().add(4 * part);
            for lane in 0..4 {
                let (near, far) = (at(lane), at(lane + 4));
                low[lane] = _mm256_loadu2_m128(far, near);
                high[lane] = _mm256_loadu2_m128(far.add(4), near.add(4));
            }
        }
        let ([a, b, c, d], [e, f, g, h]) = (Self::transposed(low), Self::transposed(high));
        [a, b, c, d, e, f, g, h]
    }

    #[inline(always)]
    fn transpose<const N: usize>(rows: &[[Quad; N]], part: usize) -> [Self; 4] {
        let (rows, mut quads) = (&rows[..Self::WIDTH], [Self::zero().0; 4]);
        for (lane, quad) in quads.iter_mut().enumerate() {
            let at = |offset: usize| rows[lane + offset][part].as_ptr();
            // SAFETY: each pointer is to a whole quad, and the CPU has the feature.
            unsafe {
                *quad = _mm256_loadu2_m128(at(4), at(0));
            }
        }
        Self::transposed(quads)
    }

    #[inline(always)]
    fn compress(self, mask: Self, values: &mut [f32]) {
        let order = PACKED_LANES[usize::from(mask.bits() as u8)] as i64;
        Self(intrinsic!(_mm256_permutevar8x32_ps(self.0, _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(order)))))
            .store(values);
    }

    #[inline(always)]
    fn least(self) -> f32 {
        intrinsic!({
            let four = _mm_min_ps(_mm256_castps256_ps128(self.0), _mm256_extractf128_ps::<1>(self.0));
            let two = _mm_min_ps(four, _mm_movehl_ps(four, four));
            _mm_cvtss_f32(_mm_min_ss(two, _mm_movehdup_ps(two)))
        })
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(intrinsic!(_mm256_sqrt_ps(self.0)))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(intrinsic!(_mm256_min_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(intrinsic!(_mm256_max_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn bit_and(self, other: Self) -> Self {
        Self(intrinsic!(_mm256_and_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn bit_or(self, other: Self) -> Self {
        Self(intrinsic!(_mm256_or_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn int_min(self, other: Self) -> Self {
        Self(intrinsic!(_mm256_castsi256_ps(_mm256_min_epi32(self.ints(), other.ints()))))
    }

    #[inline(always)]
    fn int_max(self, other: Self) -> Self {
        Self(intrinsic!(_mm256_castsi256_ps(_mm256_max_epi32(self.ints(), other.ints()))))
    }

    #[inline(always)]
    fn lt(self, other: Self) -> Self::Mask {
        Self(intrinsic!(_mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.0)))
    }

    #[inline(always)]
    fn le(self, other: Self) -> Self::Mask {
        Self(intrinsic!(_mm256_cmp_ps::<_CMP_LE_OQ>(self.0, other.0)))
    }

    #[inline(always)]
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
        Self(intrinsic!(_mm256_blendv_ps(no.0, yes.0, mask.0)))
    }

    #[inline(always)]
    fn int_lt(self, other: Self) -> Self::Mask {
        Self(intrinsic!(_mm256_castsi256_ps(_mm256_cmpgt_epi32(other.ints(), self.ints()))))
    }

    #[inline(always)]
    fn int_eq(self, other: Self) -> Self::Mask {
        Self(intrinsic!(_mm256_castsi256_ps(_mm256_cmpeq_epi32(self.ints(), other.ints()))))
    }
}
