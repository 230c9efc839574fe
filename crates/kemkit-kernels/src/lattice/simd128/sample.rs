//! Turning random bytes into coefficients.

use core::arch::wasm32::*;

use super::pack::{Unpacker, unpack_all};
use crate::keccak::State;
use crate::lattice::poly::{Candidates, Poly, Q};
use crate::lattice::simd::COMPACTING_SHUFFLES;
use crate::simd::simd128::{load, splat, store, store_at};
use crate::simd::table;

#[inline(never)]
pub(super) fn uniform(block: &State, out: &mut Candidates) -> usize {
    let (unpacker, mut count) = (Unpacker::<12>::new(), 0);
    for i in 0..14 {
        let candidates = unpacker.unpack(load(&block.0[12 * i..]));
        let accepted = i16x8_bitmask(i16x8_lt(candidates, splat(Q)));
        let compact = load(&COMPACTING_SHUFFLES.0[usize::from(accepted)]);
        store(&mut out[count..], u8x16_swizzle(candidates, compact));
        count += accepted.count_ones() as usize;
    }
    count
}

/// The table of a swizzle is a register: looking secrets up in it touches no memory.
#[inline(never)]
pub(super) fn cbd2(bytes: &[u8; 128], Poly(out): &mut Poly) {
    let values =
        load(&const { table!(|i in 16| (i & 3).count_ones() as i8 - (i & 12).count_ones() as i8) });
    for (i, bytes) in bytes.as_chunks::<8>().0.iter().enumerate() {
        // Each byte gets a lane, whose halves then get its two nibbles.
        let lanes = u16x8_extend_low_u8x16(u64x2_splat(u64::from_le_bytes(*bytes)));
        let nibbles = v128_and(v128_or(lanes, i16x8_shl(lanes, 4)), u8x16_splat(15));
        let narrow = i8x16_swizzle(values, nibbles);
        store_at(out, 2 * i, i16x8_extend_low_i8x16(narrow));
        store_at(out, 2 * i + 1, i16x8_extend_high_i8x16(narrow));
    }
}

#[inline(never)]
pub(super) fn cbd3(bytes: &[u8; 192], Poly(out): &mut Poly) {
    unpack_all::<6>(bytes, |i, bits| {
        // x − y is x + (3 − y) − 3, and 3 − y counts the zeros among y's bits.
        store_at(out, i, i16x8_sub(i8x16_popcnt(v128_xor(bits, splat(0o70))), splat(3)));
    });
}
