//! What there is to choose from.

use kemkit::any::Algorithm;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};

use crate::error::OrRaise;

/// The sizes and the standing of one algorithm. See algorithms().
#[pyclass(frozen, eq, hash, module = "kemkit")]
#[derive(PartialEq, Hash)]
pub struct AlgorithmInfo(Algorithm);

#[pymethods]
impl AlgorithmInfo {
    /// Its name, such as "ML-KEM-768".
    #[getter]
    fn name(&self) -> &'static str {
        self.0.name()
    }

    /// "standard", "draft", "specification" (by its designers) or "research".
    #[getter]
    fn status(&self) -> String {
        self.0.status().to_string()
    }

    /// What to know before relying on it, or None. Classic McEliece has a warning,
    /// because attacks published in 2026 put its security in doubt.
    #[getter]
    fn warning(&self) -> Option<&'static str> {
        self.0.warning()
    }

    /// The size of a raw public key in bytes.
    #[getter]
    fn public_key_size(&self) -> usize {
        self.0.encapsulation_key_len()
    }

    /// The size of a ciphertext for one recipient, in bytes.
    #[getter]
    fn ciphertext_size(&self) -> usize {
        self.0.ciphertext_len()
    }

    /// The size of a shared secret in bytes.
    #[getter]
    fn shared_secret_size(&self) -> usize {
        self.0.shared_secret_len()
    }

    /// Whether a private key decapsulates only once, and cannot be stored.
    #[getter]
    fn single_use(&self) -> bool {
        self.0.is_single_use()
    }

    /// Whether kemkit.mkem can address many of its keys with one ciphertext.
    #[getter]
    fn multi_recipient(&self) -> bool {
        self.0.is_multi_recipient()
    }

    fn __repr__(&self) -> String {
        format!(
            "<kemkit.AlgorithmInfo {}: {}, public key {}, ciphertext {}, secret {} bytes>",
            self.name(),
            self.status(),
            self.public_key_size(),
            self.ciphertext_size(),
            self.shared_secret_size(),
        )
    }
}

/// Return a dict from the name of every algorithm to its AlgorithmInfo.
#[pyfunction]
pub fn algorithms(py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
    Algorithm::all().map(|algorithm| (algorithm.name(), AlgorithmInfo(algorithm))).into_py_dict(py)
}

/// Return the name of the code in use: "portable", "avx2", "avx512vl", "avx512" or "neon".
///
/// It is the fastest that the CPU can run, unless the environment variable
/// KEMKIT_BACKEND names another. If that one cannot run here, this raises Error,
/// and every other call uses the fastest.
#[pyfunction]
pub fn backend() -> PyResult<&'static str> {
    kemkit::backend().or_raise()
}
