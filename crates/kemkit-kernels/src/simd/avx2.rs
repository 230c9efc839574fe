//! Loads and stores over array references, so that the kernels need no pointers.

use core::arch::x86_64::*;

use super::common::Integer;

#[inline]
#[target_feature(enable = "avx2")]
pub(crate) fn load<T: Integer, const N: usize>(from: &[T; N]) -> __m256i {
    const { assert!(size_of::<[T; N]>() == 32) };
    // SAFETY: the array is 32 bytes long, and the load needs no alignment.
    unsafe { _mm256_loadu_si256(from.as_ptr().cast()) }
}

#[inline]
#[target_feature(enable = "avx2")]
pub(crate) fn store<T: Integer, const N: usize>(to: &mut [T; N], vector: __m256i) {
    const { assert!(size_of::<[T; N]>() == 32) };
    // SAFETY: the array is 32 bytes long, and the store needs no alignment.
    unsafe { _mm256_storeu_si256(to.as_mut_ptr().cast(), vector) }
}

/// Loads the first 16 bytes of `from`.
#[inline]
#[target_feature(enable = "avx2")]
pub(crate) fn load_half<T: Integer>(from: &[T]) -> __m128i {
    assert!(size_of_val(from) >= 16);
    // SAFETY: the length was just checked, and the load needs no alignment.
    unsafe { _mm_loadu_si128(from.as_ptr().cast()) }
}

/// Overwrites the first 16 bytes of `to`.
#[inline]
#[target_feature(enable = "avx2")]
pub(crate) fn store_half<T: Integer>(to: &mut [T], vector: __m128i) {
    assert!(size_of_val(to) >= 16);
    // SAFETY: the length was just checked, and the store needs no alignment.
    unsafe { _mm_storeu_si128(to.as_mut_ptr().cast(), vector) }
}

#[inline]
#[target_feature(enable = "avx2")]
pub(crate) fn splat(value: i16) -> __m256i {
    _mm256_set1_epi16(value)
}

/// Hides the value of `vector` from the optimizer, so that it cannot use the value to rewrite later
/// operations.
#[inline]
#[target_feature(enable = "avx2")]
pub(crate) fn opaque(mut vector: __m256i) -> __m256i {
    // SAFETY: the assembly is a comment.
    unsafe {
        core::arch::asm!(
            "/* {0} */",
            inout(ymm_reg) vector,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    vector
}

/// A constant to multiply by. It is hidden from the optimizer, which may otherwise widen the
/// product and make it slower.
#[inline]
#[target_feature(enable = "avx2")]
pub(crate) fn factor(value: i16) -> __m256i {
    opaque(splat(value))
}

/// Aligns the function's stack frame, so that up to 1 KiB of spilled registers share a page.
///
/// On Zen 3, a permutation whose spills straddle two pages takes up to 45% longer, and address
/// randomization gives one process in six such a frame. The variable has no size, because 1 KiB of it would
/// triple the frame, and all of that is wiped.
macro_rules! keep_frame_in_one_page {
    () => {
        #[repr(align(1024))]
        struct Aligned;
        let mut aligned = Aligned;
        core::hint::black_box(&mut aligned);
    };
}
pub(crate) use keep_frame_in_one_page;
