//! At run time, what the compiler enforces for an `EphemeralKey`.

use std::sync::{Mutex, PoisonError};

use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey, EphemeralKey};
use kemkit::{Error, RandomSource, SharedSecret};

use crate::process::Process;

/// A private key of any algorithm. One of ML-KEM-EtM decapsulates once, in the process that made it.
pub struct PrivateKey(Kind);

enum Kind {
    LongTerm(DecapsulationKey),
    SingleUse {
        unspent: Mutex<Option<EphemeralKey>>,
        /// A fork copies the key, and each copy could decapsulate once.
        owner: Process,
        /// Kept apart, so that it outlives the decapsulation.
        public: EncapsulationKey,
    },
}

/// Why a single-use key does not decapsulate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// It already has.
    Spent,
    /// Another process made it.
    Forked,
}

impl From<DecapsulationKey> for PrivateKey {
    fn from(key: DecapsulationKey) -> Self {
        Self(Kind::LongTerm(key))
    }
}

impl From<EphemeralKey> for PrivateKey {
    fn from(key: EphemeralKey) -> Self {
        let (public, owner) = (key.encapsulation_key(), Process::current());
        Self(Kind::SingleUse { unspent: Mutex::new(Some(key)), owner, public })
    }
}

impl PrivateKey {
    /// Makes a fresh key.
    pub fn generate(algorithm: Algorithm, rng: &mut dyn RandomSource) -> Result<Self, Error> {
        if algorithm.is_single_use() {
            EphemeralKey::generate_with_rng(algorithm, rng).map(Self::from)
        } else {
            DecapsulationKey::generate_with_rng(algorithm, rng).map(Self::from)
        }
    }

    /// The key's algorithm.
    pub fn algorithm(&self) -> Algorithm {
        match &self.0 {
            Kind::LongTerm(key) => key.algorithm(),
            Kind::SingleUse { public, .. } => public.algorithm(),
        }
    }

    /// The public key, which a spent key still has.
    pub fn public(&self) -> EncapsulationKey {
        match &self.0 {
            Kind::LongTerm(key) => key.encapsulation_key(),
            Kind::SingleUse { public, .. } => public.clone(),
        }
    }

    /// The key, if it may be reused and exported.
    pub fn long_term(&self) -> Result<&DecapsulationKey, Error> {
        match &self.0 {
            Kind::LongTerm(key) => Ok(key),
            Kind::SingleUse { .. } => Err(Error::SingleUse),
        }
    }

    /// Decapsulates. That spends a single-use key whatever the verdict, unless the length is wrong,
    /// which tells nothing about the key.
    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<Result<SharedSecret, Error>, Refusal> {
        let (expected, actual) = (self.algorithm().ciphertext_len(), ciphertext.len());
        match &self.0 {
            Kind::LongTerm(key) => Ok(key.decapsulate(ciphertext)),
            _ if actual != expected => Ok(Err(Error::CiphertextLength { expected, actual })),
            // This comes first, because a child may inherit the lock held.
            Kind::SingleUse { owner, .. } if !owner.is_current() => Err(Refusal::Forked),
            Kind::SingleUse { unspent, .. } => {
                let key = unspent.lock().unwrap_or_else(PoisonError::into_inner).take();
                Ok(key.ok_or(Refusal::Spent)?.decapsulate(ciphertext))
            }
        }
    }
}
