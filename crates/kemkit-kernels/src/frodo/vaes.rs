//! The AES matrix with VAES, two blocks to a register: Ice Lake, Zen 3 and later.
//!
//! The `aes` crate takes its input from memory, in batches that do not fit a band of eight rows.
//! Here a tile stays in eight registers from its counters to its last round.

use core::arch::x86_64::*;

use super::tile::Tile;
use crate::cpu::cpu_has;
use crate::simd::avx2::{load_half, store};
use crate::simd::unrolled;

/// AES-128's round keys, each twice. Holding them proves that the CPU has AVX2, AES-NI and VAES.
pub(super) struct RoundKeys([__m256i; 11]);

impl RoundKeys {
    pub fn new(key: &[u8; 16]) -> Option<Self> {
        // SAFETY: the features were just detected.
        cpu_has!("avx2", "aes", "vaes").then(|| Self(unsafe { expand(key) }))
    }

    /// Fills `band` from the left, with rows `first` to `first` + 7.
    pub fn generate(&self, first: u16, band: &mut [Tile]) {
        // SAFETY: a value of this type proves that the CPU has the instructions.
        unsafe { generate(&self.0, first, band) }
    }
}

/// FIPS 197, section 5.2.
#[target_feature(enable = "avx2,aes")]
fn expand(key: &[u8; 16]) -> [__m256i; 11] {
    let mut key = load_half(key);
    let mut keys = [_mm256_broadcastsi128_si256(key); 11];
    for (next, rcon) in keys[1..].iter_mut().zip([1, 2, 4, 8, 0x10, 0x20, 0x40, 0x80, 0x1b, 0x36]) {
        // SubWord(RotWord(the last word)) + Rcon, added to the running sum of the words.
        let last = _mm_shuffle_epi32::<0xff>(_mm_aeskeygenassist_si128::<0>(key));
        key = _mm_xor_si128(key, _mm_slli_si128::<4>(key));
        key = _mm_xor_si128(key, _mm_slli_si128::<8>(key));
        key = _mm_xor_si128(key, _mm_xor_si128(last, _mm_set1_epi32(rcon)));
        *next = _mm256_broadcastsi128_si256(key);
    }
    keys
}

#[target_feature(enable = "avx2,vaes")]
fn generate(keys: &[__m256i; 11], first: u16, band: &mut [Tile]) {
    // The blocks i ‖ j ‖ 0 and i ‖ j + 8 ‖ 0.
    let mut counters = _mm256_setr_epi64x(first.into(), 0, i64::from(first) | 8 << 16, 0);
    for tile in band {
        let mut rows = [_mm256_xor_si256(counters, keys[0]); 8];
        // `first` is a multiple of 8, so a xor adds to it.
        unrolled!(for i in [1, 2, 3, 4, 5, 6, 7] {
            rows[i] = _mm256_xor_si256(rows[i], _mm256_setr_epi64x(i as i64, 0, i as i64, 0));
        });
        unrolled!(for round in [1, 2, 3, 4, 5, 6, 7, 8, 9] {
            unrolled!(for i in [0, 1, 2, 3, 4, 5, 6, 7] {
                rows[i] = _mm256_aesenc_epi128(rows[i], keys[round]);
            });
        });
        unrolled!(for i in [0, 1, 2, 3, 4, 5, 6, 7] {
            store(&mut tile.0[i], _mm256_aesenclast_epi128(rows[i], keys[10]));
        });
        counters = _mm256_add_epi64(counters, _mm256_setr_epi64x(16 << 16, 0, 16 << 16, 0));
    }
}
