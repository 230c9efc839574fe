//! The functions of `kemkit.mkem`.

use kemkit::mkem::Ciphertext;
use kemkit::{Error, OsRandom};
use kemkit_handles::protect;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyInt};

use crate::arguments::{Bytes, parse_algorithm};
use crate::encapsulation::Encapsulation;
use crate::error::{InputError, OrRaise};
use crate::gil;
use crate::private_key::PrivateKey;
use crate::public_key::PublicKey;

/// Return an Encapsulation of one fresh secret to every key in an iterable.
///
/// The keys must have one algorithm and one matrix. The ciphertext has a slot for
/// each, in their order. Authenticate every key: a bad one shows the secret to everyone.
#[pyfunction]
pub fn encapsulate(py: Python<'_>, public_keys: &Bound<'_, PyAny>) -> PyResult<Encapsulation> {
    let recipients = PublicKey::each_in(public_keys)?;
    let first = recipients.first().ok_or(Error::NoRecipient).or_raise()?.get().key();
    let is_long = gil::is_slow(first.algorithm()) || gil::is_many(recipients.len());
    protect(|| {
        let result = gil::release_if(py, is_long, || {
            let keys = recipients.iter().map(|key| key.get().handle());
            kemkit_handles::mkem::encapsulate(keys, &mut OsRandom)
        });
        let (ciphertext, secret) = result.or_raise()?;
        Encapsulation::new(py, ciphertext.as_bytes(), &secret)
    })
}

/// Find the key's slot in a whole ciphertext, and return the shared secret.
///
/// Raises RejectedError if it has none. The time taken shows neither which slot
/// is the key's nor whether any is.
#[pyfunction]
pub fn decapsulate<'py>(
    py: Python<'py>,
    private_key: &PrivateKey,
    ciphertext: Bytes,
) -> PyResult<Bound<'py, PyBytes>> {
    let whole = Ciphertext::from_bytes(private_key.kem(), &ciphertext).or_raise()?;
    let key = private_key.long_term().or_raise()?;
    let is_long = gil::is_slow(key.algorithm()) || gil::is_many(whole.recipient_count());
    protect(|| {
        let secret = gil::release_if(py, is_long, || whole.decapsulate(key));
        Ok(PyBytes::new(py, secret.or_raise()?.as_bytes()))
    })
}

/// Return the ciphertext of the recipient at index alone, counting from 0.
///
/// It needs no key. The recipient passes the result to PrivateKey.decapsulate().
#[pyfunction]
pub fn extract<'py>(
    py: Python<'py>,
    algorithm: &str,
    ciphertext: Bytes,
    index: &Bound<'py, PyInt>,
) -> PyResult<Bound<'py, PyBytes>> {
    let whole = Ciphertext::from_bytes(parse_algorithm(algorithm)?, &ciphertext).or_raise()?;
    match index.extract().ok().and_then(|index| whole.extract(index)) {
        Some(own) => Ok(PyBytes::new(py, &own)),
        None => {
            let last = whole.recipient_count() - 1;
            Err(InputError::new_err(format!("index must be from 0 to {last} for this ciphertext")))
        }
    }
}
