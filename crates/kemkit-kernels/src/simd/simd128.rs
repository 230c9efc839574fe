//! Loads and stores over references, so that the kernels need no pointers.

use core::arch::wasm32::*;

use super::common::Integer;

/// Loads the first 16 bytes of `from`.
#[inline(always)]
pub(crate) fn load<T: Integer>(from: &[T]) -> v128 {
    assert!(size_of_val(from) >= 16);
    // SAFETY: the length was just checked, and the load needs no alignment.
    unsafe { v128_load(from.as_ptr().cast()) }
}

/// Overwrites the first 16 bytes of `to`.
#[inline(always)]
pub(crate) fn store<T: Integer>(to: &mut [T], vector: v128) {
    assert!(size_of_val(to) >= 16);
    // SAFETY: the length was just checked, the store needs no alignment, and any bits are a `T`.
    unsafe { v128_store(to.as_mut_ptr().cast(), vector) }
}

/// Loads vector number `i` of an array.
#[inline(always)]
pub(crate) fn load_at<const N: usize>(f: &[i16; N], i: usize) -> v128 {
    load(&f.as_chunks::<8>().0[i])
}

#[inline(always)]
pub(crate) fn store_at<const N: usize>(f: &mut [i16; N], i: usize, vector: v128) {
    store(&mut f.as_chunks_mut::<8>().0[i], vector);
}

#[inline(always)]
pub(crate) fn splat(value: i16) -> v128 {
    i16x8_splat(value)
}

/// Loads a constant without showing it to the optimizer or to the engine, so that it stays in a register.
///
/// On x86, V8 builds a constant vector anew from 64-bit halves, and those of a byte shuffle on the stack.
#[inline(always)]
pub(crate) fn constant<T: Integer>(table: &[T]) -> v128 {
    load(core::hint::black_box(table))
}

/// Transposes a 4 × 4 matrix of 32-bit entries. Each step is one instruction on x86 and on Arm.
#[inline(always)]
pub(crate) fn transpose([a, b, c, d]: [v128; 4]) -> [v128; 4] {
    let (ab_low, ab_high) = (i32x4_shuffle::<0, 4, 1, 5>(a, b), i32x4_shuffle::<2, 6, 3, 7>(a, b));
    let (cd_low, cd_high) = (i32x4_shuffle::<0, 4, 1, 5>(c, d), i32x4_shuffle::<2, 6, 3, 7>(c, d));
    [
        i64x2_shuffle::<0, 2>(ab_low, cd_low),
        i64x2_shuffle::<1, 3>(ab_low, cd_low),
        i64x2_shuffle::<0, 2>(ab_high, cd_high),
        i64x2_shuffle::<1, 3>(ab_high, cd_high),
    ]
}
