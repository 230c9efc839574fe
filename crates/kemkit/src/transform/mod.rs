//! The generic transforms behind kemkit's KEMs, over a scheme of your own. **Research.**
//!
//! | Module | Takes | Gives |
//! |---|---|---|
//! | [`etm`] | public-key encryption | a KEM that decapsulates without re-encrypting |
//! | [`multi`] | encryption whose ciphertexts have a part that all recipients share | a multi-recipient KEM |
//! | [`hybrid`] | a KEM and a Diffie-Hellman group | a KEM that holds while either does |
//!
//! You write key generation, encryption and decryption over bytes. kemkit does the hashing, comparison,
//! rejection and wiping, in constant time. The result is a [`Kem`](crate::kem::Kem), whose keys
//! decapsulate once unless you declare the property that makes reuse safe. Each module has a `check` to run
//! in your own tests.

#[cfg(all(feature = "etm", feature = "alloc"))]
pub mod etm;
#[cfg(any(feature = "xwing", feature = "alloc"))]
pub mod hybrid;
#[cfg(all(doctest, feature = "mkem", feature = "etm"))]
mod misuse;
#[cfg(feature = "mkem")]
pub mod multi;
