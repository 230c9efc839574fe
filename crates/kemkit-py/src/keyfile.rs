//! Reading and writing key files.

use kemkit::any::{DecapsulationKey, EncapsulationKey};
use kemkit::keyfile::{self, Form, KeyFile, ReadOptions};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use zeroize::Zeroizing;

use crate::arguments::{Bytes, choose, parse_algorithm};
use crate::error::{InputError, OrRaise};
use crate::gil;
use crate::private_key::PrivateKey;
use crate::public_key::PublicKey;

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

fn read(
    py: Python<'_>,
    data: &[u8],
    password: Option<&[u8]>,
    algorithm: Option<&str>,
) -> PyResult<KeyFile> {
    let mut options = ReadOptions::default();
    options.algorithm = algorithm.map(parse_algorithm).transpose()?;
    options.password = password;
    // However short the file, it may hold a Classic McEliece seed.
    py.detach(|| keyfile::read(data, &options)).or_raise()
}

/// Read a private key from the contents of a file: PEM or DER, encrypted or not.
///
/// A raw or hex key needs its algorithm named. A file of another algorithm than the
/// one named is refused. A missing or wrong password raises PasswordError, and one
/// that is not needed is ignored.
#[pyfunction]
#[pyo3(signature = (data, password = None, *, algorithm = None))]
pub fn load_private_key(
    py: Python<'_>,
    data: Bytes,
    password: Option<Bytes>,
    algorithm: Option<&str>,
) -> PyResult<PrivateKey> {
    let file = read(py, &data, password.as_deref(), algorithm)?;
    PrivateKey::new(py, file.decapsulation_key().or_raise()?.into())
}

/// Read a public key from the contents of a file: PEM or DER.
///
/// An unencrypted private key serves too, as does an X.509 certificate, in which
/// nothing is verified. A raw or hex key needs its algorithm named. A file of
/// another algorithm than the one named is refused.
#[pyfunction]
#[pyo3(signature = (data, *, algorithm = None))]
pub fn load_public_key(
    py: Python<'_>,
    data: Bytes,
    algorithm: Option<&str>,
) -> PyResult<PublicKey> {
    Ok(PublicKey::new(read(py, &data, None, algorithm)?.encapsulation_key()))
}
