//! WebAssembly's vectors.

#![allow(non_camel_case_types)]

use super::vector::{Vector, gather};
pub use super::vector::{
    add as i16x8_add, multiply_low as i16x8_mul, multiply_rounding as i16x8_q15mulr_sat,
    subtract as i16x8_sub,
};
use super::x86_64::shift_by_a_lane;
pub use super::x86_64::{_mm256_add_epi32 as i32x4_add, _mm256_madd_epi16 as i32x4_dot_i16x8};

pub type v128 = Vector<8>;

pub fn u32x4_shr(a: v128, bits: u32) -> v128 {
    assert_eq!(bits, 16, "it must move whole lanes");
    shift_by_a_lane::<16, 8>(a, 0)
}

pub fn v128_bitselect(if_set: v128, if_clear: v128, mask: v128) -> v128 {
    gather(1, |i| match mask[i].known() {
        -1 => (&if_set, i),
        0 => (&if_clear, i),
        _ => panic!("it must select whole lanes"),
    })
}

pub fn i16x8_shuffle<
    const A: usize,
    const B: usize,
    const C: usize,
    const D: usize,
    const E: usize,
    const F: usize,
    const G: usize,
    const H: usize,
>(
    a: v128,
    b: v128,
) -> v128 {
    [A, B, C, D, E, F, G, H].map(|source| [a, b][source / 8][source % 8])
}
