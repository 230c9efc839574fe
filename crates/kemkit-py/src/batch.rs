//! Many operations in one call.

use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey, EphemeralKey};
use kemkit::{Error, OsRandom};
use kemkit_handles::{is_available, protect};
use pyo3::exceptions::{PyMemoryError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyInt, PyList, PyMemoryView};

use crate::arguments::{Bytes, parse_size};
use crate::encapsulation::Encapsulation;
use crate::error::{InputError, OrRaise};
use crate::gil;
use crate::private_key::PrivateKey;
use crate::public_key::PublicKey;

/// How many operations run between two chances for Ctrl-C. Their results are held twice meanwhile.
fn step_len(is_slow: bool) -> usize {
    if is_slow { 1 } else { 256 }
}

/// Runs one step of `len` operations.
fn step<T: Send>(
    py: Python<'_>,
    is_slow: bool,
    len: usize,
    work: impl Send + FnOnce() -> Result<T, Error>,
) -> PyResult<T> {
    py.check_signals()?;
    gil::release_if(py, is_slow || gil::is_many(len), work).or_raise()
}

pub fn generate<'py>(
    algorithm: Algorithm,
    count: &Bound<'py, PyInt>,
) -> PyResult<Bound<'py, PyList>> {
    let (py, count) = (count.py(), parse_size("count", count, u32::MAX as usize)?);
    // A key's own allocations cannot report a failure. Each has its public key twice, and more.
    if !is_available(count.saturating_mul(4 * algorithm.encapsulation_key_len())) {
        return Err(PyMemoryError::new_err("there is not enough memory for so many keys"));
    }
    let (keys, is_slow) = (PyList::empty(py), gil::is_slow(algorithm));
    while keys.len() < count {
        let len = step_len(is_slow).min(count - keys.len());
        for key in step(py, is_slow, len, || generate_handles(algorithm, len))? {
            keys.append(PrivateKey::new(py, key)?)?;
        }
    }
    Ok(keys)
}

fn generate_handles(
    algorithm: Algorithm,
    count: usize,
) -> Result<Vec<kemkit_handles::PrivateKey>, Error> {
    Ok(if algorithm.is_single_use() {
        let keys = EphemeralKey::generate_batch(algorithm, count, &mut OsRandom)?;
        keys.into_iter().map(Into::into).collect()
    } else {
        let keys = DecapsulationKey::generate_batch(algorithm, count, &mut OsRandom)?;
        keys.into_iter().map(Into::into).collect()
    })
}

pub fn encapsulate<'py>(public_keys: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
    let (py, keys) = (public_keys.py(), PublicKey::each_in(public_keys)?);
    let is_slow = keys.iter().any(|key| gil::is_slow(key.get().key().algorithm()));
    let results = PyList::empty(py);
    for keys in keys.chunks(step_len(is_slow)) {
        protect(|| {
            let made = step(py, is_slow, keys.len(), || {
                let keys = Vec::from_iter(keys.iter().map(|key| key.get().for_encapsulation()));
                EncapsulationKey::encapsulate_batch(&keys, &mut OsRandom)
            })?;
            made.iter().try_for_each(|(ciphertext, secret)| {
                results.append(Encapsulation::new(py, ciphertext, secret)?)
            })
        })?;
    }
    Ok(results)
}

pub fn decapsulate<'py>(
    key: &DecapsulationKey,
    ciphertexts: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyList>> {
    let (py, is_slow) = (ciphertexts.py(), gil::is_slow(key.algorithm()));
    let ciphertexts = each_ciphertext(key.algorithm(), ciphertexts)?;
    let secrets = PyList::empty(py);
    for group in ciphertexts.chunks(step_len(is_slow)) {
        let group = Vec::from_iter(group.iter().map(|ciphertext| &**ciphertext));
        protect(|| {
            let found = step(py, is_slow, group.len(), || key.decapsulate_batch(&group))?;
            found.iter().zip(&group).try_for_each(|(secret, ciphertext)| match secret {
                Some(secret) => secrets.append(PyBytes::new(py, secret.as_bytes())),
                // Only a single call says in what way a ciphertext is malformed.
                None => {
                    let secret = key.decapsulate(ciphertext);
                    let secret = secret.map_err(|error| malformed(secrets.len(), error))?;
                    secrets.append(PyBytes::new(py, secret.as_bytes()))
                }
            })
        })?;
    }
    Ok(secrets)
}

/// The items of an iterable, which must each have the size of a ciphertext.
fn each_ciphertext(algorithm: Algorithm, iterable: &Bound<'_, PyAny>) -> PyResult<Vec<Bytes>> {
    if iterable.is_instance_of::<PyBytes>()
        || iterable.is_instance_of::<PyByteArray>()
        || iterable.is_instance_of::<PyMemoryView>()
    {
        return Err(PyTypeError::new_err("a batch is an iterable of ciphertexts, not one of them"));
    }
    let mut ciphertexts = Vec::new();
    for (index, item) in iterable.try_iter()?.enumerate() {
        let ciphertext: Bytes = item?.extract()?;
        let (expected, actual) = (algorithm.ciphertext_len(), ciphertext.len());
        if actual != expected {
            return Err(malformed(index, Error::CiphertextLength { expected, actual }));
        }
        ciphertexts.try_reserve(1).map_err(|_| PyMemoryError::new_err(()))?;
        ciphertexts.push(ciphertext);
    }
    Ok(ciphertexts)
}

fn malformed(index: usize, error: Error) -> PyErr {
    InputError::new_err(format!("at index {index}: {error}"))
}
