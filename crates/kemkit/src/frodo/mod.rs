//! FrodoKEM, with salt: learning with errors on a lattice that has no algebraic structure.
//!
//! That caution costs size and time: keys and ciphertexts take 10 to 22 kB. The shared secret has
//! 16, 24 or 32 bytes, by the parameter set.
//!
//! ```
//! use kemkit::frodo::{DecapsulationKey, EncapsulationKey, Frodo976Aes};
//!
//! let key = DecapsulationKey::<Frodo976Aes>::generate()?;
//!
//! let public = EncapsulationKey::<Frodo976Aes>::from_bytes(key.encapsulation_key().as_bytes())?;
//! let (ciphertext, sent) = public.encapsulate()?;
//!
//! assert_eq!(key.decapsulate(&ciphertext)?, sent);
//! # Ok::<(), kemkit::Error>(())
//! ```
//!
//! Keys and ciphertexts live on the heap, and every call fits in a thread stack of 128 KiB.

mod decapsulation;
mod encapsulation;
mod kem;

pub use decapsulation::DecapsulationKey;
pub use encapsulation::{EncapsulationKey, PreparedKey};
pub use kem::FrodoKem;

pub use crate::pke::frodo::params::{
    Frodo640Aes, Frodo640Shake, Frodo976Aes, Frodo976Shake, Frodo1344Aes, Frodo1344Shake, Params,
};
