//! Turning random bytes into coefficients.

use core::arch::aarch64::*;

use super::pack::{unpack, unpack_all};
use crate::keccak::State;
use crate::lattice::poly::{Candidates, Poly, Q};
use crate::lattice::simd::COMPACTING_SHUFFLES;
use crate::simd::neon::{load, load_bytes, shuffle, splat, store_at, store_bytes};
use crate::simd::{table, unrolled};

#[target_feature(enable = "neon")]
pub(super) fn uniform(block: &State, out: &mut Candidates) -> usize {
    // The sum of these weights over the accepted lanes has the set of those lanes in its low byte,
    // and their number in its high byte.
    let weights = load(&const { table!(|lane in 8| 1 << 8 | 1 << lane) });
    let mut count = 0;
    unrolled!(for i in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13] {
        let candidates = unpack::<12>(load_bytes(&block.0[12 * i..]), 0);
        let accepted = vreinterpretq_s16_u16(vcltq_s16(candidates, splat(Q)));
        let sum = vaddvq_s16(vandq_s16(accepted, weights)) as u16;
        let kept = shuffle(
            vreinterpretq_u8_s16(candidates),
            &COMPACTING_SHUFFLES.0[usize::from(sum & 0xff)],
        );
        store_bytes(&mut out[count..], kept);
        count += usize::from(sum >> 8);
    });
    count
}

#[target_feature(enable = "neon")]
pub(super) fn cbd2(bytes: &[u8; 128], Poly(out): &mut Poly) {
    let values =
        const { table!(|i in 16| (i & 3).count_ones() as i8 - (i & 12).count_ones() as i8) };
    let value_of = |nibbles| vreinterpretq_s8_u8(vqtbl1q_u8(load_bytes(&values), nibbles));
    for (i, bytes) in bytes.as_chunks::<16>().0.iter().enumerate() {
        let bytes = load_bytes(bytes);
        let (even, odd) =
            (value_of(vandq_u8(bytes, vdupq_n_u8(15))), value_of(vshrq_n_u8::<4>(bytes)));
        for (at, narrow) in [(4 * i, vzip1q_s8(even, odd)), (4 * i + 2, vzip2q_s8(even, odd))] {
            store_at(out, at, vmovl_s8(vget_low_s8(narrow)));
            store_at(out, at + 1, vmovl_high_s8(narrow));
        }
    }
}

#[target_feature(enable = "neon")]
pub(super) fn cbd3(bytes: &[u8; 192], Poly(out): &mut Poly) {
    unpack_all::<6>(bytes, |i, bits| {
        // x − y is x + (3 − y) − 3, and 3 − y counts the zeros among y's bits.
        let ones = vcntq_s8(vreinterpretq_s8_s16(veorq_s16(bits, splat(0o70))));
        store_at(out, i, vsubq_s16(vreinterpretq_s16_s8(ones), splat(3)));
    });
}
