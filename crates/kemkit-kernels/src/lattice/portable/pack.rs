//! Compression, and packing coefficients into bytes.

use super::scalar::mulhi;
use crate::ct::hide;
use crate::lattice::field::reciprocal;
use crate::lattice::poly::{EncodedSegment, NttPoly, Poly, Q, Segment, Width, for_width};

/// ByteEncode_D of values below 2^D. Eight values fill D bytes.
#[inline(always)]
fn pack<const D: usize>(values: &[i16], out: &mut [u8]) {
    let groups = values.as_chunks::<8>().0;
    for (group, bytes) in groups.iter().zip(out.as_chunks_mut::<D>().0) {
        let quad = |at: usize| (0..4).fold(0, |bits, i| bits | (group[at + i] as u64) << (D * i));
        let bits = u128::from(quad(0)) | u128::from(quad(4)) << (4 * D);
        bytes.copy_from_slice(&bits.to_le_bytes()[..D]);
    }
}

/// ByteDecode_D, without reduction.
#[inline(always)]
pub(super) fn unpack<const D: usize>(bytes: &[u8], out: &mut [i16]) {
    let groups = out.as_chunks_mut::<8>().0;
    for (group, bytes) in groups.iter_mut().zip(bytes.as_chunks::<D>().0) {
        // Each value comes from the two or three bytes that it touches, at fixed places.
        let byte = |at: usize| u32::from(bytes[at.min(D - 1)]);
        for (i, value) in group.iter_mut().enumerate() {
            let (at, skip) = ((D * i) >> 3, (D * i) & 7);
            let bits = byte(at) | byte(at + 1) << 8 | byte(at + 2) << 16;
            *value = (bits >> skip) as i16 & ((1 << D) - 1);
        }
    }
}

pub(super) fn encode(f: &mut [Segment], out: &mut [EncodedSegment]) {
    // A compiler that sees the sign become a mask may turn it into a selection.
    let mut sign_shift = 15;
    hide(&mut sign_shift);
    for x in f.as_flattened_mut() {
        // The estimate is exact, except that a negative multiple of q leaves q instead of 0.
        let quotient = mulhi(*x, const { reciprocal(26) }) >> 10;
        let excess = x.wrapping_sub(quotient.wrapping_mul(Q)) - Q;
        *x = excess + ((excess >> sign_shift) & Q);
    }
    pack::<12>(f.as_flattened(), out.as_flattened_mut());
}

pub(super) fn decode(bytes: &[u8; 384], out: &mut NttPoly) {
    unpack::<12>(bytes, &mut out.0);
}

pub(super) fn is_canonical(bytes: &[u8; 384]) -> bool {
    let mut values = [0; 256];
    unpack::<12>(bytes, &mut values);
    values.iter().fold(0, |largest, &value| value.max(largest)) < Q
}

pub(super) fn compress(width: Width, f: &Poly, out: &mut [u8]) {
    for_width!(width, compress_to(f, out));
}

pub(super) fn decompress(width: Width, bytes: &[u8], out: &mut Poly) {
    for_width!(width, decompress_from(bytes, out));
}

/// Estimates ⌊x · 2^D / q⌋ to within a quarter, then rounds by the exact remainder. Multiples of q
/// vanish mod 2^D, so `x` needs no reduction.
fn compress_to<const D: usize>(f: &Poly, out: &mut [u8]) {
    let rounded = f.0.map(|x| {
        let estimate = mulhi(x + x, const { reciprocal(15 + D) });
        let remainder = (x << D).wrapping_sub(estimate.wrapping_mul(Q));
        (estimate - (((Q >> 1) - remainder) >> 15)) & ((1 << D) - 1)
    });
    pack::<D>(&rounded, out);
}

fn decompress_from<const D: usize>(bytes: &[u8], Poly(out): &mut Poly) {
    unpack::<D>(bytes, out);
    // A compiler that sees a message bit times a constant may branch on the bit.
    hide(out);
    for y in out {
        *y = ((i32::from(*y) * i32::from(Q) + (1 << (D - 1))) >> D) as i16;
    }
}
