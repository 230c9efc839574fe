//! Encrypt-then-MAC: a KEM from public-key encryption, with a tag in the place of re-encryption.
//!
//! This is figure 7 of the anonymous paper "Faster generic CCA secure KEM transformation using
//! encrypt-then-MAC". Implement [`Scheme`], and [`EncryptThenMac`] is a [`Kem`](crate::kem::Kem).
//! `examples/elgamal_etm.rs` does so for ElGamal.

mod check;
mod custom;
mod kem;

pub use check::check;
pub use custom::{OneWayUnderPlaintextChecks, Scheme};
pub use kem::EncryptThenMac;
#[cfg(feature = "mceliece")]
pub(crate) use kem::{Pke, PrivateKey, PublicKey};
