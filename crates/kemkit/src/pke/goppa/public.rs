//! Public keys and encryption, for every parameter set at once.

use alloc::sync::Arc;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::Secret;
use kemkit_kernels::goppa::{Code, ErrorVector};

use crate::error::ensure_length;
use crate::{Error, RandomSource};

/// An attempt at FixedWeight fails with probability at most 0.71, so a generator that fails this
/// many is broken.
const MAX_ATTEMPTS: usize = 512;

/// The matrix T. Clones share it.
#[derive(Clone)]
pub(crate) struct PublicKey {
    pub code: &'static Code,
    pub(super) matrix: Arc<[u8]>,
}

impl PublicKey {
    pub fn from_bytes(code: &'static Code, bytes: &[u8]) -> Result<Self, Error> {
        ensure_length!(PublicKeyLength, bytes.len(), code.public_len());
        if !code.is_public_key_padded(bytes) {
            return Err(Error::PublicKeyPadding);
        }
        Ok(Self { code, matrix: bytes.into() })
    }

    /// Samples a message `e`, and writes its syndrome.
    pub fn encrypt(
        &self,
        rng: &mut dyn RandomSource,
        e: &mut ErrorVector,
        syndrome: &mut [u8],
    ) -> Result<(), Error> {
        let backend = Backend::current();
        self.fixed_weight(backend, rng, e)?;
        backend.goppa_encode(self.code, &self.matrix, e, syndrome);
        Ok(())
    }

    /// FixedWeight, with one request to `rng` for each attempt.
    pub fn fixed_weight(
        &self,
        backend: Backend,
        rng: &mut dyn RandomSource,
        e: &mut ErrorVector,
    ) -> Result<(), Error> {
        let mut coins = Secret::<[u8; 512]>::ZERO;
        let coins = &mut coins[..self.code.error_coins_len()];
        for _ in 0..MAX_ATTEMPTS {
            rng.fill(coins)?;
            if backend.fixed_weight(self.code, coins, e) {
                return Ok(());
            }
        }
        Err(Error::Randomness)
    }
}

impl AsRef<[u8]> for PublicKey {
    fn as_ref(&self) -> &[u8] {
        &self.matrix
    }
}
