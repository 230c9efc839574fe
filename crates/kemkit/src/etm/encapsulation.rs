//! Public keys, and encapsulation (figure 11).

use core::fmt;
use core::marker::PhantomData;

use kemkit_kernels::ct::{Secret, Zeroed, declassify};
use kemkit_kernels::lattice::NoiseSampler;
use kemkit_kernels::{Backend, in_place, protect_in_place};

use crate::mac::Mac;
use crate::pke::kpke::{
    EncodedKey, EncryptionKey, ExpandedKey, Params, hash_g, hash_j, start_noise,
};
use crate::random::draw;
use crate::secret::halves;
use crate::{Error, RandomSource, SharedSecret};

/// A public key that has passed ML-KEM's checks. Its owner can decapsulate one ciphertext.
#[derive(Clone, PartialEq, Eq)]
pub struct EncapsulationKey<P: Params, M: Mac>(pub(super) EncodedKey<P>, pub(super) PhantomData<M>);

impl<P: Params, M: Mac> EncapsulationKey<P, M> {
    /// Checks the length and the modulus.
    #[inline]
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        EncodedKey::parse(bytes).map(|key| Self(key, PhantomData))
    }

    /// The key, encoded as ML-KEM's are.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    /// Does the work that depends on the key alone, which is most of an encapsulation.
    pub fn prepare(&self) -> PreparedKey<P, M> {
        let blank = || PreparedKey(ExpandedKey::ZERO, PhantomData);
        in_place(blank, |key| key.0.expand(Backend::current(), &self.0))
    }

    /// Makes a fresh secret, and the ciphertext that carries it to the key's owner.
    #[cfg(feature = "getrandom")]
    #[inline]
    pub fn encapsulate(&self) -> Result<(P::EtmCiphertext, SharedSecret), Error> {
        self.encapsulate_with_rng(&mut crate::OsRandom)
    }

    /// Encapsulates with the 64 bytes m ‖ r from `rng`.
    pub fn encapsulate_with_rng(
        &self,
        rng: &mut dyn RandomSource,
    ) -> Result<(P::EtmCiphertext, SharedSecret), Error> {
        protect_in_place!(
            M::LANES_STACK_LEN,
            (P::EtmCiphertext::ZERO, SharedSecret::ZERO),
            |(c, secret)| {
                *secret = self.encaps(rng, c.as_mut())?;
                Ok(())
            }
        )
    }

    /// Encapsulates into `c`.
    #[inline(always)]
    pub(super) fn encaps(
        &self,
        rng: &mut dyn RandomSource,
        c: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        let (backend, coins) = (Backend::current(), draw(rng)?);
        let (m, r) = halves(&coins);
        let mut key = EncryptionKey::ZERO;
        let mut keys = Secret::<[u8; 64]>::ZERO;
        let mut noise = NoiseSampler::new(backend);

        // The coins do not depend on H(ek), so Â and the noise are both sampled in parallel with it.
        key.expand(backend, &self.0, |matrix| {
            let mut sampling = (matrix, start_noise::<P>(&mut noise, r));
            let mut h = [0; 32];
            self.0.hash(backend).read_with_background(&mut sampling, &mut h);
            hash_g(backend, m, &h).read_with_background(&mut sampling, &mut *keys);
            backend.run(sampling);
        });
        Ok(finish::<P, M>(backend, &key, m, &keys, &noise, c))
    }
}

/// A public key whose matrix and hash have been computed, so that the encapsulation itself is short.
#[derive(Clone)]
pub struct PreparedKey<P: Params, M: Mac>(ExpandedKey<P>, PhantomData<M>);

impl<P: Params, M: Mac> PreparedKey<P, M> {
    /// Makes a fresh secret, and the ciphertext that carries it to the key's owner.
    #[cfg(feature = "getrandom")]
    #[inline]
    pub fn encapsulate(&self) -> Result<(P::EtmCiphertext, SharedSecret), Error> {
        self.encapsulate_with_rng(&mut crate::OsRandom)
    }

    /// Encapsulates with the 64 bytes m ‖ r from `rng`.
    pub fn encapsulate_with_rng(
        &self,
        rng: &mut dyn RandomSource,
    ) -> Result<(P::EtmCiphertext, SharedSecret), Error> {
        protect_in_place!(
            M::LANES_STACK_LEN,
            (P::EtmCiphertext::ZERO, SharedSecret::ZERO),
            |(c, secret)| {
                *secret = self.encaps(rng, c.as_mut())?;
                Ok(())
            }
        )
    }

    /// Encapsulates into `c`.
    #[inline(always)]
    pub(super) fn encaps(
        &self,
        rng: &mut dyn RandomSource,
        c: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        let (backend, coins) = (Backend::current(), draw(rng)?);
        let (m, r) = halves(&coins);
        let mut keys = Secret::<[u8; 64]>::ZERO;
        let mut noise = NoiseSampler::new(backend);

        hash_g(backend, m, &self.0.h)
            .read_with_background(start_noise::<P>(&mut noise, r), &mut *keys);
        backend.run(&mut noise);
        Ok(finish::<P, M>(backend, &self.0.pke, m, &keys, &noise, c))
    }
}

/// Encrypts and then MACs, given K̄ ‖ k = G(m ‖ H(ek)) and the noise from r.
#[inline(always)]
pub(super) fn finish<P: Params, M: Mac>(
    backend: Backend,
    key: &EncryptionKey<P>,
    m: &[u8; 32],
    keys: &[u8; 64],
    noise: &NoiseSampler,
    ciphertext: &mut [u8],
) -> SharedSecret {
    let (k_bar, k) = halves(keys);
    let (c, tag) = ciphertext.split_at_mut(size_of::<P::Ciphertext>());
    key.encrypt(backend, m, noise, c);
    tag.copy_from_slice(&M::tag(backend, k, c));

    let mut secret = SharedSecret::ZERO;
    hash_j(backend, k_bar, tag).read(&mut *secret.0);
    declassify(ciphertext); // It is about to be sent.
    secret
}

impl<P: Params, M: Mac> fmt::Debug for EncapsulationKey<P, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("etm::EncapsulationKey(..)")
    }
}

impl<P: Params, M: Mac> fmt::Debug for PreparedKey<P, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("etm::PreparedKey(..)")
    }
}
