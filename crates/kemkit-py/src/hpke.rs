//! `seal` and `open`.

use std::sync::LazyLock;

use kemkit::hpke::{self, Suite};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use zeroize::Zeroizing;

use crate::arguments::{Bytes, choose};
use crate::error::OrRaise;
use crate::gil;
use crate::memory::large_bytes;
use crate::private_key::PrivateKey;
use crate::public_key::PublicKey;

/// The names of the KDFs and of the AEADs, with their identifiers. A suite's name joins one of each.
const KDFS: [(&str, u16); 7] = [
    ("sha256", 0x01),
    ("sha384", 0x02),
    ("sha512", 0x03),
    ("shake128", 0x10),
    ("shake256", 0x11),
    ("turboshake128", 0x12),
    ("turboshake256", 0x13),
];
const AEADS: [(&str, u16); 3] = [("aes128gcm", 1), ("aes256gcm", 2), ("chacha20poly1305", 3)];

fn parse_suite(name: &str) -> PyResult<Suite> {
    static SUITES: LazyLock<Vec<(String, Suite)>> = LazyLock::new(|| {
        let pairs = KDFS.iter().flat_map(|kdf| AEADS.iter().map(move |aead| (kdf, aead)));
        let suites = pairs.filter_map(|((kdf, kdf_id), (aead, aead_id))| {
            Some((format!("{kdf}-{aead}"), Suite::from_ids(*kdf_id, *aead_id)?))
        });
        suites.collect()
    });
    choose("suite", name, &Vec::from_iter(SUITES.iter().map(|(name, suite)| (&**name, *suite))))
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
    let (info, aad) = (info.as_deref().unwrap_or_default(), aad.as_deref().unwrap_or_default());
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
    let unsupported = hpke::Error::Unsupported { algorithm: private_key.kem() };
    let key = private_key.long_term().map_err(|_| unsupported).or_raise()?;
    let (info, aad) = (info.as_deref().unwrap_or_default(), aad.as_deref().unwrap_or_default());
    let is_long = gil::is_large(sealed.len() + info.len() + aad.len());
    let plaintext = gil::release_if(py, is_long, || hpke::open(key, suite, info, aad, &sealed));
    large_bytes(py, &Zeroizing::new(plaintext.or_raise()?))
}
