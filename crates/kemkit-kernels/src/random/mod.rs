//! The operating system's randomness.
//!
//! On Linux this asks the kernel directly, and elsewhere it is the `getrandom` crate. That crate
//! reaches the vDSO only through glibc 2.41 or later. Under a static glibc it also keeps
//! `/dev/urandom` open, so a daemon that closes all its descriptors would draw its keys from whatever
//! it opens next.

#[cfg(all(target_os = "linux", not(miri)))]
mod linux;
#[cfg(all(target_os = "linux", not(miri), target_pointer_width = "64"))]
mod symbols;
#[cfg(all(target_os = "linux", not(miri), target_pointer_width = "64"))]
mod vdso;

/// The operating system gave no randomness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unavailable;

/// Fills `bytes` with secret random bytes.
#[inline]
pub fn fill(bytes: &mut [u8]) -> Result<(), Unavailable> {
    // A program that has given the `getrandom` crate another source means it for all its libraries.
    #[cfg(all(target_os = "linux", not(miri)))]
    if !cfg!(any(
        getrandom_backend = "custom",
        getrandom_backend = "extern_impl",
        getrandom_backend = "rdrand",
        getrandom_backend = "rndr"
    )) {
        #[cfg(target_pointer_width = "64")]
        if vdso::fill(bytes) {
            return Ok(());
        }
        return linux::fill(bytes).map_err(|_| Unavailable);
    }
    getrandom::fill(bytes).map_err(|_| Unavailable)
}
