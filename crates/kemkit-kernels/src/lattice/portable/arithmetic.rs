//! Both NTTs, and products in T_q.

use core::array::from_fn;
use core::ops::Range;

use super::scalar::{Sum, halves, mulhi, widening_mul};
use crate::lattice::field::{Factor, Factors, Q_INVERSE, factor_table};
use crate::lattice::poly::{Coefficient, Coefficients, Multiplier, NttPoly, Poly, Q, Segment};

type Pair = (Coefficient, Coefficient);

#[inline(always)]
fn multiply(x: Coefficient, Factor { value, times_q_inverse }: Factor) -> Coefficient {
    mulhi(x, value) - mulhi(x.wrapping_mul(times_q_inverse), Q)
}

#[inline(always)]
fn butterfly((a, b): Pair, zeta: Factor) -> Pair {
    let t = multiply(b, zeta);
    (a + t, a - t)
}

#[inline(always)]
fn inverse_butterfly((a, b): Pair, zeta: Factor) -> Pair {
    (a + b, multiply(b - a, zeta))
}

#[inline(always)]
fn reduce_sum((sum, product): Pair) -> Pair {
    (multiply(sum, Factor::ONE), product)
}

/// The twiddle of each butterfly, in a table for each layer. Layer n has 2ⁿ blocks.
const fn twiddles(inverse: bool) -> [Factors<128>; 7] {
    factor_table!(|layer in 7, i in 128| Factor::twiddle(inverse, 1 << layer, i >> (7 - layer)))
}
static FORWARD: [Factors<128>; 7] = twiddles(false);
static INVERSE: [Factors<128>; 7] = twiddles(true);
static GAMMAS: [Factors<256>; 1] = factor_table!(|only in 1, i in 256| Factor::gamma(i));

/// Applies `butterfly` to all pairs of coefficients that are `LEN` apart.
#[inline(always)]
fn layer<const LEN: usize>(
    f: &mut Coefficients,
    twiddles: &[Factors<128>; 7],
    butterfly: impl Fn(Pair, Factor) -> Pair,
) {
    let twiddles = &twiddles[7 - LEN.ilog2() as usize];
    for (block, pairs) in f.chunks_exact_mut(2 * LEN).enumerate() {
        let (low, high) = pairs.split_at_mut(LEN);
        for i in 0..LEN {
            (low[i], high[i]) = butterfly((low[i], high[i]), twiddles.lane(block * LEN + i));
        }
    }
}

/// A layer adds at most |c|/39 + (q + 1)/2 to a coefficient c, so seven layers take a bound of q to
/// less than 5q.
pub(super) fn ntt(f: &Poly, NttPoly(out): &mut NttPoly) {
    *out = f.0;
    layer::<128>(out, &FORWARD, butterfly);
    layer::<64>(out, &FORWARD, butterfly);
    layer::<32>(out, &FORWARD, butterfly);
    layer::<16>(out, &FORWARD, butterfly);
    layer::<8>(out, &FORWARD, butterfly);
    layer::<4>(out, &FORWARD, butterfly);
    layer::<2>(out, &FORWARD, butterfly);
}

/// Sums double with each layer, and an `i16` holds values up to 9.8q. The comment after each layer
/// gives the bound on its sums.
pub(super) fn inverse_ntt(f: &NttPoly, Poly(out): &mut Poly) {
    *out = f.0;
    layer::<2>(out, &INVERSE, inverse_butterfly); // 4q
    layer::<4>(out, &INVERSE, |pair, zeta| reduce_sum(inverse_butterfly(pair, zeta))); // 8q, then q
    layer::<8>(out, &INVERSE, inverse_butterfly); // 2q
    layer::<16>(out, &INVERSE, inverse_butterfly); // 4q
    layer::<32>(out, &INVERSE, |pair, zeta| reduce_sum(inverse_butterfly(pair, zeta))); // 8q, then q
    layer::<64>(out, &INVERSE, inverse_butterfly); // 2q
    layer::<128>(out, &INVERSE, |pair, _zeta| {
        let (sum, product) = inverse_butterfly(pair, Factor::SCALED_ZETA);
        (multiply(sum, Factor::SCALE), product) // 4q, then q
    });
}

pub(super) fn multiplier(NttPoly(f): &NttPoly, out: &mut Multiplier) {
    out.constant = from_fn(|i| multiply(f[i], GAMMAS[0].lane(i)));
    out.linear = from_fn(|i| multiply(f[i], Factor::MONTGOMERY));
    for pair in out.linear.as_chunks_mut::<2>().0 {
        pair.swap(0, 1);
    }
}

pub(super) fn dot(
    a: &[NttPoly],
    stride: usize,
    b: &[Multiplier],
    segments: Range<usize>,
    out: &mut NttPoly,
) {
    let pairs = 16 * segments.start..16 * segments.end;
    let (mut constant, mut linear) = ([Sum::default(); 128], [Sum::default(); 128]);
    for (term, b) in b.iter().enumerate() {
        let a = &a[term * stride].0.as_chunks::<2>().0[pairs.clone()];
        for (sums, b) in [(&mut constant, &b.constant), (&mut linear, &b.linear)] {
            let b = &b.as_chunks::<2>().0[pairs.clone()];
            for (sum, (a, b)) in sums.iter_mut().zip(a.iter().zip(b)) {
                *sum += widening_mul(a[0], b[0]) + widening_mul(a[1], b[1]);
            }
        }
    }
    let reduce = |sum| {
        let [low, high] = halves(sum);
        high - mulhi(low.wrapping_mul(Q_INVERSE), Q)
    };
    for (i, pair) in out.0.as_chunks_mut().0[pairs].iter_mut().enumerate() {
        *pair = [reduce(constant[i]), reduce(linear[i])];
    }
}

pub(super) fn add(f: &mut Coefficients, g: &Coefficients) {
    add_segments(f.as_chunks_mut().0, g.as_chunks().0);
}

#[inline]
pub(super) fn add_segments(f: &mut [Segment], g: &[Segment]) {
    for (f, g) in f.iter_mut().zip(g) {
        f.iter_mut().zip(g).for_each(|(f, g)| *f += g);
    }
}

pub(super) fn subtract(f: &mut Coefficients, g: &Coefficients) {
    f.iter_mut().zip(g).for_each(|(f, g)| *f -= g);
}
