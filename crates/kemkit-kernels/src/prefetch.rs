//! Prefetching memory into the cache.

/// Starts to bring `value` into the cache. Its address must be public.
#[inline]
pub fn prefetch<T: ?Sized>(value: &T) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
    for line in 0..size_of_val(value).div_ceil(64) {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        let address = core::ptr::from_ref(value).cast::<i8>().wrapping_add(line << 6);
        // SAFETY: the target has SSE, and a prefetch never faults.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address) }
    }
    let _ = value;
}
