//! Private keys: ML-KEM.KeyGen and ML-KEM.Decaps.

use core::fmt;

use kemkit_kernels::ct::{Mask, Secret, Zeroed};
use kemkit_kernels::keccak::{Background, Hash};
use kemkit_kernels::lattice::NoiseSampler;
use kemkit_kernels::protect::KERNEL_STACK;
use kemkit_kernels::{Backend, protect, protect_in_place};
use zeroize::Zeroizing;

use super::EncapsulationKey;
use crate::error::ensure_length;
use crate::pke::kpke::{
    self, DecryptionKey, EncodedKey, ExpandedKey, H, Pace, Params, hash_g, hash_j, start_noise,
};
use crate::random::draw;
use crate::secret::halves;
use crate::{Error, RandomSource, SharedSecret};

/// A private key, held expanded. It is wiped on drop and hidden from `Debug`.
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
    pub fn generate_with_rng(rng: &mut dyn RandomSource) -> Result<Self, Error> {
        protect_in_place!(KERNEL_STACK, Self::ZERO, |key| {
            key.keygen(&*draw(rng)?);
            Ok(())
        })
    }

    /// Expands the 64-byte seed d ‖ z (algorithm 16).
    pub fn from_seed(seed: &[u8]) -> Result<Self, Error> {
        ensure_length!(PrivateKeyLength, seed.len(), 64);
        protect_in_place!(KERNEL_STACK, Self::ZERO, |key| {
            key.keygen(&seed.as_chunks().0[0]);
            Ok(())
        })
    }

    /// Algorithm 16, in place.
    #[inline(always)]
    pub(super) fn keygen(&mut self, seed: &[u8; 64]) {
        let backend = Backend::current();
        let rho_sigma = kpke::expand_seed::<P>(backend, seed);
        let mut digest = [0; 32];
        {
            let mut h = Hash::new(backend, H);
            self.keygen_between_hashes(backend, seed, &rho_sigma, &mut h, Pace::Segment);
            h.read(&mut digest);
        }
        self.expanded.h = digest;
    }

    /// The part of algorithm 16 between its two hashes, G(d ‖ k) and H(ek). A batch runs those for
    /// several keys side by side.
    #[inline(always)]
    pub(super) fn keygen_between_hashes<'a>(
        &'a mut self,
        backend: Backend,
        seed: &[u8; 64],
        rho_sigma: &[u8; 64],
        h: &mut Hash<'a>,
        pace: Pace,
    ) {
        (*self.seed, self.has_seed) = (*seed, true);
        let Self { secret, expanded, public, .. } = self;
        kpke::generate(backend, rho_sigma, &mut expanded.pke, secret, &mut public.0, h, pace);
    }

    /// Reads FIPS 203's expanded form, dk_PKE ‖ ek ‖ H(ek) ‖ z.
    ///
    /// Makes the hash check of section 7.3, the modulus check, and a pairwise check.
    pub fn from_expanded(bytes: &[u8]) -> Result<Self, Error> {
        ensure_length!(PrivateKeyLength, bytes.len(), size_of::<P::ExpandedKey>());
        protect_in_place!(KERNEL_STACK, Self::ZERO, |key| key.import(bytes))
    }

    /// Checks and takes an expanded key of the right length, in place.
    #[inline(always)]
    pub(super) fn import(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let backend = Backend::current();
        // Each step gets a frame of its own, because together with the key they would not fit in 64 KiB.
        protect!(KERNEL_STACK, || self.decode(backend, bytes))?;
        protect!(KERNEL_STACK, || self.check_pairwise(backend))
    }

    #[inline(always)]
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

    #[inline(always)]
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
        protect!(KERNEL_STACK, || {
            let mut bytes = Zeroizing::new(P::ExpandedKey::ZERO);
            self.export((*bytes).as_mut());
            bytes
        })
    }

    #[inline(always)]
    pub(super) fn export(&self, bytes: &mut [u8]) {
        let (s, rest) = bytes.split_at_mut(384 * P::K);
        let (ek, rest) = rest.split_at_mut(384 * P::K + 32);
        let (h, z) = rest.split_at_mut(32);
        self.secret.encode(Backend::current(), s);
        ek.copy_from_slice(self.public.as_bytes());
        h.copy_from_slice(&self.expanded.h);
        z.copy_from_slice(self.z());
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
        protect!(KERNEL_STACK, || Ok(self.decaps(ciphertext)))
    }

    /// Algorithm 18.
    #[inline(always)]
    pub(super) fn decaps(&self, ciphertext: &[u8]) -> SharedSecret {
        let backend = Backend::current();

        // 7: K̄ ← J(z ‖ c). It is the longest sequential hash, so it starts first, and then shares each
        // permutation with the other hashes.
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
        secret
    }

    /// Algorithm 18, lines 8 and 9: whether K-PKE.Encrypt(ek, m′, r′) is `ciphertext`.
    #[inline(always)]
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

impl<P: Clone + Params> Clone for DecapsulationKey<P> {
    fn clone(&self) -> Self {
        // A field's own `clone` may build its result on the stack.
        protect!(KERNEL_STACK + size_of::<Self>(), || Self {
            secret: self.secret.clone(),
            expanded: self.expanded.clone(),
            public: self.public.clone(),
            seed: self.seed.clone(),
            has_seed: self.has_seed,
        })
    }
}

impl<P: Params> fmt::Debug for DecapsulationKey<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("mlkem::DecapsulationKey(..)")
    }
}
