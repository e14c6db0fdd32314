//! 16 lanes of AVX-512.
//!
//! [`Avx512`] is private and only [`run`] hands it to a kernel, so its methods run only on a CPU that has AVX-512.

use std::arch::x86_64::*;
use std::ops::{Add, Div, Mul, Neg, Sub};

use super::{Kernel, Lanes, Mask, Quad};

pub(super) fn is_supported() -> bool {
    is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("popcnt")
}

pub(super) fn run(kernel: impl Kernel) {
    #[target_feature(enable = "avx512f,avx512dq,avx512vl,avx512bw,bmi1,popcnt")]
    fn enabled(kernel: impl Kernel) {
        kernel.run::<Avx512>();
    }
    assert!(is_supported());
    // SAFETY: the features were detected on the line above.
    unsafe { enabled(kernel) }
}

#[derive(Clone, Copy)]
struct Avx512(__m512);

impl Mask for __mmask16 {
    #[inline(always)]
    fn bits(self) -> u32 {
        u32::from(self)
    }
}

impl Avx512 {
    /// Transposes each group of four lanes.
    #[inline(always)]
    fn transposed([a, b, c, d]: [__m512; 4]) -> [Self; 4] {
        intrinsic!({
            let (ab_low, ab_high) = (_mm512_unpacklo_ps(a, b), _mm512_unpackhi_ps(a, b));
            let (cd_low, cd_high) = (_mm512_unpacklo_ps(c, d), _mm512_unpackhi_ps(c, d));
            [
                Self(_mm512_shuffle_ps::<0x44>(ab_low, cd_low)),
                Self(_mm512_shuffle_ps::<0xee>(ab_low, cd_low)),
                Self(_mm512_shuffle_ps::<0x44>(ab_high, cd_high)),
                Self(_mm512_shuffle_ps::<0xee>(ab_high, cd_high)),
            ]
        })
    }

    #[inline(always)]
    fn ints(self) -> __m512i {
        intrinsic!(_mm512_castps_si512(self.0))
    }
}

operator!(Avx512, Add, add, _mm512_add_ps);
operator!(Avx512, Sub, sub, _mm512_sub_ps);
operator!(Avx512, Mul, mul, _mm512_mul_ps);
operator!(Avx512, Div, div, _mm512_div_ps);

impl Neg for Avx512 {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(intrinsic!(_mm512_xor_ps(self.0, _mm512_set1_ps(-0.0))))
    }
}

impl Lanes for Avx512 {
    const WIDTH: usize = 16;
    type Mask = __mmask16;
    type Interleaved = Self;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(intrinsic!(_mm512_set1_ps(value)))
    }

    #[inline(always)]
    fn load(values: &[f32]) -> Self {
        let values = &values[..Self::WIDTH];
        // SAFETY: the slice holds a whole vector, and the CPU has the feature.
        Self(unsafe { _mm512_loadu_ps(values.as_ptr()) })
    }

    #[inline(always)]
    fn store(self, values: &mut [f32]) {
        let values = &mut values[..Self::WIDTH];
        // SAFETY: the slice holds a whole vector, and the CPU has the feature.
        unsafe { _mm512_storeu_ps(values.as_mut_ptr(), self.0) }
    }

    #[inline(always)]
    fn gather<const N: usize>(table: &[[Quad; N]], rows: &[u32], part: usize) -> [Self; 8] {
        assert!(part + 1 < N && !table.is_empty());
        let (rows, last) = (&rows[..Self::WIDTH], table.len() - 1);
        let (mut low, mut high) = ([Self::zero().0; 4], [Self::zero().0; 4]);
        // SAFETY: every index is clamped to `last`, which is in the table, and both quads are in the row.
        // The CPU has the feature.
        unsafe {
            // A volatile read keeps the compiler from clamping in a vector and extracting each index again.
            let row = |lane: usize| (std::ptr::read_volatile(&rows[lane]) as usize).min(last);
            let at = |lane: usize| table.as_ptr().add(row(lane)).cast::<f32>().add(4 * part);
            for lane in 0..4 {
                let near = _mm512_insertf32x8::<1>(
                    _mm512_castps256_ps512(_mm256_loadu_ps(at(lane))),
                    _mm256_loadu_ps(at(lane + 4)),
                );
                let far = _mm512_insertf32x8::<1>(
                    _mm512_castps256_ps512(_mm256_loadu_ps(at(lane + 8))),
                    _mm256_loadu_ps(at(lane + 12)),
                );
                (low[lane], high[lane]) =
                    (_mm512_shuffle_f32x4::<0x88>(near, far), _mm512_shuffle_f32x4::<0xdd>(near, far));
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
                let low = _mm512_castps256_ps512(_mm256_loadu2_m128(at(4), at(0)));
                *quad = _mm512_insertf32x8::<1>(low, _mm256_loadu2_m128(at(12), at(8)));
            }
        }
        Self::transposed(quads)
    }

    #[inline(always)]
    fn compress(self, mask: Self::Mask, values: &mut [f32]) {
        Self(intrinsic!(_mm512_mask_compress_ps(self.0, mask, self.0))).store(values);
    }

    #[inline(always)]
    fn look_up(self, table: &[f32; 256], used: usize) -> Self {
        let mut found = Self::zero();
        for start in (0..used.min(256)).step_by(32) {
            let (low, high) = (Self::load(&table[start..]), Self::load(&table[start + 16..]));
            let is_here = self.bit_and(Self::splat_bits(0xe0)).int_eq(Self::splat_bits(start as u32));
            found = Self::select(
                is_here,
                Self(intrinsic!(_mm512_permutex2var_ps(low.0, self.ints(), high.0))),
                found,
            );
        }
        found
    }

    #[inline(always)]
    fn least(self) -> f32 {
        intrinsic!(_mm512_reduce_min_ps(self.0))
    }

    #[inline(always)]
    fn greatest(self) -> f32 {
        intrinsic!(_mm512_reduce_max_ps(self.0))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(intrinsic!(_mm512_sqrt_ps(self.0)))
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(intrinsic!(_mm512_min_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(intrinsic!(_mm512_max_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn bit_and(self, other: Self) -> Self {
        Self(intrinsic!(_mm512_and_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn bit_or(self, other: Self) -> Self {
        Self(intrinsic!(_mm512_or_ps(self.0, other.0)))
    }

    #[inline(always)]
    fn int_min(self, other: Self) -> Self {
        Self(intrinsic!(_mm512_castsi512_ps(_mm512_min_epi32(self.ints(), other.ints()))))
    }

    #[inline(always)]
    fn int_max(self, other: Self) -> Self {
        Self(intrinsic!(_mm512_castsi512_ps(_mm512_max_epi32(self.ints(), other.ints()))))
    }

    #[inline(always)]
    fn lt(self, other: Self) -> Self::Mask {
        intrinsic!(_mm512_cmp_ps_mask::<_CMP_LT_OQ>(self.0, other.0))
    }

    #[inline(always)]
    fn le(self, other: Self) -> Self::Mask {
        intrinsic!(_mm512_cmp_ps_mask::<_CMP_LE_OQ>(self.0, other.0))
    }

    #[inline(always)]
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
        Self(intrinsic!(_mm512_mask_blend_ps(mask, no.0, yes.0)))
    }

    #[inline(always)]
    fn int_lt(self, other: Self) -> Self::Mask {
        intrinsic!(_mm512_cmplt_epi32_mask(self.ints(), other.ints()))
    }

    #[inline(always)]
    fn int_eq(self, other: Self) -> Self::Mask {
        intrinsic!(_mm512_cmpeq_epi32_mask(self.ints(), other.ints()))
    }
}
