//! Private keys of any KEM: one for a single decapsulation, and one for many.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::fmt;

use kemkit_kernels::ct::SecretSlice;
use kemkit_kernels::protect;
use kemkit_kernels::protect::WRAPPER_STACK;

use super::{EncapsulationKey, Kem, LongTerm, PrivateKey};
use crate::error::ensure_length;
use crate::{Error, RandomSource, SharedSecret};

/// A private key for one decapsulation, which consumes it. It cannot be cloned or exported, and is wiped
/// on drop.
pub struct EphemeralKey<K: Kem>(pub(crate) Box<PrivateKey<K>>);

impl<K: Kem> EphemeralKey<K> {
    /// Makes a fresh key.
    #[cfg(feature = "getrandom")]
    pub fn generate() -> Result<Self, Error> {
        Self::generate_with_rng(&mut crate::OsRandom)
    }

    /// Makes a key whose seed is the next bytes of `rng`. Replaying them would reuse the key.
    pub fn generate_with_rng(rng: &mut dyn RandomSource) -> Result<Self, Error> {
        PrivateKey::generate(rng).map(Self)
    }

    /// The public key.
    pub fn encapsulation_key(&self) -> EncapsulationKey<K> {
        self.0.encapsulation_key()
    }

    /// Recovers the secret in `ciphertext`. For a bad but well-formed one, ML-KEM-EtM returns
    /// [`Error::Rejected`], and the other KEMs a secret that nobody else knows.
    pub fn decapsulate(self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        self.0.decapsulate(ciphertext)
    }
}

/// A private key for any number of decapsulations. Clones share one copy, which is wiped when the last
/// is dropped.
pub struct DecapsulationKey<K: LongTerm> {
    pub(crate) key: Arc<PrivateKey<K>>,
    seed: SecretSlice<u8>,
}

impl<K: LongTerm> DecapsulationKey<K> {
    /// Makes a fresh key.
    #[cfg(feature = "getrandom")]
    pub fn generate() -> Result<Self, Error> {
        Self::generate_with_rng(&mut crate::OsRandom)
    }

    /// Makes a key whose seed is the next bytes of `rng`.
    pub fn generate_with_rng(rng: &mut dyn RandomSource) -> Result<Self, Error> {
        let mut seed = SecretSlice::zeroed(K::SEED_LEN);
        protect!(WRAPPER_STACK, || rng.fill(&mut seed))?;
        Self::from_seed(&seed)
    }

    /// Expands a seed. That of a transform's key has 32 bytes.
    pub fn from_seed(seed: &[u8]) -> Result<Self, Error> {
        ensure_length!(PrivateKeyLength, seed.len(), K::SEED_LEN);
        // The copy comes first, so that the registers which it passes through are cleared afterwards.
        let seed = SecretSlice::copy_of(seed);
        Ok(Self { key: PrivateKey::derive(&seed)?, seed })
    }

    /// The seed, which is all that needs storing.
    pub fn seed(&self) -> &[u8] {
        &self.seed
    }

    /// The public key.
    pub fn encapsulation_key(&self) -> EncapsulationKey<K> {
        self.key.encapsulation_key()
    }

    /// Recovers the secret in `ciphertext`. A bad but well-formed one gives a secret that nobody else
    /// knows, in the same time as a good one.
    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        self.key.decapsulate(ciphertext)
    }
}

impl<K: LongTerm> Clone for DecapsulationKey<K> {
    fn clone(&self) -> Self {
        protect!(WRAPPER_STACK, || Self { key: self.key.clone(), seed: self.seed.clone() })
    }
}

impl<K: Kem> fmt::Debug for EphemeralKey<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("kem::EphemeralKey(..)")
    }
}

impl<K: LongTerm> fmt::Debug for DecapsulationKey<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("kem::DecapsulationKey(..)")
    }
}
