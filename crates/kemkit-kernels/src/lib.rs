//! The arithmetic under `kemkit`: Keccak in lanes, ML-KEM's ring, Goppa codes, Frodo's matrices,
//! the rings of Saber and NTRU, ChaCha20, Poly1305 and X25519.
//!
//! This crate makes no API promise, and `kemkit` pins its exact version. It holds all of the
//! library's `unsafe` code, behind a safe interface: a [`Backend`] proves that the CPU can run the
//! kernels it leads to.
//!
//! Each primitive is a folder with the same parts. `kernels.rs` lists the functions that a back end
//! supplies, a file or folder for each CPU supplies them, and `dispatch.rs` has the table that
//! chooses among those and the safe methods that call them.

#![no_std]
#![warn(clippy::integer_division_remainder_used)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "std", all(target_arch = "wasm32", feature = "lazy_table")))]
extern crate std;

mod backend;
#[cfg(feature = "chacha20")]
mod chacha20;
mod cpu;
#[cfg(feature = "csidh")]
pub mod csidh;
pub mod ct;
#[cfg(feature = "frodo")]
pub mod frodo;
#[cfg(feature = "mceliece")]
pub mod goppa;
pub mod keccak;
pub mod lattice;
mod place;
mod poly1305;
mod prefetch;
pub mod protect;
#[cfg(feature = "getrandom")]
pub mod random;
#[cfg(feature = "ring")]
pub mod ring;
#[cfg(feature = "alloc")]
mod scratch;
mod secret;
#[cfg(any(
    target_arch = "x86_64",
    all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"),
    target_feature = "simd128"
))]
mod simd;
mod table;
#[cfg(feature = "x25519")]
pub mod x25519;

pub use backend::{Backend, UnusableBackend};
pub use place::in_place;
pub use prefetch::prefetch;
