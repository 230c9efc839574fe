//! Public keys, and ML-KEM.Encaps.

use core::fmt;

use kemkit_kernels::ct::{Secret, Zeroed, declassify};
use kemkit_kernels::lattice::NoiseSampler;
use kemkit_kernels::protect::KERNEL_STACK;
use kemkit_kernels::{Backend, in_place, protect_in_place};

use crate::pke::kpke::{EncodedKey, EncryptionKey, ExpandedKey, Params, hash_g, start_noise};
use crate::random::draw;
use crate::secret::halves;
use crate::{Error, RandomSource, SharedSecret};

/// A public key that has passed FIPS 203's checks.
#[derive(Clone, PartialEq, Eq)]
pub struct EncapsulationKey<P: Params>(pub(crate) EncodedKey<P>);

impl<P: Params> EncapsulationKey<P> {
    /// Checks the length and the modulus (section 7.2).
    #[inline]
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        EncodedKey::parse(bytes).map(Self)
    }

    /// The key as FIPS 203 encodes it.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    /// Does the work that depends on the key alone, which is most of an encapsulation.
    pub fn prepare(&self) -> PreparedKey<P> {
        in_place(|| PreparedKey(ExpandedKey::ZERO), |key| key.0.expand(Backend::current(), &self.0))
    }

    /// Makes a fresh secret, and the ciphertext that carries it to the key's owner.
    #[cfg(feature = "getrandom")]
    #[inline]
    pub fn encapsulate(&self) -> Result<(P::Ciphertext, SharedSecret), Error> {
        self.encapsulate_with_rng(&mut crate::OsRandom)
    }

    /// Encapsulates with the 32 bytes m from `rng`.
    pub fn encapsulate_with_rng(
        &self,
        rng: &mut dyn RandomSource,
    ) -> Result<(P::Ciphertext, SharedSecret), Error> {
        protect_in_place!(KERNEL_STACK, (P::Ciphertext::ZERO, SharedSecret::ZERO), |(c, secret)| {
            *secret = self.encaps(rng, c.as_mut())?;
            Ok(())
        })
    }

    /// Algorithm 17, on a fresh m.
    #[inline(always)]
    pub(super) fn encaps(
        &self,
        rng: &mut dyn RandomSource,
        c: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        let (backend, m) = (Backend::current(), draw(rng)?);
        let mut key = EncryptionKey::ZERO;
        let mut k_r = Secret::<[u8; 64]>::ZERO;
        let mut noise = NoiseSampler::new(backend);

        // H(ek), G and the noise each depend on the one before, so sampling Â uses the lanes that they
        // leave free.
        key.expand(backend, &self.0, |matrix| {
            let mut h = [0; 32];
            self.0.hash(backend).read_with_background(&mut *matrix, &mut h);
            hash_g(backend, &m, &h).read_with_background(&mut *matrix, &mut *k_r);
            backend.run((matrix, start_noise::<P>(&mut noise, halves(&k_r).1)));
        });
        Ok(finish(backend, &key, &m, &k_r, &noise, c))
    }
}

/// A public key whose matrix and hash have been computed, for encapsulating to it many times.
#[derive(Clone)]
pub struct PreparedKey<P: Params>(pub(crate) ExpandedKey<P>);

impl<P: Params> PreparedKey<P> {
    /// Makes a fresh secret, and the ciphertext that carries it to the key's owner.
    #[cfg(feature = "getrandom")]
    #[inline]
    pub fn encapsulate(&self) -> Result<(P::Ciphertext, SharedSecret), Error> {
        self.encapsulate_with_rng(&mut crate::OsRandom)
    }

    /// Encapsulates with the 32 bytes m from `rng`.
    pub fn encapsulate_with_rng(
        &self,
        rng: &mut dyn RandomSource,
    ) -> Result<(P::Ciphertext, SharedSecret), Error> {
        protect_in_place!(KERNEL_STACK, (P::Ciphertext::ZERO, SharedSecret::ZERO), |(c, secret)| {
            *secret = self.encaps(rng, c.as_mut())?;
            Ok(())
        })
    }

    /// Algorithm 17, on a fresh m.
    #[inline(always)]
    pub(super) fn encaps(
        &self,
        rng: &mut dyn RandomSource,
        c: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        let (backend, m) = (Backend::current(), draw(rng)?);
        let mut k_r = Secret::<[u8; 64]>::ZERO;
        hash_g(backend, &m, &self.0.h).read(&mut *k_r);
        let mut noise = NoiseSampler::new(backend);
        backend.run(start_noise::<P>(&mut noise, halves(&k_r).1));
        Ok(finish(backend, &self.0.pke, &m, &k_r, &noise, c))
    }
}

/// The end of algorithm 17, given (K, r) = G(m ‖ H(ek)) and the noise from r.
#[inline(always)]
pub(super) fn finish<P: Params>(
    backend: Backend,
    key: &EncryptionKey<P>,
    m: &[u8; 32],
    k_r: &[u8; 64],
    noise: &NoiseSampler,
    c: &mut [u8],
) -> SharedSecret {
    key.encrypt(backend, m, noise, c);
    declassify(c); // It is about to be sent.
    SharedSecret::new(halves(k_r).0)
}

impl<P: Params> fmt::Debug for EncapsulationKey<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("mlkem::EncapsulationKey(..)")
    }
}

impl<P: Params> fmt::Debug for PreparedKey<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("mlkem::PreparedKey(..)")
    }
}
