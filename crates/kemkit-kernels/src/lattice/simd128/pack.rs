//! Compression, and packing coefficients into bytes. The eight values of a vector fill D bytes.
//!
//! A shift moves all lanes alike, so where they must move by different amounts, they are multiplied.

use core::arch::wasm32::*;

use super::ntt::barrett_reduce;
use crate::lattice::field::reciprocal;
use crate::lattice::poly::{EncodedSegment, NttPoly, Poly, Q, Segment, Width, for_width};
use crate::simd::simd128::{constant, load, load_at, splat, store_at};
use crate::simd::table;

/// A swizzle index that gives a zero byte, even with 16 added.
const ZERO: u8 = 0x80;

/// ByteEncode_D of eight values below 2^D.
#[inline(always)]
fn pack<const D: usize>(values: v128, out: &mut [u8; D]) {
    let twos = i32x4_dot_i16x8(values, i32x4_splat(1 | 1 << (16 + D)));
    let low_two = u64x2_splat((1 << (2 * D)) - 1);
    let fours = v128_bitselect(twos, u64x2_shr(twos, 32 - 2 * D as u32), low_two);
    let (low, high) = (u64x2_extract_lane::<0>(fours), u64x2_extract_lane::<1>(fours));
    out.copy_from_slice(&(u128::from(low) | u128::from(high) << (4 * D)).to_le_bytes()[..D]);
}

/// The constants that take eight D-bit values out of a vector of bytes.
#[derive(Clone, Copy)]
pub(super) struct Unpacker<const D: usize> {
    /// For each lane, the byte with the value's highest bit, and the one before.
    top_bytes: v128,
    /// The byte before those.
    third_byte: v128,
    /// The powers of two that move each value to the top of its lane.
    factors: v128,
}

impl<const D: usize> Unpacker<D> {
    const fn highest_bit(lane: usize) -> usize {
        D * (lane + 1) - 1
    }

    /// The index of the byte that is `back` places before the last one of a lane's value.
    const fn byte(lane: usize, back: usize) -> u8 {
        match (Self::highest_bit(lane) >> 3).checked_sub(back) {
            Some(index) => index as u8,
            None => ZERO,
        }
    }

    #[inline(always)]
    pub fn new() -> Self {
        Self {
            top_bytes: constant(&const { table!(|i in 16| Self::byte(i >> 1, 1 - (i & 1))) }),
            third_byte: constant(
                &const { table!(|i in 16| if i & 1 == 0 { Self::byte(i >> 1, 2) } else { ZERO }) },
            ),
            factors: constant(&const { table!(|i in 8| 128i16 >> (Self::highest_bit(i) & 7)) }),
        }
    }

    /// Makes the values begin D bytes later.
    #[inline(always)]
    fn advance(&mut self) {
        self.top_bytes = u8x16_add(self.top_bytes, u8x16_splat(D as u8));
        self.third_byte = u8x16_add(self.third_byte, u8x16_splat(D as u8));
    }

    #[inline(always)]
    pub fn unpack(&self, bytes: v128) -> v128 {
        let place = |indices| i16x8_mul(u8x16_swizzle(bytes, indices), self.factors);
        let mut values = place(self.top_bytes);
        if D == 11 {
            // Only at this width can a value touch three bytes.
            values = v128_or(values, u16x8_shr(place(self.third_byte), 8));
        }
        u16x8_shr(values, 16 - D as u32)
    }
}

/// ByteDecode_D: hands `sink` the 32 vectors.
#[inline(always)]
pub(super) fn unpack_all<const D: usize>(bytes: &[u8], mut sink: impl FnMut(usize, v128)) {
    let (bytes, mut unpacker) = (&bytes[..32 * D], Unpacker::<D>::new());
    let wide_groups = const { 33 - 16usize.div_ceil(D) };
    for i in 0..wide_groups {
        sink(i, unpacker.unpack(load(&bytes[D * i..])));
    }
    // A load at one of the last groups would pass the end, so they share one that stops there.
    let skipped = u8x16_splat((16 - D * (32 - wide_groups)) as u8);
    let indices = u8x16_add(u8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15), skipped);
    let last = u8x16_swizzle(load(&bytes[32 * D - 16..]), indices);
    for i in wide_groups..32 {
        sink(i, unpacker.unpack(last));
        unpacker.advance();
    }
}

#[inline(never)]
pub(super) fn encode(f: &mut [Segment], out: &mut [EncodedSegment]) {
    for (segment, bytes) in f.iter_mut().zip(out) {
        for (i, bytes) in bytes.as_chunks_mut().0.iter_mut().enumerate() {
            // The rest is within q of zero, and as an unsigned number a negative one is large.
            let rest = barrett_reduce(load_at(segment, i));
            let canonical = u16x8_min(rest, i16x8_add(rest, splat(Q)));
            store_at(segment, i, canonical);
            pack::<12>(canonical, bytes);
        }
    }
}

#[inline(never)]
pub(super) fn decode(bytes: &[u8; 384], NttPoly(out): &mut NttPoly) {
    unpack_all::<12>(bytes, |i, values| store_at(out, i, values));
}

#[inline(never)]
pub(super) fn is_canonical(bytes: &[u8; 384]) -> bool {
    let mut largest = splat(0);
    unpack_all::<12>(bytes, |_, values| largest = i16x8_max(largest, values));
    i16x8_all_true(i16x8_lt(largest, splat(Q)))
}

#[inline(never)]
pub(super) fn compress(width: Width, f: &Poly, out: &mut [u8]) {
    for_width!(width, compress_to(f, out));
}

#[inline(never)]
pub(super) fn decompress(width: Width, bytes: &[u8], out: &mut Poly) {
    for_width!(width, decompress_from(bytes, out));
}

/// Estimates x · 2^D / q to within three quarters, then rounds by the exact remainder. Multiples of q
/// vanish mod 2^D, so `x` needs no reduction.
fn compress_to<const D: usize>(Poly(f): &Poly, out: &mut [u8]) {
    for (i, bytes) in out[..32 * D].as_chunks_mut().0.iter_mut().enumerate() {
        let x = load_at(f, i);
        let estimate = i16x8_q15mulr_sat(x, splat(const { reciprocal(15 + D) }));
        let remainder = i16x8_sub(i16x8_shl(x, D as u32), i16x8_mul(estimate, splat(Q)));
        // A comparison that holds gives −1.
        let is_too_low = i16x8_gt(remainder, splat(Q >> 1));
        let is_too_high = i16x8_lt(remainder, splat(-(Q >> 1)));
        let rounded = i16x8_add(i16x8_sub(estimate, is_too_low), is_too_high);
        pack::<D>(v128_and(rounded, splat((1 << D) - 1)), bytes);
    }
}

/// With y at 2^(15 - D), the rounding multiplication is ⌈y · q / 2^D⌋.
fn decompress_from<const D: usize>(bytes: &[u8], Poly(out): &mut Poly) {
    unpack_all::<D>(bytes, |i, y| {
        store_at(out, i, i16x8_q15mulr_sat(i16x8_shl(y, 15 - D as u32), splat(Q)));
    });
}
