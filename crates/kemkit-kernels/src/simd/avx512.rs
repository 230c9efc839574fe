//! Loads and stores over slices, so that the kernels need no pointers.

use core::arch::x86_64::*;

use super::common::Integer;

/// Loads the first 64 bytes of `from`.
#[inline]
#[target_feature(enable = "avx512f")]
pub(crate) fn load<T: Integer>(from: &[T]) -> __m512i {
    assert!(size_of_val(from) >= 64);
    // SAFETY: the length was just checked, and the load needs no alignment.
    unsafe { _mm512_loadu_si512(from.as_ptr().cast()) }
}

/// Overwrites the first 64 bytes of `to`.
#[inline]
#[target_feature(enable = "avx512f")]
pub(crate) fn store<T: Integer>(to: &mut [T], vector: __m512i) {
    assert!(size_of_val(to) >= 64);
    // SAFETY: the length was just checked, and the store needs no alignment.
    unsafe { _mm512_storeu_si512(to.as_mut_ptr().cast(), vector) }
}

/// Loads up to 63 bytes, and zeros after them.
#[inline]
#[target_feature(enable = "avx512bw")]
pub(crate) fn load_short(from: &[u8]) -> __m512i {
    assert!(from.len() < 64);
    // SAFETY: the mask selects the slice's bytes, and no others are touched.
    unsafe { _mm512_maskz_loadu_epi8((1 << from.len()) - 1, from.as_ptr().cast()) }
}

/// Fills up to 63 bytes from the start of `vector`.
#[inline]
#[target_feature(enable = "avx512bw")]
pub(crate) fn store_short(to: &mut [u8], vector: __m512i) {
    assert!(to.len() < 64);
    // SAFETY: the mask selects the slice's bytes, and no others are touched.
    unsafe { _mm512_mask_storeu_epi8(to.as_mut_ptr().cast(), (1 << to.len()) - 1, vector) }
}

#[inline]
#[target_feature(enable = "avx512f")]
pub(crate) fn splat(value: i16) -> __m512i {
    _mm512_set1_epi16(value)
}

/// Hides the value of `vector` from the optimizer, so that it cannot use the value to rewrite later
/// operations.
#[inline]
#[target_feature(enable = "avx512f")]
pub(crate) fn opaque(mut vector: __m512i) -> __m512i {
    // SAFETY: the assembly is a comment.
    unsafe {
        core::arch::asm!(
            "/* {0} */",
            inout(zmm_reg) vector,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    vector
}
