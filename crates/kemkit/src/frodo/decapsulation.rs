//! Private keys: FrodoKEM.KeyGen and FrodoKEM.Decaps.

use alloc::vec;
use alloc::vec::Vec;
use core::fmt;

use kemkit_kernels::ct::{Mask, Secret, SecretSlice, declassify};
use kemkit_kernels::keccak::{Background, Hash};
use kemkit_kernels::protect::WRAPPER_STACK;
use kemkit_kernels::{Backend, protect};
use zeroize::Zeroizing;

use super::encapsulation::{EncapsulationKey, PreparedKey, finish};
use crate::error::ensure_length;
use crate::pke::frodo::DecryptionKey;
use crate::pke::frodo::params::{MAX_SECRET_LEN, Params, SEED_A_LEN, STACK_LEN};
use crate::{Error, RandomSource, SharedSecret};

/// Room for s ‖ seed_SE ‖ z.
type Seed = Secret<[u8; 3 * MAX_SECRET_LEN + SEED_A_LEN]>;

/// A private key, held expanded. It is wiped on drop and hidden from `Debug`.
pub struct DecapsulationKey<P: Params> {
    secret: DecryptionKey,
    prepared: PreparedKey<P>,
    /// Of a key that was imported expanded, only s is known.
    seed: Seed,
    has_seed: bool,
}

impl<P: Params> DecapsulationKey<P> {
    /// Makes a fresh key.
    #[cfg(feature = "getrandom")]
    pub fn generate() -> Result<Self, Error> {
        Self::generate_with_rng(&mut crate::OsRandom)
    }

    /// Makes a key whose [seed](Self::from_seed) is the next bytes of `rng`.
    pub fn generate_with_rng(rng: &mut dyn RandomSource) -> Result<Self, Error> {
        protect!(STACK_LEN, || {
            let mut seed = Seed::ZERO;
            let seed = &mut seed[..P::SET.seed_len()];
            rng.fill(seed)?;
            Self::keygen(seed)
        })
    }

    /// Expands the seed s ‖ seed_SE ‖ z, of 64, 88 or 112 bytes.
    pub fn from_seed(seed: &[u8]) -> Result<Self, Error> {
        ensure_length!(PrivateKeyLength, seed.len(), P::SET.seed_len());
        protect!(STACK_LEN, || Self::keygen(seed))
    }

    /// FrodoKEM.KeyGen.
    #[inline(never)]
    pub(super) fn keygen(seed: &[u8]) -> Result<Self, Error> {
        let (set, backend) = (P::SET, Backend::current());
        let (seed_se, z) = seed[set.secret_len()..].split_at(set.seed_se_len());
        let mut seed_a = [0; SEED_A_LEN];
        Hash::of(backend, set.shake, z, &[]).read(&mut seed_a);
        declassify(&mut seed_a); // It starts the public key.

        let (mut public, mut pkh) = (vec![0; set.public_len()], [0; MAX_SECRET_LEN]);
        let mut hash = Hash::new(backend, set.shake);
        let s = DecryptionKey::generate(set, backend, &seed_a, seed_se, &mut public, &mut hash);
        hash.read(&mut pkh);
        // The public key, and its hash.
        declassify(&mut public);
        declassify(&mut pkh);
        Ok(Self::new(s, PreparedKey::new(EncapsulationKey::from_bytes(&public)?, pkh), seed))
    }

    /// Reads the specification's private key, s ‖ pk ‖ Sᵀ ‖ pkh.
    ///
    /// Checks the hash, and that S and B − A·S are within the bound of the noise. That takes about
    /// as long as generating a key.
    pub fn from_expanded(bytes: &[u8]) -> Result<Self, Error> {
        ensure_length!(PrivateKeyLength, bytes.len(), P::SET.expanded_len());
        protect!(STACK_LEN, || Self::import(bytes))
    }

    #[inline(never)]
    pub(super) fn import(bytes: &[u8]) -> Result<Self, Error> {
        let set = P::SET;
        let (s, rest) = bytes.split_at(set.secret_len());
        let (public, rest) = rest.split_at(set.public_len());
        let (matrix, pkh) = rest.split_at(16 * set.n);

        let prepared = EncapsulationKey::from_bytes(public)?.prepare();
        if prepared.pkh() != pkh {
            return Err(Error::HashCheck);
        }
        let secret = DecryptionKey::parse(set, Backend::current(), matrix, public);
        Ok(Self::new(secret.ok_or(Error::PairwiseCheck)?, prepared, s))
    }

    /// `seed` is the whole of it, or only s.
    fn new(secret: DecryptionKey, prepared: PreparedKey<P>, seed: &[u8]) -> Self {
        let has_seed = seed.len() == P::SET.seed_len();
        let mut key = Self { secret, prepared, seed: Seed::ZERO, has_seed };
        key.seed[..seed.len()].copy_from_slice(seed);
        key
    }

    /// The seed, which is all that needs storing. A key that was imported expanded has none.
    pub fn seed(&self) -> Option<&[u8]> {
        self.has_seed.then_some(&self.seed[..P::SET.seed_len()])
    }

    /// The key as the specification encodes it.
    pub fn to_expanded(&self) -> Zeroizing<Vec<u8>> {
        let mut bytes = Zeroizing::new(Vec::with_capacity(P::SET.expanded_len()));
        protect!(WRAPPER_STACK, || {
            bytes.extend(self.s());
            bytes.extend(self.encapsulation_key().as_bytes());
            self.secret.write(&mut bytes);
            bytes.extend(self.prepared.pkh());
        });
        bytes
    }

    /// The public key.
    pub fn encapsulation_key(&self) -> &EncapsulationKey<P> {
        &self.prepared.public
    }

    /// Recovers the secret in `ciphertext`.
    ///
    /// Only a wrong length is an error. Any other bad ciphertext gives a secret that nobody else
    /// knows, in the same time as a good one.
    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        ensure_length!(CiphertextLength, ciphertext.len(), P::SET.ciphertext_len());
        protect!(STACK_LEN, || Ok(self.decaps(ciphertext)))
    }

    /// FrodoKEM.Decaps.
    #[inline(never)]
    pub(super) fn decaps(&self, ciphertext: &[u8]) -> SharedSecret {
        let (set, backend) = (P::SET, Backend::current());
        let (c1, rest) = ciphertext.split_at(set.packed_len(set.n));
        let (c2, salt) = rest.split_at(set.packed_len(8));

        let mut u = Secret::<[u8; MAX_SECRET_LEN]>::ZERO;
        let u = &mut u[..set.secret_len()];
        self.secret.receive(backend, c1).decrypt(c2, u);

        // The ciphertext comes before k in the last hash, so it is absorbed in parallel with the noise.
        let mut hash = Hash::new(backend, set.shake);
        let background = &mut Background(hash.absorb(ciphertext));
        let mut again = SecretSlice::zeroed(ciphertext.len());
        let k = self.prepared.encrypt(backend, u, salt, &mut again, background);

        let mut chosen = SharedSecret::new(self.s());
        Mask::equal(ciphertext, &again).copy_if(&mut chosen.0, &k.0);
        finish(&mut hash, &chosen)
    }

    /// What stands in for k when a ciphertext is rejected.
    fn s(&self) -> &[u8] {
        &self.seed[..P::SET.secret_len()]
    }
}

impl<P: Clone + Params> Clone for DecapsulationKey<P> {
    fn clone(&self) -> Self {
        protect!(WRAPPER_STACK, || Self {
            secret: self.secret.clone(),
            prepared: self.prepared.clone(),
            seed: self.seed.clone(),
            has_seed: self.has_seed,
        })
    }
}

impl<P: Params> fmt::Debug for DecapsulationKey<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("frodo::DecapsulationKey(..)")
    }
}
