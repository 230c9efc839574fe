//! Why a call failed. OpenSSL's error queue gets a short reason, and the cause in full.

use std::ffi::CStr;
use std::{fmt, io};

use kemkit::keyfile;
use kemkit_handles::Refusal;

pub type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Debug)]
pub enum Error {
    Kem(kemkit::Error),
    File(keyfile::Error),
    Refused(Refusal),
    NoPublicKey,
    NoPrivateKey,
    KeyIsSet,
    /// The named part of an imported key does not follow from its seed or its private key.
    Mismatch(&'static CStr),
    /// A single-use key's private half was asked for, or given.
    PrivateHalf,
    /// The algorithm has no such parameter.
    Unsupported(&'static CStr),
    /// A key file was to be encrypted with a cipher that kemkit does not write.
    Cipher,
    NoPassword,
    ParameterType,
    NullPointer,
    BufferTooSmall {
        needed: usize,
        actual: usize,
    },
    /// The system gave no memory for the provider's stack.
    Stack(io::Error),
    Panic,
}

/// The reason codes that `ERR_GET_REASON` gives.
#[derive(Clone, Copy)]
pub enum Reason {
    InvalidKey = 1,
    InvalidCiphertext,
    MissingKey,
    SingleUse,
    InvalidArgument,
    Internal,
}

impl Error {
    pub fn reason(&self) -> Reason {
        use kemkit::Error::*;
        match self {
            Self::Kem(CiphertextLength { .. } | CiphertextElement | Rejected) => {
                Reason::InvalidCiphertext
            }
            Self::Kem(Randomness) | Self::Stack(_) | Self::Panic => Reason::Internal,
            Self::Kem(CoinsLength { .. })
            | Self::File(keyfile::Error::EmptyPassword)
            | Self::Cipher
            | Self::NoPassword
            | Self::KeyIsSet
            | Self::Unsupported(_)
            | Self::ParameterType
            | Self::NullPointer
            | Self::BufferTooSmall { .. } => Reason::InvalidArgument,
            Self::Kem(_) | Self::File(_) | Self::Mismatch(_) => Reason::InvalidKey,
            Self::NoPublicKey | Self::NoPrivateKey => Reason::MissingKey,
            Self::Refused(_) | Self::PrivateHalf => Reason::SingleUse,
        }
    }
}

impl From<kemkit::Error> for Error {
    fn from(error: kemkit::Error) -> Self {
        if error == kemkit::Error::SingleUse { Self::PrivateHalf } else { Self::Kem(error) }
    }
}

impl From<keyfile::Error> for Error {
    fn from(error: keyfile::Error) -> Self {
        Self::File(error)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Stack(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // Every X25519 point is on the curve or its twist, so only a small order is refused.
            Self::Kem(kemkit::Error::CiphertextElement) => {
                f.write_str("the ciphertext's X25519 half is a point of small order")
            }
            Self::Kem(error) => error.fmt(f),
            Self::File(error) => error.fmt(f),
            Self::Refused(Refusal::Spent) => {
                f.write_str("the key has already decapsulated; generate one for each ciphertext")
            }
            Self::Refused(Refusal::Forked) => {
                f.write_str("the key was made by another process; generate it after the fork")
            }
            Self::NoPublicKey => f.write_str("the key is empty"),
            Self::NoPrivateKey => f.write_str("the key has no private half"),
            Self::KeyIsSet => f.write_str("a key cannot be changed once it is set; make a new one"),
            Self::Mismatch(name) => write!(f, "{name:?} does not match the rest of the key"),
            Self::PrivateHalf => f.write_str(
                "the private half of an ML-KEM-EtM key cannot be exported, imported or duplicated: \
                 a copy could decapsulate again",
            ),
            Self::Unsupported(name) => write!(f, "this algorithm takes no {name:?}"),
            Self::Cipher => f.write_str(
                "kemkit encrypts keys with AES-256-CBC; for another cipher, use `openssl pkcs8 -topk8`",
            ),
            Self::NoPassword => f.write_str("no password was given"),
            Self::ParameterType => f.write_str("a parameter has the wrong data type"),
            Self::NullPointer => f.write_str("a buffer or its length is a null pointer"),
            Self::BufferTooSmall { needed, actual } => {
                write!(f, "the buffer has {actual} bytes, and needs {needed}")
            }
            Self::Stack(error) => write!(f, "cannot map a stack: {error}"),
            Self::Panic => f.write_str("kemkit panicked, which is a bug in it"),
        }
    }
}
