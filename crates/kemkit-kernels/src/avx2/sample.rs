//! Turning random bytes into coefficients.

use core::arch::x86_64::*;

use super::pack::unpack_all;
use super::vector::{load, load_half, splat, store, store_half, table};
use crate::keccak::State;
use crate::lattice::{Candidates, Poly, Q};

#[repr(align(16))]
struct Shuffles([[u8; 16]; 256]);

/// For each set of lanes, the shuffle that moves them to the front.
static KEEP: Shuffles = {
    let mut shuffles = [[0; 16]; 256];
    let mut set = 0;
    while set < 256 {
        let (mut lane, mut kept) = (0, 0);
        while lane < 8 {
            if set >> lane & 1 == 1 {
                shuffles[set][2 * kept] = 2 * lane;
                shuffles[set][2 * kept + 1] = 2 * lane + 1;
                kept += 1;
            }
            lane += 1;
        }
        set += 1;
    }
    Shuffles(shuffles)
};

#[target_feature(enable = "avx2,popcnt")]
pub(super) fn uniform(block: &State, out: &mut Candidates) -> usize {
    let byte_pairs = load(&const { table!(|i in 32| (((3 * (i >> 1 & 7)) >> 1) + (i & 1)) as u8) });
    let mut count = 0;
    for at in (0..168).step_by(24) {
        let bytes = _mm256_setr_m128i(load_half(&block.0[at..]), load_half(&block.0[at + 12..]));
        let pairs = _mm256_shuffle_epi8(bytes, byte_pairs);
        let aligned = _mm256_blend_epi16::<0xaa>(pairs, _mm256_srli_epi16::<4>(pairs));
        let candidates = _mm256_and_si256(aligned, splat(0xfff));

        let good = _mm256_cmpgt_epi16(splat(Q), candidates);
        let sets = _mm256_movemask_epi8(_mm256_packs_epi16(good, good));
        let halves =
            [_mm256_castsi256_si128(candidates), _mm256_extracti128_si256::<1>(candidates)];
        for (half, set) in halves.into_iter().zip([sets as u8, (sets >> 16) as u8]) {
            let kept = _mm_shuffle_epi8(half, load_half(&KEEP.0[usize::from(set)]));
            store_half(&mut out[count..], kept);
            count += set.count_ones() as usize;
        }
    }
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
