//! The native half of `kemkit.age`, which reads and writes the caller's files itself.

use kemkit_age::internal::{self, Audience, Failure, Keyring};
use kemkit_handles::protect;
use pyo3::exceptions::{PyMemoryError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use crate::arguments::{Bytes, Text};
use crate::error::{Error, InputError, IntoException, OrRaise, PasswordError, RejectedError};
use crate::gil;
use crate::memory::large_bytes;
use crate::private_key::PrivateKey;
use crate::public_key::PublicKey;

impl IntoException for Failure {
    fn into_exception(self) -> PyErr {
        match self {
            Self::Input(message) => InputError::new_err(message),
            Self::Password(message) => PasswordError::new_err(message),
            Self::Rejected(message) => RejectedError::new_err(message),
            Self::OutOfMemory(message) => PyMemoryError::new_err(message),
            Self::Kem(error) => error.into_exception(),
        }
    }
}

impl IntoException for kemkit_age::Error {
    fn into_exception(self) -> PyErr {
        Failure::from(self).into_exception()
    }
}

/// One of the caller's recipients or identities, in a form that needs no GIL.
enum Item<K> {
    Key(K),
    Text(Text),
}

/// The items of the argument `name`. `key_in` gives the key of one that is of the `class`.
fn items<K>(
    all: &Bound<'_, PyAny>,
    (name, class): (&str, &str),
    key_in: impl Fn(&Bound<'_, PyAny>) -> Option<PyResult<K>>,
) -> PyResult<Vec<Item<K>>> {
    let read = |(index, item): (usize, PyResult<Bound<'_, PyAny>>)| {
        let item = item?;
        if let Some(key) = key_in(&item) {
            return key.map(Item::Key);
        }
        match item.extract::<Text>() {
            Err(error) if error.is_instance_of::<PyTypeError>(item.py()) => {
                let found = item.get_type().name()?;
                let message =
                    format!("{name}[{index}] must be a {class}, str or bytes, not '{found}'");
                Err(PyTypeError::new_err(message))
            }
            text => text.map(Item::Text),
        }
    };
    all.try_iter()?.enumerate().map(read).collect()
}

fn finished() -> PyErr {
    Error::new_err("the file has been finished")
}

#[pyclass(module = "kemkit._native")]
pub struct AgeEncryptor(Option<internal::Encryptor>);

#[pymethods]
impl AgeEncryptor {
    #[new]
    fn new(py: Python<'_>, recipients: &Bound<'_, PyAny>, armor: bool) -> PyResult<Self> {
        let items = items(recipients, ("recipients", "PublicKey"), |item| {
            Some(Ok(item.cast::<PublicKey>().ok()?.get().key().clone()))
        })?;
        let encryptor = py.detach(|| {
            let mut audience = Audience::default();
            items.iter().try_for_each(|item| match item {
                Item::Key(key) => audience.add_key(key),
                Item::Text(text) => audience.add_text(text),
            })?;
            internal::Encryptor::new(&audience, armor)
        });
        Ok(Self(Some(encryptor.or_raise()?)))
    }

    fn update<'py>(&mut self, py: Python<'py>, piece: Bytes) -> PyResult<Bound<'py, PyBytes>> {
        let encryptor = self.0.as_mut().ok_or_else(finished)?;
        let part = gil::release_if(py, gil::is_large(piece.len()), || encryptor.update(&piece));
        large_bytes(py, &part.or_raise()?)
    }

    fn finish<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        large_bytes(py, &self.0.take().ok_or_else(finished)?.finish().or_raise()?)
    }
}

#[pyclass(module = "kemkit._native")]
pub struct AgeDecryptor(Option<internal::Decryptor>);

#[pymethods]
impl AgeDecryptor {
    #[new]
    fn new(
        py: Python<'_>,
        identities: &Bound<'_, PyAny>,
        passphrase: Option<Text>,
    ) -> PyResult<Self> {
        let items = items(identities, ("identities", "PrivateKey"), |item| {
            Some(item.cast::<PrivateKey>().ok()?.get().long_term().cloned().or_raise())
        })?;
        let gather = || {
            let mut keyring = Keyring::default();
            items.iter().try_for_each(|item| match item {
                Item::Key(key) => keyring.add_key(key),
                Item::Text(text) => keyring.add_text(text),
            })?;
            if let Some(passphrase) = &passphrase {
                keyring.set_passphrase(passphrase);
            }
            internal::Decryptor::new(keyring)
        };
        let has_text = items.iter().any(|item| matches!(item, Item::Text(_)));
        Ok(Self(Some(protect(|| gil::release_if(py, has_text, gather)).or_raise()?)))
    }

    fn update<'py>(&mut self, py: Python<'py>, piece: Bytes) -> PyResult<Bound<'py, PyBytes>> {
        let decryptor = self.0.as_mut().ok_or_else(finished)?;
        // However short the piece, it may end a header that is slow to open.
        let is_long = decryptor.is_in_header() || gil::is_large(piece.len());
        large_bytes(py, &gil::release_if(py, is_long, || decryptor.update(&piece)).or_raise()?)
    }

    fn finish<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        large_bytes(py, &self.0.take().ok_or_else(finished)?.finish().or_raise()?)
    }
}

/// Return a public key as an age recipient.
///
/// That is age1pq1… for X-Wing, age1kemkit1… for an mKEM, and age1tagpq1… for
/// MLKEM768-P256. Any other key raises InputError.
#[pyfunction]
pub fn encode_recipient(public_key: &PublicKey) -> PyResult<String> {
    kemkit_age::encode_recipient(public_key.key()).or_raise()
}

/// Return a private key as an age identity, which is a secret.
///
/// That is AGE-SECRET-KEY-PQ-1… for X-Wing, and AGE-PLUGIN-KEMKIT-1… for an mKEM.
/// Any other key raises InputError.
#[pyfunction]
pub fn encode_identity<'py>(
    py: Python<'py>,
    private_key: &PrivateKey,
) -> PyResult<Bound<'py, PyString>> {
    let key = private_key.long_term().or_raise()?;
    protect(|| Ok(PyString::new(py, &kemkit_age::encode_identity(key).or_raise()?)))
}

/// Return the PublicKey of an age recipient, or of a file that has just one.
#[pyfunction]
pub fn decode_recipient(py: Python<'_>, text: Text) -> PyResult<PublicKey> {
    py.detach(|| internal::only_recipient(&text)).map(PublicKey::new).or_raise()
}

/// Return the PrivateKey of an age identity, or of a file that has just one.
///
/// A classical identity has no PrivateKey. Pass its text to decrypt() instead.
#[pyfunction]
pub fn decode_identity(py: Python<'_>, text: Text) -> PyResult<PrivateKey> {
    let key = protect(|| py.detach(|| internal::only_identity(&text)));
    PrivateKey::new(py, key.or_raise()?.into())
}
