//! Both NTTs, and products in T_q, on the 32 vectors of a polynomial.
//!
//! A transform makes two passes. The outer one has the layers at distances 128 to 32, on every fourth
//! vector. The inner one has the rest, on four neighbours. Coefficients 2u and 2u + 1 always move
//! together, so transposing those four vectors by pairs turns distances 4 and 2 into whole vectors.

use core::arch::aarch64::*;
use core::ops::Range;

use crate::lattice::field::{Factor, Factors, Q_INVERSE, factor_table, reciprocal};
use crate::lattice::poly::{Coefficients, Multiplier, NttPoly, Poly, Q, SEGMENTS};
use crate::lattice::simd::for_rank;
use crate::simd::neon::{load, load_at, splat, store_at};
use crate::simd::unrolled;

type Pair = (int16x8_t, int16x8_t);

/// Constants for Barrett's multiplication, which here takes one instruction fewer than Montgomery's.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
struct Constants {
    value: [i16; 8],
    /// round(`value` · 2¹⁵ / q)
    quotient: [i16; 8],
}

const fn for_barrett<const N: usize>(factors: [Factors<8>; N]) -> [Constants; N] {
    let mut table = [Constants { value: [0; 8], quotient: [0; 8] }; N];
    let mut i = 0;
    while i < 8 * N {
        let (vector, lane) = (i >> 3, i & 7);
        (table[vector].value[lane], table[vector].quotient[lane]) =
            factors[vector].lane(lane).for_barrett();
        i += 1;
    }
    table
}

/// The twiddles of one transform.
struct Twiddles {
    /// Block b of the layer with n blocks is at n + b - 1, for distances 128 to 8.
    across: [Constants; 31],
    /// For each transposed group, distance 4, and then distance 2 in its first and second halves.
    within: [Constants; 24],
}

const fn twiddles(inverse: bool) -> Twiddles {
    Twiddles {
        across: for_barrett(factor_table!(|i in 31, lane in 8| {
            let blocks = 1 << (i + 1usize).ilog2();
            Factor::twiddle(inverse, blocks, i + 1 - blocks)
        })),
        within: for_barrett(factor_table!(|i in 24, lane in 8| {
            let vector = 4 * (i & 7) + (lane >> 1);
            match i >> 3 {
                0 => Factor::twiddle(inverse, 32, vector),
                half => Factor::twiddle(inverse, 64, 2 * vector + half - 1),
            }
        })),
    }
}

static FORWARD: Twiddles = twiddles(false);
static INVERSE: Twiddles = twiddles(true);
static SCALING: [Constants; 2] =
    for_barrett(factor_table!(|i in 2, lane in 8| [Factor::SCALE, Factor::SCALED_ZETA][i]));
static GAMMAS: [Factors<8>; 32] = factor_table!(|i in 32, lane in 8| Factor::gamma(8 * i + lane));
static MONTGOMERY: [Factors<8>; 1] = factor_table!(|only in 1, lane in 8| Factor::MONTGOMERY);

/// The product is at most |x|/19 + q/2 in size.
#[inline]
#[target_feature(enable = "neon")]
fn multiply(x: int16x8_t, by: &Constants) -> int16x8_t {
    let quotient = vqrdmulhq_s16(x, load(&by.quotient));
    vmlsq_s16(vmulq_s16(x, load(&by.value)), quotient, splat(Q))
}

/// Reduces x to an absolute value of at most |x|/60 + q/2.
#[inline]
#[target_feature(enable = "neon")]
fn barrett_reduce(x: int16x8_t) -> int16x8_t {
    vmlsq_s16(x, vqrdmulhq_s16(x, splat(const { reciprocal(15) })), splat(Q))
}

#[inline]
#[target_feature(enable = "neon")]
fn butterfly((a, b): Pair, zeta: &Constants) -> Pair {
    let t = multiply(b, zeta);
    (vaddq_s16(a, t), vsubq_s16(a, t))
}

#[inline]
#[target_feature(enable = "neon")]
fn inverse_butterfly((a, b): Pair, zeta: &Constants) -> Pair {
    (vaddq_s16(a, b), multiply(vsubq_s16(b, a), zeta))
}

/// Replaces each pair of vectors that are `$distance` apart.
macro_rules! layer {
    ($v:ident, $distance:literal, |$pair:ident, $block:ident| $result:expr) => {
        unrolled!(for i in [0, 1, 2, 3] {
            let $block = i >> usize::ilog2($distance);
            let low = i + $block * $distance;
            if low < $v.len() {
                let $pair = ($v[low], $v[low + $distance]);
                ($v[low], $v[low + $distance]) = $result;
            }
        })
    };
}

#[inline]
#[target_feature(enable = "neon")]
fn gather<const N: usize>(f: &Coefficients, first: usize, step: usize) -> [int16x8_t; N] {
    let mut vectors = [splat(0); N];
    for (i, vector) in vectors.iter_mut().enumerate() {
        *vector = load_at(f, first + i * step);
    }
    vectors
}

#[inline]
#[target_feature(enable = "neon")]
fn scatter<const N: usize>(f: &mut Coefficients, first: usize, step: usize, v: [int16x8_t; N]) {
    for (i, vector) in v.into_iter().enumerate() {
        store_at(f, first + i * step, vector);
    }
}

/// Transposes a 4 × 4 matrix whose entries are two coefficients each.
#[inline]
#[target_feature(enable = "neon")]
fn transpose(mut v: [int16x8_t; 4]) -> [int16x8_t; 4] {
    layer!(v, 1, |pair, _i| {
        let (a, b) = (vreinterpretq_s32_s16(pair.0), vreinterpretq_s32_s16(pair.1));
        (vreinterpretq_s16_s32(vtrn1q_s32(a, b)), vreinterpretq_s16_s32(vtrn2q_s32(a, b)))
    });
    layer!(v, 2, |pair, _i| {
        let (a, b) = (vreinterpretq_s64_s16(pair.0), vreinterpretq_s64_s16(pair.1));
        (vreinterpretq_s16_s64(vtrn1q_s64(a, b)), vreinterpretq_s16_s64(vtrn2q_s64(a, b)))
    });
    v
}

/// Seven layers would take a bound of q to 5.5q, so the first layer reduces the operand that it
/// does not multiply. The result is then below 4.9q.
#[target_feature(enable = "neon")]
pub(super) fn ntt(Poly(f): &Poly, NttPoly(out): &mut NttPoly) {
    let Twiddles { across, within } = &FORWARD;
    for first in 0..4 {
        let mut v = gather::<8>(f, first, 4);
        layer!(v, 4, |pair, i| butterfly((barrett_reduce(pair.0), pair.1), &across[i]));
        layer!(v, 2, |pair, i| butterfly(pair, &across[1 + i]));
        layer!(v, 1, |pair, i| butterfly(pair, &across[3 + i]));
        scatter(out, first, 4, v);
    }
    for group in 0..8 {
        let mut v = gather::<4>(out, 4 * group, 1);
        layer!(v, 2, |pair, _i| butterfly(pair, &across[7 + group]));
        layer!(v, 1, |pair, i| butterfly(pair, &across[15 + 2 * group + i]));
        v = transpose(v);
        layer!(v, 2, |pair, _i| butterfly(pair, &within[group]));
        layer!(v, 1, |pair, i| butterfly(pair, &within[8 + 8 * i + group]));
        scatter(out, 4 * group, 1, transpose(v));
    }
}

/// Sums double with each layer, and an `i16` holds values up to 9.8q. The comment after each layer
/// gives the bound on its sums. A product is always below q.
#[target_feature(enable = "neon")]
pub(super) fn inverse_ntt(NttPoly(f): &NttPoly, Poly(out): &mut Poly) {
    let (Twiddles { across, within }, [scale, scaled_zeta]) = (&INVERSE, &SCALING);
    for group in 0..8 {
        let mut v = transpose(gather(f, 4 * group, 1));
        layer!(v, 1, |pair, i| inverse_butterfly(pair, &within[8 + 8 * i + group])); // 4q
        layer!(v, 2, |pair, _i| inverse_butterfly(pair, &within[group])); // 8q
        v[0] = barrett_reduce(v[0]); // Only v[0] was a sum twice. The others are below 2q.
        v = transpose(v);
        layer!(v, 1, |pair, i| inverse_butterfly(pair, &across[15 + 2 * group + i])); // 4q
        layer!(v, 2, |pair, _i| inverse_butterfly(pair, &across[7 + group])); // 8q
        v[0] = barrett_reduce(v[0]); // No other was a sum twice.
        scatter(out, 4 * group, 1, v);
    }
    for first in 0..4 {
        let mut v = gather::<8>(out, first, 4);
        // With these twiddles, the first pass leaves nothing above 1.14q, so three more layers fit.
        layer!(v, 1, |pair, i| inverse_butterfly(pair, &across[3 + i])); // 2.3q
        layer!(v, 2, |pair, i| inverse_butterfly(pair, &across[1 + i])); // 4.6q
        layer!(v, 4, |pair, _i| {
            let (sum, product) = inverse_butterfly(pair, scaled_zeta);
            (multiply(sum, scale), product) // 9.1q, then q
        });
        scatter(out, first, 4, v);
    }
}

/// This uses Montgomery multiplication, because the products of [`multiply`] would exceed the bound
/// on a multiplier.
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
