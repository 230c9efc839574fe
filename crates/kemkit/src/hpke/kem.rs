//! What HPKE adds to a KEM: an identifier, and deriving a key from keying material.

use alloc::vec;

use kemkit_kernels::protect;
use zeroize::Zeroizing;

use super::error::{Error, ensure_at_least};
use super::kdf::{KDF_STACK, SingleStage};
use crate::any::{Algorithm, DecapsulationKey};

/// The algorithm's identifier in IANA's registry of HPKE KEMs. Without one, it is [`Error::Unsupported`].
pub(super) fn kem_id(algorithm: Algorithm) -> Result<u16, Error> {
    algorithm.hpke_id().ok_or(Error::Unsupported { algorithm })
}

/// HPKE's `DeriveKeyPair`: the same `ikm` always gives the same key.
///
/// `ikm` is as secret as the key. It must have at least 32 random bytes, so a password will not do.
pub fn derive_key(algorithm: Algorithm, ikm: &[u8]) -> Result<DecapsulationKey, Error> {
    let [high, low] = kem_id(algorithm)?.to_be_bytes();
    let seed_len = algorithm.seed_len().ok_or(Error::Unsupported { algorithm })?;
    ensure_at_least("keying material", 32, ikm.len())?;
    let (suite_id, mut seed) = ([b'K', b'E', b'M', high, low], Zeroizing::new(vec![0; seed_len]));
    protect!(KDF_STACK, || {
        SingleStage::SHAKE256.derive(&suite_id, &[ikm], "DeriveKeyPair", &[], &mut seed)
    });
    DecapsulationKey::from_seed(algorithm, &seed).map_err(Error::Kem)
}
