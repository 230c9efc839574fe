//! `PrivateKey`.

use kemkit::any::{Algorithm, DecapsulationKey};
use kemkit::mkem::Setup;
use kemkit::{Error, OsRandom};
use kemkit_handles::protect;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyInt, PyList};

use crate::arguments::{Bytes, parse_algorithm};
use crate::error::{InputError, OrRaise};
use crate::public_key::PublicKey;
use crate::{batch, gil, keyfile};

/// A private key of any algorithm.
///
/// Get one from generate(), from_seed_bytes() or load_private_key(). It cannot be
/// copied or pickled, and is wiped when it is freed. The bytes that its methods
/// return cannot be wiped.
///
/// An ML-KEM-EtM key decapsulates once, in the process that made it, and cannot be
/// exported. Anything more raises SingleUseError.
#[pyclass(frozen, module = "kemkit")]
pub struct PrivateKey {
    secret: kemkit_handles::PrivateKey,
    /// One object, so that its uses add up to preparing it.
    public: Py<PublicKey>,
}

impl PrivateKey {
    pub fn new(py: Python<'_>, secret: kemkit_handles::PrivateKey) -> PyResult<Self> {
        Ok(Self { public: Py::new(py, PublicKey::new(secret.public()))?, secret })
    }

    pub fn handle(&self) -> &kemkit_handles::PrivateKey {
        &self.secret
    }

    pub fn kem(&self) -> Algorithm {
        self.secret.algorithm()
    }

    pub fn long_term(&self) -> Result<&DecapsulationKey, Error> {
        self.secret.long_term()
    }
}

#[pymethods]
impl PrivateKey {
    /// Make a fresh key. The algorithm's name ignores case, "-" and "_".
    ///
    /// Do not choose Classic McEliece for new keys: see its warning in algorithms().
    ///
    /// For a multi-recipient KEM, matrix_seed chooses another matrix than the default.
    /// It is public, and has 32 bytes, or 16 for mKEM-Frodo.
    #[staticmethod]
    #[pyo3(signature = (algorithm, *, matrix_seed = None))]
    fn generate(py: Python<'_>, algorithm: &str, matrix_seed: Option<Bytes>) -> PyResult<Self> {
        let algorithm = parse_algorithm(algorithm)?;
        let key = gil::release_if(py, gil::is_slow(algorithm), || match &matrix_seed {
            Some(matrix_seed) => {
                Setup::from_matrix_seed(algorithm, matrix_seed)?.generate().map(Into::into)
            }
            None => kemkit_handles::PrivateKey::generate(algorithm, &mut OsRandom),
        });
        Self::new(py, key.or_raise()?)
    }

    /// Return a list of count fresh keys.
    ///
    /// It is faster than single calls for ML-KEM, ML-KEM-EtM and X-Wing.
    #[staticmethod]
    fn generate_batch<'py>(
        algorithm: &str,
        count: &Bound<'py, PyInt>,
    ) -> PyResult<Bound<'py, PyList>> {
        batch::generate(parse_algorithm(algorithm)?, count)
    }

    /// Expand a seed, as private_bytes_raw() returns it.
    #[staticmethod]
    fn from_seed_bytes(py: Python<'_>, algorithm: &str, data: Bytes) -> PyResult<Self> {
        let algorithm = parse_algorithm(algorithm)?;
        let key = gil::release_if(py, gil::is_slow(algorithm), || {
            DecapsulationKey::from_seed(algorithm, &data).map(Into::into)
        });
        Self::new(py, key.or_raise()?)
    }

    /// Check and take an expanded key, as private_bytes_raw(form="expanded") returns it.
    ///
    /// For ML-KEM that is the decapsulation key of FIPS 203. The key then has no seed.
    #[staticmethod]
    fn from_expanded_bytes(py: Python<'_>, algorithm: &str, data: Bytes) -> PyResult<Self> {
        let algorithm = parse_algorithm(algorithm)?;
        let key = gil::release_if(py, gil::is_slow(algorithm), || {
            DecapsulationKey::from_expanded(algorithm, &data).map(Into::into)
        });
        Self::new(py, key.or_raise()?)
    }

    /// The name of the key's algorithm.
    #[getter]
    fn algorithm(&self) -> &'static str {
        self.kem().name()
    }

    /// Return the PublicKey.
    fn public_key(&self, py: Python<'_>) -> Py<PublicKey> {
        self.public.clone_ref(py)
    }

    /// Return the shared secret that a ciphertext carries.
    ///
    /// A malformed ciphertext raises InputError. One that was altered, or made for
    /// another key, gives a secret that nobody else knows, except that ML-KEM-EtM
    /// raises RejectedError. Any of the right size spends an ML-KEM-EtM key.
    fn decapsulate<'py>(
        &self,
        py: Python<'py>,
        ciphertext: Bytes,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let algorithm = self.kem();
        let decapsulate = || self.secret.decapsulate(&ciphertext);
        protect(|| match gil::release_if(py, gil::is_slow(algorithm), decapsulate).or_raise()? {
            Err(error @ Error::CiphertextLength { expected, actual })
                if algorithm.is_multi_recipient() && actual > expected =>
            {
                let advice = "kemkit.mkem.decapsulate() takes a ciphertext for many recipients";
                Err(InputError::new_err(format!("{error}; {advice}")))
            }
            secret => Ok(PyBytes::new(py, secret.or_raise()?.as_bytes())),
        })
    }

    /// Return a list with the shared secret of each ciphertext in an iterable.
    ///
    /// It is faster than single calls for ML-KEM and its hybrids. A malformed ciphertext
    /// raises InputError with its index. An ML-KEM-EtM key raises SingleUseError, and is
    /// not spent.
    fn decapsulate_batch<'py>(
        &self,
        ciphertexts: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyList>> {
        batch::decapsulate(self.long_term().or_raise()?, ciphertexts)
    }

    /// Return the seed, or with form="expanded" the expanded key. Neither names its algorithm.
    ///
    /// A key that was read in the expanded form has no seed, and the hybrids and the
    /// multi-recipient KEMs have no expanded form. Asking for either raises InputError.
    #[pyo3(signature = (*, form = "seed"))]
    fn private_bytes_raw<'py>(&self, py: Python<'py>, form: &str) -> PyResult<Bound<'py, PyBytes>> {
        self.private_bytes(py, None, "raw", Some(form), false)
    }

    /// Return a key file for load_private_key(), encrypted if there is a password.
    ///
    /// encoding is "pem", "der", "raw" or "jwk", and only the first two take a password.
    /// For ML-KEM and X-Wing those two hold PKCS#8. With use_oid they do for the sets of
    /// FrodoKEM and Classic McEliece that have ISO's identifiers, and only in the expanded form.
    ///
    /// form is "seed", "expanded" or "both". By default it is "seed", but "both" for Classic
    /// McEliece, whose seed is slow to expand, and "expanded" for a key that has no seed.
    #[pyo3(signature = (*, password = None, encoding = "pem", form = None, use_oid = false))]
    fn private_bytes<'py>(
        &self,
        py: Python<'py>,
        password: Option<Bytes>,
        encoding: &str,
        form: Option<&str>,
        use_oid: bool,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let (key, options) = (self.long_term().or_raise()?, keyfile::options(encoding, use_oid)?);
        protect(|| keyfile::write_private(py, key, &options, form, password.as_deref()))
    }

    fn __reduce__(&self) -> PyResult<()> {
        let reason = match self.long_term() {
            Ok(_) => "private_bytes() exports it".to_owned(),
            Err(error) => error.to_string(),
        };
        Err(PyTypeError::new_err(format!("a PrivateKey cannot be pickled or copied; {reason}")))
    }

    fn __repr__(&self) -> String {
        format!("<kemkit.PrivateKey {}>", self.algorithm())
    }
}
