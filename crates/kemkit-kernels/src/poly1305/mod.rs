//! Poly1305 (RFC 8439, section 2.5).

mod accumulator;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod dispatch;
mod kernels;
mod portable;
