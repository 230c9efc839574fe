//! ML-KEM (FIPS 203).
//!
//! ```
//! use kemkit::mlkem::{DecapsulationKey, EncapsulationKey, MlKem768};
//!
//! let key = DecapsulationKey::<MlKem768>::generate()?;
//! let public = key.encapsulation_key().as_bytes();
//!
//! let (ciphertext, sent) = EncapsulationKey::<MlKem768>::from_bytes(public)?.encapsulate()?;
//!
//! assert_eq!(key.decapsulate(&ciphertext)?, sent);
//! # Ok::<(), kemkit::Error>(())
//! ```
//!
//! Nothing here allocates.

mod batch;
mod decapsulation;
mod encapsulation;
mod kem;

pub use crate::pke::kpke::{MlKem512, MlKem768, MlKem1024, Params};
pub use decapsulation::DecapsulationKey;
pub use encapsulation::{EncapsulationKey, PreparedKey};
pub use kem::MlKem;
