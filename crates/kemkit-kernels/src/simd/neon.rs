//! Loads and stores over references, so that the kernels need no pointers.

use core::arch::aarch64::*;

use super::common::Integer;

#[inline]
#[target_feature(enable = "neon")]
pub(crate) fn load(from: &[i16; 8]) -> int16x8_t {
    // SAFETY: the array has eight values.
    unsafe { vld1q_s16(from.as_ptr()) }
}

#[inline]
#[target_feature(enable = "neon")]
pub(crate) fn store(to: &mut [i16; 8], vector: int16x8_t) {
    // SAFETY: the array has eight values.
    unsafe { vst1q_s16(to.as_mut_ptr(), vector) }
}

/// Loads vector number `i` of an array.
#[inline]
#[target_feature(enable = "neon")]
pub(crate) fn load_at<const N: usize>(f: &[i16; N], i: usize) -> int16x8_t {
    load(&f.as_chunks().0[i])
}

#[inline]
#[target_feature(enable = "neon")]
pub(crate) fn store_at<const N: usize>(f: &mut [i16; N], i: usize, vector: int16x8_t) {
    store(&mut f.as_chunks_mut().0[i], vector);
}

/// Loads the first 16 bytes of `from`.
#[inline]
#[target_feature(enable = "neon")]
pub(crate) fn load_bytes<T: Integer>(from: &[T]) -> uint8x16_t {
    assert!(size_of_val(from) >= 16);
    // SAFETY: the length was just checked.
    unsafe { vld1q_u8(from.as_ptr().cast()) }
}

/// Overwrites the first 16 bytes of `to`.
#[inline]
#[target_feature(enable = "neon")]
pub(crate) fn store_bytes<T: Integer>(to: &mut [T], vector: uint8x16_t) {
    assert!(size_of_val(to) >= 16);
    // SAFETY: the length was just checked, and any bits are a `T`.
    unsafe { vst1q_u8(to.as_mut_ptr().cast(), vector) }
}

#[inline]
#[target_feature(enable = "neon")]
pub(crate) fn splat(value: i16) -> int16x8_t {
    vdupq_n_s16(value)
}

/// Byte i of the result is byte `indices[i]` of `bytes`, or zero if that is 16 or more.
///
/// The table is a register: looking secrets up in it touches no memory.
#[inline]
#[target_feature(enable = "neon")]
pub(crate) fn shuffle(bytes: uint8x16_t, indices: &[u8; 16]) -> uint8x16_t {
    vqtbl1q_u8(bytes, load_bytes(indices))
}
