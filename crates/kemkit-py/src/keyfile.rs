//! Writing key files.

use kemkit::any::{DecapsulationKey, EncapsulationKey};
use kemkit::keyfile::{self, Form};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use zeroize::Zeroizing;

use crate::arguments::choose;
use crate::error::OrRaise;
use crate::gil;

#[derive(Clone, Copy)]
enum Encoding {
    Pem,
    Der,
}

const ENCODINGS: &[(&str, Encoding)] = &[("pem", Encoding::Pem), ("der", Encoding::Der)];
const FORMS: &[(&str, Form)] =
    &[("seed", Form::Seed), ("expanded", Form::Expanded), ("both", Form::Both)];

fn pem_bytes(pem: impl Into<Zeroizing<String>>) -> Zeroizing<Vec<u8>> {
    Zeroizing::new(pem.into().as_bytes().to_vec())
}

pub fn write_public<'py>(
    py: Python<'py>,
    key: &EncapsulationKey,
    encoding: &str,
) -> PyResult<Bound<'py, PyBytes>> {
    let encoding = choose("encoding", encoding, ENCODINGS)?;
    let file = gil::release_if(py, gil::is_large(key.as_bytes().len()), || match encoding {
        Encoding::Pem => keyfile::write_public(key).map(String::into_bytes),
        Encoding::Der => keyfile::write_public_der(key),
    });
    Ok(PyBytes::new(py, &file.or_raise()?))
}

pub fn write_private<'py>(
    py: Python<'py>,
    key: &DecapsulationKey,
    encoding: &str,
    form: Option<&str>,
    password: Option<&[u8]>,
) -> PyResult<Bound<'py, PyBytes>> {
    let encoding = choose("encoding", encoding, ENCODINGS)?;
    let form = match form {
        Some(form) => choose("form", form, FORMS)?,
        None => Form::default_for(key),
    };
    let is_long = password.is_some() || gil::is_large(key.algorithm().encapsulation_key_len());
    let file = gil::release_if(py, is_long, || match (encoding, password) {
        (Encoding::Pem, None) => keyfile::write_private(key, form).map(pem_bytes),
        (Encoding::Der, None) => keyfile::write_private_der(key, form),
        (Encoding::Pem, Some(password)) => {
            keyfile::write_encrypted(key, form, password).map(pem_bytes)
        }
        (Encoding::Der, Some(password)) => {
            keyfile::write_encrypted_der(key, form, password).map(Zeroizing::new)
        }
    });
    Ok(PyBytes::new(py, &file.or_raise()?))
}
