//! The text of a private key file.

use anyhow::Result;
use kemkit::any::DecapsulationKey;
use kemkit::keyfile::{self, Form};
use zeroize::Zeroizing;

use crate::password::Password;

pub fn private_pem(
    key: &DecapsulationKey,
    form: Form,
    password: Option<Password>,
) -> Result<Zeroizing<String>> {
    Ok(match password {
        Some(password) => keyfile::write_encrypted(key, form, &password)?.into(),
        None => keyfile::write_private(key, form)?,
    })
}
