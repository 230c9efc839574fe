//! ML-KEM's ring, Z_q\[X\]/(X²⁵⁶ + 1), one whole polynomial per call.
//!
//! Coefficients are signed, reduced lazily, and always in the standard's order. No Montgomery
//! factor shows outside a [`Multiplier`]. Each kernel states the range that it takes and gives,
//! and debug builds check both.
//!
//! The crate `kemkit-bounds` proves those ranges for all inputs. It compiles `dispatch.rs` and each back
//! end's arithmetic a second time, with an interval for each coefficient.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod dispatch;
mod field;
mod kernels;
mod matrix;
#[cfg(all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"))]
mod neon;
mod noise;
mod poly;
mod portable;
#[cfg(any(
    target_arch = "x86_64",
    all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"),
    target_feature = "simd128"
))]
mod simd;
#[cfg(target_feature = "simd128")]
mod simd128;

pub use matrix::{MatrixSampler, SpareLanes};
pub use noise::{Eta, NoiseSampler};
pub use poly::{
    COMPRESS_BOUND, Candidates, DOT_BOUND, EncodedSegment, MAX_RANK, Multiplier, NTT_BOUND,
    NttPoly, Poly, Q, SEGMENTS, Width,
};
