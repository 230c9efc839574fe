//! Toeplitz products, with two columns in each `vpmaddwd`.

use core::arch::x86_64::*;

use crate::ct::Zeroed;
use crate::ring::toeplitz::{self, Block, Evaluations, Poly, Toeplitz};
use crate::simd::avx2::{load, opaque, store};
use crate::simd::unrolled;

#[target_feature(enable = "avx2")]
pub(super) fn prepare(diagonals: &[u16; 512], matrix: &mut Toeplitz) {
    toeplitz::prepare(diagonals, matrix);
}

#[target_feature(enable = "avx2")]
pub(super) fn recombine(products: &Evaluations, result: &mut Poly) {
    toeplitz::recombine(products, result);
}

#[target_feature(enable = "avx2")]
pub(super) fn add_products(matrix: &Toeplitz, vector: &Poly, sums: &mut Evaluations) {
    // A row meets the diagonals in descending order, so the two entries of each pair change places.
    let (mut swapped, mut values) = (Poly::ZERO, Evaluations::ZERO);
    for (to, from) in swapped.as_chunks_mut::<16>().0.iter_mut().zip(vector.as_chunks::<16>().0) {
        let pairs = load(from);
        store(to, _mm256_or_si256(_mm256_slli_epi32::<16>(pairs), _mm256_srli_epi32::<16>(pairs)));
    }
    toeplitz::evaluate(&swapped, &mut values);
    for p in 0..7 {
        add_product(&matrix.0[p], &values.0[p], &mut sums.0[p]);
    }
}

/// Adds the product of a matrix of size 64 and a vector whose pairs are swapped.
///
/// Sixteen diagonals times one pair give two terms each of eight rows, either even or odd ones. Moving 16
/// rows down and 16 columns right meets the same diagonals, so each load serves up to four products.
#[inline]
#[target_feature(enable = "avx2")]
fn add_product(diagonals: &[Block; 2], vector: &Block, sum: &mut Block) {
    let (diagonals, pairs) = (diagonals.as_flattened(), vector.as_chunks::<2>().0);
    let mut rows = [[_mm256_setzero_si256(); 2]; 4];
    for k in 0..8 {
        let mut columns = [_mm256_setzero_si256(); 4];
        unrolled!(for c in [0, 1, 2, 3] {
            let [low, high] = pairs[8 * c + k];
            columns[c] = _mm256_set1_epi32(i32::from(low) | i32::from(high) << 16);
        });
        let window = &diagonals[15 - 2 * k..][..113];
        unrolled!(for d in [0, 1, 2, 3, 4, 5, 6] {
            unrolled!(for parity in [0, 1] {
                let entries = load(&window[16 * d + parity..].as_chunks::<16>().0[0]);
                unrolled!(for c in [0, 1, 2, 3] {
                    if let Some(row) = rows.get_mut((d + c).wrapping_sub(3)) {
                        // Left to reorder the sums, the compiler runs out of registers.
                        let terms = _mm256_madd_epi16(entries, columns[c]);
                        row[parity] = opaque(_mm256_add_epi32(row[parity], terms));
                    }
                });
            });
        });
    }
    for (sum, [even, odd]) in sum.as_chunks_mut::<16>().0.iter_mut().zip(rows) {
        let product = _mm256_blend_epi16::<0xaa>(even, _mm256_slli_epi32::<16>(odd));
        store(sum, _mm256_add_epi16(load(sum), product));
    }
}
