//! The ChaCha20 stream cipher (RFC 8439, section 2.4), for long messages.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod dispatch;
mod kernels;
mod portable;
#[cfg(target_feature = "simd128")]
mod simd128;
