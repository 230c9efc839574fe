//! A KEM's public key as DER, inside a certificate or alone.

use kemkit::any::EncapsulationKey;
use kemkit::keyfile::{self, Encoding, ExportOptions, ReadOptions};

use super::error::Error;

pub(super) fn decode(der: &[u8]) -> Result<EncapsulationKey, Error> {
    match keyfile::read(der, &ReadOptions::default()) {
        Ok(file) => Ok(file.encapsulation_key()),
        Err(keyfile::Error::Unsupported { found }) => Err(Error::Unsupported { found }),
        Err(keyfile::Error::Malformed { cause }) => Err(Error::Malformed { cause }),
        Err(error) => Err(Error::malformed(error)),
    }
}

/// The key as it is sent alone: as a SubjectPublicKeyInfo for ML-KEM and X-Wing, and otherwise in
/// kemkit's container, which every release reads.
pub fn encode(key: &EncapsulationKey) -> Result<Vec<u8>, Error> {
    keyfile::write_public_der(key).map_err(Error::File)
}

/// The key as a SubjectPublicKeyInfo, for a certificate.
pub(super) fn encode_spki(key: &EncapsulationKey) -> Result<Vec<u8>, Error> {
    let algorithm = key.algorithm();
    algorithm.oid().ok_or(Error::NoIdentifier { algorithm })?;
    let mut options = ExportOptions::default();
    (options.encoding, options.use_oid) = (Encoding::Der, true);
    keyfile::export_public(key, &options).map_err(Error::File)
}
