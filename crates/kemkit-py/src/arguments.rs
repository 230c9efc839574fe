//! Python arguments as Rust values.

use std::ops::Deref;

use kemkit::any::Algorithm;
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::{PyMemoryError, PyTypeError};
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::types::{PyBytes, PyInt, PyMemoryView, PyString};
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

/// The contents of a file that may be text: a `str`, or a bytes-like object.
pub enum Text {
    Str(PyBackedStr),
    Bytes(Bytes),
}

impl FromPyObject<'_, '_> for Text {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let py = object.py();
        if object.is_instance_of::<PyString>() {
            // Python's own error would keep the text, which may be a private key.
            return object.extract().map(Self::Str).map_err(|_| {
                InputError::new_err("the str has surrogates, so it is not text; pass it as bytes")
            });
        }
        match object.extract() {
            Err(error) if PyErr::is_instance_of::<PyTypeError>(&error, py) => {
                let found = object.get_type().name()?;
                Err(PyTypeError::new_err(format!(
                    "a file's contents, as a str or a bytes-like object, are required, not '{found}'"
                )))
            }
            bytes => bytes.map(Self::Bytes),
        }
    }
}

impl Deref for Text {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Str(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
        }
    }
}

pub fn parse_size(argument: &str, value: &Bound<'_, PyInt>, maximum: usize) -> PyResult<usize> {
    let size = value.extract().ok().filter(|&size| size <= maximum);
    size.ok_or_else(|| InputError::new_err(format!("{argument} must be from 0 to {maximum}")))
}

/// Enough of a wrong name to recognize it by.
pub fn quoted(name: &str) -> String {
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
