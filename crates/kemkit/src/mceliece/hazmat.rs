//! **Insecure** or needlessly slow calls that the benchmark needs to reproduce the paper's tables.
//!
//! They are not part of the stable API: see [`crate::hazmat`].

use kemkit_kernels::Backend;
use kemkit_kernels::ct::Zeroed;
use kemkit_kernels::goppa::{Check, ErrorVector};

use super::{DecapsulationKey, EncapsulationKey, Params, PublicKey, etm};
use crate::etm::Mac;
use crate::{Error, RandomSource, SharedSecret};

/// FixedWeight: a random vector of weight t, followed by zeros.
pub fn fixed_weight<P: Params>(
    key: &EncapsulationKey<P>,
    rng: &mut dyn RandomSource,
) -> Result<ErrorVector, Error> {
    let mut e = ErrorVector::ZERO;
    key.0.fixed_weight(Backend::current(), rng, &mut e).map(|()| e)
}

/// Encode. It resists no active attack.
pub fn encode<P: Params>(key: &EncapsulationKey<P>, e: &ErrorVector) -> P::Ciphertext {
    let mut syndrome = P::Ciphertext::ZERO;
    Backend::current().goppa_encode(P::CODE, key.as_bytes(), e, syndrome.as_mut());
    syndrome
}

/// Decode. It resists no active attack.
pub fn decode<P: Params>(
    key: &DecapsulationKey<P>,
    syndrome: &P::Ciphertext,
) -> Option<ErrorVector> {
    let (backend, mut e) = (Backend::current(), ErrorVector::ZERO);
    let decoded = backend.goppa_decode(&key.0.decoder, syndrome.as_ref(), Check::Length, &mut e);
    decoded.declassify().then_some(e) // Showing it is what makes this call insecure.
}

/// [`DecapsulationKey::decapsulate`], confirming the errors by computing their syndrome again.
pub fn decapsulate_reencoding<P: Params>(
    key: &DecapsulationKey<P>,
    ciphertext: &[u8],
) -> Result<SharedSecret, Error> {
    key.0.decapsulate_with(Check::Reencode, &[], ciphertext)
}

/// [`etm::EncapsulationKey::encapsulate_with_rng`], hashing the public key again.
pub fn encapsulate_rehashing<P: Params, M: Mac>(
    key: &etm::EncapsulationKey<P, M>,
    rng: &mut dyn RandomSource,
) -> Result<(P::EtmCiphertext, SharedSecret), Error> {
    let mut ciphertext = P::EtmCiphertext::ZERO;
    let secret = rehash(&key.0).encapsulate(rng, ciphertext.as_mut())?;
    Ok((ciphertext, secret))
}

/// [`etm::DecapsulationKey::decapsulate`], hashing the public key again.
pub fn decapsulate_rehashing<P: Params, M: Mac>(
    key: &etm::DecapsulationKey<P, M>,
    ciphertext: &[u8],
) -> Result<SharedSecret, Error> {
    key.0.decapsulate_with(Check::Length, &rehash(&key.0.public).h, ciphertext)
}

fn rehash(key: &PublicKey) -> PublicKey {
    PublicKey::new(key.scheme, key.matrix.clone())
}
