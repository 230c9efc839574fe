//! Both NTTs, and products in T_q, on the 16 vectors of a polynomial.
//!
//! Coefficients 2u and 2u + 1 always move together, as unit u. The last three layers of the NTT
//! pair up units of one vector, so two vectors at a time are reshuffled until the bit of u that a
//! layer works on tells the vectors apart. The comments show where the low four bits of u are:
//! `(vector | 128-bit half, 64-bit half, 32-bit half)`.

use core::arch::x86_64::*;
use core::ops::Range;

use crate::lattice::field::{Factor, Factors, Q_INVERSE, factor_table, reciprocal};
use crate::lattice::poly::{Coefficients, Multiplier, NttPoly, Poly, Q, SEGMENTS, Segment};
use crate::lattice::simd::for_rank;
use crate::simd::avx2::{load, opaque, splat, store};
use crate::simd::{from_memory, table, unrolled};

type Pair = (__m256i, __m256i);

/// The twiddles of one transform, named by the distance between a butterfly's coefficients.
struct Twiddles {
    /// Block b of the layer with n blocks is at n + b - 1, for distances 128 to 16.
    across: [Factors<16>; 15],
    eight: [Factors<16>; 8],
    four: [Factors<16>; 8],
    two: [Factors<16>; 8],
}

const fn twiddles(inverse: bool) -> Twiddles {
    Twiddles {
        across: factor_table!(|i in 15, lane in 16| {
            let blocks = 1 << (i + 1usize).ilog2();
            Factor::twiddle(inverse, blocks, i + 1 - blocks)
        }),
        eight: factor_table!(|pair in 8, lane in 16| {
            Factor::twiddle(inverse, 16, 2 * pair + (lane >> 3))
        }),
        four: factor_table!(|pair in 8, lane in 16| {
            Factor::twiddle(inverse, 32, 4 * pair + 2 * (lane >> 3) + (lane >> 1 & 1))
        }),
        two: factor_table!(|pair in 8, lane in 16| {
            Factor::twiddle(inverse, 64, 8 * pair + (lane >> 1))
        }),
    }
}

static FORWARD: Twiddles = twiddles(false);
static INVERSE: Twiddles = twiddles(true);
static GAMMAS: [Factors<16>; 16] =
    factor_table!(|i in 16, lane in 16| Factor::gamma(16 * i + lane));

static SCALING: [Factors<16>; 2] =
    [Factors::broadcast(Factor::SCALE), Factors::broadcast(Factor::SCALED_ZETA)];

#[inline]
#[target_feature(enable = "avx2")]
fn multiply(x: __m256i, by: &Factors<16>) -> __m256i {
    let multiple = _mm256_mullo_epi16(x, load(&by.times_q_inverse));
    let high = _mm256_mulhi_epi16(x, load(&by.value));
    _mm256_sub_epi16(high, _mm256_mulhi_epi16(multiple, splat(Q)))
}

/// Reduces any value to an absolute value below 2q/3, with one multiplication fewer than
/// [`multiply`].
#[inline]
#[target_feature(enable = "avx2")]
fn barrett_reduce(x: __m256i) -> __m256i {
    let quotient = _mm256_mulhrs_epi16(x, splat(const { reciprocal(15) }));
    _mm256_sub_epi16(x, _mm256_mullo_epi16(quotient, splat(Q)))
}

#[inline]
#[target_feature(enable = "avx2")]
fn butterfly((a, b): Pair, zeta: &Factors<16>) -> Pair {
    let t = multiply(b, zeta);
    (_mm256_add_epi16(a, t), _mm256_sub_epi16(a, t))
}

#[inline]
#[target_feature(enable = "avx2")]
fn inverse_butterfly((a, b): Pair, zeta: &Factors<16>) -> Pair {
    (_mm256_add_epi16(a, b), multiply(_mm256_sub_epi16(b, a), zeta))
}

/// (w | x, y, z) becomes (x | w, y, z).
#[inline]
#[target_feature(enable = "avx2")]
fn swap_halves((a, b): Pair) -> Pair {
    (_mm256_permute2x128_si256::<0x20>(a, b), _mm256_permute2x128_si256::<0x31>(a, b))
}

/// (w | x, y, z) becomes (y | x, z, w).
#[inline]
#[target_feature(enable = "avx2")]
fn interleave((a, b): Pair) -> Pair {
    (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b))
}

/// Undoes [`interleave`].
#[inline]
#[target_feature(enable = "avx2")]
fn deinterleave((a, b): Pair) -> Pair {
    let (a, b) = (_mm256_castsi256_ps(a), _mm256_castsi256_ps(b));
    let (even, odd) = (_mm256_shuffle_ps::<0x88>(a, b), _mm256_shuffle_ps::<0xdd>(a, b));
    (_mm256_castps_si256(even), _mm256_castps_si256(odd))
}

/// Replaces each of the eight pairs of vectors that are `$distance` apart. Going layer by layer
/// keeps eight independent butterflies in flight.
macro_rules! layer {
    ($v:ident, $distance:literal, |$pair:ident, $block:ident| $result:expr) => {
        unrolled!(for i in [0, 1, 2, 3, 4, 5, 6, 7] {
            let $block = i >> usize::ilog2($distance);
            let low = i + $block * $distance;
            let $pair = ($v[low], $v[low + $distance]);
            ($v[low], $v[low + $distance]) = $result;
        })
    };
}

#[inline]
#[target_feature(enable = "avx2")]
fn load_all(f: &Coefficients) -> [__m256i; 16] {
    let mut vectors = [splat(0); 16];
    for (vector, from) in vectors.iter_mut().zip(f.as_chunks::<16>().0) {
        *vector = load(from);
    }
    vectors
}

#[inline]
#[target_feature(enable = "avx2")]
fn store_all(f: &mut Coefficients, vectors: &[__m256i; 16]) {
    for (to, &vector) in f.as_chunks_mut::<16>().0.iter_mut().zip(vectors) {
        store(to, vector);
    }
}

/// A layer adds at most |c|/39 + (q + 1)/2 to a coefficient c, so seven layers take a bound of q to
/// less than 5q.
#[target_feature(enable = "avx2")]
pub(super) fn ntt(f: &Poly, out: &mut NttPoly) {
    let zetas = from_memory(&FORWARD);
    let mut v = load_all(&f.0);
    layer!(v, 8, |pair, i| butterfly(pair, &zetas.across[i]));
    layer!(v, 4, |pair, i| butterfly(pair, &zetas.across[1 + i]));
    layer!(v, 2, |pair, i| butterfly(pair, &zetas.across[3 + i]));
    layer!(v, 1, |pair, i| butterfly(pair, &zetas.across[7 + i])); // (3 | 2, 1, 0)
    layer!(v, 1, |pair, i| butterfly(swap_halves(pair), &zetas.eight[i])); // (2 | 3, 1, 0)
    layer!(v, 1, |pair, i| butterfly(interleave(pair), &zetas.four[i])); // (1 | 3, 0, 2)
    layer!(v, 1, |pair, i| butterfly(interleave(pair), &zetas.two[i])); // (0 | 3, 2, 1)
    layer!(v, 1, |pair, _i| swap_halves(interleave(pair)));
    store_all(&mut out.0, &v);
}

/// Sums double with each layer, and an `i16` holds values up to 9.8q. The comment after each layer
/// gives the bound on its sums.
#[target_feature(enable = "avx2")]
pub(super) fn inverse_ntt(f: &NttPoly, out: &mut Poly) {
    let (zetas, [scale, scaled_zeta]) = (from_memory(&INVERSE), from_memory(&SCALING));
    let mut v = load_all(&f.0);
    layer!(v, 1, |pair, _i| deinterleave(swap_halves(pair)));
    layer!(v, 1, |pair, i| deinterleave(inverse_butterfly(pair, &zetas.two[i]))); // 4q
    layer!(v, 1, |pair, i| {
        let (sum, product) = inverse_butterfly(pair, &zetas.four[i]); // 8q
        deinterleave((barrett_reduce(sum), product))
    });
    layer!(v, 1, |pair, i| swap_halves(inverse_butterfly(pair, &zetas.eight[i]))); // 2q
    layer!(v, 1, |pair, i| inverse_butterfly(pair, &zetas.across[7 + i])); // 4q
    layer!(v, 2, |pair, i| inverse_butterfly(pair, &zetas.across[3 + i])); // 8q
    // Only these were sums in both of the last two layers. The others are below 2q.
    unrolled!(for i in [0, 4, 8, 12] {
        v[i] = barrett_reduce(v[i]);
    });
    layer!(v, 4, |pair, i| inverse_butterfly(pair, &zetas.across[1 + i])); // 4q
    layer!(v, 8, |pair, _i| {
        let (sum, product) = inverse_butterfly(pair, scaled_zeta);
        (multiply(sum, scale), product) // 8q, then q
    });
    store_all(&mut out.0, &v);
}

#[target_feature(enable = "avx2")]
pub(super) fn multiplier(f: &NttPoly, out: &mut Multiplier) {
    let swap_pairs = load(&const { table!(|i in 32| (i as u8 & 15) ^ 2) });
    for (i, from) in f.0.as_chunks::<16>().0.iter().enumerate() {
        let b = load(from);
        let swapped = _mm256_shuffle_epi8(b, swap_pairs);
        let linear = multiply(swapped, const { &Factors::broadcast(Factor::MONTGOMERY) });
        store(&mut out.constant.as_chunks_mut::<16>().0[i], multiply(b, &GAMMAS[i]));
        store(&mut out.linear.as_chunks_mut::<16>().0[i], linear);
    }
}

#[target_feature(enable = "avx2")]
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
#[target_feature(enable = "avx2")]
fn dot_of<const K: usize>(
    a: &[NttPoly],
    stride: usize,
    b: &[Multiplier],
    segments: Range<usize>,
    out: &mut NttPoly,
) {
    let b = &b[..K];
    let mut rows = [&a[0]; K];
    for (term, row) in rows.iter_mut().enumerate() {
        *row = &a[term * stride];
    }
    assert!(segments.start <= segments.end && segments.end <= SEGMENTS);
    for i in 2 * segments.start..2 * segments.end {
        let to = &mut out.0.as_chunks_mut::<16>().0[i];
        let vector = |f: &Coefficients| load(&f.as_chunks::<16>().0[i]);
        let (mut constant, mut linear) = (splat(0), splat(0));
        for (a, b) in rows.iter().zip(b) {
            let a = vector(&a.0);
            constant = _mm256_add_epi32(constant, _mm256_madd_epi16(a, vector(&b.constant)));
            linear = _mm256_add_epi32(linear, _mm256_madd_epi16(a, vector(&b.linear)));
        }
        // Montgomery reduction, on the sums' low and high halves in coefficient order.
        let low = _mm256_blend_epi16::<0xaa>(constant, opaque(_mm256_slli_epi32::<16>(linear)));
        let high = _mm256_blend_epi16::<0xaa>(opaque(_mm256_srli_epi32::<16>(constant)), linear);
        let multiple = _mm256_mullo_epi16(low, splat(Q_INVERSE));
        store(to, _mm256_sub_epi16(high, _mm256_mulhi_epi16(multiple, splat(Q))));
    }
}

#[target_feature(enable = "avx2")]
pub(super) fn add(f: &mut Coefficients, g: &Coefficients) {
    add_segments(f.as_chunks_mut().0, g.as_chunks().0);
}

#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn add_segments(f: &mut [Segment], g: &[Segment]) {
    for (f, g) in f.iter_mut().zip(g) {
        for (f, g) in f.as_chunks_mut::<16>().0.iter_mut().zip(g.as_chunks::<16>().0) {
            store(f, _mm256_add_epi16(load(f), load(g)));
        }
    }
}

#[target_feature(enable = "avx2")]
pub(super) fn subtract(f: &mut Coefficients, g: &Coefficients) {
    for (f, g) in f.as_chunks_mut::<16>().0.iter_mut().zip(g.as_chunks::<16>().0) {
        store(f, _mm256_sub_epi16(load(f), load(g)));
    }
}
