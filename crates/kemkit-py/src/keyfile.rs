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

impl Encoding {
    /// The library writes only PEM.
    fn convert(self, pem: Zeroizing<String>) -> Result<Zeroizing<Vec<u8>>, keyfile::Error> {
        match self {
            Self::Pem => Ok(Zeroizing::new(pem.as_bytes().to_vec())),
            Self::Der => {
                let label = pem.trim_start_matches("-----BEGIN ").split('-').next();
                let mut blocks = keyfile::read_blocks(pem.as_bytes(), label.unwrap_or_default())?;
                blocks.pop().ok_or(keyfile::Error::Empty)
            }
        }
    }
}

pub fn write_public<'py>(
    py: Python<'py>,
    key: &EncapsulationKey,
    encoding: &str,
) -> PyResult<Bound<'py, PyBytes>> {
    let encoding = choose("encoding", encoding, ENCODINGS)?;
    let file = gil::release_if(py, gil::is_large(key.as_bytes().len()), || {
        encoding.convert(keyfile::write_public(key)?.into())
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
    let file = gil::release_if(py, is_long, || {
        encoding.convert(match password {
            Some(password) => keyfile::write_encrypted(key, form, password)?.into(),
            None => keyfile::write_private(key, form)?,
        })
    });
    Ok(PyBytes::new(py, &file.or_raise()?))
}
