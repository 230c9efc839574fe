//! Keccak on four states at once, and on one with BMI's `andn` and `rorx`.

use core::arch::x86_64::*;

use super::kernels::Kernels;
use super::lanes::Lanes;
use super::permutation::{Word, permute_scalar, permute_words};
use super::state::State;
use crate::simd::avx2::keep_frame_in_one_page;

pub(super) const KERNELS: Kernels = Kernels { lanes: 4, permute, permute_lanes };

#[target_feature(enable = "bmi1,bmi2")]
fn permute(state: &mut State) {
    permute_scalar(state);
}

#[target_feature(enable = "avx2")]
fn permute_lanes(lanes: &mut Lanes<'_>) {
    keep_frame_in_one_page!();
    // SAFETY: this function enables AVX2.
    unsafe { permute_four(lanes) }
}

/// Permutes the first four lanes, with the instructions of the function that it is inlined in.
///
/// # Safety
/// The CPU must have AVX2.
#[inline(always)]
pub(super) unsafe fn permute_four(lanes: &mut Lanes<'_>) {
    let Some(states) = lanes.addresses() else { return };
    // SAFETY: the addresses come from the exclusive references in `lanes`.
    let mut words = unsafe { gather(states) };
    permute_words(&mut words);
    // SAFETY: as above.
    unsafe { scatter(states, &words) };
}

/// Transposes four states into 25 vectors.
///
/// # Safety
/// The CPU must have AVX2, and each address must be valid for reading a state.
#[inline(always)]
unsafe fn gather(states: [*mut i64; 4]) -> [Four; 25] {
    let [a, b, c, d] = states;
    // SAFETY: the loads cover words 0 to 24 of each state.
    unsafe {
        let mut words = [Four(_mm256_setzero_si256()); 25];
        for i in (0..24).step_by(2) {
            let ac = _mm256_loadu2_m128i(c.add(i).cast(), a.add(i).cast());
            let bd = _mm256_loadu2_m128i(d.add(i).cast(), b.add(i).cast());
            words[i].0 = _mm256_unpacklo_epi64(ac, bd);
            words[i + 1].0 = _mm256_unpackhi_epi64(ac, bd);
        }
        words[24].0 = _mm256_setr_epi64x(*a.add(24), *b.add(24), *c.add(24), *d.add(24));
        words
    }
}

/// Undoes [`gather`].
///
/// # Safety
/// The CPU must have AVX2, and each address must be valid for writing a state.
#[inline(always)]
unsafe fn scatter(states: [*mut i64; 4], words: &[Four; 25]) {
    let [a, b, c, d] = states;
    // SAFETY: the stores cover words 0 to 24 of each state.
    unsafe {
        for i in (0..24).step_by(2) {
            let ac = _mm256_unpacklo_epi64(words[i].0, words[i + 1].0);
            let bd = _mm256_unpackhi_epi64(words[i].0, words[i + 1].0);
            _mm256_storeu2_m128i(c.add(i).cast(), a.add(i).cast(), ac);
            _mm256_storeu2_m128i(d.add(i).cast(), b.add(i).cast(), bd);
        }
        *a.add(24) = _mm256_extract_epi64::<0>(words[24].0);
        *b.add(24) = _mm256_extract_epi64::<1>(words[24].0);
        *c.add(24) = _mm256_extract_epi64::<2>(words[24].0);
        *d.add(24) = _mm256_extract_epi64::<3>(words[24].0);
    }
}

/// The same word of four states. Only functions that require AVX2 create this type, so its methods
/// may use AVX2.
#[derive(Clone, Copy)]
struct Four(__m256i);

impl Word for Four {
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Self(unsafe { _mm256_xor_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn xor_constant(self, constant: u64) -> Self {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        self.xor(Self(unsafe { _mm256_set1_epi64x(constant as i64) }))
    }

    #[inline(always)]
    fn rotate<const LEFT: i32, const RIGHT: i32>(self) -> Self {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        Self(unsafe {
            _mm256_or_si256(_mm256_slli_epi64::<LEFT>(self.0), _mm256_srli_epi64::<RIGHT>(self.0))
        })
    }

    #[inline(always)]
    fn chi(self, b: Self, c: Self) -> Self {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        self.xor(Self(unsafe { _mm256_andnot_si256(b.0, c.0) }))
    }
}
