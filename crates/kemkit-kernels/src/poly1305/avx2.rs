//! Poly1305 on four interleaved blocks, in 26-bit limbs.
//!
//! Lane j runs Horner's rule in r⁴ over every fourth block. At the end the lanes are multiplied by
//! r⁴, r³, r² and r, and summed.

use core::arch::x86_64::*;

use super::accumulator::{Accumulator, Point};
use super::kernels::Kernels;
use crate::simd::avx2::{load, opaque};
use crate::simd::unrolled;

pub(super) const KERNELS: Kernels = Kernels { tag };

const LIMB_MASK: i64 = (1 << 26) - 1;

/// Four numbers mod 2¹³⁰ − 5. Each 64-bit lane holds one limb.
type Limbs = [__m256i; 5];

/// Limbs to multiply by, and five times each: 2¹³⁰ wraps around to 5.
struct Factor {
    limbs: Limbs,
    wrapped: Limbs,
}

impl Factor {
    #[inline]
    #[target_feature(enable = "avx2")]
    fn new(limbs: Limbs) -> Self {
        let mut wrapped = limbs;
        for limb in &mut wrapped {
            *limb = opaque(_mm256_add_epi64(*limb, _mm256_slli_epi64::<2>(*limb)));
        }
        Self { limbs, wrapped }
    }
}

/// Splits `low + middle · 2⁶⁴ + high · 2¹²⁸`.
#[inline]
#[target_feature(enable = "avx2")]
fn split(low: __m256i, middle: __m256i, high: __m256i) -> Limbs {
    let limb = |bits| _mm256_and_si256(bits, opaque(_mm256_set1_epi64x(LIMB_MASK)));
    [
        limb(low),
        limb(_mm256_srli_epi64::<26>(low)),
        limb(_mm256_or_si256(_mm256_srli_epi64::<52>(low), _mm256_slli_epi64::<12>(middle))),
        limb(_mm256_srli_epi64::<14>(middle)),
        opaque(_mm256_or_si256(_mm256_srli_epi64::<40>(middle), _mm256_slli_epi64::<24>(high))),
    ]
}

/// Four blocks with their padding bits, in the order 0, 2, 1, 3.
#[inline]
#[target_feature(enable = "avx2")]
fn blocks(bytes: &[u8; 64]) -> Limbs {
    let halves = bytes.as_chunks::<32>().0;
    let (a, b) = (load(&halves[0]), load(&halves[1]));
    split(_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b), _mm256_set1_epi64x(1))
}

#[inline]
#[target_feature(enable = "avx2")]
fn numbers(lanes: [Accumulator; 4]) -> Limbs {
    let word = |of: fn(Accumulator) -> u64| {
        let [a, b, c, d] = lanes.map(|lane| of(lane) as i64);
        _mm256_setr_epi64x(a, b, c, d)
    };
    split(word(|x| x.low as u64), word(|x| (x.low >> 64) as u64), word(|x| x.high))
}

/// `sum + x · by`, without carrying. Limbs below 2²⁷ add less than 2⁵⁹.
#[inline]
#[target_feature(enable = "avx2")]
fn multiply_add(mut sum: Limbs, x: Limbs, by: &Factor) -> Limbs {
    unrolled!(for i in [0, 1, 2, 3, 4] {
        unrolled!(for k in [0, 1, 2, 3, 4] {
            let limb = if k >= i { by.limbs[k.wrapping_sub(i)] } else { by.wrapped[5 + k - i] };
            sum[k] = _mm256_add_epi64(sum[k], _mm256_mul_epu32(x[i], limb));
        });
    });
    sum
}

/// Brings the limbs back below 2²⁷, in two interleaved chains.
#[inline]
#[target_feature(enable = "avx2")]
fn carry(mut x: Limbs) -> Limbs {
    unrolled!(for i in [3, 0, 4, 1, 2, 0, 3] {
        let over = _mm256_srli_epi64::<26>(x[i]);
        x[i] = _mm256_and_si256(x[i], opaque(_mm256_set1_epi64x(LIMB_MASK)));
        match x.get_mut(i + 1) {
            Some(next) => *next = _mm256_add_epi64(*next, over),
            None => {
                x[0] = _mm256_add_epi64(_mm256_add_epi64(x[0], over), _mm256_slli_epi64::<2>(over))
            }
        }
    });
    x
}

#[inline]
#[target_feature(enable = "avx2")]
fn sum_lanes(x: Limbs) -> Accumulator {
    let total = |i: usize| {
        let two = _mm_add_epi64(_mm256_castsi256_si128(x[i]), _mm256_extracti128_si256::<1>(x[i]));
        u128::from(_mm_cvtsi128_si64(_mm_add_epi64(two, _mm_unpackhi_epi64(two, two))) as u64)
    };
    // The totals are below 2⁶¹, at bits 0, 26, 52, 78 and 104.
    let low = total(0) + (total(1) << 26) + (total(2) << 52);
    let high = (low >> 64) + (total(3) << 14) + (total(4) << 40);
    Accumulator::folded(u128::from(low as u64) | high << 64, (high >> 64) as u64)
}

#[target_feature(enable = "avx2,bmi2")]
fn tag(key: &[u8; 32], message: &[u8]) -> [u8; 16] {
    let (groups, tail) = message.as_chunks::<64>();
    let Some((first, rest)) = groups.split_first() else {
        return Accumulator::default().finish(key, message);
    };
    let r = Point::of(key);
    let r1 = Accumulator { low: r.0, high: 0 };
    let r2 = r1.times(r);
    let r3 = r2.times(r);
    let r4 = r3.times(r);

    let step = Factor::new(numbers([r4; 4]));
    let mut h = blocks(first);
    for group in rest {
        h = carry(multiply_add(blocks(group), h, &step));
    }
    let weights = Factor::new(numbers([r4, r2, r3, r1]));
    sum_lanes(multiply_add([_mm256_setzero_si256(); 5], h, &weights)).finish(key, tail)
}
