//! Private keys: ML-KEM.KeyGen and ML-KEM.Decaps.

use core::fmt;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Mask, Secret, Zeroed};
use kemkit_kernels::keccak::{Background, Hash};
use kemkit_kernels::lattice::NoiseSampler;
use zeroize::Zeroizing;

use super::EncapsulationKey;
use crate::error::ensure_length;
use crate::kpke::{
    self, DecryptionKey, EncodedKey, ExpandedKey, Params, hash_g, hash_j, start_noise,
};
use crate::random::draw;
use crate::secret::halves;
use crate::{Error, RandomSource, SharedSecret};

/// A private key, held expanded. It is wiped on drop and hidden from `Debug`.
#[derive(Clone)]
pub struct DecapsulationKey<P: Params> {
    pub(crate) secret: DecryptionKey<P>,
    pub(crate) expanded: ExpandedKey<P>,
    public: EncapsulationKey<P>,
    /// d ‖ z. Of a key that was imported expanded, only z is known.
    seed: Secret<[u8; 64]>,
    has_seed: bool,
}

impl<P: Params> DecapsulationKey<P> {
    pub(crate) const ZERO: Self = Self {
        secret: DecryptionKey::ZERO,
        expanded: ExpandedKey::ZERO,
        public: EncapsulationKey(EncodedKey::ZERO),
        seed: Secret::ZERO,
        has_seed: false,
    };

    /// Makes a fresh key.
    #[cfg(feature = "getrandom")]
    #[inline]
    pub fn generate() -> Result<Self, Error> {
        Self::generate_with_rng(&mut crate::OsRandom)
    }

    /// Makes a key from the 64 bytes d ‖ z from `rng`.
    #[inline]
    pub fn generate_with_rng(rng: &mut dyn RandomSource) -> Result<Self, Error> {
        Self::from_seed(&*draw::<64>(rng)?)
    }

    /// Expands the 64-byte seed d ‖ z (algorithm 16).
    pub fn from_seed(seed: &[u8]) -> Result<Self, Error> {
        ensure_length!(PrivateKeyLength, seed.len(), 64);
        let mut key = Self::ZERO;
        key.fill(Backend::current(), &seed.as_chunks().0[0]);
        Ok(key)
    }

    /// Algorithm 16, in place.
    #[inline]
    pub(crate) fn fill(&mut self, backend: Backend, seed: &[u8; 64]) {
        self.expanded.h = kpke::hash_around::<P>(backend, seed, |rho_sigma, h| {
            self.start(backend, seed, rho_sigma, h)
        });
    }

    /// Algorithm 16 between its two hashes, G(d ‖ k) and H(ek).
    #[inline]
    pub(super) fn start<'a>(
        &'a mut self,
        backend: Backend,
        seed: &[u8; 64],
        rho_sigma: &[u8; 64],
        h: &mut Hash<'a>,
    ) {
        (*self.seed, self.has_seed) = (*seed, true);
        let Self { secret, expanded, public, .. } = self;
        kpke::generate(backend, rho_sigma, &mut expanded.pke, secret, &mut public.0, h);
    }

    /// Reads FIPS 203's expanded form, dk_PKE ‖ ek ‖ H(ek) ‖ z.
    ///
    /// Makes the hash check of section 7.3, the modulus check, and a pairwise check.
    pub fn from_expanded(bytes: &[u8]) -> Result<Self, Error> {
        ensure_length!(PrivateKeyLength, bytes.len(), size_of::<P::ExpandedKey>());
        let (backend, mut key) = (Backend::current(), Self::ZERO);
        key.decode(backend, bytes)?;
        key.check_pairwise(backend)?;
        Ok(key)
    }

    // Not inlined, like the next: beside the key, their frames together would overflow 64 KiB.
    #[inline(never)]
    fn decode(&mut self, backend: Backend, bytes: &[u8]) -> Result<(), Error> {
        let (s, rest) = bytes.split_at(384 * P::K);
        let (ek, rest) = rest.split_at(384 * P::K + 32);
        let (h, z) = rest.split_at(32);

        self.public = EncapsulationKey::from_bytes(ek)?;
        self.expanded.expand(backend, &self.public.0);
        if self.expanded.h != h {
            return Err(Error::HashCheck);
        }
        self.secret.decode(backend, s);
        self.seed[32..].copy_from_slice(z);
        Ok(())
    }

    #[inline(never)]
    fn check_pairwise(&self, backend: Backend) -> Result<(), Error> {
        let m = &self.expanded.h; // Any message will do.
        let (mut c, mut decrypted) = (P::Ciphertext::ZERO, Secret::<[u8; 32]>::ZERO);
        let mut noise = NoiseSampler::new(backend);
        backend.run(start_noise::<P>(&mut noise, m));
        self.expanded.pke.encrypt(backend, m, &noise, c.as_mut());
        self.secret.decrypt(backend, c.as_ref(), &mut decrypted);
        // Whether a key is accepted is public.
        if Mask::equal(m, &*decrypted).declassify() { Ok(()) } else { Err(Error::PairwiseCheck) }
    }

    /// The seed d ‖ z, which is all that needs storing. A key that was imported expanded has none.
    pub fn seed(&self) -> Option<&[u8]> {
        self.has_seed.then_some(&*self.seed)
    }

    /// The key in FIPS 203's expanded form.
    pub fn to_expanded(&self) -> Zeroizing<P::ExpandedKey> {
        let mut bytes = Zeroizing::new(P::ExpandedKey::ZERO);
        let (s, rest) = (*bytes).as_mut().split_at_mut(384 * P::K);
        let (ek, rest) = rest.split_at_mut(384 * P::K + 32);
        let (h, z) = rest.split_at_mut(32);
        self.secret.encode(Backend::current(), s);
        ek.copy_from_slice(self.public.as_bytes());
        h.copy_from_slice(&self.expanded.h);
        z.copy_from_slice(self.z());
        bytes
    }

    /// The public key.
    #[inline]
    pub fn encapsulation_key(&self) -> &EncapsulationKey<P> {
        &self.public
    }

    /// Recovers the secret in `ciphertext` (algorithm 18).
    ///
    /// Only a wrong length is an error. Any other bad ciphertext gives a secret that nobody else
    /// knows, in the same time as a good one.
    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        ensure_length!(CiphertextLength, ciphertext.len(), size_of::<P::Ciphertext>());
        let backend = Backend::current();

        // 7: K̄ ← J(z ‖ c), the longest chain, keeps a lane through all the other hashing.
        let mut j = hash_j(backend, self.z(), ciphertext);

        // 5, 6: m′ ← K-PKE.Decrypt(c);  (K′, r′) ← G(m′ ‖ h)
        let (mut m, mut k_r) = (Secret::<[u8; 32]>::ZERO, Secret::<[u8; 64]>::ZERO);
        self.secret.decrypt(backend, ciphertext, &mut m);
        hash_g(backend, &m, &self.expanded.h).read_with_background(&mut j, &mut *k_r);

        // 8: c′ ← K-PKE.Encrypt(ek, m′, r′)
        let mut noise = NoiseSampler::new(backend);
        backend.run_sequential((Background(&mut j), start_noise::<P>(&mut noise, halves(&k_r).1)));
        let genuine = self.reencrypts_to(backend, &m, &noise, ciphertext);

        // 9–12: K′ if c = c′, and K̄ otherwise.
        let mut secret = SharedSecret::ZERO;
        j.read(&mut *secret.0);
        genuine.copy_if(&mut secret.0, halves(&k_r).0);
        Ok(secret)
    }

    /// Algorithm 18, lines 8 and 9: whether K-PKE.Encrypt(ek, m′, r′) is `ciphertext`.
    #[inline]
    pub(super) fn reencrypts_to(
        &self,
        backend: Backend,
        m: &[u8; 32],
        noise: &NoiseSampler,
        ciphertext: &[u8],
    ) -> Mask {
        let mut again = Secret::<P::Ciphertext>::ZERO;
        self.expanded.pke.encrypt(backend, m, noise, again.as_mut());
        Mask::equal(ciphertext, again.as_ref())
    }

    #[inline]
    pub(super) fn z(&self) -> &[u8; 32] {
        halves(&self.seed).1
    }
}

impl<P: Params> fmt::Debug for DecapsulationKey<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("mlkem::DecapsulationKey(..)")
    }
}
