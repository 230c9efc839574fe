//! Python arguments as Rust values.

use std::ops::Deref;

use kemkit::any::Algorithm;
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::{PyMemoryError, PyTypeError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyMemoryView};
use zeroize::Zeroizing;

use crate::error::InputError;

/// The contents of a bytes-like object, which stay as they are while the GIL is released.
pub enum Bytes {
    Immutable(PyBackedBytes),
    /// Even a read-only view may be of memory that another thread writes to.
    Copied(Zeroizing<Vec<u8>>),
}

impl FromPyObject<'_, '_> for Bytes {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let py = object.py();
        if let Ok(bytes) = object.cast::<PyBytes>() {
            return Ok(Self::Immutable(bytes.to_owned().into()));
        }
        let view = match PyMemoryView::from(&object) {
            Err(error) if error.is_instance_of::<PyTypeError>(py) => {
                let found = object.get_type().name()?;
                let message = format!("a bytes-like object is required, not '{found}'");
                return Err(PyTypeError::new_err(message));
            }
            view => view?,
        };
        let Ok(buffer) = PyBuffer::<u8>::get(&view) else {
            // Its items are not single bytes.
            return view.call_method0("tobytes")?.extract();
        };
        // A mapped file can be larger than memory, and a failed `vec!` would end the process.
        let mut copy = Zeroizing::new(Vec::new());
        copy.try_reserve_exact(buffer.item_count()).map_err(|_| PyMemoryError::new_err(()))?;
        copy.resize(buffer.item_count(), 0);
        buffer.copy_to_slice(py, &mut copy)?;
        Ok(Self::Copied(copy))
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Immutable(bytes) => bytes,
            Self::Copied(bytes) => bytes,
        }
    }
}

/// Enough of a wrong name to recognize it by.
fn quoted(name: &str) -> String {
    format!("'{}'", name.chars().take(40).collect::<String>().escape_debug())
}

pub fn parse_algorithm(name: &str) -> PyResult<Algorithm> {
    name.parse().map_err(|error| {
        let name = quoted(name);
        InputError::new_err(format!("{error} (got {name}; kemkit.algorithms() has the names)"))
    })
}

/// The value that `name` stands for, in any case.
pub fn choose<T: Copy>(argument: &str, name: &str, choices: &[(&str, T)]) -> PyResult<T> {
    let choice = choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    choice.map(|&(_, value)| value).ok_or_else(|| {
        let known = Vec::from_iter(choices.iter().map(|(known, _)| quoted(known))).join(", ");
        InputError::new_err(format!("{argument} must be one of {known}, not {}", quoted(name)))
    })
}
