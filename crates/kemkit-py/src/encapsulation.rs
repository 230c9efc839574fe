//! The result of an encapsulation.

use kemkit::SharedSecret;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::memory::large_bytes;

/// A ciphertext to send, and the shared secret to keep.
///
/// It is not a tuple. Libraries disagree on the order of the two, and the wrong
/// order sends the secret.
#[pyclass(frozen, module = "kemkit")]
pub struct Encapsulation {
    /// The bytes to send to the owner of the private key.
    #[pyo3(get)]
    ciphertext: Py<PyBytes>,
    /// The bytes that decapsulating the ciphertext gives. Never send them.
    #[pyo3(get)]
    shared_secret: Py<PyBytes>,
}

impl Encapsulation {
    pub fn new(py: Python<'_>, ciphertext: &[u8], secret: &SharedSecret) -> PyResult<Self> {
        Ok(Self {
            ciphertext: large_bytes(py, ciphertext)?.unbind(),
            shared_secret: PyBytes::new(py, secret.as_bytes()).unbind(),
        })
    }
}

fn not_a_tuple() -> PyErr {
    PyTypeError::new_err("an Encapsulation is not a tuple: use .ciphertext and .shared_secret")
}

#[pymethods]
impl Encapsulation {
    fn __iter__(&self) -> PyResult<()> {
        Err(not_a_tuple())
    }

    fn __getitem__(&self, _index: &Bound<'_, PyAny>) -> PyResult<()> {
        Err(not_a_tuple())
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        let size = self.ciphertext.as_bytes(py).len();
        format!("<kemkit.Encapsulation: ciphertext of {size} bytes, shared_secret hidden>")
    }
}
