//! Allocations whose size the caller chooses. Where one fails, Python raises `MemoryError` and goes on.

use std::hint::black_box;

use pyo3::prelude::*;
use pyo3::types::PyBytes;

/// A copy of `bytes`. `PyBytes::new` would panic if it did not fit.
pub fn large_bytes<'py>(py: Python<'py>, bytes: &[u8]) -> PyResult<Bound<'py, PyBytes>> {
    PyBytes::new_with(py, bytes.len(), |copy| {
        copy.copy_from_slice(bytes);
        Ok(())
    })
}

/// Whether `len` more bytes could be allocated now.
pub fn is_available(len: usize) -> bool {
    let mut trial = Vec::<u8>::new();
    let is_reserved = trial.try_reserve_exact(len).is_ok();
    // An allocation that is never used may be optimized away, and then never fails.
    black_box(trial);
    is_reserved
}
