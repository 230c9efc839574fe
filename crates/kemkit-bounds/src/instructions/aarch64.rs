//! NEON.

#![allow(non_camel_case_types)]

use std::array::from_fn;

use super::vector::{Vector, gather, splat, wide, wide_sums};
pub use super::vector::{
    add as vaddq_s16, multiply_low as vmulq_s16, multiply_rounding as vqrdmulhq_s16,
    subtract as vsubq_s16, swap_neighbours as vrev32q_s16, unchanged as vreinterpretq_s16_s32,
    unchanged as vreinterpretq_s16_s64, unchanged as vreinterpretq_s32_s16,
    unchanged as vreinterpretq_s64_s16,
};
use crate::lane::WideLane;

pub type int16x8_t = Vector<8>;

pub fn vqdmulhq_s16(a: int16x8_t, factors: int16x8_t) -> int16x8_t {
    from_fn(|i| a[i].shifted_product(factors[i].known(), 0, 15))
}

pub fn vshrq_n_s16<const BITS: u32>(a: int16x8_t) -> int16x8_t {
    a.map(|lane| lane.shifted_product(1, 0, BITS))
}

pub fn vhsubq_s16(a: int16x8_t, b: int16x8_t) -> int16x8_t {
    from_fn(|i| a[i].halved_difference(b[i]))
}

pub fn vdupq_n_s32(value: i32) -> int16x8_t {
    assert_eq!(value, 0, "only sums start from a constant");
    splat(0)
}

pub fn vget_low_s16(a: int16x8_t) -> Vector<4> {
    from_fn(|i| a[i])
}

#[track_caller]
pub fn vmlal_s16(sums: int16x8_t, a: Vector<4>, b: Vector<4>) -> int16x8_t {
    wide_sums(|i| [wide(&sums, i), WideLane::product(a[i], b[i])])
}

#[track_caller]
pub fn vmlal_high_s16(sums: int16x8_t, a: int16x8_t, b: int16x8_t) -> int16x8_t {
    wide_sums(|i| [wide(&sums, i), WideLane::product(a[4 + i], b[4 + i])])
}

#[track_caller]
pub fn vpaddq_s32(a: int16x8_t, b: int16x8_t) -> int16x8_t {
    wide_sums(|i| [0, 1].map(|term| wide([&a, &b][i / 2], 2 * (i % 2) + term)))
}

/// Defines the two instructions that interleave the even, or the odd, elements of two vectors.
macro_rules! transpositions {
    ($even:ident, $odd:ident, $width:literal) => {
        pub fn $even(a: int16x8_t, b: int16x8_t) -> int16x8_t {
            gather($width, |i| ([&a, &b][i % 2], i & !1))
        }

        pub fn $odd(a: int16x8_t, b: int16x8_t) -> int16x8_t {
            gather($width, |i| ([&a, &b][i % 2], i | 1))
        }
    };
}
transpositions!(vtrn1q_s16, vtrn2q_s16, 1);
transpositions!(vtrn1q_s32, vtrn2q_s32, 2);
transpositions!(vtrn1q_s64, vtrn2q_s64, 4);
