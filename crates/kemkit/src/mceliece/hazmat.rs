//! **Insecure** or needlessly slow calls that the benchmark needs to reproduce the tables of "Faster
//! generic CCA secure KEM transformation using encrypt-then-MAC".
//!
//! They are not part of the stable API: see [`crate::hazmat`].

use kemkit_kernels::Backend;
use kemkit_kernels::ct::Zeroed;
use kemkit_kernels::goppa::{Check, ErrorVector};

use super::kem::{Goppa, decapsulate};
use super::{DecapsulationKey, EncapsulationKey, Params, etm};
use crate::error::ensure_length;
use crate::kem::Operations;
use crate::mac::Mac;
use crate::transform::etm::{EncryptThenMac, PublicKey};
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
    let mut e = ErrorVector::ZERO;
    let decoded = key.0.get().decrypt(Check::Length, syndrome.as_ref(), &mut e).ok()?;
    decoded.declassify().then_some(e) // Showing it is what makes this call insecure.
}

/// [`DecapsulationKey::decapsulate`], confirming the errors by computing their syndrome again.
pub fn decapsulate_reencoding<P: Params>(
    key: &DecapsulationKey<P>,
    ciphertext: &[u8],
) -> Result<SharedSecret, Error> {
    ensure_length!(CiphertextLength, ciphertext.len(), size_of::<P::Ciphertext>());
    decapsulate(key.0.get(), Check::Reencode, ciphertext)
}

/// [`etm::EncapsulationKey::encapsulate_with_rng`], hashing the public key again.
pub fn encapsulate_rehashing<P: Params, M: Mac>(
    key: &etm::EncapsulationKey<P, M>,
    rng: &mut dyn RandomSource,
) -> Result<(P::EtmCiphertext, SharedSecret), Error> {
    let mut ciphertext = P::EtmCiphertext::ZERO;
    let rehashed = PublicKey::new(key.0.pke.clone());
    let secret = EncryptThenMac::<Goppa<P>, M>::encapsulate(&rehashed, rng, ciphertext.as_mut())?;
    Ok((ciphertext, secret))
}

/// [`etm::DecapsulationKey::decapsulate`], hashing the public key again.
pub fn decapsulate_rehashing<P: Params, M: Mac>(
    key: &etm::DecapsulationKey<P, M>,
    ciphertext: &[u8],
) -> Result<SharedSecret, Error> {
    core::hint::black_box(PublicKey::new(key.0.get().pke.public.clone()));
    key.decapsulate(ciphertext)
}
