//! Compression, and packing coefficients into bytes.
//!
//! Eight values of D bits fill D bytes, so each half of a vector is packed on its own, by byte
//! shuffles that are derived from D at compile time.

use core::arch::x86_64::*;

use crate::lattice::field::reciprocal;
use crate::lattice::poly::{EncodedSegment, NttPoly, Poly, Q, Segment, Width, for_width};
use crate::simd::avx2::{factor, load, load_half, opaque, splat, store, store_half};
use crate::simd::{table, unrolled};

/// A shuffle index that gives a zero byte.
const ZERO: u8 = 0x80;

/// Packs the eight D-bit values in each half of a vector into the half's first D bytes.
#[inline]
#[target_feature(enable = "avx2")]
fn pack<const D: usize>(values: __m256i) -> __m256i {
    let twos = _mm256_madd_epi16(values, _mm256_set1_epi32(1 | 1 << (16 + D)));
    // Move the low pair up against the high one, then both down. With an odd D the second four
    // values begin in the middle of a byte, so they stop four bits short.
    let (gap, skew) = (32 - 2 * D as i64, 4 * (D as i64 & 1));
    let joined = _mm256_sllv_epi32(twos, opaque(_mm256_set1_epi64x(gap)));
    let fours = _mm256_srlv_epi64(joined, _mm256_setr_epi64x(gap, gap - skew, gap, gap - skew));

    let first =
        const { table!(|i in 32| if i & 15 < D.div_ceil(2) { i as u8 & 15 } else { ZERO }) };
    let second = const {
        table!(|i in 32| if i & 15 >= D >> 1 && i & 15 < D { ((i & 15) + 8 - (D >> 1)) as u8 } else { ZERO })
    };
    _mm256_or_si256(
        _mm256_shuffle_epi8(fours, load(&first)),
        _mm256_shuffle_epi8(fours, load(&second)),
    )
}

/// ByteEncode_D of the `N` vectors that `values` gives.
#[inline]
#[target_feature(enable = "avx2")]
fn pack_all<const D: usize, const N: usize>(
    out: &mut [u8],
    mut values: impl FnMut(usize) -> __m256i,
) {
    let out = &mut out[..2 * N * D];
    // A 16-byte store also writes bytes that the next store replaces. Near the end that would
    // overrun `out`, so the last stores copy exactly D bytes.
    let mut put = |at: usize, half: __m128i| {
        if at + 16 <= 2 * N * D {
            store_half(&mut out[at..], half);
        } else {
            let mut bytes = [0; 16];
            store_half(&mut bytes, half);
            out[at..at + D].copy_from_slice(&bytes[..D]);
        }
    };
    for i in 0..N {
        let packed = pack::<D>(values(i));
        put(2 * D * i, _mm256_castsi256_si128(packed));
        put(2 * D * i + D, _mm256_extracti128_si256::<1>(packed));
    }
}

/// Spreads the first D bytes of each half of a vector over its eight lanes. Each value ends up at
/// the top of its lane, with bits of its neighbours below it.
#[inline]
#[target_feature(enable = "avx2")]
fn spread<const D: usize>(bytes: __m256i, skip: __m256i) -> __m256i {
    const fn last_bit(d: usize, lane: usize) -> usize {
        d * (lane & 7) + d - 1
    }
    let shuffle =
        |indices: &[u8; 32]| _mm256_shuffle_epi8(bytes, _mm256_add_epi8(load(indices), skip));
    let to_top =
        opaque(load(&const { table!(|lane in 16| 1i16 << (7 - (last_bit(D, lane) & 7))) }));
    let last_two =
        const { table!(|i in 32| ((last_bit(D, i >> 1) >> 3) + (i & 1)).saturating_sub(1) as u8) };
    let mut top = _mm256_mullo_epi16(shuffle(&last_two), to_top);
    if D == 11 {
        // Only at this width can a value touch three bytes.
        let third = const {
            table!(|i in 32| match i & 1 {
                0 => (last_bit(D, i >> 1) >> 3).saturating_sub(2) as u8,
                _ => ZERO,
            })
        };
        let low_bits = _mm256_srli_epi16::<8>(_mm256_mullo_epi16(shuffle(&third), to_top));
        top = _mm256_or_si256(top, low_bits);
    }
    top
}

/// ByteDecode_D: hands `sink` the 16 vectors, each value at the top of its lane as in [`spread`].
#[inline]
#[target_feature(enable = "avx2")]
pub(super) fn unpack_all<const D: usize>(bytes: &[u8], mut sink: impl FnMut(usize, __m256i)) {
    let bytes = &bytes[..32 * D];
    unrolled!(for i in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15] {
        // Near the end, a load starts early to stay inside `bytes`, and the shuffle skips the extra
        // bytes.
        let (low, high) = (2 * D * i, 2 * D * i + D);
        let (low_start, high_start) = (low.min(32 * D - 16), high.min(32 * D - 16));
        let halves =
            _mm256_setr_m128i(load_half(&bytes[low_start..]), load_half(&bytes[high_start..]));
        let skip = _mm256_setr_m128i(
            _mm_set1_epi8((low - low_start) as i8),
            _mm_set1_epi8((high - high_start) as i8),
        );
        sink(i, spread::<D>(halves, skip));
    });
}

#[target_feature(enable = "avx2")]
pub(super) fn encode(f: &mut [Segment], out: &mut [EncodedSegment]) {
    for (segment, bytes) in f.iter_mut().zip(out) {
        pack_all::<12, 2>(bytes, |i| {
            let vector = &mut segment.as_chunks_mut::<16>().0[i];
            // The estimate is exact, except that a negative multiple of q leaves q instead of 0.
            let x = load(vector);
            let quotient = _mm256_srai_epi16::<10>(opaque(_mm256_mulhi_epi16(
                x,
                factor(const { reciprocal(26) }),
            )));
            let rest = _mm256_sub_epi16(x, _mm256_mullo_epi16(quotient, splat(Q)));
            let canonical = _mm256_min_epu16(rest, _mm256_sub_epi16(rest, splat(Q)));
            store(vector, canonical);
            canonical
        });
    }
}

#[target_feature(enable = "avx2")]
pub(super) fn decode(bytes: &[u8; 384], out: &mut NttPoly) {
    let out = out.0.as_chunks_mut::<16>().0;
    unpack_all::<12>(bytes, |i, top| store(&mut out[i], _mm256_srli_epi16::<4>(top)));
}

#[target_feature(enable = "avx2")]
pub(super) fn is_canonical(bytes: &[u8; 384]) -> bool {
    let mut largest = splat(0);
    unpack_all::<12>(bytes, |_, top| largest = _mm256_max_epu16(largest, top));
    _mm256_movemask_epi8(_mm256_cmpgt_epi16(_mm256_srli_epi16::<4>(largest), splat(Q - 1))) == 0
}

#[target_feature(enable = "avx2")]
pub(super) fn compress(width: Width, f: &Poly, out: &mut [u8]) {
    for_width!(width, compress_to(f, out));
}

#[target_feature(enable = "avx2")]
pub(super) fn decompress(width: Width, bytes: &[u8], out: &mut Poly) {
    for_width!(width, decompress_from(bytes, out));
}

/// Estimates ⌊x · 2^D / q⌋ to within a quarter, then rounds by the exact remainder. Multiples of q
/// vanish mod 2^D, so `x` needs no reduction.
#[target_feature(enable = "avx2")]
fn compress_to<const D: usize>(f: &Poly, out: &mut [u8]) {
    let rounded = |i: usize| {
        let x = load(&f.0.as_chunks::<16>().0[i]);
        let estimate =
            _mm256_mulhi_epi16(_mm256_add_epi16(x, x), splat(const { reciprocal(15 + D) }));
        let scaled = _mm256_mullo_epi16(x, splat(1 << D));
        let remainder = _mm256_sub_epi16(scaled, _mm256_mullo_epi16(estimate, splat(Q)));
        _mm256_sub_epi16(estimate, _mm256_cmpgt_epi16(remainder, splat(Q >> 1)))
    };
    if D == 4 {
        // Whole bytes need no shuffles: join two values in each, and narrow four vectors to one.
        let nibbles = |i| _mm256_and_si256(rounded(i), splat(15));
        let joined = |i| {
            _mm256_maddubs_epi16(_mm256_packus_epi16(nibbles(i), nibbles(i + 1)), splat(0x1001))
        };
        for (i, bytes) in out[..128].as_chunks_mut::<32>().0.iter_mut().enumerate() {
            let packed = _mm256_packus_epi16(joined(4 * i), joined(4 * i + 2));
            store(
                bytes,
                _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)),
            );
        }
        return;
    }
    if D > 1 {
        return pack_all::<D, 16>(out, |i| _mm256_and_si256(rounded(i), splat((1 << D) - 1)));
    }
    for (i, bytes) in out[..32].as_chunks_mut().0.iter_mut().enumerate() {
        let sign = |i| _mm256_slli_epi16::<15>(rounded(i));
        let signs =
            _mm256_permute4x64_epi64::<0xd8>(_mm256_packs_epi16(sign(2 * i), sign(2 * i + 1)));
        *bytes = _mm256_movemask_epi8(signs).to_le_bytes();
    }
}

#[target_feature(enable = "avx2")]
fn decompress_from<const D: usize>(bytes: &[u8], out: &mut Poly) {
    let out = out.0.as_chunks_mut::<16>().0;
    if D > 1 {
        // With y at 2^(15 - D), the rounding multiplication is ⌈y · q / 2^D⌋.
        return unpack_all::<D>(bytes, |i, top| {
            let y =
                _mm256_and_si256(_mm256_srli_epi16::<1>(top), splat(((1 << D) - 1) << (15 - D)));
            store(&mut out[i], _mm256_mulhrs_epi16(y, splat(Q)));
        });
    }
    let own_bit = load(&const { table!(|lane in 16| 1i16 << lane) });
    for (to, &bits) in out.iter_mut().zip(bytes[..32].as_chunks().0) {
        let bits = _mm256_and_si256(splat(i16::from_le_bytes(bits)), own_bit);
        store(to, _mm256_and_si256(_mm256_cmpeq_epi16(bits, own_bit), splat((Q + 1) >> 1)));
    }
}
