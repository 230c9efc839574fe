//! Poly1305 on eight interleaved blocks, in 44-bit limbs and with 52-bit multiplications.
//!
//! Lane j runs Horner's rule in r⁸ over every eighth block. At the end the lanes are multiplied by
//! r⁸ down to r, and summed.

use core::arch::x86_64::*;

use super::accumulator::{Accumulator, Point};
use super::kernels::Kernels;
use crate::simd::avx512::load;
use crate::simd::{table, unrolled};

pub(super) const KERNELS: Kernels = Kernels { tag };

/// 2¹³² mod 2¹³⁰ − 5.
const WRAP: i64 = 20;

/// Eight numbers mod 2¹³⁰ − 5. Each 64-bit lane holds one limb, of little more than 44 bits.
type Limbs = [__m512i; 3];

#[inline]
#[target_feature(enable = "avx512f")]
fn low_limb(bits: __m512i) -> __m512i {
    _mm512_and_si512(bits, _mm512_set1_epi64((1 << 44) - 1))
}

/// Splits `low + middle · 2⁶⁴ + high · 2¹²⁸`.
#[inline]
#[target_feature(enable = "avx512vbmi2")]
fn split(low: __m512i, middle: __m512i, high: __m512i) -> Limbs {
    let second = _mm512_shrdi_epi64::<44>(low, middle);
    [low_limb(low), low_limb(second), _mm512_shrdi_epi64::<24>(middle, high)]
}

/// Eight blocks with their padding bits.
#[inline]
#[target_feature(enable = "avx512vbmi2")]
fn blocks(bytes: &[u8; 128]) -> Limbs {
    let words = const { table!(|i in 16| (2 * (i & 7) + (i >> 3)) as u64) };
    let pick = |words| _mm512_permutex2var_epi64(load(bytes), load(words), load(&bytes[64..]));
    split(pick(&words[..8]), pick(&words[8..]), _mm512_set1_epi64(1))
}

/// `sum + x · by`
#[inline]
#[target_feature(enable = "avx512ifma")]
fn multiply_add(sum: Limbs, x: Limbs, by: Limbs) -> Limbs {
    let zero = _mm512_setzero_si512();
    let add_times = |sum, x, factor| _mm512_madd52lo_epu64(sum, x, _mm512_set1_epi64(factor));
    let (mut low, mut high) = (sum, [zero; 3]);
    unrolled!(for i in [2, 1, 0] {
        unrolled!(for k in [0, 1, 2] {
            let limb =
                if k >= i { by[k.wrapping_sub(i)] } else { add_times(zero, by[3 + k - i], WRAP) };
            low[k] = _mm512_madd52lo_epu64(low[k], x[i], limb);
            high[k] = _mm512_madd52hi_epu64(high[k], x[i], limb);
        });
    });
    // The high parts are below 2⁴², and begin at bit 8 of the next limb. The sums are below 2⁵⁵.
    let sums = [
        add_times(low[0], high[2], WRAP << 8),
        add_times(low[1], high[0], 1 << 8),
        add_times(low[2], high[1], 1 << 8),
    ];
    let carry = |i: usize| _mm512_srli_epi64::<44>(sums[i]);
    [
        add_times(low_limb(sums[0]), carry(2), WRAP),
        _mm512_add_epi64(low_limb(sums[1]), carry(0)),
        _mm512_add_epi64(low_limb(sums[2]), carry(1)),
    ]
}

#[inline]
#[target_feature(enable = "avx512f")]
fn first_lane([a, b, c]: Limbs) -> Limbs {
    let broadcast = |limb| _mm512_broadcastq_epi64(_mm512_castsi512_si128(limb));
    [broadcast(a), broadcast(b), broadcast(c)]
}

/// r⁸ down to r. Each step multiplies half of the lanes by the highest power so far.
#[inline]
#[target_feature(enable = "avx512ifma,avx512vbmi2")]
fn powers(Point(r): Point) -> Limbs {
    let zero = _mm512_setzero_si512();
    let mut powers = split(_mm512_set1_epi64(r as i64), _mm512_set1_epi64((r >> 64) as i64), zero);
    unrolled!(for lanes in [0b0101_0101, 0b0011_0011, 0b0000_1111] {
        let products = multiply_add([zero; 3], powers, first_lane(powers));
        for (limb, product) in powers.iter_mut().zip(products) {
            *limb = _mm512_mask_mov_epi64(*limb, lanes as u8, product);
        }
    });
    powers
}

#[inline]
#[target_feature(enable = "avx512f")]
fn sum_lanes(x: Limbs) -> Accumulator {
    let total = |i: usize| u128::from(_mm512_reduce_add_epi64(x[i]) as u64);
    let low = total(0) + (total(1) << 44);
    let high = (low >> 64) + (total(2) << 24);
    Accumulator::folded(u128::from(low as u64) | high << 64, (high >> 64) as u64)
}

#[target_feature(enable = "avx512ifma,avx512vbmi2,bmi2")]
fn tag(key: &[u8; 32], message: &[u8]) -> [u8; 16] {
    let (groups, tail) = message.as_chunks::<128>();
    let Some((first, rest)) = groups.split_first() else {
        return Accumulator::default().finish(key, message);
    };
    let powers = powers(Point::of(key));
    let mut h = blocks(first);
    for group in rest {
        h = multiply_add(blocks(group), h, first_lane(powers));
    }
    sum_lanes(multiply_add([_mm512_setzero_si512(); 3], h, powers)).finish(key, tail)
}
