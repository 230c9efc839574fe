//! AVX2 and AVX-512.

#![allow(non_camel_case_types)]

use std::array::from_fn;

use super::vector::{Vector, gather, swap_neighbours, wide, wide_sums};
pub use super::vector::{
    add as _mm256_add_epi16, add as _mm512_add_epi16, multiply_high as _mm256_mulhi_epi16,
    multiply_high as _mm512_mulhi_epi16, multiply_low as _mm256_mullo_epi16,
    multiply_low as _mm512_mullo_epi16, multiply_rounding as _mm256_mulhrs_epi16,
    multiply_rounding as _mm512_mulhrs_epi16, subtract as _mm256_sub_epi16,
    subtract as _mm512_sub_epi16, unchanged as _mm256_castps_si256,
    unchanged as _mm256_castsi256_ps,
};
use crate::lane::{Lane, WideLane};

pub type __m256i = Vector<16>;
pub type __m512i = Vector<32>;
pub type __mmask32 = u32;

// These two are the same at both widths.
pub use {_mm256_add_epi32 as _mm512_add_epi32, _mm256_madd_epi16 as _mm512_madd_epi16};

#[track_caller]
pub fn _mm256_add_epi32<const N: usize>(a: Vector<N>, b: Vector<N>) -> Vector<N> {
    wide_sums(|i| [wide(&a, i), wide(&b, i)])
}

#[track_caller]
pub fn _mm256_madd_epi16<const N: usize>(a: Vector<N>, b: Vector<N>) -> Vector<N> {
    wide_sums(|i| [2 * i, 2 * i + 1].map(|lane| WideLane::product(a[lane], b[lane])))
}

pub fn _mm256_slli_epi32<const BITS: u32>(a: __m256i) -> __m256i {
    shift_by_a_lane::<BITS, 16>(a, 1)
}

pub fn _mm256_srli_epi32<const BITS: u32>(a: __m256i) -> __m256i {
    shift_by_a_lane::<BITS, 16>(a, 0)
}

pub fn _mm512_slli_epi32<const BITS: u32>(a: __m512i) -> __m512i {
    shift_by_a_lane::<BITS, 32>(a, 1)
}

pub fn _mm512_srli_epi32<const BITS: u32>(a: __m512i) -> __m512i {
    shift_by_a_lane::<BITS, 32>(a, 0)
}

/// In each 32-bit lane, moves the other half into half `to`, and leaves zero behind.
pub(super) fn shift_by_a_lane<const BITS: u32, const N: usize>(
    a: Vector<N>,
    to: usize,
) -> Vector<N> {
    const { assert!(BITS == 16) };
    from_fn(|i| if i % 2 == to { a[i ^ 1] } else { Lane::constant(0) })
}

pub fn _mm512_rol_epi32<const BITS: u32>(a: __m512i) -> __m512i {
    const { assert!(BITS == 16) };
    swap_neighbours(a)
}

pub fn _mm256_blend_epi16<const MASK: usize>(a: __m256i, b: __m256i) -> __m256i {
    gather(1, |i| ([&a, &b][MASK >> (i % 8) & 1], i))
}

pub fn _mm512_mask_blend_epi16(mask: __mmask32, a: __m512i, b: __m512i) -> __m512i {
    gather(1, |i| ([&a, &b][(mask >> i & 1) as usize], i))
}

pub fn _mm256_permute2x128_si256<const SOURCES: usize>(a: __m256i, b: __m256i) -> __m256i {
    gather(8, |half| {
        let source = SOURCES >> (4 * half) & 15;
        ([&a, &b][source / 2], source % 2)
    })
}

pub fn _mm256_unpacklo_epi32(a: __m256i, b: __m256i) -> __m256i {
    gather(2, |i| ([&a, &b][i % 2], (i & 4) + i % 4 / 2))
}

pub fn _mm256_unpackhi_epi32(a: __m256i, b: __m256i) -> __m256i {
    gather(2, |i| ([&a, &b][i % 2], (i & 4) + i % 4 / 2 + 2))
}

pub fn _mm256_shuffle_ps<const SOURCES: usize>(a: __m256i, b: __m256i) -> __m256i {
    gather(2, |i| ([&a, &b][i % 4 / 2], (i & 4) + (SOURCES >> (2 * (i % 4)) & 3)))
}

pub fn _mm256_shuffle_epi8(a: __m256i, sources: __m256i) -> __m256i {
    gather(1, |i| {
        let [low, high] = sources[i].known().to_le_bytes().map(usize::from);
        assert!(low % 2 == 0 && high == low + 1 && high < 16, "it must move whole lanes");
        (&a, (i & 8) + low / 2)
    })
}

pub fn _mm512_permutex2var_epi32(a: __m512i, sources: __m512i, b: __m512i) -> __m512i {
    gather(2, |i| {
        let source = sources[2 * i].known() as usize;
        ([&a, &b][source / 16], source % 16)
    })
}
