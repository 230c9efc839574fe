//! What the vector kernels of all primitives share: safe loads and stores, and loop unrolling.

#[cfg(target_arch = "x86_64")]
pub(crate) mod avx2;
#[cfg(target_arch = "x86_64")]
pub(crate) mod avx512;
mod common;
#[cfg(target_arch = "aarch64")]
pub(crate) mod neon;
#[cfg(target_feature = "simd128")]
pub(crate) mod simd128;

#[cfg(target_arch = "x86_64")]
pub(crate) use common::from_memory;
pub(crate) use common::{table, unrolled};
