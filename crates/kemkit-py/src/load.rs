//! Reading key files.

use kemkit::keyfile::{self, KeyFile, ReadOptions};
use pyo3::prelude::*;

use crate::arguments::{Bytes, Text, parse_algorithm};
use crate::error::{InputError, IntoException, OrRaise};
use crate::private_key::PrivateKey;
use crate::public_key::PublicKey;

fn read(
    py: Python<'_>,
    data: &Text,
    password: Option<&[u8]>,
    algorithm: Option<&str>,
) -> PyResult<KeyFile> {
    let mut options = ReadOptions::default();
    options.algorithm = algorithm.map(parse_algorithm).transpose()?;
    options.password = password;
    // However short the file, it may hold a Classic McEliece seed.
    py.detach(|| keyfile::read(data, &options)).map_err(|error| match (data, &error) {
        (Text::Str(_), keyfile::Error::Unrecognized | keyfile::Error::NotHexOrBase64) => {
            InputError::new_err(format!("{error} (a str must be a file's contents, not its name)"))
        }
        _ => error.into_exception(),
    })
}

/// Read a private key from the contents of a file, as str or bytes: PEM, DER or a JWK.
///
/// A raw, hex or base64 key needs its algorithm named. A file of another algorithm
/// than the one named is refused. A missing or wrong password raises PasswordError,
/// and one that is not needed is ignored.
#[pyfunction]
#[pyo3(signature = (data, password = None, *, algorithm = None))]
pub fn load_private_key(
    py: Python<'_>,
    data: Text,
    password: Option<Bytes>,
    algorithm: Option<&str>,
) -> PyResult<PrivateKey> {
    let file = read(py, &data, password.as_deref(), algorithm)?;
    PrivateKey::new(py, file.decapsulation_key().or_raise()?.into())
}

/// Read a public key from the contents of a file, as str or bytes: PEM, DER or a JWK.
///
/// An unencrypted private key serves too, as does an X.509 certificate, in which
/// nothing is verified. A raw, hex or base64 key needs its algorithm named. A file
/// of another algorithm than the one named is refused.
#[pyfunction]
#[pyo3(signature = (data, *, algorithm = None))]
pub fn load_public_key(py: Python<'_>, data: Text, algorithm: Option<&str>) -> PyResult<PublicKey> {
    Ok(PublicKey::new(read(py, &data, None, algorithm)?.encapsulation_key()))
}
