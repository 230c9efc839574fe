//! The matrix kernels with a row of a tile in each register.
//!
//! Both products work on two rows of X at once, which takes fewer loads than multiplications.

use core::arch::x86_64::*;

use super::cipher::Cipher;
use super::kernels::Kernels;
use super::tile::{Square, Tile};
use super::vaes::RoundKeys;
use crate::simd::avx2::{load, splat, store, store_half};
use crate::simd::unrolled;

pub(super) const KERNELS: Kernels = Kernels {
    cipher: |seed| RoundKeys::new(seed).map_or_else(|| Cipher::portable(seed), Cipher::Vaes),
    sample,
    add_inner_products,
    add_product,
};

#[target_feature(enable = "avx2")]
fn sample(table: &[u16], words: &mut [[u16; 16]]) {
    for words in words {
        let random = load(words);
        let uniform = _mm256_srli_epi16::<1>(random);
        let mut magnitude = _mm256_setzero_si256();
        for &threshold in table {
            let is_above = _mm256_cmpgt_epi16(uniform, splat(threshold as i16));
            magnitude = _mm256_sub_epi16(magnitude, is_above);
        }
        // The low bit makes the sign. `vpsignw` would clear the entry for a zero.
        let sign = _mm256_or_si256(_mm256_slli_epi16::<15>(random), splat(1));
        store(words, _mm256_sign_epi16(magnitude, sign));
    }
}

#[target_feature(enable = "avx2")]
fn add_inner_products(x: &[Tile], y: &[Tile], sum: &mut Square) {
    for j in [0, 4] {
        for i in [0, 2, 4, 6] {
            let mut partial = [[_mm256_setzero_si256(); 4]; 2];
            for (x, y) in x.iter().zip(y) {
                let (upper, lower) = (load(&x.0[i]), load(&x.0[i + 1]));
                unrolled!(for k in [0, 1, 2, 3] {
                    let y = load(&y.0[j + k]);
                    partial[0][k] = multiply_add(partial[0][k], upper, y);
                    partial[1][k] = multiply_add(partial[1][k], lower, y);
                });
            }
            let mut totals = [0u16; 8];
            store_half(&mut totals, add_across(partial));
            for (k, total) in totals.into_iter().enumerate() {
                let sum = &mut sum[i + (k >> 2)][j + (k & 3)];
                *sum = sum.wrapping_add(total);
            }
        }
    }
}

#[target_feature(enable = "avx2")]
fn add_product(x: &Square, y: &[Tile], sum: &mut [Tile]) {
    for i in [0, 2, 4, 6] {
        let mut factors = [[_mm256_setzero_si256(); 2]; 8];
        unrolled!(for k in [0, 1, 2, 3, 4, 5, 6, 7] {
            factors[k] = [splat(x[i][k] as i16), splat(x[i + 1][k] as i16)];
        });
        for (y, sum) in y.iter().zip(&mut *sum) {
            let (mut upper, mut lower) = (load(&sum.0[i]), load(&sum.0[i + 1]));
            unrolled!(for k in [0, 1, 2, 3, 4, 5, 6, 7] {
                let y = load(&y.0[k]);
                upper = multiply_add(upper, factors[k][0], y);
                lower = multiply_add(lower, factors[k][1], y);
            });
            store(&mut sum.0[i], upper);
            store(&mut sum.0[i + 1], lower);
        }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn multiply_add(sum: __m256i, x: __m256i, y: __m256i) -> __m256i {
    _mm256_add_epi16(sum, _mm256_mullo_epi16(x, y))
}

/// The sum of the entries of each vector.
#[inline]
#[target_feature(enable = "avx2")]
fn add_across([[a, b, c, d], [e, f, g, h]]: [[__m256i; 4]; 2]) -> __m128i {
    let halves = _mm256_hadd_epi16(
        _mm256_hadd_epi16(_mm256_hadd_epi16(a, b), _mm256_hadd_epi16(c, d)),
        _mm256_hadd_epi16(_mm256_hadd_epi16(e, f), _mm256_hadd_epi16(g, h)),
    );
    _mm_add_epi16(_mm256_castsi256_si128(halves), _mm256_extracti128_si256::<1>(halves))
}
