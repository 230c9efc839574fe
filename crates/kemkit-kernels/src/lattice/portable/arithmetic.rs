//! Both NTTs, and products in T_q.

use core::array::from_fn;
use core::ops::Range;

use crate::lattice::field::{Factor, Factors, Q_INVERSE, factor_table};
use crate::lattice::poly::{Coefficients, Multiplier, NttPoly, Poly, Q, SEGMENTS, Segment};

/// The high half of a product.
#[inline(always)]
pub(super) fn mulhi(a: i16, b: i16) -> i16 {
    ((i32::from(a) * i32::from(b)) >> 16) as i16
}

#[inline(always)]
fn multiply(x: i16, Factor { value, times_q_inverse }: Factor) -> i16 {
    mulhi(x, value) - mulhi(x.wrapping_mul(times_q_inverse), Q)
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
    butterfly: impl Fn(i16, i16, Factor) -> (i16, i16),
) {
    let twiddles = &twiddles[7 - LEN.ilog2() as usize];
    for (block, pairs) in f.chunks_exact_mut(2 * LEN).enumerate() {
        let (low, high) = pairs.split_at_mut(LEN);
        for i in 0..LEN {
            (low[i], high[i]) = butterfly(low[i], high[i], twiddles.lane(block * LEN + i));
        }
    }
}

/// A layer adds at most |c|/39 + (q + 1)/2 to a coefficient c, so seven layers take a bound of q to
/// less than 5q.
pub(super) fn ntt(f: &Poly, NttPoly(out): &mut NttPoly) {
    let butterfly = |a: i16, b, zeta| {
        let t = multiply(b, zeta);
        (a + t, a - t)
    };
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
    let lazy = |a: i16, b: i16, zeta| (a + b, multiply(b - a, zeta));
    let reducing = |a: i16, b: i16, zeta| (multiply(a + b, Factor::ONE), multiply(b - a, zeta));
    let scaling = |a: i16, b: i16, _| {
        let sum = multiply(a + b, Factor::SCALE);
        (sum, multiply(b - a, Factor::SCALED_ZETA))
    };
    *out = f.0;
    layer::<2>(out, &INVERSE, lazy); // 4q
    layer::<4>(out, &INVERSE, reducing); // 8q, then q
    layer::<8>(out, &INVERSE, lazy); // 2q
    layer::<16>(out, &INVERSE, lazy); // 4q
    layer::<32>(out, &INVERSE, reducing); // 8q, then q
    layer::<64>(out, &INVERSE, lazy); // 2q
    layer::<128>(out, &INVERSE, scaling); // 4q, then q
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
    NttPoly(out): &mut NttPoly,
) {
    assert!(segments.start <= segments.end && segments.end <= SEGMENTS);
    let pairs = 16 * segments.start..16 * segments.end;
    let (mut constant, mut linear) = ([0i32; 128], [0i32; 128]);
    for (term, b) in b.iter().enumerate() {
        let a = &a[term * stride].0;
        for (sums, b) in [(&mut constant, &b.constant), (&mut linear, &b.linear)] {
            let product = |i: usize| i32::from(a[i]) * i32::from(b[i]);
            for i in pairs.clone() {
                sums[i] += product(2 * i) + product(2 * i + 1);
            }
        }
    }
    let reduce = |sum: i32| (sum >> 16) as i16 - mulhi((sum as i16).wrapping_mul(Q_INVERSE), Q);
    for i in pairs {
        (out[2 * i], out[2 * i + 1]) = (reduce(constant[i]), reduce(linear[i]));
    }
}

pub(super) fn add(f: &mut [Segment], g: &[Segment]) {
    for (f, g) in f.iter_mut().zip(g) {
        f.iter_mut().zip(g).for_each(|(f, g)| *f += g);
    }
}

pub(super) fn subtract(f: &mut Coefficients, g: &Coefficients) {
    f.iter_mut().zip(g).for_each(|(f, g)| *f -= g);
}
