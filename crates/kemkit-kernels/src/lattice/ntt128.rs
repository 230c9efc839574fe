//! Both NTTs, on the 32 vectors of 128 bits that hold a polynomial. This is a module of both `neon` and
//! `simd128`, whose `arithmetic` supplies the instructions.
//!
//! A transform makes two passes. The outer one has the layers at distances 128 to 32, on every fourth
//! vector. The inner one has the rest, on four neighbours. Coefficients 2u and 2u + 1 always move
//! together, so transposing those four vectors by pairs turns distances 4 and 2 into whole vectors.

use super::arithmetic::{
    Vector, add, load, load_at, multiply_low, multiply_rounding, splat, store_at, subtract,
    transpose,
};
use crate::lattice::field::{Factor, Factors, factor_table, reciprocal};
use crate::lattice::poly::{Coefficients, NttPoly, Poly, Q};
use crate::simd::unrolled;

type Pair = (Vector, Vector);

/// Constants for Barrett's multiplication, which here takes one instruction fewer than Montgomery's.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct Constants {
    value: [i16; 8],
    /// round(`value` · 2¹⁵ / q)
    quotient: [i16; 8],
}

pub(super) const fn for_barrett<const N: usize>(factors: [Factors<8>; N]) -> [Constants; N] {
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

/// The product is at most |x|/19 + q/2 in size.
#[inline]
#[cfg_attr(target_arch = "aarch64", target_feature(enable = "neon"))]
pub(super) fn multiply(x: Vector, by: &Constants) -> Vector {
    let quotient = multiply_rounding(x, load(&by.quotient));
    subtract(multiply_low(x, load(&by.value)), multiply_low(quotient, splat(Q)))
}

/// Reduces x to an absolute value of at most |x|/60 + q/2.
#[inline]
#[cfg_attr(target_arch = "aarch64", target_feature(enable = "neon"))]
pub(super) fn barrett_reduce(x: Vector) -> Vector {
    subtract(x, multiply_low(multiply_rounding(x, splat(const { reciprocal(15) })), splat(Q)))
}

#[inline]
#[cfg_attr(target_arch = "aarch64", target_feature(enable = "neon"))]
fn butterfly((a, b): Pair, zeta: &Constants) -> Pair {
    let t = multiply(b, zeta);
    (add(a, t), subtract(a, t))
}

#[inline]
#[cfg_attr(target_arch = "aarch64", target_feature(enable = "neon"))]
fn inverse_butterfly((a, b): Pair, zeta: &Constants) -> Pair {
    (add(a, b), multiply(subtract(b, a), zeta))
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
#[cfg_attr(target_arch = "aarch64", target_feature(enable = "neon"))]
fn gather<const N: usize>(f: &Coefficients, first: usize, step: usize) -> [Vector; N] {
    let mut vectors = [splat(0); N];
    for (i, vector) in vectors.iter_mut().enumerate() {
        *vector = load_at(f, first + i * step);
    }
    vectors
}

#[inline]
#[cfg_attr(target_arch = "aarch64", target_feature(enable = "neon"))]
fn scatter<const N: usize>(f: &mut Coefficients, first: usize, step: usize, v: [Vector; N]) {
    for (i, vector) in v.into_iter().enumerate() {
        store_at(f, first + i * step, vector);
    }
}

/// Seven layers would take a bound of q to 5.5q, so the first layer reduces the operand that it
/// does not multiply. The result is then below 4.9q.
#[cfg_attr(target_arch = "aarch64", target_feature(enable = "neon"))]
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
#[cfg_attr(target_arch = "aarch64", target_feature(enable = "neon"))]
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
