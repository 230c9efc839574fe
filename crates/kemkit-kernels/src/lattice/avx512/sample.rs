//! Turning random bytes into coefficients, 32 at a time.

use core::arch::x86_64::*;

use super::pack::unpack;
use crate::keccak::State;
use crate::lattice::poly::{Candidates, Poly, Q};
use crate::simd::avx512::{load, store};
use crate::simd::{table, unrolled};

#[target_feature(enable = "avx512f,avx512bw,avx512vbmi,avx512vbmi2,popcnt")]
pub(super) fn uniform(block: &State, out: &mut Candidates) -> usize {
    let byte_pairs = load(&const { table!(|i in 64| (((3 * (i >> 1)) >> 1) + (i & 1)) as u8) });
    let mut count = 0;
    unrolled!(for i in [0, 1, 2, 3] {
        // The block ends halfway through the last step, so that load starts early to stay inside
        // the state.
        let (early, present) = if i < 3 { (0, u32::MAX) } else { (8, 0xffff) };
        let indices = _mm512_add_epi8(byte_pairs, _mm512_set1_epi8(early as i8));
        let pairs = _mm512_permutexvar_epi8(indices, load(&block.0[48 * i - early..]));
        let aligned = _mm512_srlv_epi16(pairs, _mm512_set1_epi32(4 << 16));
        let candidates = _mm512_and_si512(aligned, _mm512_set1_epi16(0xfff));

        let accepted = _mm512_mask_cmplt_epi16_mask(present, candidates, _mm512_set1_epi16(Q));
        // This compresses into a register, because the form that writes to memory is slow on Zen 4.
        // It uses the merging form, because in Bochs 2.7 the zeroing form writes nothing when all
        // 32 candidates are accepted.
        store(&mut out[count..], _mm512_mask_compress_epi16(candidates, accepted, candidates));
        count += accepted.count_ones() as usize;
    });
    count
}

// A permutation is a table in registers: looking secrets up in it touches no memory. It reads the
// low five or six bits of each index.

#[target_feature(enable = "avx512bw,avx512vbmi")]
pub(super) fn cbd2(bytes: &[u8; 128], out: &mut Poly) {
    let values = load(
        &const { table!(|i in 32| (i & 3).count_ones() as i16 - (i & 12).count_ones() as i16) },
    );
    unpack::<4>(bytes, 0, |i, bits| {
        store(&mut out.0[32 * i..], _mm512_permutexvar_epi16(bits, values))
    });
}

#[target_feature(enable = "avx512bw,avx512vbmi")]
pub(super) fn cbd3(bytes: &[u8; 192], out: &mut Poly) {
    let values =
        const { table!(|i in 64| (i & 7).count_ones() as i16 - (i & 56).count_ones() as i16) };
    let (low, high) = (load(&values), load(&values[32..]));
    unpack::<6>(bytes, 0, |i, bits| {
        store(&mut out.0[32 * i..], _mm512_permutex2var_epi16(low, bits, high))
    });
}
