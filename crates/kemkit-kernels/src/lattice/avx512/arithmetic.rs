//! Sums, and products in T_q, 32 coefficients at a time.

use core::arch::x86_64::*;
use core::ops::Range;

use crate::lattice::field::{Factor, Factors, Q_INVERSE, factor_table, reciprocal};
use crate::lattice::poly::{Coefficients, Multiplier, NttPoly, Q, SEGMENTS, Segment};
use crate::lattice::simd::for_rank;
use crate::simd::avx512::{load, opaque, splat, store};
use crate::simd::from_memory;

#[repr(C, align(64))]
struct MultiplierFactors {
    constant: [Factors<32>; 8],
    linear: Factors<32>,
}

static FACTORS: MultiplierFactors = MultiplierFactors {
    constant: factor_table!(|i in 8, lane in 32| Factor::gamma(32 * i + lane)),
    linear: Factors::broadcast(Factor::MONTGOMERY),
};

/// Montgomery's reduction of a product, given its high half and its low half times q⁻¹.
#[inline]
#[target_feature(enable = "avx512bw")]
fn reduce(high: __m512i, multiple: __m512i) -> __m512i {
    _mm512_sub_epi16(high, _mm512_mulhi_epi16(multiple, opaque(splat(Q))))
}

#[inline]
#[target_feature(enable = "avx512bw")]
pub(super) fn multiply(x: __m512i, by: &Factors<32>) -> __m512i {
    reduce(_mm512_mulhi_epi16(x, load(&by.value)), _mm512_mullo_epi16(x, load(&by.times_q_inverse)))
}

/// Reduces any value to an absolute value below 2q/3, with one multiplication fewer than
/// [`multiply`].
#[inline]
#[target_feature(enable = "avx512bw")]
pub(super) fn barrett_reduce(x: __m512i) -> __m512i {
    let quotient = _mm512_mulhrs_epi16(x, splat(const { reciprocal(15) }));
    _mm512_sub_epi16(x, _mm512_mullo_epi16(quotient, splat(Q)))
}

#[target_feature(enable = "avx512bw")]
pub(super) fn multiplier(f: &NttPoly, out: &mut Multiplier) {
    let factors = from_memory(&FACTORS);
    for (i, gammas) in factors.constant.iter().enumerate() {
        let b = load(&f.0[32 * i..]);
        store(&mut out.constant[32 * i..], multiply(b, gammas));
        store(&mut out.linear[32 * i..], multiply(_mm512_rol_epi32::<16>(b), &factors.linear));
    }
}

#[target_feature(enable = "avx512bw")]
pub(super) fn dot(
    a: &[NttPoly],
    stride: usize,
    b: &[Multiplier],
    segments: Range<usize>,
    out: &mut NttPoly,
) {
    for_rank!(b.len(), dot_of(a, stride, b, segments, out));
}

#[inline]
#[target_feature(enable = "avx512bw")]
fn dot_of<const K: usize>(
    a: &[NttPoly],
    stride: usize,
    b: &[Multiplier],
    segments: Range<usize>,
    out: &mut NttPoly,
) {
    const ODD: __mmask32 = 0xaaaa_aaaa;
    let (a, b) = (&a[..=(K - 1) * stride], &b[..K]);
    assert!(segments.end <= SEGMENTS);
    for i in segments {
        let vector = |f: &Coefficients| load(&f[32 * i..]);
        let (mut constant, mut linear) = (splat(0), splat(0));
        for (term, b) in b.iter().enumerate() {
            let a = vector(&a[term * stride].0);
            constant = _mm512_add_epi32(constant, _mm512_madd_epi16(a, vector(&b.constant)));
            linear = _mm512_add_epi32(linear, _mm512_madd_epi16(a, vector(&b.linear)));
        }
        // The sums' low and high halves, in coefficient order.
        let low = _mm512_mask_blend_epi16(ODD, constant, _mm512_slli_epi32::<16>(linear));
        let high = _mm512_mask_blend_epi16(ODD, _mm512_srli_epi32::<16>(constant), linear);
        store(&mut out.0[32 * i..], reduce(high, _mm512_mullo_epi16(low, splat(Q_INVERSE))));
    }
}

#[target_feature(enable = "avx512bw")]
pub(super) fn add(f: &mut Coefficients, g: &Coefficients) {
    add_segments(f.as_chunks_mut().0, g.as_chunks().0);
}

#[inline]
#[target_feature(enable = "avx512bw")]
pub(super) fn add_segments(f: &mut [Segment], g: &[Segment]) {
    for (f, g) in f.iter_mut().zip(g) {
        let result = _mm512_add_epi16(load(f), load(g));
        store(f, result);
    }
}

#[target_feature(enable = "avx512bw")]
pub(super) fn subtract(f: &mut Coefficients, g: &Coefficients) {
    for (f, g) in f.as_chunks_mut::<32>().0.iter_mut().zip(g.as_chunks::<32>().0) {
        let result = _mm512_sub_epi16(load(f), load(g));
        store(f, result);
    }
}
