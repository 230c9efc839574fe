//! Single-use private keys, and decapsulation (figure 11).

use core::fmt;
use core::marker::PhantomData;

use kemkit_kernels::ct::{Mask, Secret};
use kemkit_kernels::keccak::{Hash, Job};
use kemkit_kernels::protect::KERNEL_STACK;
use kemkit_kernels::{Backend, protect, protect_in_place};

use super::EncapsulationKey;
use crate::error::ensure_length;
use crate::mac::{Mac, Tag};
use crate::pke::kpke::{
    self, DecryptionKey, EncodedKey, EncryptionKey, H, Pace, Params, hash_g, hash_j,
};
use crate::random::draw;
use crate::secret::halves;
use crate::{Error, RandomSource, SharedSecret};

/// A private key that decapsulates once. It is wiped on drop and hidden from `Debug`.
///
/// Decapsulating consumes it, whatever the outcome. It cannot be cloned, exported, made from an
/// ML-KEM key, or given where a long-term key is asked for.
pub struct DecapsulationKey<P: Params, M: Mac> {
    secret: DecryptionKey<P>,
    public: EncapsulationKey<P, M>,
    pub(super) h: [u8; 32],
    z: Secret<[u8; 32]>,
}

impl<P: Params, M: Mac> DecapsulationKey<P, M> {
    pub(crate) const ZERO: Self = Self {
        secret: DecryptionKey::ZERO,
        public: EncapsulationKey(EncodedKey::ZERO, PhantomData),
        h: [0; 32],
        z: Secret::ZERO,
    };

    /// Makes a fresh key.
    #[cfg(feature = "getrandom")]
    #[inline]
    pub fn generate() -> Result<Self, Error> {
        Self::generate_with_rng(&mut crate::OsRandom)
    }

    /// Makes a key from the 64 bytes d ‖ z from `rng`. Replaying them would reuse the key.
    pub fn generate_with_rng(rng: &mut dyn RandomSource) -> Result<Self, Error> {
        protect_in_place!(KERNEL_STACK, Self::ZERO, |key| {
            key.keygen(&*draw(rng)?);
            Ok(())
        })
    }

    /// ML-KEM's key generation, in place.
    #[inline(always)]
    pub(super) fn keygen(&mut self, seed: &[u8; 64]) {
        let backend = Backend::current();
        let rho_sigma = kpke::expand_seed::<P>(backend, seed);
        let (mut scratch, mut digest) = (EncryptionKey::ZERO, [0; 32]);
        {
            let mut h = Hash::new(backend, H);
            self.keygen_between_hashes(
                backend,
                seed,
                &rho_sigma,
                &mut h,
                Pace::Segment,
                &mut scratch,
            );
            h.read(&mut digest);
        }
        self.h = digest;
    }

    /// The part of key generation between its two hashes, G(d ‖ k) and H(ek). Â and t̂ go to `scratch`,
    /// because a key that never re-encrypts does not need them.
    #[inline(always)]
    pub(super) fn keygen_between_hashes<'a>(
        &'a mut self,
        backend: Backend,
        seed: &[u8; 64],
        rho_sigma: &[u8; 64],
        h: &mut Hash<'a>,
        pace: Pace,
        scratch: &mut EncryptionKey<P>,
    ) {
        *self.z = *halves(seed).1;
        kpke::generate(backend, rho_sigma, scratch, &mut self.secret, &mut self.public.0, h, pace);
    }

    /// The public key.
    #[inline]
    pub fn encapsulation_key(&self) -> &EncapsulationKey<P, M> {
        &self.public
    }

    /// Recovers the secret in `ciphertext`, or returns [`Error::Rejected`] if its tag is wrong.
    #[inline]
    pub fn decapsulate(self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        self.decapsulate_borrowed(ciphertext)
    }

    /// The caller must allow only one call.
    pub(crate) fn decapsulate_borrowed(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        ensure_length!(CiphertextLength, ciphertext.len(), size_of::<P::EtmCiphertext>());
        protect!(M::STACK_LEN, || self.explicit(ciphertext))
    }

    /// Like [`decapsulate`](Self::decapsulate), but a wrong tag gives a secret that nobody else
    /// knows, in the same time as a right one. It is slower: it hashes the whole ciphertext.
    #[inline]
    pub fn decapsulate_implicit(self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        ensure_length!(CiphertextLength, ciphertext.len(), size_of::<P::EtmCiphertext>());
        protect!(M::LANES_STACK_LEN, || Ok(self.implicit(ciphertext)))
    }

    #[inline(always)]
    pub(super) fn explicit(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        let (genuine, secret) = self.open(Backend::current(), (), ciphertext);
        // Explicit rejection makes the verdict public.
        if genuine.declassify() { Ok(secret) } else { Err(Error::Rejected) }
    }

    #[inline(always)]
    pub(super) fn implicit(&self, ciphertext: &[u8]) -> SharedSecret {
        let backend = Backend::current();
        let mut rejection = hash_j(backend, &self.z, ciphertext);
        let (genuine, accepted) = self.open(backend, &mut rejection, ciphertext);

        let mut secret = SharedSecret::ZERO;
        rejection.read(&mut *secret.0);
        genuine.copy_if(&mut secret.0, &accepted.0);
        secret
    }

    /// Verifies the tag, and computes the secret that a right tag gives.
    #[inline(always)]
    fn open(
        &self,
        backend: Backend,
        mut background: impl Job,
        ciphertext: &[u8],
    ) -> (Mask, SharedSecret) {
        let (c, tag) = ciphertext.split_at(size_of::<P::Ciphertext>());

        // m ← K-PKE.Decrypt(c′);  K̄ ‖ k ← G(m ‖ h)
        let (mut m, mut keys) = (Secret::<[u8; 32]>::ZERO, Secret::<[u8; 64]>::ZERO);
        self.secret.decrypt(backend, c, &mut m);
        hash_g(backend, &m, &self.h).read_with_background(&mut background, &mut *keys);
        let (k_bar, k) = halves(&keys);

        // The right tag for a forged ciphertext is a secret too.
        let mut expected = Secret::<Tag>::ZERO;
        *expected = M::tag(backend, k, c);

        let mut secret = SharedSecret::ZERO;
        hash_j(backend, k_bar, tag).read_with_background(background, &mut *secret.0);
        (Mask::equal(&*expected, tag), secret)
    }
}

impl<P: Params, M: Mac> fmt::Debug for DecapsulationKey<P, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("etm::DecapsulationKey(..)")
    }
}
