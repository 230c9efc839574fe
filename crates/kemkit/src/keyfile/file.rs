//! What a key file holds, and the options for reading one.

use core::fmt;

use super::error::Error;
use crate::any::{Algorithm, DecapsulationKey, EncapsulationKey};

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
    /// kemkit's own, for every algorithm but ML-KEM and X-Wing.
    Container,
    /// The key's bytes, or their hex or base64, with no structure around them.
    Raw,
    /// A JSON Web Key.
    Jwk,
}

/// What [`read`](super::read()) may need besides the file.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct ReadOptions<'a> {
    /// The algorithm of a raw key, or of its hex or base64. A file that names another is refused.
    pub algorithm: Option<Algorithm>,
    /// The password of an encrypted key.
    pub password: Option<&'a [u8]>,
}

/// A key, and how it was stored.
#[derive(Clone, Debug)]
pub struct KeyFile {
    pub(super) public: EncapsulationKey,
    private: Option<(DecapsulationKey, Form)>,
    format: Format,
    is_encrypted: bool,
}

impl KeyFile {
    pub(super) fn of_public(public: EncapsulationKey, format: Format) -> Self {
        Self { public, private: None, format, is_encrypted: false }
    }

    pub(super) fn of_private((key, form): (DecapsulationKey, Form), format: Format) -> Self {
        let public = key.encapsulation_key();
        Self { public, private: Some((key, form)), format, is_encrypted: false }
    }

    pub(super) fn encrypted(self) -> Self {
        Self { is_encrypted: true, ..self }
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
            Self::Jwk => "JWK",
        })
    }
}
