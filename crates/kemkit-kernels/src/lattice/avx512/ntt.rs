//! Both NTTs, on the eight vectors of a polynomial.
//!
//! Coefficients 2u and 2u + 1 always move together, as unit u, and each layer pairs up the units
//! that differ in one bit of u. Bits 6 to 4 number the vectors. For the lower bits, two vectors at a
//! time are reshuffled into a [`Layout`] in which that bit tells them apart.

use core::arch::x86_64::*;

use super::arithmetic::{barrett_reduce, multiply};
use crate::lattice::field::{Factor, Factors, factor_table};
use crate::lattice::poly::{Coefficients, NttPoly, Poly};
use crate::simd::avx512::{load, splat, store};
use crate::simd::{from_memory, table, unrolled};

type Pair = (__m512i, __m512i);

/// The bit of u that tells two vectors apart, and then those that number a vector's 16 units.
type Layout = [usize; 5];

/// The layout for each bit's layer. Bit 4's is the standard's order. Each lower bit's layout is one
/// cheap shuffle away from the layout of the bit above.
const LAYOUTS: [Layout; 5] =
    [[0, 3, 4, 2, 1], [1, 3, 4, 0, 2], [2, 3, 4, 1, 0], [3, 4, 2, 1, 0], [4, 3, 2, 1, 0]];

/// The low five bits of the unit at `place` of the 32 in two vectors.
const fn unit_at(layout: Layout, place: usize) -> usize {
    let (mut unit, mut i) = (0, 0);
    while i < 5 {
        unit |= (place >> (4 - i) & 1) << layout[i];
        i += 1;
    }
    unit
}

/// For each place in layout `to`, the place in layout `from` that has its unit.
const fn sources(from: Layout, to: Layout) -> [u32; 32] {
    table!(|place in 32| {
        let mut source = 0;
        while unit_at(from, source) != unit_at(to, place) {
            source += 1;
        }
        source as u32
    })
}

#[inline]
#[target_feature(enable = "avx512f")]
fn reshuffle<const FROM: usize, const TO: usize>((a, b): Pair) -> Pair {
    let sources = &const { sources(LAYOUTS[FROM], LAYOUTS[TO]) };
    let pick = |sources| _mm512_permutex2var_epi32(a, load(sources), b);
    (pick(&sources[..16]), pick(&sources[16..]))
}

#[repr(C, align(64))]
struct Twiddles {
    /// The layer of bit b has one for each of its four butterflies, from 4b on.
    layers: [Factors<32>; 28],
    scale: Factors<32>,
    scaled_zeta: Factors<32>,
}

const fn twiddles(inverse: bool) -> Twiddles {
    Twiddles {
        layers: factor_table!(|i in 28, lane in 32| {
            let (bit, butterfly) = (i >> 2, i & 3);
            let within = if bit < 4 { unit_at(LAYOUTS[bit], lane >> 1) } else { 0 };
            Factor::twiddle(inverse, 64 >> bit, (32 * butterfly + within) >> (bit + 1))
        }),
        scale: Factors::broadcast(Factor::SCALE),
        scaled_zeta: Factors::broadcast(Factor::SCALED_ZETA),
    }
}

static FORWARD: Twiddles = twiddles(false);
static INVERSE: Twiddles = twiddles(true);

#[inline]
#[target_feature(enable = "avx512bw")]
fn butterfly((a, b): Pair, zeta: &Factors<32>) -> Pair {
    let t = multiply(b, zeta);
    (_mm512_add_epi16(a, t), _mm512_sub_epi16(a, t))
}

#[inline]
#[target_feature(enable = "avx512bw")]
fn inverse_butterfly((a, b): Pair, zeta: &Factors<32>) -> Pair {
    (_mm512_add_epi16(a, b), multiply(_mm512_sub_epi16(b, a), zeta))
}

#[inline]
#[target_feature(enable = "avx512bw")]
fn reduce_sum((sum, product): Pair) -> Pair {
    (barrett_reduce(sum), product)
}

/// Replaces each of the four pairs of vectors that the layer of `$bit` works on.
macro_rules! layer {
    ($v:ident, $zetas:ident, $bit:literal, |$pair:ident, $zeta:ident| $result:expr) => {
        unrolled!(for i in [0, 1, 2, 3] {
            let level = usize::saturating_sub($bit, 4);
            let low = i + (i >> level << level);
            let ($pair, $zeta) = (($v[low], $v[low + (1 << level)]), &$zetas.layers[4 * $bit + i]);
            ($v[low], $v[low + (1 << level)]) = $result;
        })
    };
}

#[inline]
#[target_feature(enable = "avx512f")]
fn load_all(f: &Coefficients) -> [__m512i; 8] {
    let mut vectors = [splat(0); 8];
    for (i, vector) in vectors.iter_mut().enumerate() {
        *vector = load(&f[32 * i..]);
    }
    vectors
}

#[inline]
#[target_feature(enable = "avx512f")]
fn store_all(f: &mut Coefficients, vectors: &[__m512i; 8]) {
    for (i, &vector) in vectors.iter().enumerate() {
        store(&mut f[32 * i..], vector);
    }
}

/// A layer adds at most |c|/39 + (q + 1)/2 to a coefficient c, so seven layers take a bound of q to
/// less than 5q.
#[target_feature(enable = "avx512bw")]
pub(super) fn forward(f: &Poly, out: &mut NttPoly) {
    let (mut v, zetas) = (load_all(&f.0), from_memory(&FORWARD));
    layer!(v, zetas, 6, |pair, zeta| butterfly(pair, zeta));
    layer!(v, zetas, 5, |pair, zeta| butterfly(pair, zeta));
    layer!(v, zetas, 4, |pair, zeta| reshuffle::<4, 3>(butterfly(pair, zeta)));
    layer!(v, zetas, 3, |pair, zeta| reshuffle::<3, 2>(butterfly(pair, zeta)));
    layer!(v, zetas, 2, |pair, zeta| reshuffle::<2, 1>(butterfly(pair, zeta)));
    layer!(v, zetas, 1, |pair, zeta| reshuffle::<1, 0>(butterfly(pair, zeta)));
    layer!(v, zetas, 0, |pair, zeta| reshuffle::<0, 4>(butterfly(pair, zeta)));
    store_all(&mut out.0, &v);
}

/// Sums double with each layer, and an `i16` holds values up to 9.8q. The comment after each layer
/// gives the bound on its sums.
#[target_feature(enable = "avx512bw")]
pub(super) fn inverse(f: &NttPoly, out: &mut Poly) {
    let (mut v, zetas) = (load_all(&f.0), from_memory(&INVERSE));
    layer!(v, zetas, 0, |pair, zeta| inverse_butterfly(reshuffle::<4, 0>(pair), zeta)); // 4q
    layer!(v, zetas, 1, |pair, zeta| {
        reduce_sum(inverse_butterfly(reshuffle::<0, 1>(pair), zeta)) // 8q, then q
    });
    layer!(v, zetas, 2, |pair, zeta| inverse_butterfly(reshuffle::<1, 2>(pair), zeta)); // 2q
    layer!(v, zetas, 3, |pair, zeta| inverse_butterfly(reshuffle::<2, 3>(pair), zeta)); // 4q
    layer!(v, zetas, 4, |pair, zeta| {
        reduce_sum(inverse_butterfly(reshuffle::<3, 4>(pair), zeta)) // 8q, then q
    });
    layer!(v, zetas, 5, |pair, zeta| inverse_butterfly(pair, zeta)); // 2q
    layer!(v, zetas, 6, |pair, _zeta| {
        let (sum, product) = inverse_butterfly(pair, &zetas.scaled_zeta);
        (multiply(sum, &zetas.scale), product) // 4q, then q
    });
    store_all(&mut out.0, &v);
}
