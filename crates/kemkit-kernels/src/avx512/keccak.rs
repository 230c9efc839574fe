//! Keccak on eight states at once, with one instruction for each rotation and for each χ.

use core::arch::x86_64::*;

use crate::avx2::keccak::{Four, gather, permute_four, scatter};
use crate::avx2::vector::keep_frame_in_one_page;
use crate::keccak::Lanes;
use crate::keccak::permutation::{Word, permute_words};

#[target_feature(enable = "avx512f,avx512vl")]
pub(super) fn permute_lanes(lanes: &mut Lanes<'_>) {
    keep_frame_in_one_page!();
    if lanes.free() >= 4 {
        // More execution units take 256-bit vectors. Inlined here, the code gets AVX-512's
        // rotations and 32 registers.
        // SAFETY: AVX-512 implies AVX2.
        return unsafe { permute_four(lanes) };
    }
    let Some([a, b, c, d, e, f, g, h]) = lanes.addresses() else { return };
    // SAFETY: the addresses come from the exclusive references in `lanes`.
    let (mut low, mut high) = unsafe { (gather([a, b, c, d]), gather([e, f, g, h])) };

    let mut words = [Eight(_mm512_setzero_si512()); 25];
    for i in 0..25 {
        words[i] = Eight(_mm512_inserti64x4::<1>(_mm512_castsi256_si512(low[i].0), high[i].0));
    }
    permute_words(&mut words);
    for i in 0..25 {
        low[i] = Four(_mm512_castsi512_si256(words[i].0));
        high[i] = Four(_mm512_extracti64x4_epi64::<1>(words[i].0));
    }
    // SAFETY: as above.
    unsafe {
        scatter([a, b, c, d], &low);
        scatter([e, f, g, h], &high);
    }
}

/// One word of eight states. Only [`permute_lanes`] makes these, so AVX-512 is there for the methods.
#[derive(Clone, Copy)]
struct Eight(__m512i);

// The truth tables of ternary logic's three operands.
const A: i32 = 0xf0;
const B: i32 = 0xcc;
const C: i32 = 0xaa;

impl Word for Eight {
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: see the type.
        Self(unsafe { _mm512_xor_si512(self.0, other.0) })
    }

    #[inline(always)]
    fn xor_constant(self, constant: u64) -> Self {
        // SAFETY: see the type.
        self.xor(Self(unsafe { _mm512_set1_epi64(constant as i64) }))
    }

    #[inline(always)]
    fn rotate<const LEFT: i32, const RIGHT: i32>(self) -> Self {
        // SAFETY: see the type.
        Self(unsafe { _mm512_rol_epi64::<LEFT>(self.0) })
    }

    #[inline(always)]
    fn chi(self, b: Self, c: Self) -> Self {
        // SAFETY: see the type.
        Self(unsafe { _mm512_ternarylogic_epi64::<{ A ^ (!B & C) }>(self.0, b.0, c.0) })
    }

    #[inline(always)]
    fn xor3(self, b: Self, c: Self) -> Self {
        // SAFETY: see the type.
        Self(unsafe { _mm512_ternarylogic_epi64::<{ A ^ B ^ C }>(self.0, b.0, c.0) })
    }
}
