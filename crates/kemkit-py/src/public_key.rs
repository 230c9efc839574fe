//! `PublicKey`.

use std::hash::{DefaultHasher, Hash, Hasher};

use kemkit::any::EncapsulationKey;
use kemkit_handles::protect;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};

use crate::arguments::{Bytes, parse_algorithm};
use crate::encapsulation::Encapsulation;
use crate::error::OrRaise;
use crate::{gil, keyfile};

/// A public key that has passed its algorithm's checks.
///
/// Get one from PrivateKey.public_key(), from_public_bytes() or load_public_key().
/// Keep it if you use it again: after a few uses it holds work done ahead.
#[pyclass(frozen, module = "kemkit")]
pub struct PublicKey(kemkit_handles::PublicKey);

impl PublicKey {
    pub fn new(key: EncapsulationKey) -> Self {
        Self(key.into())
    }

    pub fn key(&self) -> &EncapsulationKey {
        self.0.plain()
    }

    pub fn as_it_is(&self) -> &EncapsulationKey {
        self.0.as_it_is()
    }

    pub fn for_encapsulation(&self) -> &EncapsulationKey {
        self.0.for_encapsulation()
    }
}

#[pymethods]
impl PublicKey {
    /// Check and take the raw bytes of a key, as public_bytes_raw() returns them.
    #[staticmethod]
    fn from_public_bytes(py: Python<'_>, algorithm: &str, data: Bytes) -> PyResult<Self> {
        let algorithm = parse_algorithm(algorithm)?;
        let key = gil::release_if(py, gil::is_large(data.len()), || {
            EncapsulationKey::from_bytes(algorithm, &data)
        });
        key.map(Self::new).or_raise()
    }

    /// The name of the key's algorithm.
    #[getter]
    fn algorithm(&self) -> &'static str {
        self.key().algorithm().name()
    }

    /// Return an Encapsulation: a fresh .shared_secret, and the .ciphertext that carries it.
    fn encapsulate(&self, py: Python<'_>) -> PyResult<Encapsulation> {
        let is_long = gil::is_slow(self.key().algorithm());
        protect(|| {
            let result = gil::release_if(py, is_long, || self.for_encapsulation().encapsulate());
            let (ciphertext, secret) = result.or_raise()?;
            Encapsulation::new(py, &ciphertext, &secret)
        })
    }

    /// Return the raw bytes of the key, which do not name its algorithm.
    fn public_bytes_raw<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, self.key().as_bytes())
    }

    /// Return a key file for load_public_key(). encoding is "pem" or "der".
    ///
    /// For ML-KEM and X-Wing it is a SubjectPublicKeyInfo.
    #[pyo3(signature = (*, encoding = "pem"))]
    fn public_bytes<'py>(&self, py: Python<'py>, encoding: &str) -> PyResult<Bound<'py, PyBytes>> {
        keyfile::write_public(py, self.key(), encoding)
    }

    /// Return the SHA-256 of the raw key, as 32 bytes.
    fn fingerprint<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        let is_long = gil::is_large(self.key().as_bytes().len());
        PyBytes::new(py, &gil::release_if(py, is_long, || self.key().fingerprint()))
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.key() == other.key()
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.key().as_bytes().hash(&mut hasher);
        hasher.finish()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let constructor = py.get_type::<Self>().getattr("from_public_bytes")?;
        (constructor, (self.algorithm(), self.public_bytes_raw(py))).into_pyobject(py)
    }

    fn __repr__(&self) -> String {
        let start =
            String::from_iter(self.key().fingerprint()[..8].iter().map(|b| format!("{b:02x}")));
        format!("<kemkit.PublicKey {} {start}>", self.algorithm())
    }
}
