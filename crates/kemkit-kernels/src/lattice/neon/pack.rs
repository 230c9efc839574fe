//! Compression, and packing coefficients into bytes.
//!
//! The eight values of a vector fill D bytes, by shuffles that are derived from D at compile time.

use core::arch::aarch64::*;

use crate::lattice::field::reciprocal;
use crate::lattice::poly::{EncodedSegment, NttPoly, Poly, Q, Segment, Width, for_width};
use crate::simd::neon::{load, load_at, load_bytes, shuffle, splat, store_at, store_bytes};
use crate::simd::table;

/// A shuffle index that gives a zero byte.
const ZERO: u8 = 0x80;

/// How many of `n` groups of `d` bytes begin 16 bytes or more before the end of the last.
const fn wide_groups(n: usize, d: usize) -> usize {
    n + 1 - 16usize.div_ceil(d)
}

/// Packs the low D bits of each value into the first D bytes.
#[inline]
#[target_feature(enable = "neon")]
fn pack<const D: usize>(values: int16x8_t) -> uint8x16_t {
    // Each step moves the upper half of a lane down, to just above the bits that count in the lower.
    let v = vreinterpretq_u32_s16(values);
    let twos = vbslq_u32(vdupq_n_u32((1 << D) - 1), v, vshlq_u32(v, vdupq_n_s32(D as i32 - 16)));
    let (v, low_two) = (vreinterpretq_u64_u32(twos), vdupq_n_u64((1 << (2 * D)) - 1));
    let fours = vbslq_u64(low_two, v, vshlq_u64(v, vdupq_n_s64(2 * D as i64 - 32)));

    let both = const { table!(|i in 16| if i < D >> 1 { i } else { i + 8 - (D >> 1) } as u8) };
    if D & 1 == 0 {
        return shuffle(vreinterpretq_u8_u64(fours), &both);
    }
    // The second four values begin in the middle of a byte, which they share with the first.
    let exact = vandq_u64(fours, vdupq_n_u64((1 << (4 * D)) - 1));
    let skewed = vshlq_u64(exact, vcombine_s64(vdup_n_s64(0), vdup_n_s64(4)));
    let shared = const { table!(|i in 16| if i == D >> 1 { i as u8 } else { ZERO }) };
    let bytes = vreinterpretq_u8_u64(skewed);
    vorrq_u8(shuffle(bytes, &both), shuffle(bytes, &shared))
}

/// ByteEncode_D of the low D bits of the `N` vectors that `values` gives.
#[inline]
#[target_feature(enable = "neon")]
fn pack_all<const D: usize, const N: usize>(
    out: &mut [u8],
    mut values: impl FnMut(usize) -> int16x8_t,
) {
    let (out, wide_groups) = (&mut out[..N * D], const { wide_groups(N, D) });
    // A 16-byte store also writes bytes that the next store replaces. Near the end that would
    // overrun `out`, so the last stores copy exactly D bytes.
    for i in 0..wide_groups {
        store_bytes(&mut out[D * i..], pack::<D>(values(i)));
    }
    for i in wide_groups..N {
        let mut bytes = [0; 16];
        store_bytes(&mut bytes, pack::<D>(values(i)));
        out[D * i..][..D].copy_from_slice(&bytes[..D]);
    }
}

/// The eight D-bit values that begin at byte `skip`, which with D is at most 16.
#[inline]
#[target_feature(enable = "neon")]
pub(super) fn unpack<const D: usize>(bytes: uint8x16_t, skip: usize) -> int16x8_t {
    let place = |indices: &[u8; 16], shifts: &[i16; 8]| {
        let indices = vaddq_u8(load_bytes(indices), vdupq_n_u8(skip as u8));
        vshlq_u16(vreinterpretq_u16_u8(vqtbl1q_u8(bytes, indices)), load(shifts))
    };
    let mut values = place(
        &const { table!(|i in 16| (((D * (i >> 1)) >> 3) + (i & 1)) as u8) },
        &const { table!(|lane in 8| -(((D * lane) & 7) as i16)) },
    );
    if D == 11 {
        // Only at this width can a value touch three bytes.
        let third = place(
            &const { table!(|i in 16| if i & 1 == 0 { ((D * (i >> 1)) >> 3) as u8 + 2 } else { ZERO }) },
            &const { table!(|lane in 8| 16 - ((D * lane) & 7) as i16) },
        );
        values = vorrq_u16(values, third);
    }
    vandq_s16(vreinterpretq_s16_u16(values), splat((1 << D) - 1))
}

/// ByteDecode_D: hands `sink` the 32 vectors.
#[inline]
#[target_feature(enable = "neon")]
pub(super) fn unpack_all<const D: usize>(bytes: &[u8], mut sink: impl FnMut(usize, int16x8_t)) {
    let (bytes, wide_groups, last) = (&bytes[..32 * D], const { wide_groups(32, D) }, 32 * D - 16);
    for i in 0..wide_groups {
        sink(i, unpack::<D>(load_bytes(&bytes[D * i..]), 0));
    }
    for i in wide_groups..32 {
        sink(i, unpack::<D>(load_bytes(&bytes[last..]), D * i - last));
    }
}

#[target_feature(enable = "neon")]
pub(super) fn encode(f: &mut [Segment], out: &mut [EncodedSegment]) {
    for (segment, bytes) in f.iter_mut().zip(out) {
        pack_all::<12, 4>(bytes, |i| {
            // The quotient is rounded, so the rest is within q of zero.
            let x = load_at(segment, i);
            let rest = vmlsq_s16(x, vqrdmulhq_s16(x, splat(const { reciprocal(15) })), splat(Q));
            let unsigned = vreinterpretq_u16_s16;
            let smaller = vminq_u16(unsigned(rest), unsigned(vaddq_s16(rest, splat(Q))));
            let canonical = vreinterpretq_s16_u16(smaller);
            store_at(segment, i, canonical);
            canonical
        });
    }
}

#[target_feature(enable = "neon")]
pub(super) fn decode(bytes: &[u8; 384], NttPoly(out): &mut NttPoly) {
    unpack_all::<12>(bytes, |i, values| store_at(out, i, values));
}

#[target_feature(enable = "neon")]
pub(super) fn is_canonical(bytes: &[u8; 384]) -> bool {
    let mut largest = splat(0);
    unpack_all::<12>(bytes, |_, values| largest = vmaxq_s16(largest, values));
    vmaxvq_s16(largest) < Q
}

#[target_feature(enable = "neon")]
pub(super) fn compress(width: Width, f: &Poly, out: &mut [u8]) {
    for_width!(width, compress_to(f, out));
}

#[target_feature(enable = "neon")]
pub(super) fn decompress(width: Width, bytes: &[u8], out: &mut Poly) {
    for_width!(width, decompress_from(bytes, out));
}

/// The bit of each lane, in a byte of a message.
const OWN_BIT: [i16; 8] = table!(|lane in 8| 1 << lane);

/// Estimates ⌊x · 2^D / q⌋ to within a quarter, then rounds by the exact remainder. Multiples of q
/// vanish mod 2^D, so `x` needs no reduction.
#[target_feature(enable = "neon")]
fn compress_to<const D: usize>(Poly(f): &Poly, out: &mut [u8]) {
    let rounded = |i| {
        let x = load_at(f, i);
        let estimate = vqdmulhq_s16(x, splat(const { reciprocal(15 + D) }));
        let remainder = vmlsq_s16(vshlq_s16(x, splat(D as i16)), estimate, splat(Q));
        vsubq_s16(estimate, vreinterpretq_s16_u16(vcgtq_s16(remainder, splat(Q >> 1))))
    };
    if D > 1 {
        return pack_all::<D, 32>(out, rounded);
    }
    for (i, byte) in out[..32].iter_mut().enumerate() {
        *byte = vaddvq_s16(vmulq_s16(vandq_s16(rounded(i), splat(1)), load(&OWN_BIT))) as u8;
    }
}

#[target_feature(enable = "neon")]
fn decompress_from<const D: usize>(bytes: &[u8], Poly(out): &mut Poly) {
    if D > 1 {
        // With y at 2^(15 - D), the rounding multiplication is ⌈y · q / 2^D⌋.
        return unpack_all::<D>(bytes, |i, y| {
            store_at(out, i, vqrdmulhq_s16(vshlq_s16(y, splat(15 - D as i16)), splat(Q)));
        });
    }
    for (i, &byte) in bytes[..32].iter().enumerate() {
        let is_set = vreinterpretq_s16_u16(vtstq_s16(splat(byte.into()), load(&OWN_BIT)));
        store_at(out, i, vandq_s16(is_set, splat((Q + 1) >> 1)));
    }
}
