//! Key files: PKCS#8 and SubjectPublicKeyInfo, as OpenSSL reads and writes them.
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

mod container;
mod error;
mod oid;
mod password;
mod private;
mod read;
mod text;
mod write;

use core::fmt;

pub use error::Error;
pub use read::{read, read_blocks, read_pkcs8};
#[cfg(feature = "getrandom")]
pub use write::{write_encrypted, write_encrypted_der};
pub use write::{
    write_encrypted_pkcs8, write_encrypted_with_rng, write_private, write_private_der,
    write_public, write_public_der,
};

use crate::any::{Algorithm, DecapsulationKey, EncapsulationKey};

/// The largest file that [`read`] takes, in bytes.
pub const MAX_LEN: usize = 16 << 20;

/// What a private key file holds of its key.
///
/// An expanded Classic McEliece key is stored with its public key, so that opening the file does
/// not repeat key generation. Opening its seed alone does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    /// The seed alone. It is the smallest form, and cannot be inconsistent.
    Seed,
    /// The expanded key alone.
    Expanded,
    /// The seed and the expanded key, as OpenSSL writes by default.
    Both,
}

impl Form {
    /// The form to store `key` in: its seed, or both where expanding a seed is slow (Classic
    /// McEliece), or the expanded key if it has no seed.
    pub fn default_for(key: &DecapsulationKey) -> Self {
        match key.seed() {
            None => Self::Expanded,
            Some(_) if key.algorithm().is_stored_as_pair() => Self::Both,
            Some(_) => Self::Seed,
        }
    }
}

/// The structure around a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// PKCS#8.
    Pkcs8,
    /// SubjectPublicKeyInfo.
    Spki,
    /// An X.509 certificate. Nothing in it has been verified.
    Certificate,
    /// kemkit's own, for algorithms that have no object identifier.
    Container,
    /// None: the key's bytes, or their hex.
    Raw,
}

/// What [`read`] may need besides the file.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct ReadOptions<'a> {
    /// The algorithm of a raw or hex key. A file that names another is refused.
    pub algorithm: Option<Algorithm>,
    /// The password of an encrypted key.
    pub password: Option<&'a [u8]>,
}

/// A key, and how it was stored.
#[derive(Clone, Debug)]
pub struct KeyFile {
    public: EncapsulationKey,
    private: Option<(DecapsulationKey, Form)>,
    format: Format,
    is_encrypted: bool,
}

impl KeyFile {
    fn of_public(public: EncapsulationKey, format: Format) -> Self {
        Self { public, private: None, format, is_encrypted: false }
    }

    fn of_private((key, form): (DecapsulationKey, Form), format: Format) -> Self {
        let public = key.encapsulation_key();
        Self { public, private: Some((key, form)), format, is_encrypted: false }
    }

    /// The public key in the file, or that of the private key in it.
    pub fn encapsulation_key(&self) -> EncapsulationKey {
        self.public.clone()
    }

    /// The private key, or [`Error::NotPrivate`].
    pub fn decapsulation_key(&self) -> Result<DecapsulationKey, Error> {
        self.private.as_ref().map(|(key, _)| key.clone()).ok_or(Error::NotPrivate)
    }

    /// The form of the private key, if there is one.
    pub fn form(&self) -> Option<Form> {
        self.private.as_ref().map(|&(_, form)| form)
    }

    /// The structure around the key.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Whether a password protects the file.
    pub fn is_encrypted(&self) -> bool {
        self.is_encrypted
    }
}

impl fmt::Debug for ReadOptions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReadOptions").field("algorithm", &self.algorithm).finish_non_exhaustive()
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Seed => "seed",
            Self::Expanded => "expanded",
            Self::Both => "both",
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pkcs8 => "PKCS#8",
            Self::Spki => "SubjectPublicKeyInfo",
            Self::Certificate => "X.509 certificate",
            Self::Container => "kemkit container",
            Self::Raw => "raw",
        })
    }
}
