//! Public keys of any KEM.

use alloc::vec::Vec;
use core::fmt;

use kemkit_kernels::protect;

use super::Kem;
use crate::error::ensure_length;
use crate::{Error, RandomSource, SharedSecret};

/// `vec![0; len]` would call `calloc`, which in glibc bypasses the thread's cache of small blocks. That costs
/// 2% of the fastest encapsulation.
#[inline]
fn zeros(len: usize) -> Vec<u8> {
    let mut bytes = core::hint::black_box(Vec::with_capacity(len));
    bytes.resize(len, 0);
    bytes
}

/// A public key that has passed its KEM's checks.
pub struct EncapsulationKey<K: Kem>(pub(crate) K::Public);

impl<K: Kem> EncapsulationKey<K> {
    /// Checks and takes the bytes of a key.
    #[inline]
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        ensure_length!(PublicKeyLength, bytes.len(), K::PUBLIC_KEY_LEN);
        K::parse(bytes).map(Self)
    }

    /// The key's bytes.
    pub fn as_bytes(&self) -> &[u8] {
        K::encoding(&self.0)
    }

    /// Does the work that depends on the key alone ahead of time.
    #[inline]
    pub fn prepare(&self) -> PreparedKey<K> {
        PreparedKey(K::prepare(&self.0))
    }

    /// Makes a fresh secret, and the ciphertext that carries it to the key's owner.
    #[cfg(feature = "getrandom")]
    pub fn encapsulate(&self) -> Result<(Vec<u8>, SharedSecret), Error> {
        self.encapsulate_with_rng(&mut crate::OsRandom)
    }

    /// Encapsulates with coins from `rng`, drawn in the order of the KEM's definition.
    pub fn encapsulate_with_rng(
        &self,
        rng: &mut dyn RandomSource,
    ) -> Result<(Vec<u8>, SharedSecret), Error> {
        let mut ciphertext = zeros(K::CIPHERTEXT_LEN);
        protect!(K::STACK.encapsulate, || {
            let secret = K::encapsulate(&self.0, rng, &mut ciphertext)?;
            Ok((ciphertext, secret))
        })
    }
}

/// A public key for encapsulating to many times.
pub struct PreparedKey<K: Kem>(pub(crate) K::Prepared);

impl<K: Kem> PreparedKey<K> {
    /// Makes a fresh secret, and the ciphertext that carries it to the key's owner.
    #[cfg(feature = "getrandom")]
    pub fn encapsulate(&self) -> Result<(Vec<u8>, SharedSecret), Error> {
        self.encapsulate_with_rng(&mut crate::OsRandom)
    }

    /// Encapsulates with coins from `rng`, drawn in the order of the KEM's definition.
    pub fn encapsulate_with_rng(
        &self,
        rng: &mut dyn RandomSource,
    ) -> Result<(Vec<u8>, SharedSecret), Error> {
        let mut ciphertext = zeros(K::CIPHERTEXT_LEN);
        protect!(K::STACK.encapsulate, || {
            let secret = K::encapsulate_prepared(&self.0, rng, &mut ciphertext)?;
            Ok((ciphertext, secret))
        })
    }
}

impl<K: Kem> Clone for EncapsulationKey<K> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<K: Kem> PartialEq for EncapsulationKey<K> {
    fn eq(&self, other: &Self) -> bool {
        self.as_bytes() == other.as_bytes()
    }
}

impl<K: Kem> Eq for EncapsulationKey<K> {}

impl<K: Kem> fmt::Debug for EncapsulationKey<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("kem::EncapsulationKey(..)")
    }
}

impl<K: Kem> fmt::Debug for PreparedKey<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("kem::PreparedKey(..)")
    }
}
