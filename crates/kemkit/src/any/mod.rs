//! Every KEM behind one set of types, chosen at run time.
//!
//! ```
//! use kemkit::any::{Algorithm, EncapsulationKey, EphemeralKey};
//!
//! let algorithm: Algorithm = "ml-kem-etm-768-poly1305".parse()?;
//! let key = EphemeralKey::generate(algorithm)?;
//!
//! let public = EncapsulationKey::from_bytes(algorithm, key.encapsulation_key().as_bytes())?;
//! let (ciphertext, sent) = public.encapsulate()?;
//!
//! assert_eq!(key.decapsulate(&ciphertext)?, sent);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod algorithm;
mod batch;
mod foreign;
mod keys;
mod row;
mod table;
mod unknown;

pub use algorithm::Algorithm;
pub use keys::{DecapsulationKey, EncapsulationKey, EphemeralKey};
pub use row::Status;
pub use unknown::UnknownAlgorithm;
