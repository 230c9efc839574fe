//! Products in T_q, and the instructions that the NTTs are written in.

use core::arch::aarch64::*;
pub(super) use core::arch::aarch64::{
    int16x8_t as Vector, vaddq_s16 as add, vmulq_s16 as multiply_low,
    vqrdmulhq_s16 as multiply_rounding, vsubq_s16 as subtract,
};
use core::ops::Range;

use crate::lattice::field::{Factor, Factors, Q_INVERSE, factor_table};
use crate::lattice::poly::{Coefficients, Multiplier, NttPoly, Q, SEGMENTS};
use crate::lattice::simd::for_rank;
pub(super) use crate::simd::neon::{load, load_at, splat, store_at};

static GAMMAS: [Factors<8>; 32] = factor_table!(|i in 32, lane in 8| Factor::gamma(8 * i + lane));
static MONTGOMERY: [Factors<8>; 1] = factor_table!(|only in 1, lane in 8| Factor::MONTGOMERY);

/// Transposes a 4 × 4 matrix whose entries are two coefficients each.
#[inline]
#[target_feature(enable = "neon")]
pub(super) fn transpose([a, b, c, d]: [int16x8_t; 4]) -> [int16x8_t; 4] {
    let by_entries = |a, b| {
        let (a, b) = (vreinterpretq_s32_s16(a), vreinterpretq_s32_s16(b));
        (vreinterpretq_s16_s32(vtrn1q_s32(a, b)), vreinterpretq_s16_s32(vtrn2q_s32(a, b)))
    };
    let by_halves = |a, b| {
        let (a, b) = (vreinterpretq_s64_s16(a), vreinterpretq_s64_s16(b));
        (vreinterpretq_s16_s64(vtrn1q_s64(a, b)), vreinterpretq_s16_s64(vtrn2q_s64(a, b)))
    };
    let ((a, b), (c, d)) = (by_entries(a, b), by_entries(c, d));
    let ((a, c), (b, d)) = (by_halves(a, c), by_halves(b, d));
    [a, b, c, d]
}

/// This uses Montgomery's multiplication, whose products are smaller than Barrett's.
#[target_feature(enable = "neon")]
pub(super) fn multiplier(NttPoly(f): &NttPoly, out: &mut Multiplier) {
    let multiply = |x, by: &Factors<8>| {
        let multiple = vmulq_s16(x, load(&by.times_q_inverse));
        vhsubq_s16(vqdmulhq_s16(x, load(&by.value)), vqdmulhq_s16(multiple, splat(Q)))
    };
    for (i, gammas) in GAMMAS.iter().enumerate() {
        let b = load_at(f, i);
        store_at(&mut out.constant, i, multiply(b, gammas));
        store_at(&mut out.linear, i, multiply(vrev32q_s16(b), &MONTGOMERY[0]));
    }
}

#[target_feature(enable = "neon")]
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
#[target_feature(enable = "neon")]
fn dot_of<const K: usize>(
    a: &[NttPoly],
    stride: usize,
    b: &[Multiplier],
    segments: Range<usize>,
    out: &mut NttPoly,
) {
    let terms: [_; K] = core::array::from_fn(|term| (&a[term * stride].0, &b[term]));
    assert!(segments.start <= segments.end && segments.end <= SEGMENTS);
    for i in 4 * segments.start..4 * segments.end {
        let inner_products = |half: fn(&Multiplier) -> &Coefficients| {
            let (mut low, mut high) = (vdupq_n_s32(0), vdupq_n_s32(0));
            for (a, b) in terms {
                let (a, b) = (load_at(a, i), load_at(half(b), i));
                low = vmlal_s16(low, vget_low_s16(a), vget_low_s16(b));
                high = vmlal_high_s16(high, a, b);
            }
            vreinterpretq_s16_s32(vpaddq_s32(low, high))
        };
        let (constant, linear) = (inner_products(|b| &b.constant), inner_products(|b| &b.linear));
        // Montgomery reduction, on the sums' low and high halves in coefficient order.
        let (low, high) = (vtrn1q_s16(constant, linear), vtrn2q_s16(constant, linear));
        let twice = vqdmulhq_s16(vmulq_s16(low, splat(Q_INVERSE)), splat(Q));
        store_at(&mut out.0, i, vsubq_s16(high, vshrq_n_s16::<1>(twice)));
    }
}
