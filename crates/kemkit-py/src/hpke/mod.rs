//! HPKE: `seal` and `open`, and the contexts.

pub mod context;

use kemkit::hpke::{self, Suite};
use kemkit_handles::hpke::{AEADS, KDFS, receiving_key, suite_named};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use zeroize::Zeroizing;

use crate::arguments::{Bytes, quoted};
use crate::error::{InputError, OrRaise};
use crate::gil;
use crate::memory::large_bytes;
use crate::private_key::PrivateKey;
use crate::public_key::PublicKey;

fn parse_suite(name: &str) -> PyResult<Suite> {
    suite_named(name).ok_or_else(|| {
        let list = |table: &[(&str, u16)]| Vec::from_iter(table.iter().map(|row| row.0)).join(", ");
        InputError::new_err(format!(
            "suite must be one of the KDFs {}, then '-', then one of the AEADs {}; not {}",
            list(&KDFS),
            list(&AEADS),
            quoted(name)
        ))
    })
}

fn or_empty(bytes: &Option<Bytes>) -> &[u8] {
    bytes.as_deref().unwrap_or_default()
}

/// Encrypt plaintext to a key of ML-KEM or of one of its hybrids, with HPKE in base mode.
///
/// open() needs the same info, aad and suite, none of which is in the result.
/// suite is "KDF-AEAD". The KDF is sha256, sha384, sha512, shake128, shake256,
/// turboshake128 or turboshake256, and the AEAD is aes128gcm, aes256gcm or
/// chacha20poly1305. The result does not say who sealed it, and can be replayed.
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
    let suite = parse_suite(suite)?;
    let (info, aad) = (or_empty(&info), or_empty(&aad));
    let is_long = gil::is_large(plaintext.len() + info.len() + aad.len());
    let sealed = gil::release_if(py, is_long, || {
        hpke::seal(public_key.for_encapsulation(), suite, info, aad, &plaintext)
    });
    large_bytes(py, &sealed.or_raise()?)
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
    let suite = parse_suite(suite)?;
    let key = receiving_key(private_key.handle()).or_raise()?;
    let (info, aad) = (or_empty(&info), or_empty(&aad));
    let is_long = gil::is_large(sealed.len() + info.len() + aad.len());
    let plaintext = gil::release_if(py, is_long, || hpke::open(key, suite, info, aad, &sealed));
    large_bytes(py, &Zeroizing::new(plaintext.or_raise()?))
}
