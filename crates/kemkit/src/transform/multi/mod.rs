//! The multi-recipient transform: one secret for many keys, from encryption whose ciphertexts have a
//! part that all recipients share.
//!
//! This is figure 3 of Katsumata, Kwiatkowski, Pintore and Prest, "Scalable Ciphertext Compression
//! Techniques for Post-Quantum KEMs and their Applications". Implement [`Scheme`], and
//! [`MultiRecipient`] is a [`Kem`](crate::kem::Kem) whose keys a [`Ciphertext`] can address many at a
//! time. `examples/newhope_mkem` does so for NewHope. kemkit's own schemes are in [`mkem`](crate::mkem).

mod check;
mod ciphertext;
mod custom;
mod decapsulation;
mod encapsulation;
pub(crate) mod erased;
mod hash;
mod kem;
mod mpke;
pub(crate) mod schemes;
mod setup;

pub use check::check;
pub use ciphertext::Ciphertext;
pub use custom::{CorrectAndSpread, Scheme};
pub(crate) use encapsulation::Workers;
pub use kem::MultiRecipient;
pub(crate) use mpke::{Mpke, SEED_LEN};
