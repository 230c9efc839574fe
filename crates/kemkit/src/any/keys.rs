//! Keys of any algorithm.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use kemkit_kernels::protect;
use kemkit_kernels::protect::WRAPPER_STACK;
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use super::Algorithm;
use crate::kem::erased::{Ephemeral, Public, Reusable, Target};
use crate::{Error, RandomSource, SharedSecret};

/// A public key that has passed its algorithm's checks. Clones share one copy.
#[derive(Clone)]
pub struct EncapsulationKey {
    algorithm: Algorithm,
    key: Arc<dyn Public>,
    pub(super) prepared: Option<Arc<dyn Target>>,
}

impl EncapsulationKey {
    fn new(algorithm: Algorithm, key: Arc<dyn Public>) -> Self {
        Self { algorithm, key, prepared: None }
    }

    /// Checks and takes the raw bytes of a key.
    pub fn from_bytes(algorithm: Algorithm, bytes: &[u8]) -> Result<Self, Error> {
        Ok(Self::new(algorithm, (algorithm.0.kem.parse)(bytes)?))
    }

    /// The key's algorithm.
    pub fn algorithm(&self) -> Algorithm {
        self.algorithm
    }

    /// The key's raw bytes.
    pub fn as_bytes(&self) -> &[u8] {
        self.key.as_bytes()
    }

    /// SHA-256 of the key's raw bytes.
    pub fn fingerprint(&self) -> [u8; 32] {
        Sha256::digest(self.as_bytes()).into()
    }

    /// The same key, with the work that depends on it alone done ahead of time.
    pub fn prepare(&self) -> Self {
        let prepared = self.prepared.clone().unwrap_or_else(|| self.key.prepare());
        Self { prepared: Some(prepared), ..self.clone() }
    }

    #[cfg(feature = "mkem")]
    pub(crate) fn prepared(&self) -> Option<&dyn Target> {
        self.prepared.as_deref()
    }

    /// Makes a fresh secret, and the ciphertext that carries it to the key's owner.
    #[cfg(feature = "getrandom")]
    pub fn encapsulate(&self) -> Result<(Vec<u8>, SharedSecret), Error> {
        self.encapsulate_with_rng(&mut crate::OsRandom)
    }

    /// Encapsulates with coins from `rng`, drawn in the order of the algorithm's definition.
    pub fn encapsulate_with_rng(
        &self,
        rng: &mut dyn RandomSource,
    ) -> Result<(Vec<u8>, SharedSecret), Error> {
        match &self.prepared {
            Some(prepared) => prepared.encapsulate(rng),
            None => self.key.encapsulate(rng),
        }
    }
}

impl PartialEq for EncapsulationKey {
    fn eq(&self, other: &Self) -> bool {
        self.algorithm == other.algorithm && self.as_bytes() == other.as_bytes()
    }
}

impl Eq for EncapsulationKey {}

/// A long-term private key. Clones share one copy, which is wiped when the last is dropped.
///
/// For a [single-use](Algorithm::is_single_use) algorithm, every constructor returns
/// [`Error::SingleUse`].
#[derive(Clone)]
pub struct DecapsulationKey {
    algorithm: Algorithm,
    key: Arc<dyn Reusable>,
}

impl DecapsulationKey {
    pub(crate) fn new(algorithm: Algorithm, key: Arc<dyn Reusable>) -> Self {
        Self { algorithm, key }
    }

    #[cfg(feature = "mkem")]
    pub(crate) fn erased(&self) -> &dyn Reusable {
        &*self.key
    }

    /// Makes a fresh key.
    #[cfg(feature = "getrandom")]
    pub fn generate(algorithm: Algorithm) -> Result<Self, Error> {
        Self::generate_with_rng(algorithm, &mut crate::OsRandom)
    }

    /// Makes a key whose seed is the next bytes of `rng`.
    pub fn generate_with_rng(
        algorithm: Algorithm,
        rng: &mut dyn RandomSource,
    ) -> Result<Self, Error> {
        let mut seed = Zeroizing::new(alloc::vec![0; algorithm.long_term()?.seed_len]);
        protect!(WRAPPER_STACK, || rng.fill(&mut seed))?;
        Self::from_seed(algorithm, &seed)
    }

    /// Expands a seed.
    pub fn from_seed(algorithm: Algorithm, seed: &[u8]) -> Result<Self, Error> {
        let storage = algorithm.long_term()?;
        if !storage.is_seed_len(seed.len()) {
            return Err(Error::PrivateKeyLength { expected: storage.seed_len, actual: seed.len() });
        }
        Ok(Self::new(algorithm, (storage.from_seed)(seed)?))
    }

    /// Checks and takes a key in its algorithm's expanded form.
    ///
    /// Classic McEliece's lacks the public key, so this repeats key generation. A key file does not.
    pub fn from_expanded(algorithm: Algorithm, bytes: &[u8]) -> Result<Self, Error> {
        Ok(Self::new(algorithm, (algorithm.long_term()?.from_expanded)(bytes)?))
    }

    /// Takes an expanded key with its public key, and checks them without generating either.
    #[cfg(feature = "keyfile")]
    pub(crate) fn from_pair(
        algorithm: Algorithm,
        seed: Option<&[u8]>,
        expanded: &[u8],
        public: &[u8],
    ) -> Option<Result<Self, Error>> {
        let from_pair = algorithm.long_term().ok()?.from_pair?;
        Some(from_pair(seed, expanded, public).map(|key| Self { algorithm, key }))
    }

    /// The key's algorithm.
    pub fn algorithm(&self) -> Algorithm {
        self.algorithm
    }

    /// The seed, unless the key was imported expanded. A multi-recipient key's is followed by the
    /// seed of its matrix, if that is not the default one.
    pub fn seed(&self) -> Option<&[u8]> {
        self.key.seed()
    }

    /// The key in its expanded form, if its algorithm has one.
    pub fn to_expanded(&self) -> Option<Zeroizing<Vec<u8>>> {
        self.key.to_expanded()
    }

    /// The public key.
    pub fn encapsulation_key(&self) -> EncapsulationKey {
        EncapsulationKey::new(self.algorithm, self.key.public())
    }

    /// Recovers the secret in `ciphertext`. Only a malformed one is an error: a wrong length, a padding
    /// bit in Classic McEliece, or a point that is not on a NIST curve. Any other bad ciphertext gives a
    /// secret that nobody else knows.
    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        self.key.decapsulate(ciphertext)
    }

    /// The secret of each ciphertext, or `None` for a malformed one. Only a wrong length is an error.
    ///
    /// This is for kemkit's bindings, and is not part of the stable API.
    #[doc(hidden)]
    #[cfg(feature = "hpke")]
    pub fn decapsulate_batch(
        &self,
        ciphertexts: &[&[u8]],
    ) -> Result<Vec<Option<SharedSecret>>, Error> {
        self.key.decapsulate_batch(ciphertexts)
    }
}

/// A private key for one decapsulation, of any algorithm. It cannot be cloned or exported.
pub struct EphemeralKey {
    pub(super) algorithm: Algorithm,
    pub(super) key: Box<dyn Ephemeral>,
}

impl EphemeralKey {
    /// Makes a fresh key.
    #[cfg(feature = "getrandom")]
    pub fn generate(algorithm: Algorithm) -> Result<Self, Error> {
        Self::generate_with_rng(algorithm, &mut crate::OsRandom)
    }

    /// Makes a key whose seed is the next bytes of `rng`. Replaying them would reuse the key.
    pub fn generate_with_rng(
        algorithm: Algorithm,
        rng: &mut dyn RandomSource,
    ) -> Result<Self, Error> {
        Ok(Self { algorithm, key: (algorithm.0.kem.generate)(rng)? })
    }

    /// The key's algorithm.
    pub fn algorithm(&self) -> Algorithm {
        self.algorithm
    }

    /// The public key.
    pub fn encapsulation_key(&self) -> EncapsulationKey {
        EncapsulationKey::new(self.algorithm, self.key.public())
    }

    /// Recovers the secret in `ciphertext`. For a bad but well-formed one, ML-KEM-EtM returns
    /// [`Error::Rejected`], and the other algorithms a secret that nobody else knows.
    pub fn decapsulate(self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        self.key.decapsulate(ciphertext)
    }

    /// Like [`decapsulate`](Self::decapsulate), but only a malformed ciphertext is an error.
    pub fn decapsulate_implicit(self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        self.key.decapsulate_implicit(ciphertext)
    }
}

impl fmt::Debug for EncapsulationKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("EncapsulationKey").field(&self.algorithm).finish()
    }
}

impl fmt::Debug for DecapsulationKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("DecapsulationKey").field(&self.algorithm).finish()
    }
}

impl fmt::Debug for EphemeralKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("EphemeralKey").field(&self.algorithm).finish()
    }
}
