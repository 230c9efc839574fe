//! `seal` and `open`.

use kemkit::hpke::{self, Suite};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use zeroize::Zeroizing;

use crate::arguments::{Bytes, choose};
use crate::error::OrRaise;
use crate::gil;
use crate::private_key::PrivateKey;
use crate::public_key::PublicKey;

const SUITES: &[(&str, Suite)] = &[
    ("sha256-aes128gcm", Suite::Sha256Aes128Gcm),
    ("sha256-aes256gcm", Suite::Sha256Aes256Gcm),
    ("sha256-chacha20poly1305", Suite::Sha256ChaCha20Poly1305),
    ("sha384-aes256gcm", Suite::Sha384Aes256Gcm),
];

/// Encrypt plaintext to an ML-KEM or X-Wing key, with HPKE in base mode.
///
/// open() needs the same info, aad and suite, none of which is in the result.
/// suite is "sha256-aes256gcm", "sha256-aes128gcm", "sha256-chacha20poly1305" or
/// "sha384-aes256gcm". The result does not say who sealed it, and can be replayed.
#[pyfunction]
#[pyo3(signature = (public_key, plaintext, *, info = None, aad = None, suite = "sha256-aes256gcm"))]
pub fn seal<'py>(
    py: Python<'py>,
    public_key: &PublicKey,
    plaintext: Bytes,
    info: Option<Bytes>,
    aad: Option<Bytes>,
    suite: &str,
) -> PyResult<Bound<'py, PyBytes>> {
    let suite = choose("suite", suite, SUITES)?;
    let (info, aad) = (info.as_deref().unwrap_or_default(), aad.as_deref().unwrap_or_default());
    let is_long = gil::is_large(plaintext.len() + info.len() + aad.len());
    let sealed = gil::release_if(py, is_long, || {
        hpke::seal(public_key.for_encapsulation(), suite, info, aad, &plaintext)
    });
    Ok(PyBytes::new(py, &sealed.or_raise()?))
}

/// Decrypt what seal() returned, given the same info, aad and suite.
///
/// Raises RejectedError if any of them or the key differs, or the message was altered.
#[pyfunction]
#[pyo3(signature = (private_key, sealed, *, info = None, aad = None, suite = "sha256-aes256gcm"))]
pub fn open<'py>(
    py: Python<'py>,
    private_key: &PrivateKey,
    sealed: Bytes,
    info: Option<Bytes>,
    aad: Option<Bytes>,
    suite: &str,
) -> PyResult<Bound<'py, PyBytes>> {
    let suite = choose("suite", suite, SUITES)?;
    let unsupported = hpke::Error::Unsupported { algorithm: private_key.kem() };
    let key = private_key.long_term().map_err(|_| unsupported).or_raise()?;
    let (info, aad) = (info.as_deref().unwrap_or_default(), aad.as_deref().unwrap_or_default());
    let is_long = gil::is_large(sealed.len() + info.len() + aad.len());
    let plaintext = gil::release_if(py, is_long, || hpke::open(key, suite, info, aad, &sealed));
    Ok(PyBytes::new(py, &Zeroizing::new(plaintext.or_raise()?)))
}
