//! A KEM's public key as DER, inside a certificate or alone.

use kemkit::any::EncapsulationKey;
use kemkit::keyfile::{self, ReadOptions};

use super::error::Error;

pub(super) fn decode(der: &[u8]) -> Result<EncapsulationKey, Error> {
    match keyfile::read(der, &ReadOptions::default()) {
        Ok(file) => Ok(file.encapsulation_key()),
        Err(keyfile::Error::Unsupported { found }) => Err(Error::Unsupported { found }),
        Err(keyfile::Error::Malformed { cause }) => Err(Error::Malformed { cause }),
        Err(error) => Err(Error::malformed(error)),
    }
}

/// The key as a SubjectPublicKeyInfo, or in kemkit's container if it has no object identifier.
pub fn encode(key: &EncapsulationKey) -> Result<Vec<u8>, Error> {
    keyfile::write_public_der(key).map_err(Error::File)
}
