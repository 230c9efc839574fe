//! Batcher's bitonic network on 64 registers.
//!
//! Element i of the sorted order is lane i / 64 of row i mod 64, so only six of the 45 layers compare across
//! lanes. The others take eight rows at a time through several layers. The first layer of each merge compares
//! mirror images, so that no run is ever descending.

use core::arch::x86_64::*;

use crate::simd::avx2::{load, store};
use crate::simd::unrolled;

type Rows = [__m256i; 64];

#[target_feature(enable = "avx2")]
pub(super) fn sort(numbers: &mut [i32; 512]) {
    let numbers = numbers.as_chunks_mut::<8>().0;
    let rows = &mut [_mm256_setzero_si256(); 64];
    for (group, numbers) in rows.as_chunks_mut::<8>().0.iter_mut().zip(numbers.as_chunks::<8>().0) {
        unrolled!(for j in [0, 1, 2, 3, 4, 5, 6, 7] {
            group[j] = load(&numbers[j]);
        });
        layer::<1>(group);
        layer::<3>(group);
        layer::<1>(group);
        three_layers::<7>(group);
    }
    merge_rows::<1>(rows);
    merge_rows::<3>(rows);
    merge_rows::<7>(rows);
    merge_lanes::<1, 0xaa>(rows);
    merge_lanes::<3, 0xcc>(rows);
    merge_lanes::<7, 0xf0>(rows);

    for (g, group) in rows.as_chunks::<8>().0.iter().enumerate() {
        let columns = transpose(group);
        unrolled!(for lane in [0, 1, 2, 3, 4, 5, 6, 7] {
            store(&mut numbers[8 * lane + g], columns[lane]);
        });
    }
}

/// Orders rows j and j ^ `PARTNER`.
#[inline]
#[target_feature(enable = "avx2")]
fn layer<const PARTNER: usize>(group: &mut [__m256i; 8]) {
    unrolled!(for j in [0, 1, 2, 3, 4, 5, 6] {
        if j < j ^ PARTNER {
            let (a, b) = (group[j], group[j ^ PARTNER]);
            (group[j], group[j ^ PARTNER]) = (_mm256_min_epi32(a, b), _mm256_max_epi32(a, b));
        }
    });
}

/// The layer for `FIRST`, and those at each smaller distance: up to three in all.
#[inline]
#[target_feature(enable = "avx2")]
fn three_layers<const FIRST: usize>(group: &mut [__m256i; 8]) {
    layer::<FIRST>(group);
    if FIRST >= 4 {
        layer::<2>(group);
    }
    if FIRST >= 2 {
        layer::<1>(group);
    }
}

/// Merges within each lane. For a `FIRST` of 1, 3 or 7, that joins sorted runs of 8, 16 or 32 rows. For 4, it
/// finishes a merge that began across lanes.
#[target_feature(enable = "avx2")]
fn merge_rows<const FIRST: usize>(rows: &mut Rows) {
    for offset in 0..8 {
        let is_mirrored = |j: usize| FIRST != 4 && j ^ FIRST < j;
        let row = |j: usize| 8 * j + if is_mirrored(j) { 7 - offset } else { offset };
        let mut group = [_mm256_setzero_si256(); 8];
        unrolled!(for j in [0, 1, 2, 3, 4, 5, 6, 7] {
            group[j] = rows[row(j)];
        });
        three_layers::<FIRST>(&mut group);
        unrolled!(for j in [0, 1, 2, 3, 4, 5, 6, 7] {
            rows[row(j)] = group[j];
        });
    }
    for group in rows.as_chunks_mut::<8>().0 {
        three_layers::<4>(group);
    }
}

/// Joins sorted runs of 1, 2 or 4 lanes, for a `MIRROR` of 1, 3 or 7. `UPPER` has the lanes of each second run.
#[target_feature(enable = "avx2")]
fn merge_lanes<const MIRROR: i32, const UPPER: i32>(rows: &mut Rows) {
    for i in 0..32 {
        let (a, b) = (rows[i], exchange::<MIRROR>(rows[63 - i]));
        let (min, max) = (_mm256_min_epi32(a, b), _mm256_max_epi32(a, b));
        rows[i] = finish_lanes::<MIRROR>(_mm256_blend_epi32::<UPPER>(min, max));
        rows[63 - i] =
            finish_lanes::<MIRROR>(exchange::<MIRROR>(_mm256_blend_epi32::<UPPER>(max, min)));
    }
    merge_rows::<4>(rows);
}

/// The layers within a row that follow the mirrored one.
#[inline]
#[target_feature(enable = "avx2")]
fn finish_lanes<const MIRROR: i32>(mut row: __m256i) -> __m256i {
    if MIRROR >= 4 {
        let other = exchange::<2>(row);
        row =
            _mm256_blend_epi32::<0xcc>(_mm256_min_epi32(row, other), _mm256_max_epi32(row, other));
    }
    if MIRROR >= 2 {
        let other = exchange::<1>(row);
        row =
            _mm256_blend_epi32::<0xaa>(_mm256_min_epi32(row, other), _mm256_max_epi32(row, other));
    }
    row
}

/// Moves each lane i to i ^ `PARTNER`.
#[inline]
#[target_feature(enable = "avx2")]
fn exchange<const PARTNER: i32>(row: __m256i) -> __m256i {
    let lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    _mm256_permutevar8x32_epi32(row, _mm256_xor_si256(lanes, _mm256_set1_epi32(PARTNER)))
}

#[inline]
#[target_feature(enable = "avx2")]
fn transpose(rows: &[__m256i; 8]) -> [__m256i; 8] {
    let (mut pairs, mut quads, mut columns) = (*rows, *rows, *rows);
    unrolled!(for j in [0, 2, 4, 6] {
        pairs[j] = _mm256_unpacklo_epi32(rows[j], rows[j + 1]);
        pairs[j + 1] = _mm256_unpackhi_epi32(rows[j], rows[j + 1]);
    });
    unrolled!(for j in [0, 1, 4, 5] {
        quads[j + (j & 1)] = _mm256_unpacklo_epi64(pairs[j], pairs[j + 2]);
        quads[j + (j & 1) + 1] = _mm256_unpackhi_epi64(pairs[j], pairs[j + 2]);
    });
    unrolled!(for j in [0, 1, 2, 3] {
        columns[j] = _mm256_permute2x128_si256::<0x20>(quads[j], quads[j + 4]);
        columns[j + 4] = _mm256_permute2x128_si256::<0x31>(quads[j], quads[j + 4]);
    });
    columns
}
