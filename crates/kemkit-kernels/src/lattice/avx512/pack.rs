//! Compression, and packing coefficients into bytes.
//!
//! A vector of D-bit values fills 4D bytes. Each 64-bit word holds four of them, which begin at bit
//! 4D of the bytes for each word before it: on a byte's boundary, or in its middle.

use core::arch::x86_64::*;

use super::arithmetic::barrett_reduce;
use crate::lattice::field::reciprocal;
use crate::lattice::poly::{EncodedSegment, NttPoly, Poly, Q, Segment, Width, for_width};
use crate::simd::avx512::{load, load_short, opaque, splat, store, store_short};
use crate::simd::{table, unrolled};

/// For each packed byte, the byte of the words that has its bits from `first` on.
const fn byte_sources(d: usize, first: usize) -> [u8; 64] {
    table!(|byte in 64| {
        let mut word = 0;
        while word < 7 && 4 * d * (word + 1) <= 8 * byte + first {
            word += 1;
        }
        (8 * word + byte - ((d * word) >> 1)) as u8
    })
}

/// ByteEncode_D of one vector, into 4D bytes.
#[inline]
#[target_feature(enable = "avx512bw,avx512vbmi")]
fn pack<const D: usize>(out: &mut [u8], values: __m512i) {
    let (gap, skew) = (32 - 2 * D as i64, 4 * (D as i64 & 1));
    let twos = _mm512_madd_epi16(values, _mm512_set1_epi32(1 | 1 << (16 + D)));
    // Move the low pair up against the high one, then both down to where they begin in a byte.
    let joined = _mm512_sllv_epi32(twos, opaque(_mm512_set1_epi64(gap)));
    let fours = _mm512_srlv_epi64(joined, _mm512_set4_epi64(gap - skew, gap, gap - skew, gap));
    let mut bytes = _mm512_permutexvar_epi8(load(&const { byte_sources(D, 0) }), fours);
    if skew != 0 {
        let upper = _mm512_permutexvar_epi8(load(&const { byte_sources(D, 4) }), fours);
        bytes = _mm512_or_si512(bytes, upper);
    }
    store_short(&mut out[..4 * D], bytes);
}

/// ByteDecode_D: hands `sink` the eight vectors. Each value begins `shift` bits up its lane, between
/// bits of its neighbours.
#[inline]
#[target_feature(enable = "avx512bw,avx512vbmi")]
pub(super) fn unpack<const D: usize>(
    bytes: &[u8],
    shift: i8,
    mut sink: impl FnMut(usize, __m512i),
) {
    let bytes = &bytes[..32 * D];
    let sources = load(&const { table!(|i in 64| (((D * (i >> 3)) >> 1) + (i & 7)) as u8) });
    let first_bits =
        const { table!(|i in 64| (4 * (D & i >> 3 & 1) + D * (i >> 1 & 3) + 8 * (i & 1)) as u8) };
    let first_bits = _mm512_sub_epi8(load(&first_bits), _mm512_set1_epi8(shift));
    unrolled!(for i in [0, 1, 2, 3, 4, 5, 6, 7] {
        let words = _mm512_permutexvar_epi8(sources, load_short(&bytes[4 * D * i..][..4 * D]));
        sink(i, _mm512_multishift_epi64_epi8(first_bits, words));
    });
}

#[target_feature(enable = "avx512bw,avx512vbmi")]
pub(super) fn encode(f: &mut [Segment], out: &mut [EncodedSegment]) {
    for (segment, bytes) in f.iter_mut().zip(out) {
        // Unsigned, a negative value is the larger.
        let x = barrett_reduce(load(segment));
        let canonical = _mm512_min_epu16(x, _mm512_add_epi16(x, splat(Q)));
        store(segment, canonical);
        pack::<12>(bytes, canonical);
    }
}

#[target_feature(enable = "avx512bw,avx512vbmi")]
pub(super) fn decode(bytes: &[u8; 384], out: &mut NttPoly) {
    unpack::<12>(bytes, 0, |i, x| store(&mut out.0[32 * i..], _mm512_and_si512(x, splat(0xfff))));
}

#[target_feature(enable = "avx512bw,avx512vbmi")]
pub(super) fn is_canonical(bytes: &[u8; 384]) -> bool {
    let mut largest = splat(0);
    unpack::<12>(bytes, 4, |_, top| largest = _mm512_max_epu16(largest, top));
    _mm512_cmpge_epu16_mask(_mm512_srli_epi16::<4>(largest), splat(Q)) == 0
}

#[target_feature(enable = "avx512bw,avx512vbmi")]
pub(super) fn compress(width: Width, f: &Poly, out: &mut [u8]) {
    for_width!(width, compress_to(f, out));
}

#[target_feature(enable = "avx512bw,avx512vbmi")]
pub(super) fn decompress(width: Width, bytes: &[u8], out: &mut Poly) {
    for_width!(width, decompress_from(bytes, out));
}

/// Estimates ⌊x · 2^D / q⌋ to within a quarter, then rounds by the exact remainder. Multiples of q
/// vanish mod 2^D, so `x` needs no reduction.
#[target_feature(enable = "avx512bw,avx512vbmi")]
fn compress_to<const D: usize>(f: &Poly, out: &mut [u8]) {
    let out = &mut out[..32 * D];
    for i in 0..8 {
        let x = load(&f.0[32 * i..]);
        let estimate =
            _mm512_mulhi_epi16(_mm512_add_epi16(x, x), opaque(splat(const { reciprocal(15 + D) })));
        let scaled = _mm512_mullo_epi16(x, splat(1 << D));
        let remainder = _mm512_sub_epi16(scaled, _mm512_mullo_epi16(estimate, splat(Q)));
        // This takes a sign bit instead of comparing, so that no mask register holds a secret.
        let round_up = _mm512_srli_epi16::<15>(_mm512_sub_epi16(splat(Q >> 1), remainder));
        let rounded = _mm512_and_si512(_mm512_add_epi16(estimate, round_up), splat((1 << D) - 1));
        pack::<D>(&mut out[4 * D * i..], rounded);
    }
}

/// With y at 2^(15 - D), the rounding multiplication is ⌈y · q / 2^D⌋.
#[target_feature(enable = "avx512bw,avx512vbmi")]
fn decompress_from<const D: usize>(bytes: &[u8], out: &mut Poly) {
    unpack::<D>(bytes, 15 - D as i8, |i, bits| {
        let y = _mm512_and_si512(bits, splat(((1 << D) - 1) << (15 - D)));
        store(&mut out.0[32 * i..], _mm512_mulhrs_epi16(y, splat(Q)));
    });
}
