//! Classic McEliece (round 4). **Attacked: do not choose it for new keys.**
//!
//! Key-recovery attacks published in 2026 (IACR ePrint 2026/1630, and 1747, 1786, 1984 and 1986 after it)
//! are conjectured to put every parameter set below NIST's category 1. It is here for existing keys, and
//! for research. Ciphertexts take 96 to 208 bytes, and public keys 261 kB to 1.4 MB.
//!
//! ```
//! use kemkit::mceliece::{DecapsulationKey, EncapsulationKey, McEliece348864f};
//!
//! let key = DecapsulationKey::<McEliece348864f>::generate()?;
//! let public = key.encapsulation_key();
//!
//! let public = EncapsulationKey::<McEliece348864f>::from_bytes(public.as_bytes())?;
//! let (ciphertext, sent) = public.encapsulate()?;
//!
//! assert_eq!(key.decapsulate(&ciphertext)?, sent);
//! # Ok::<(), kemkit::Error>(())
//! ```
//!
//! Keys live on the heap, and every call fits in a thread stack of 128 KiB.

pub mod etm;
#[cfg(feature = "hazmat")]
pub mod hazmat;
mod kem;
mod typed;

pub(crate) use kem::{Goppa, McEliece};

use crate::pke::goppa;
pub use crate::pke::goppa::params::{
    McEliece348864, McEliece348864f, McEliece460896, McEliece460896f, McEliece6688128,
    McEliece6688128f, McEliece6960119, McEliece6960119f, McEliece8192128, McEliece8192128f, Params,
};

typed::key_types! {
    "mceliece", <P: Params>, McEliece<P>, goppa::PublicKey, goppa::PrivateKey, P::Ciphertext
}
