//! Turning random bytes into coefficients.

use core::arch::x86_64::*;

use super::pack::unpack_all;
use crate::keccak::State;
use crate::lattice::poly::{Candidates, Poly, Q};
use crate::lattice::simd::COMPACTING_SHUFFLES;
use crate::simd::avx2::{load, load_half, opaque, splat, store, store_half};
use crate::simd::{table, unrolled};

#[target_feature(enable = "avx2,popcnt")]
pub(super) fn uniform(block: &State, out: &mut Candidates) -> usize {
    // A half holds 12 bytes of candidates: the first 12 of the low half, the last 12 of the high one.
    let byte_pairs =
        const { table!(|i in 32| (((3 * (i >> 1)) >> 1) + (i & 1) - 8 * (i >> 4)) as u8) };
    let mut count = 0;
    unrolled!(for i in [0, 1, 2, 3, 4, 5, 6] {
        let bytes =
            _mm256_setr_m128i(load_half(&block.0[24 * i..]), load_half(&block.0[24 * i + 8..]));
        let pairs = _mm256_shuffle_epi8(bytes, load(&byte_pairs));
        let aligned = _mm256_blend_epi16::<0xaa>(pairs, _mm256_srli_epi16::<4>(pairs));
        let candidates = _mm256_and_si256(aligned, splat(0xfff));

        let accepted = _mm256_cmpgt_epi16(splat(Q), candidates);
        let sets = _mm256_movemask_epi8(opaque(_mm256_packs_epi16(accepted, accepted)));
        let (low, high) = (usize::from(sets as u8), usize::from((sets >> 16) as u8));
        let keep = _mm256_setr_m128i(
            load_half(&COMPACTING_SHUFFLES.0[low]),
            load_half(&COMPACTING_SHUFFLES.0[high]),
        );
        let kept = _mm256_shuffle_epi8(candidates, keep);
        // The compiler sees that `count` is at most 8 for each half so far, and checks no bounds.
        store_half(&mut out[count..], _mm256_castsi256_si128(kept));
        count += low.count_ones() as usize;
        store_half(&mut out[count..], _mm256_extracti128_si256::<1>(kept));
        count += high.count_ones() as usize;
    });
    count
}

// A byte shuffle is a table in a register: looking secrets up in it touches no memory.

#[target_feature(enable = "avx2")]
pub(super) fn cbd2(bytes: &[u8; 128], out: &mut Poly) {
    let values =
        const { table!(|i in 32| (i & 3).count_ones() as i8 - (i & 12).count_ones() as i8) };
    let value_of =
        |nibbles| _mm256_shuffle_epi8(load(&values), _mm256_and_si256(nibbles, splat(0x0f0f)));
    let pairs = out.0.as_chunks_mut::<16>().0.as_chunks_mut::<2>().0;
    for ([first, second], bytes) in pairs.iter_mut().zip(bytes.as_chunks::<16>().0) {
        // One nibble to a byte, in order.
        let wide = _mm256_cvtepu8_epi16(load_half(bytes));
        let both = value_of(_mm256_or_si256(wide, _mm256_slli_epi16::<4>(wide)));
        store(first, _mm256_cvtepi8_epi16(_mm256_castsi256_si128(both)));
        store(second, _mm256_cvtepi8_epi16(_mm256_extracti128_si256::<1>(both)));
    }
}

#[target_feature(enable = "avx2")]
pub(super) fn cbd3(bytes: &[u8; 192], out: &mut Poly) {
    let weights = load(&const { table!(|i in 32| (i & 7).count_ones() as u8) });
    let out = out.0.as_chunks_mut::<16>().0;
    unpack_all::<6>(bytes, |i, top| {
        let x = _mm256_and_si256(_mm256_srli_epi16::<10>(top), splat(7));
        let y = _mm256_srli_epi16::<13>(top);
        let (x, y) = (_mm256_shuffle_epi8(weights, x), _mm256_shuffle_epi8(weights, y));
        store(&mut out[i], _mm256_sub_epi16(x, y));
    });
}
