//! Rejection sampling, 32 candidates at a time and without a table.

use core::arch::x86_64::*;

use crate::keccak::State;
use crate::lattice::{Candidates, Q};
use crate::simd::{table, unrolled};

#[inline]
#[target_feature(enable = "avx512f")]
fn load(from: &[u8]) -> __m512i {
    // SAFETY: the slice is 64 bytes long, and the load needs no alignment.
    unsafe { _mm512_loadu_si512(from[..64].as_ptr().cast()) }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn store(to: &mut [i16], vector: __m512i) {
    // SAFETY: the slice is 64 bytes long, and the store needs no alignment.
    unsafe { _mm512_storeu_si512(to[..32].as_mut_ptr().cast(), vector) }
}

#[target_feature(enable = "avx512f,avx512bw,avx512vbmi,avx512vbmi2,popcnt")]
pub(super) fn uniform(block: &State, out: &mut Candidates) -> usize {
    let byte_pairs = load(&const { table!(|i in 64| (((3 * (i >> 1)) >> 1) + (i & 1)) as u8) });
    let mut count = 0;
    unrolled!(for i in [0, 1, 2, 3] {
        // The block ends halfway through the last step, whose load starts early to stay inside.
        let (early, present) = if i < 3 { (0, u32::MAX) } else { (8, 0xffff) };
        let indices = _mm512_add_epi8(byte_pairs, _mm512_set1_epi8(early as i8));
        let pairs = _mm512_permutexvar_epi8(indices, load(&block.0[48 * i - early..]));
        let aligned = _mm512_srlv_epi16(pairs, _mm512_set1_epi32(4 << 16));
        let candidates = _mm512_and_si512(aligned, _mm512_set1_epi16(0xfff));

        let good = _mm512_mask_cmplt_epi16_mask(present, candidates, _mm512_set1_epi16(Q));
        // Into a register, as the memory form is slow on Zen 4. Merging, not zeroing, as Bochs 2.7
        // writes nothing when all 32 are good.
        store(&mut out[count..], _mm512_mask_compress_epi16(candidates, good, candidates));
        count += good.count_ones() as usize;
    });
    count
}
