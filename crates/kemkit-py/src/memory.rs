//! Allocations whose size the caller chooses. Where one fails, Python raises `MemoryError` and goes on.

use pyo3::prelude::*;
use pyo3::types::PyBytes;

/// A copy of `bytes`. `PyBytes::new` would panic if it did not fit.
pub fn large_bytes<'py>(py: Python<'py>, bytes: &[u8]) -> PyResult<Bound<'py, PyBytes>> {
    PyBytes::new_with(py, bytes.len(), |copy| {
        copy.copy_from_slice(bytes);
        Ok(())
    })
}
