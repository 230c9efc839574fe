//! Key files: PKCS#8 and SubjectPublicKeyInfo as OpenSSL reads and writes them, JWK, and raw keys.
//!
//! ```
//! use kemkit::any::DecapsulationKey;
//! use kemkit::keyfile::{self, Form, ReadOptions};
//!
//! let key = DecapsulationKey::generate("ML-KEM-768".parse()?)?;
//! let pem = keyfile::write_private(&key, Form::Seed)?;
//!
//! let file = keyfile::read(pem.as_bytes(), &ReadOptions::default())?;
//! assert_eq!(file.decapsulation_key()?.seed(), key.seed());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `docs/key-files.md` lists the forms and the limits.

mod altered;
mod ciphertext;
mod container;
mod digits;
mod error;
mod export;
mod file;
mod foreign;
mod jwk;
mod limits;
mod oid;
mod password;
mod private;
mod read;
mod text;
mod write;

pub use ciphertext::read_ciphertext;
pub use error::Error;
pub use export::{Encoding, ExportOptions, export_encrypted, export_private, export_public};
pub use file::{Form, Format, KeyFile, ReadOptions};
pub use limits::MAX_LEN;
pub use read::{read, read_blocks, read_pkcs8};
#[cfg(feature = "getrandom")]
pub use write::{write_encrypted, write_encrypted_der};
pub use write::{
    write_encrypted_pkcs8, write_encrypted_with_rng, write_private, write_private_der,
    write_public, write_public_der,
};
