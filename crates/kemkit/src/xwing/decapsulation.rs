//! Private keys, and the draft's GenerateKeyPair and Decapsulate.

use core::fmt;

use kemkit_kernels::{protect, protect_in_place};

use super::encapsulation::{CIPHERTEXT_LEN, EncapsulationKey, Lattice, STACK};
use crate::error::ensure_length;
use crate::kem::Operations;
use crate::mlkem::{self, MlKem768};
use crate::random::draw;
use crate::transform::hybrid::standard::XWing;
use crate::transform::hybrid::{PrivateKey, SEED_LEN};
use crate::{Error, RandomSource, SharedSecret};

/// A private key, held expanded. It is wiped on drop and hidden from `Debug`.
///
/// The draft forbids exporting the expanded form, so there is only the seed to store.
pub struct DecapsulationKey {
    pub(crate) private: PrivateKey<mlkem::DecapsulationKey<MlKem768>>,
    pub(super) public: EncapsulationKey,
}

impl DecapsulationKey {
    pub(super) const BLANK: Self =
        Self { private: PrivateKey::EMPTY, public: EncapsulationKey::ZERO };

    /// Makes a fresh key.
    #[cfg(feature = "getrandom")]
    pub fn generate() -> Result<Self, Error> {
        Self::generate_with_rng(&mut crate::OsRandom)
    }

    /// Makes a key from a 32-byte seed from `rng`.
    pub fn generate_with_rng(rng: &mut dyn RandomSource) -> Result<Self, Error> {
        protect_in_place!(STACK.derive, Self::BLANK, |key| key.expand(&*draw::<SEED_LEN>(rng)?))
    }

    /// Expands a 32-byte seed.
    pub fn from_seed(seed: &[u8]) -> Result<Self, Error> {
        ensure_length!(PrivateKeyLength, seed.len(), SEED_LEN);
        protect_in_place!(STACK.derive, Self::BLANK, |key| key.expand(seed))
    }

    #[inline(always)]
    fn expand(&mut self, seed: &[u8]) -> Result<(), Error> {
        self.private.derive::<XWing>(seed, &mut self.public.bytes[Lattice::PUBLIC_KEY_LEN..])?;
        self.copy_lattice_key();
        Ok(())
    }

    /// Completes the public key with ML-KEM's, from the private key.
    #[inline(always)]
    pub(super) fn copy_lattice_key(&mut self) {
        let lattice = self.private.kem.get().encapsulation_key();
        self.public.lattice.clone_from(lattice);
        self.public.bytes[..Lattice::PUBLIC_KEY_LEN].copy_from_slice(lattice.as_bytes());
    }

    /// The seed, which is all that needs storing. Every X-Wing key has one.
    pub fn seed(&self) -> Option<&[u8]> {
        Some(&*self.private.seed)
    }

    /// The public key.
    pub fn encapsulation_key(&self) -> &EncapsulationKey {
        &self.public
    }

    /// Recovers the secret in `ciphertext`. Only a wrong length is an error.
    pub fn decapsulate(&self, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        ensure_length!(CiphertextLength, ciphertext.len(), CIPHERTEXT_LEN);
        protect!(STACK.decapsulate, || self
            .private
            .decapsulate::<XWing>(self.public.encoded(), ciphertext))
    }
}

impl Clone for DecapsulationKey {
    fn clone(&self) -> Self {
        // A field's own `clone` may build its result on the stack, and so may that of a field of it.
        protect!(2 * size_of::<Self>(), || Self {
            private: self.private.clone(),
            public: self.public.clone()
        })
    }
}

impl fmt::Debug for DecapsulationKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("xwing::DecapsulationKey(..)")
    }
}
