//! Why a key file cannot be read or written.

use alloc::format;
use alloc::string::{String, ToString};
use core::fmt;

use der::asn1::ObjectIdentifier;

use super::foreign;
use super::limits::{MAX_ITERATIONS, MAX_LEN, MAX_SCRYPT_WORK};
use crate::any::Algorithm;

/// Why a key file cannot be read or written. Text taken from the file is already escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)] // Each variant's comment explains its fields.
pub enum Error {
    /// The file is empty, or blank.
    Empty,
    /// The file is longer than [`MAX_LEN`].
    TooLarge,
    /// The file is not PEM, DER or a JWK, and no algorithm was given to read it as a raw key.
    Unrecognized,
    /// The file is text with no structure, and not all of it is hex or base64.
    NotHexOrBase64,
    /// A raw key has none of its algorithm's sizes.
    RawLength { algorithm: Algorithm, actual: usize },
    /// The file's structure is damaged.
    Malformed { cause: String },
    /// A binary file has been treated as text.
    Altered { how: &'static str },
    /// The file holds something other than a key of an algorithm that kemkit has. The message adds the
    /// way out, if there is one.
    Unsupported { found: String },
    /// The file holds several keys.
    SeveralKeys,
    /// The file's key is not of the algorithm that the caller named.
    OtherAlgorithm { expected: Algorithm, actual: Algorithm },
    /// A private key was asked of a file with a public key.
    NotPrivate,
    /// The key is encrypted, and no password was given.
    PasswordRequired,
    /// The password does not decrypt the key.
    WrongPassword,
    /// A key was to be written under an empty password.
    EmptyPassword,
    /// Deriving the key's encryption key would take too much time or memory.
    KdfTooCostly { demanded: String },
    /// There is not enough memory to derive the key's encryption key with scrypt.
    OutOfMemory,
    /// The file's expanded key is not the one that its seed gives.
    SeedMismatch,
    /// The file's public key is not that of its private key.
    PublicKeyMismatch,
    /// The seed was asked of a key that was imported expanded.
    NoSeed,
    /// The encoding that was asked for cannot hold the key, its form or a password.
    Unwritable { rule: &'static str },
    /// The key or the ciphertext itself is invalid.
    Key(crate::Error),
}

impl Error {
    pub(super) fn malformed(cause: impl fmt::Display) -> Self {
        Self::Malformed { cause: cause.to_string() }
    }

    pub(super) fn foreign(kind: &str) -> Self {
        Self::Unsupported { found: kind.into() }
    }

    /// The kind that has `name`, or else `unknown` with the name. That comes from the file, so it is
    /// shortened and escaped.
    pub(super) fn named(unknown: &str, name: &str) -> Self {
        foreign::with_name(name).map(Self::foreign).unwrap_or_else(|| {
            let shown: String = name.chars().take(60).collect();
            Self::Unsupported { found: format!("{unknown} \"{}\"", shown.escape_default()) }
        })
    }

    /// The kind that has `oid`, or else `unknown` with the identifier.
    pub(super) fn identified(unknown: &str, oid: ObjectIdentifier) -> Self {
        let unknown = || Self::Unsupported { found: format!("{unknown} ({oid})") };
        foreign::with_oid(oid).map_or_else(unknown, Self::foreign)
    }
}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        Self::Key(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => f.write_str("the file is empty"),
            Self::TooLarge => {
                write!(
                    f,
                    "the file is over {} MiB: too large for a key or a certificate",
                    MAX_LEN >> 20
                )
            }
            Self::Unrecognized => f.write_str(
                "the file is not PEM, DER or a JWK; a raw, hex or base64 key needs its algorithm named",
            ),
            Self::RawLength { algorithm, actual } => {
                let public = algorithm.encapsulation_key_len();
                write!(
                    f,
                    "wrong size for a raw {algorithm} key: expected {public} bytes (public)"
                )?;
                if let Ok(private) = algorithm.long_term() {
                    write!(f, " or {} (seed)", private.seed_len)?;
                    private.expanded_len.map_or(Ok(()), |len| write!(f, " or {len} (expanded)"))?;
                }
                write!(f, ", got {actual}")
            }
            Self::Malformed { cause } => write!(f, "the file is damaged: {cause}"),
            Self::Altered { how } => write!(f, "the file is binary, and {how}; copy the original again byte for byte, or send it as base64"),
            Self::NotHexOrBase64 => f.write_str("the file is text, but neither hex nor base64"),
            Self::Unsupported { found } => {
                write!(f, "the file holds {found}, which kemkit cannot use")?;
                foreign::way_out(found).map_or(Ok(()), |way_out| write!(f, "; {way_out}"))
            }
            Self::SeveralKeys => f.write_str("the file holds several keys; give each its own file"),
            Self::OtherAlgorithm { expected, actual } => {
                write!(f, "expected a key for {expected}, but the file's is for {actual}")
            }
            Self::NotPrivate => {
                f.write_str("the file holds a public key, but a private key is needed")
            }
            Self::PasswordRequired => f.write_str("the key is protected by a password"),
            Self::WrongPassword => f.write_str("wrong password, or a damaged file"),
            Self::EmptyPassword => f.write_str("the password is empty, and would protect nothing"),
            Self::KdfTooCostly { demanded } => write!(
                f,
                "the key's password protection demands too much work: {demanded}; the limits are {} \
                 PBKDF2 iterations and an scrypt N·r·p of {}",
                MAX_ITERATIONS, MAX_SCRYPT_WORK,
            ),
            Self::OutOfMemory => {
                f.write_str("there is not enough memory for the scrypt that protects the key")
            }
            Self::SeedMismatch => f.write_str("the file's seed does not match its expanded key"),
            Self::PublicKeyMismatch => {
                f.write_str("the file's public key does not match its private key")
            }
            Self::NoSeed => {
                f.write_str("the key was stored expanded, and its seed cannot be recovered")
            }
            Self::Unwritable { rule } => f.write_str(rule),
            Self::Key(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for Error {}
