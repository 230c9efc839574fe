//! The arithmetic under `kemkit`: Keccak in lanes, ML-KEM's ring, Goppa codes, Frodo's matrices,
//! Poly1305 and X25519.
//!
//! This crate makes no API promise, and `kemkit` pins its exact version. It holds all of the
//! library's `unsafe` code, behind a safe interface: a [`Backend`] proves that the CPU can run the
//! kernels it leads to.

#![no_std]
#![warn(clippy::integer_division_remainder_used)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod backend;
pub mod ct;
#[cfg(feature = "frodo")]
pub mod frodo;
#[cfg(feature = "mceliece")]
pub mod goppa;
pub mod keccak;
pub mod lattice;
mod poly1305;
mod prefetch;
pub mod protect;
#[cfg(feature = "alloc")]
mod scratch;
#[cfg(feature = "x25519")]
pub mod x25519;

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"))]
mod neon;
mod portable;
#[cfg(any(
    target_arch = "x86_64",
    all(target_arch = "aarch64", target_endian = "little", target_feature = "neon")
))]
mod simd;

pub use backend::{Backend, UnusableBackend};
pub use prefetch::prefetch;
