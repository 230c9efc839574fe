//! Errors, sorted as the bindings' types of exception are.

use std::fmt::Display;

use crate::Error;

/// Why a call failed. No message quotes its input.
#[derive(Clone, Debug)]
pub enum Failure {
    /// A key or a file cannot be used.
    Input(String),
    /// The file's passphrase is missing or wrong.
    Password(String),
    /// The file was altered or truncated, or is for other keys.
    Rejected(String),
    /// Memory is short. The file may be intact.
    OutOfMemory(String),
    /// An error of the library, which the binding already has an exception for.
    Kem(kemkit::Error),
}

impl Failure {
    /// Says where in the caller's keys the fault is.
    pub(super) fn at(self, place: impl Display) -> Self {
        use kemkit::Error::{Backend, OutOfMemory, Randomness};
        match self {
            Self::Input(cause) => Self::Input(format!("{place}: {cause}")),
            Self::Kem(error) if !matches!(error, Backend | OutOfMemory | Randomness) => {
                Self::Input(format!("{place}: {error}"))
            }
            other => other,
        }
    }
}

#[doc(hidden)]
impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        match error {
            Error::Kem(error) => Self::Kem(error),
            Error::OutOfMemory => Self::OutOfMemory(message),
            Error::Passphrase | Error::WrongPassphrase => Self::Password(message),
            Error::NotAddressed
            | Error::Truncated
            | Error::DamagedHeader
            | Error::DamagedContents
            | Error::ChangedLineEnds
            | Error::ChangedEncoding => Self::Rejected(message),
            _ => Self::Input(message),
        }
    }
}
