//! The native half of `kemkit.group`.
//!
//! `python/kemkit/group/` wraps all of this. It has the docstrings, the locks and the types of the results,
//! which cross as tuples.

pub mod candidate;
pub mod member;
pub mod public;

use std::{panic, thread};

use kemkit_handles::group::{self, Class, Identity};
use kemkit_handles::protect;
use pyo3::exceptions::PyMemoryError;
use pyo3::import_exception;
use pyo3::prelude::*;

use crate::error::{Error, IntoException, OrRaise, PasswordError, SingleUseError};

import_exception!(kemkit.group, GroupError);
import_exception!(kemkit.group, DivergedError);
import_exception!(kemkit.group, RemovalPendingError);
import_exception!(kemkit.group, RemovedError);
import_exception!(kemkit.group, TooEarlyError);
import_exception!(kemkit.group, TooLateError);

impl IntoException for group::Error {
    fn into_exception(self) -> PyErr {
        let Self { class, code, message } = self;
        match class {
            Class::Refused | Class::Closed => GroupError::new_err((message, code)),
            Class::TooEarly => TooEarlyError::new_err((message, code)),
            Class::TooLate => TooLateError::new_err((message, code)),
            Class::RemovalPending => RemovalPendingError::new_err((message, code)),
            Class::Removed => RemovedError::new_err((message, code)),
            Class::Diverged => DivergedError::new_err((message, code)),
            Class::Password => PasswordError::new_err(message),
            Class::UsedUp => SingleUseError::new_err(message),
            Class::Memory => PyMemoryError::new_err(message),
            Class::Randomness => Error::new_err(message),
        }
    }
}

/// Runs a call without the GIL, on a thread of its own.
///
/// ML-DSA takes over 100 KiB of stack. The caller's thread may have less, and an overflow would end the
/// process.
fn run<T: Send>(
    py: Python<'_>,
    call: impl FnOnce() -> Result<T, group::Error> + Send,
) -> PyResult<T> {
    py.detach(|| {
        thread::scope(|scope| {
            let thread = thread::Builder::new().stack_size(1 << 20);
            let thread = thread.spawn_scoped(scope, || protect(call))?;
            thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic)).or_raise()
        })
    })
}

/// A name and a fingerprint.
type Member = (String, [u8; 32]);

fn member(identity: &Identity) -> Member {
    (identity.name().into(), identity.fingerprint())
}

fn members<'a>(identities: impl IntoIterator<Item = &'a Identity>) -> Vec<Member> {
    identities.into_iter().map(member).collect()
}

/// The process that made it.
#[pyclass(frozen, module = "kemkit._native")]
pub struct Process(kemkit_handles::Process);

#[pymethods]
impl Process {
    #[new]
    fn new() -> Self {
        Self(kemkit_handles::Process::current())
    }

    fn is_current(&self) -> bool {
        self.0.is_current()
    }
}
