//! Fast, constant-time post-quantum key establishment.
//!
//! | Module | Holds |
//! |---|---|
//! | [`mlkem`] | ML-KEM (FIPS 203) |
//! | [`xwing`] | X-Wing: the hybrid of ML-KEM-768 and X25519 (draft) |
//! | [`etm`] | ML-KEM-EtM: a research KEM that decapsulates without re-encrypting, once per key |
//! | [`mceliece`] | Classic McEliece, plain and under encrypt-then-MAC (**attacked** in 2026) |
//! | [`frodo`] | FrodoKEM: a lattice with no algebraic structure |
//! | [`mkem`] | multi-recipient KEMs: one secret for many keys, at 128 bytes each (research) |
//! | [`transform`] | encrypt-then-MAC, the multi-recipient transform and the hybrid combiner, over your own scheme |
//! | [`kem`] | the trait that every KEM implements, and keys that are generic over it |
//! | [`any`] | every KEM behind one set of types, chosen by name; also MLKEM768-P256 and MLKEM1024-P384 (draft), and under their features Saber and NTRU (not selected by NIST) |
//! | [`kex`] | authenticated key exchange over any of them, without I/O |
//! | [`keyfile`] | reading and writing keys as PKCS#8 and SubjectPublicKeyInfo |
//! | [`hpke`] | encrypting messages to a public key, and exporting secrets (draft) |
//! | `kem_0_3` | RustCrypto's `kem` traits, under the feature of that name |
//!
//! ```
//! use kemkit::mlkem::{DecapsulationKey, MlKem768};
//!
//! let key = DecapsulationKey::<MlKem768>::generate()?;
//! let (ciphertext, sent) = key.encapsulation_key().encapsulate()?;
//! assert_eq!(key.decapsulate(&ciphertext)?, sent);
//! # Ok::<(), kemkit::Error>(())
//! ```
//!
//! The code has had no outside audit.

#![no_std]
#![forbid(unsafe_code)]
#![warn(clippy::integer_division_remainder_used)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(all(feature = "std", feature = "mkem"))]
extern crate std;

#[cfg(feature = "alloc")]
pub mod any;
mod batch;
mod error;
#[cfg(feature = "etm")]
pub mod etm;
#[cfg(feature = "frodo")]
pub mod frodo;
#[cfg(feature = "hazmat")]
pub mod hazmat;
#[cfg(feature = "hpke")]
pub mod hpke;
pub mod kem;
#[cfg(feature = "kem_0_3")]
pub mod kem_0_3;
#[cfg(feature = "alloc")]
pub mod kex;
#[cfg(feature = "keyfile")]
pub mod keyfile;
#[cfg(feature = "etm")]
mod mac;
#[cfg(feature = "mceliece")]
pub mod mceliece;
#[cfg(feature = "mkem")]
pub mod mkem;
pub mod mlkem;
#[cfg(feature = "ntru")]
mod ntru;
mod pke;
mod random;
#[cfg(feature = "saber")]
mod saber;
mod secret;
pub mod transform;
#[cfg(feature = "xwing")]
pub mod xwing;

pub use error::Error;
#[cfg(feature = "getrandom")]
pub use random::OsRandom;
pub use random::RandomSource;
pub use secret::SharedSecret;

use kemkit_kernels::Backend;

/// The name of the back end in use: `portable`, `avx2`, `avx512vl`, `avx512` or `neon`.
///
/// It is the fastest that the CPU can run, unless the environment variable `KEMKIT_BACKEND` names
/// another. If that one cannot run here, the library ignores it and this returns
/// [`Error::Backend`].
pub fn backend() -> Result<&'static str, Error> {
    Backend::requested().map(|_| Backend::current().name()).map_err(|_| Error::Backend)
}

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/library.md")]
#[doc = include_str!("../../../docs/hpke.md")]
#[doc = include_str!("../../../docs/own-scheme.md")]
#[doc = include_str!("../../../docs/mceliece.md")]
#[doc = include_str!("../../../docs/platforms.md")]
#[doc = include_str!("../../../docs/mkem.md")]
#[doc = include_str!("../../../docs/frodokem.md")]
struct ManualExamples;
