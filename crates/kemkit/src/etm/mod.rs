//! ML-KEM-EtM: ML-KEM's encryption under the encrypt-then-MAC transform. **Research.**
//!
//! This is figure 11 of the anonymous paper "Faster generic CCA secure KEM transformation using
//! encrypt-then-MAC". It differs from that paper's [generic transform](crate::transform::etm) in leaving
//! the ciphertext out of the last hash.
//!
//! A 16-byte tag takes the place of re-encryption, which makes decapsulation about three times as
//! fast. The price is that a key may decapsulate **once**: the scheme is IND-1CCA, and a few
//! thousand chosen ciphertexts recover a key that is reused. It is for ephemeral key exchange.
//!
//! ```
//! use kemkit::etm::{DecapsulationKey, EncapsulationKey, Poly1305};
//! use kemkit::mlkem::MlKem768;
//!
//! let key = DecapsulationKey::<MlKem768, Poly1305>::generate()?;
//! let public = key.encapsulation_key().as_bytes();
//!
//! let public = EncapsulationKey::<MlKem768, Poly1305>::from_bytes(public)?;
//! let (ciphertext, sent) = public.encapsulate()?;
//!
//! assert_eq!(key.decapsulate(&ciphertext)?, sent);
//! # Ok::<(), kemkit::Error>(())
//! ```
//!
//! The secret depends on the ciphertext only through the tag, and the sender can make tags collide.
//! A protocol or a hybrid built on this KEM must therefore hash the whole ciphertext itself, as
//! [`kex`](crate::kex) and TLS do.
//!
//! Nothing here allocates.

mod batch;
mod decapsulation;
mod encapsulation;
mod kem;
#[cfg(doctest)]
mod misuse;

pub use decapsulation::DecapsulationKey;
pub use encapsulation::{EncapsulationKey, PreparedKey};
pub use kem::MlKemEtm;

pub use crate::mac::{Cmac, Gmac, Kmac256, Mac, Poly1305};
