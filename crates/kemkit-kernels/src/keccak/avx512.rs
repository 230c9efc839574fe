//! Keccak with one instruction for each rotation and for each χ, and a register for each word.
//!
//! That makes even a single state faster in vectors than in general-purpose registers.

use core::arch::x86_64::*;

use super::avx2::permute_four;
use super::kernels::Kernels;
use super::lanes::Lanes;
use super::permutation::{Word, permute_words};
use super::state::State;
use crate::simd::avx2::{keep_frame_in_one_page, store_half};
use crate::simd::unrolled;

pub(super) const KERNELS: Kernels = Kernels { lanes: 8, permute, permute_lanes };

/// The kernels that use no 512-bit vector.
pub(super) const NARROW_KERNELS: Kernels =
    Kernels { lanes: 4, permute, permute_lanes: permute_four_lanes };

#[target_feature(enable = "avx512f,avx512vl")]
fn permute(State(bytes): &mut State) {
    let mut words = [One(_mm_setzero_si128()); 25];
    for (word, bytes) in words.iter_mut().zip(bytes.as_chunks().0) {
        word.0 = _mm_cvtsi64_si128(i64::from_le_bytes(*bytes));
    }
    permute_words(&mut words);
    for i in 0..12 {
        store_half(&mut bytes[16 * i..], _mm_unpacklo_epi64(words[2 * i].0, words[2 * i + 1].0));
    }
    bytes[192..].copy_from_slice(&_mm_cvtsi128_si64(words[24].0).to_le_bytes());
}

#[target_feature(enable = "avx512f,avx512vl")]
fn permute_lanes(lanes: &mut Lanes<'_>) {
    if lanes.fit_narrow_vector() { permute_four_lanes(lanes) } else { permute_eight_lanes(lanes) }
}

/// This inlines the AVX2 code, which the compiler then gives AVX-512's rotations and 32 registers.
#[inline(never)]
#[target_feature(enable = "avx512f,avx512vl")]
fn permute_four_lanes(lanes: &mut Lanes<'_>) {
    keep_frame_in_one_page!();
    // SAFETY: AVX-512 implies AVX2.
    unsafe { permute_four(lanes) }
}

#[inline(never)]
#[target_feature(enable = "avx512f,avx512vl")]
fn permute_eight_lanes(lanes: &mut Lanes<'_>) {
    keep_frame_in_one_page!();
    let Some(states) = lanes.addresses::<i64, 8>() else { return };
    let mut words = [Eight(_mm512_setzero_si512()); 25];
    // SAFETY: the addresses come from the exclusive references in `lanes`, and the loads cover words
    // 0 to 24 of each state.
    unsafe {
        unrolled!(for i in [0, 4, 8, 12, 16, 20] {
            let quarter = |lane: usize| _mm256_loadu_si256(states[lane].add(i).cast());
            let two = |lane| {
                _mm512_inserti64x4::<1>(_mm512_castsi256_si512(quarter(lane)), quarter(lane + 4))
            };
            [words[i].0, words[i + 1].0, words[i + 2].0, words[i + 3].0] =
                transpose([two(0), two(1), two(2), two(3)]);
        });
        let last = |lane: usize| *states[lane].add(24);
        words[24].0 = _mm512_setr_epi64(
            last(0),
            last(1),
            last(2),
            last(3),
            last(4),
            last(5),
            last(6),
            last(7),
        );
    }
    permute_words(&mut words);
    // SAFETY: as above.
    unsafe {
        unrolled!(for i in [0, 4, 8, 12, 16, 20] {
            let twos = transpose([words[i].0, words[i + 1].0, words[i + 2].0, words[i + 3].0]);
            unrolled!(for lane in [0, 1, 2, 3] {
                _mm256_storeu_si256(states[lane].add(i).cast(), _mm512_castsi512_si256(twos[lane]));
                _mm256_storeu_si256(
                    states[lane + 4].add(i).cast(),
                    _mm512_extracti64x4_epi64::<1>(twos[lane]),
                );
            });
        });
        let last: [i64; 8] = core::mem::transmute(words[24].0);
        for (state, word) in states.into_iter().zip(last) {
            *state.add(24) = word;
        }
    }
}

/// Transposes the 4 × 4 words in the vectors' low halves, and those in their high halves.
#[inline]
#[target_feature(enable = "avx512f")]
fn transpose([a, b, c, d]: [__m512i; 4]) -> [__m512i; 4] {
    let even = [_mm512_unpacklo_epi64(a, b), _mm512_unpacklo_epi64(c, d)];
    let odd = [_mm512_unpackhi_epi64(a, b), _mm512_unpackhi_epi64(c, d)];
    let first = |[x, y]: [_; 2]| {
        _mm512_permutex2var_epi64(x, _mm512_setr_epi64(0, 1, 8, 9, 4, 5, 12, 13), y)
    };
    let second = |[x, y]: [_; 2]| {
        _mm512_permutex2var_epi64(x, _mm512_setr_epi64(2, 3, 10, 11, 6, 7, 14, 15), y)
    };
    [first(even), first(odd), second(even), second(odd)]
}

// The truth tables of ternary logic's three operands.
const A: i32 = 0xf0;
const B: i32 = 0xcc;
const C: i32 = 0xaa;

macro_rules! word {
    ($name:ident($vector:ty): $xor:ident, $splat:ident, $rotate:ident, $logic:ident) => {
        /// Only kernels that require AVX-512 create this type, so its methods may use AVX-512.
        #[derive(Clone, Copy)]
        struct $name($vector);

        impl Word for $name {
            #[inline(always)]
            fn xor(self, other: Self) -> Self {
                // SAFETY: a value of this type proves that the CPU has the instructions.
                Self(unsafe { $xor(self.0, other.0) })
            }

            #[inline(always)]
            fn xor_constant(self, constant: u64) -> Self {
                // SAFETY: a value of this type proves that the CPU has the instructions.
                self.xor(Self(unsafe { $splat(constant as i64) }))
            }

            #[inline(always)]
            fn rotate<const LEFT: i32, const RIGHT: i32>(self) -> Self {
                // SAFETY: a value of this type proves that the CPU has the instructions.
                Self(unsafe { $rotate::<LEFT>(self.0) })
            }

            #[inline(always)]
            fn chi(self, b: Self, c: Self) -> Self {
                // SAFETY: a value of this type proves that the CPU has the instructions.
                Self(unsafe { $logic::<{ A ^ (!B & C) }>(self.0, b.0, c.0) })
            }

            #[inline(always)]
            fn xor3(self, b: Self, c: Self) -> Self {
                // SAFETY: a value of this type proves that the CPU has the instructions.
                Self(unsafe { $logic::<{ A ^ B ^ C }>(self.0, b.0, c.0) })
            }
        }
    };
}
word!(One(__m128i): _mm_xor_si128, _mm_set1_epi64x, _mm_rol_epi64, _mm_ternarylogic_epi64);
word!(Eight(__m512i):
    _mm512_xor_si512, _mm512_set1_epi64, _mm512_rol_epi64, _mm512_ternarylogic_epi64);
