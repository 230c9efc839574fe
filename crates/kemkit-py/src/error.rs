//! Which exception each of the library's errors becomes.

use kemkit::{hpke, keyfile};
use kemkit_handles::Refusal;
use kemkit_handles::hpke::Forked;
use pyo3::exceptions::PyMemoryError;
use pyo3::{PyErr, PyResult, import_exception};

// They are defined in Python, because PyO3 cannot give a class two bases.
import_exception!(kemkit, Error);
import_exception!(kemkit, InputError);
import_exception!(kemkit, PasswordError);
import_exception!(kemkit, RejectedError);
import_exception!(kemkit, SingleUseError);

pub trait IntoException {
    fn into_exception(self) -> PyErr;
}

impl IntoException for kemkit::Error {
    fn into_exception(self) -> PyErr {
        let message = self.to_string();
        match self {
            Self::Randomness | Self::Backend => Error::new_err(message),
            Self::Rejected | Self::NotAddressed => RejectedError::new_err(message),
            Self::OutOfMemory => PyMemoryError::new_err(message),
            Self::SingleUse => SingleUseError::new_err(message),
            _ => InputError::new_err(message),
        }
    }
}

impl IntoException for Refusal {
    fn into_exception(self) -> PyErr {
        SingleUseError::new_err(match self {
            Self::Spent => {
                "this ML-KEM-EtM key was already used: chosen ciphertexts recover a key that is \
                 reused, so generate one for each exchange"
            }
            Self::Forked => {
                "this ML-KEM-EtM key was made before a fork, and each child that used it would \
                 be a reuse; generate the key in the process that decapsulates"
            }
        })
    }
}

impl IntoException for Forked {
    fn into_exception(self) -> PyErr {
        SingleUseError::new_err(self.to_string())
    }
}

impl IntoException for keyfile::Error {
    fn into_exception(self) -> PyErr {
        match self {
            Self::Key(error) => error.into_exception(),
            Self::OutOfMemory => PyMemoryError::new_err(self.to_string()),
            Self::PasswordRequired | Self::WrongPassword => {
                PasswordError::new_err(self.to_string())
            }
            _ => InputError::new_err(self.to_string()),
        }
    }
}

impl IntoException for hpke::Error {
    fn into_exception(self) -> PyErr {
        match self {
            Self::Kem(error) => error.into_exception(),
            Self::Rejected | Self::Truncated { .. } => RejectedError::new_err(self.to_string()),
            Self::OutOfMemory { .. } => PyMemoryError::new_err(self.to_string()),
            _ => InputError::new_err(self.to_string()),
        }
    }
}

/// In place of `From`, which this crate cannot implement between two foreign types.
pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T, E: IntoException> OrRaise<T> for Result<T, E> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(E::into_exception)
    }
}
