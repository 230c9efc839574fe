//! X-Wing: ML-KEM-768 and X25519 together, secure while either is. **Draft.**
//!
//! This follows draft-connolly-cfrg-xwing-kem-10. Go, age, BoringSSL and WebCrypto call it
//! `MLKEM768-X25519`. It is the [hybrid transform](crate::transform::hybrid) with the fast combiner.
//!
//! ```
//! use kemkit::xwing::{DecapsulationKey, EncapsulationKey};
//!
//! let key = DecapsulationKey::generate()?;
//! let public = key.encapsulation_key().as_bytes();
//!
//! let (ciphertext, sent) = EncapsulationKey::from_bytes(public)?.encapsulate()?;
//!
//! assert_eq!(key.decapsulate(&ciphertext)?, sent);
//! # Ok::<(), kemkit::Error>(())
//! ```
//!
//! Nothing here allocates.

mod batch;
mod decapsulation;
mod encapsulation;

pub use decapsulation::DecapsulationKey;
pub use encapsulation::{EncapsulationKey, PreparedKey};
