//! Writing key files.

use kemkit::OsRandom;
use kemkit::any::{DecapsulationKey, EncapsulationKey};
use kemkit::keyfile::{self, Encoding, ExportOptions, Form};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use zeroize::Zeroizing;

use crate::arguments::choose;
use crate::error::OrRaise;
use crate::gil;

const ENCODINGS: &[(&str, Encoding)] = &[
    ("pem", Encoding::Pem),
    ("der", Encoding::Der),
    ("raw", Encoding::Raw),
    ("jwk", Encoding::Jwk),
];
const FORMS: &[(&str, Form)] =
    &[("seed", Form::Seed), ("expanded", Form::Expanded), ("both", Form::Both)];

pub fn options(encoding: &str, use_oid: bool) -> PyResult<ExportOptions> {
    let mut options = ExportOptions::default();
    options.encoding = choose("encoding", encoding, ENCODINGS)?;
    options.use_oid = use_oid;
    Ok(options)
}

pub fn write_public<'py>(
    py: Python<'py>,
    key: &EncapsulationKey,
    options: &ExportOptions,
) -> PyResult<Bound<'py, PyBytes>> {
    let is_long = gil::is_large(key.as_bytes().len());
    let file = gil::release_if(py, is_long, || keyfile::export_public(key, options));
    Ok(PyBytes::new(py, &file.or_raise()?))
}

pub fn write_private<'py>(
    py: Python<'py>,
    key: &DecapsulationKey,
    options: &ExportOptions,
    form: Option<&str>,
    password: Option<&[u8]>,
) -> PyResult<Bound<'py, PyBytes>> {
    let form = match form {
        Some(form) => choose("form", form, FORMS)?,
        None => options.default_form(key),
    };
    let is_long = password.is_some() || gil::is_large(key.algorithm().encapsulation_key_len());
    let file = gil::release_if(py, is_long, || match password {
        None => keyfile::export_private(key, form, options),
        Some(password) => keyfile::export_encrypted(key, form, options, password, &mut OsRandom)
            .map(Zeroizing::new),
    });
    Ok(PyBytes::new(py, &file.or_raise()?))
}
