//! Products in T_q, and the instructions that the NTTs are written in.

use core::arch::wasm32::*;
pub(super) use core::arch::wasm32::{
    i16x8_add as add, i16x8_mul as multiply_low, i16x8_q15mulr_sat as multiply_rounding,
    i16x8_sub as subtract, v128 as Vector,
};
use core::ops::Range;

use super::ntt::{Constants, for_barrett, multiply};
use crate::lattice::field::{Factor, Factors, Q_INVERSE, factor_table};
use crate::lattice::poly::{Coefficients, Multiplier, NttPoly, Q, SEGMENTS};
use crate::lattice::simd::for_rank;
pub(super) use crate::simd::simd128::{load, load_at, splat, store_at, transpose};

static GAMMAS: [Constants; 32] =
    for_barrett(factor_table!(|i in 32, lane in 8| Factor::gamma(8 * i + lane)));
static MONTGOMERY: [Constants; 1] =
    for_barrett(factor_table!(|only in 1, lane in 8| Factor::MONTGOMERY));

#[inline(never)]
pub(super) fn multiplier(NttPoly(f): &NttPoly, out: &mut Multiplier) {
    for (i, gammas) in GAMMAS.iter().enumerate() {
        let b = load_at(f, i);
        let swapped = i16x8_shuffle::<1, 0, 3, 2, 5, 4, 7, 6>(b, b);
        store_at(&mut out.constant, i, multiply(b, gammas));
        store_at(&mut out.linear, i, multiply(swapped, &MONTGOMERY[0]));
    }
}

#[inline(never)]
pub(super) fn dot(
    a: &[NttPoly],
    stride: usize,
    b: &[Multiplier],
    segments: Range<usize>,
    out: &mut NttPoly,
) {
    for_rank!(b.len(), dot_of(a, stride, b, segments, out));
}

/// Montgomery's reduction, which leaves its result in the high half of each sum. No instruction gives the
/// high half of a product, so this adds the whole multiple of q.
#[inline(always)]
fn montgomery_reduce(sums: v128) -> v128 {
    let multiple = i16x8_mul(sums, splat(Q_INVERSE));
    i32x4_add(sums, i32x4_dot_i16x8(multiple, load(&[-Q, 0, -Q, 0, -Q, 0, -Q, 0])))
}

#[inline(always)]
fn dot_of<const K: usize>(
    a: &[NttPoly],
    stride: usize,
    b: &[Multiplier],
    segments: Range<usize>,
    out: &mut NttPoly,
) {
    let terms: [_; K] = core::array::from_fn(|term| (&a[term * stride].0, &b[term]));
    let even_lanes = load::<i16>(&[-1, 0, -1, 0, -1, 0, -1, 0]);
    assert!(segments.start <= segments.end && segments.end <= SEGMENTS);
    for i in 4 * segments.start..4 * segments.end {
        let inner_products = |half: fn(&Multiplier) -> &Coefficients| {
            let mut sums = splat(0);
            for (a, b) in terms {
                sums = i32x4_add(sums, i32x4_dot_i16x8(load_at(a, i), load_at(half(b), i)));
            }
            montgomery_reduce(sums)
        };
        let (constant, linear) = (inner_products(|b| &b.constant), inner_products(|b| &b.linear));
        store_at(&mut out.0, i, v128_bitselect(u32x4_shr(constant, 16), linear, even_lanes));
    }
}
