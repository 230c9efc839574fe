//! Encrypting a message to a public key: HPKE (RFC 9180) in base mode, with ML-KEM or X-Wing as in
//! draft-ietf-hpke-pq. **Draft.**
//!
//! ```
//! use kemkit::any::DecapsulationKey;
//! use kemkit::hpke::{self, Suite};
//!
//! let key = DecapsulationKey::generate("X-Wing".parse()?)?;
//! let (suite, info) = (Suite::Sha256ChaCha20Poly1305, b"my application");
//!
//! let sealed = hpke::seal(&key.encapsulation_key(), suite, info, b"", b"hello")?;
//! assert_eq!(hpke::open(&key, suite, info, b"", &sealed)?, b"hello");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A sealed message is HPKE's `enc ‖ ct`. It does not say who sealed it, and can be replayed.

mod adapter;

use alloc::vec::Vec;
use core::fmt;

use adapter::with_suite;

use crate::RandomSource;
use crate::any::{Algorithm, DecapsulationKey, EncapsulationKey};

const TAG_LEN: usize = 16;

/// The KDF and the AEAD. A sealed message does not name them, so both ends must agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Suite {
    /// HKDF-SHA256 and AES-128-GCM.
    Sha256Aes128Gcm,
    /// HKDF-SHA256 and AES-256-GCM.
    Sha256Aes256Gcm,
    /// HKDF-SHA256 and ChaCha20-Poly1305.
    Sha256ChaCha20Poly1305,
    /// HKDF-SHA384 and AES-256-GCM.
    Sha384Aes256Gcm,
}

/// Why a message cannot be sealed or opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)] // On the fields, whose names say it all.
pub enum Error {
    /// HPKE has no identifier for the key's algorithm.
    Unsupported { algorithm: Algorithm },
    /// The message is longer than the AEAD allows.
    TooLong,
    /// The sealed message is shorter than an empty one would be.
    Truncated { minimum: usize, actual: usize },
    /// The message was altered, or sealed with another key, suite, `info` or `aad`.
    Rejected,
    /// The KEM failed.
    Kem(crate::Error),
}

/// Encrypts `plaintext` to `key`. Opening takes the same `info` and `aad`, which are not included.
#[cfg(feature = "getrandom")]
pub fn seal(
    key: &EncapsulationKey,
    suite: Suite,
    info: &[u8],
    aad: &[u8],
    plaintext: &[u8],
) -> Result<Vec<u8>, Error> {
    seal_with_rng(key, suite, info, aad, plaintext, &mut crate::OsRandom)
}

/// Seals with the KEM's coins from `rng`.
pub fn seal_with_rng(
    key: &EncapsulationKey,
    suite: Suite,
    info: &[u8],
    aad: &[u8],
    plaintext: &[u8],
    rng: &mut dyn RandomSource,
) -> Result<Vec<u8>, Error> {
    let seal = with_suite!(key.algorithm(), suite, adapter::seal)?;
    let (mut sealed, secret) = key.encapsulate_with_rng(rng).map_err(Error::Kem)?;
    sealed.reserve_exact(plaintext.len() + TAG_LEN);
    seal(&secret, info, aad, plaintext, &mut sealed).map_err(|_| Error::TooLong)?;
    Ok(sealed)
}

/// Decrypts a sealed message.
pub fn open(
    key: &DecapsulationKey,
    suite: Suite,
    info: &[u8],
    aad: &[u8],
    sealed: &[u8],
) -> Result<Vec<u8>, Error> {
    let open = with_suite!(key.algorithm(), suite, adapter::open)?;
    let enc_len = key.algorithm().ciphertext_len();
    if sealed.len() < enc_len + TAG_LEN {
        return Err(Error::Truncated { minimum: enc_len + TAG_LEN, actual: sealed.len() });
    }
    let (enc, ciphertext) = sealed.split_at(enc_len);
    open(&key.decapsulate(enc).map_err(Error::Kem)?, info, aad, ciphertext)
        .map_err(|_| Error::Rejected)
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unsupported { algorithm } => {
                write!(f, "HPKE is not defined for {algorithm}; use ML-KEM or X-Wing")
            }
            Self::TooLong => f.write_str("the message is longer than the AEAD allows"),
            Self::Truncated { minimum, actual } => {
                write!(
                    f,
                    "the sealed message is truncated: expected at least {minimum} bytes, got {actual}"
                )
            }
            Self::Rejected => f.write_str(
                "the message was altered, or sealed with another key, suite, info or aad",
            ),
            Self::Kem(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for Error {}
