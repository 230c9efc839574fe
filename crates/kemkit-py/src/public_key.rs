//! `PublicKey`.

use std::hash::{DefaultHasher, Hash, Hasher};

use kemkit::Error;
use kemkit::any::EncapsulationKey;
use kemkit_handles::protect;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList, PyTuple};

use crate::arguments::{Bytes, parse_algorithm};
use crate::encapsulation::Encapsulation;
use crate::error::OrRaise;
use crate::{batch, gil, keyfile};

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

    pub fn handle(&self) -> &kemkit_handles::PublicKey {
        &self.0
    }

    pub fn for_encapsulation(&self) -> &EncapsulationKey {
        self.0.for_encapsulation()
    }

    /// The items of an iterable, which must each be a key.
    pub fn each_in(iterable: &Bound<'_, PyAny>) -> PyResult<Vec<Py<Self>>> {
        let mut keys = Vec::new();
        for (index, item) in iterable.try_iter()?.enumerate() {
            let item = item?;
            let Ok(key) = item.cast::<Self>() else {
                let found = item.get_type().name()?;
                let message =
                    format!("the key at index {index} must be a PublicKey, not '{found}'");
                return Err(PyTypeError::new_err(message));
            };
            keys.try_reserve(1).map_err(|_| Error::OutOfMemory).or_raise()?;
            keys.push(key.clone().unbind());
        }
        Ok(keys)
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

    /// Return a list with an Encapsulation for each key in an iterable, in their order.
    ///
    /// Each has a secret of its own; kemkit.mkem gives one secret to many keys. It is
    /// faster than single calls for ML-KEM, ML-KEM-EtM and X-Wing.
    #[staticmethod]
    fn encapsulate_batch<'py>(public_keys: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
        batch::encapsulate(public_keys)
    }

    /// Return the raw bytes of the key, which do not name its algorithm.
    fn public_bytes_raw<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, self.key().as_bytes())
    }

    /// Return a key file for load_public_key(). encoding is "pem", "der", "raw" or "jwk".
    ///
    /// For ML-KEM and X-Wing, PEM and DER hold a SubjectPublicKeyInfo. With use_oid they do
    /// for the sets of FrodoKEM and Classic McEliece that have ISO's identifiers.
    #[pyo3(signature = (*, encoding = "pem", use_oid = false))]
    fn public_bytes<'py>(
        &self,
        py: Python<'py>,
        encoding: &str,
        use_oid: bool,
    ) -> PyResult<Bound<'py, PyBytes>> {
        keyfile::write_public(py, self.key(), &keyfile::options(encoding, use_oid)?)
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
