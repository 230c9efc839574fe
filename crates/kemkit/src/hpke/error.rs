//! Why an HPKE call failed.

use core::fmt;

use crate::any::Algorithm;

/// Why a message cannot be sealed or opened. A failed call leaves its context unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)] // The fields' names describe them.
pub enum Error {
    /// HPKE has no identifier for the key's algorithm.
    Unsupported { algorithm: Algorithm },
    /// The message is longer than the AEAD allows.
    TooLong,
    /// The sealed message is shorter than an empty one would be.
    Truncated { minimum: usize, actual: usize },
    /// The message was altered, is out of order, or was sealed with another key, suite, `info`, `aad`
    /// or pre-shared key.
    Rejected,
    /// The KEM failed.
    Kem(crate::Error),
    /// A pre-shared key, its identifier, or the input to [`derive_key`](super::derive_key) is too short.
    BelowMinimum { what: &'static str, minimum: usize, actual: usize },
    /// An export, `info`, a pre-shared key or its identifier is longer than the suite's KDF allows.
    AboveMaximum { what: &'static str, maximum: usize, actual: usize },
    /// The suite has no AEAD, so it only exports secrets.
    ExportOnly,
    /// The context has used its last sequence number, after 2⁶⁴ − 1 messages.
    MessageLimit,
    /// The memory for a result of this many bytes could not be allocated.
    OutOfMemory { bytes: usize },
}

pub(super) fn ensure_at_least(
    what: &'static str,
    minimum: usize,
    actual: usize,
) -> Result<(), Error> {
    if actual < minimum { Err(Error::BelowMinimum { what, minimum, actual }) } else { Ok(()) }
}

pub(super) fn ensure_at_most(
    what: &'static str,
    maximum: usize,
    actual: usize,
) -> Result<(), Error> {
    if actual > maximum { Err(Error::AboveMaximum { what, maximum, actual }) } else { Ok(()) }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unsupported { algorithm } => {
                write!(f, "HPKE is not defined for {algorithm}; use one of")?;
                let supported = Algorithm::all().filter(|other| other.hpke_id().is_some());
                supported.enumerate().try_for_each(|(index, other)| {
                    write!(f, "{} {other}", if index == 0 { "" } else { "," })
                })
            }
            Self::TooLong => f.write_str("the message is longer than the AEAD allows"),
            Self::Truncated { minimum, actual } => {
                write!(
                    f,
                    "the sealed message is truncated: expected at least {minimum} bytes, got {actual}"
                )
            }
            Self::Rejected => f.write_str(
                "the message was altered, or sealed with another key, suite, info or aad, or is out \
                 of order",
            ),
            Self::Kem(error) => error.fmt(f),
            Self::BelowMinimum { what, minimum, actual } => {
                write!(
                    f,
                    "the {what} is too short: it has {actual} bytes, and the minimum is {minimum}"
                )
            }
            Self::AboveMaximum { what, maximum, actual } => write!(
                f,
                "the {what} is too long: it has {actual} bytes, and this suite's KDF allows {maximum}"
            ),
            Self::ExportOnly => f.write_str(
                "this suite only exports secrets; to seal or open, choose one with an AEAD",
            ),
            Self::MessageLimit => {
                f.write_str("this context has used its last sequence number; set up a new one")
            }
            Self::OutOfMemory { bytes } => {
                write!(f, "there is not enough memory for a result of {bytes} bytes")
            }
        }
    }
}

impl core::error::Error for Error {}
