//! The commands that make, convert and describe key files.

mod convert;
mod inspect;
mod keygen;
mod pubkey;

use anyhow::Result;
use kemkit::any::DecapsulationKey;
use kemkit::keyfile::{self, Form};
use zeroize::Zeroizing;

use crate::password::Password;

pub use convert::Convert;
pub use inspect::Inspect;
pub use keygen::Keygen;
pub use pubkey::Pubkey;

fn private_pem(
    key: &DecapsulationKey,
    form: Form,
    password: Option<Password>,
) -> Result<Zeroizing<String>> {
    Ok(match password {
        Some(password) => keyfile::write_encrypted(key, form, &password)?.into(),
        None => keyfile::write_private(key, form)?,
    })
}
