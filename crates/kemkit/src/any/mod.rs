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
#[cfg(feature = "etm")]
mod etm;
#[cfg(feature = "frodo")]
mod frodo;
mod keys;
#[cfg(feature = "mceliece")]
mod mceliece;
#[cfg(feature = "mkem")]
pub(crate) mod mkem;
mod mlkem;
mod schemes;
mod unknown;
#[cfg(feature = "xwing")]
mod xwing;

pub use algorithm::{Algorithm, Status};
pub use keys::{DecapsulationKey, EncapsulationKey, EphemeralKey};
pub use unknown::UnknownAlgorithm;
