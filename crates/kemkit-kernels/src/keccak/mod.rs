//! Keccak (FIPS 202), arranged so that unrelated hashes can share one vector permutation.
//!
//! Every sponge keeps an ordinary [`State`]. A [`Job`] owns one or more sponges, and
//! [`Backend::run`](crate::Backend::run) gathers the states that need a permutation into
//! the back end's lanes.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod dispatch;
mod hash;
mod job;
mod kernels;
mod lanes;
#[cfg(all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"))]
mod neon;
mod permutation;
mod portable;
mod prefixed;
#[cfg(target_feature = "simd128")]
mod simd128;
mod state;

pub use hash::{Hash, Squeeze};
pub use job::{Background, Job};
pub use lanes::{Lanes, MAX_LANES};
pub use prefixed::PrefixedHashes;
pub use state::{Function, State};
