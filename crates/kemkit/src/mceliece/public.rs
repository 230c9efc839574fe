//! Public keys and encapsulation, for every set and MAC at once.

use alloc::sync::Arc;
use alloc::vec::Vec;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Secret, declassify};
use kemkit_kernels::goppa::ErrorVector;
use kemkit_kernels::keccak::{Function, Hash};

use super::Scheme;
use crate::error::ensure_length;
use crate::kpke::hash_j;
use crate::secret::halves;
use crate::{Error, RandomSource, SharedSecret};

/// An attempt at FixedWeight fails with probability at most 0.71, so a generator that fails this
/// many is broken.
const MAX_ATTEMPTS: usize = 512;

/// The matrix T. Clones share it.
#[derive(Clone)]
pub(crate) struct PublicKey {
    pub(super) scheme: Scheme,
    pub(super) matrix: Arc<[u8]>,
    /// SHA3-256 of the matrix. The plain KEM has no use for it, and leaves it zero.
    pub(super) h: [u8; 32],
}

impl PublicKey {
    pub fn from_bytes(scheme: Scheme, bytes: &[u8]) -> Result<Self, Error> {
        ensure_length!(PublicKeyLength, bytes.len(), scheme.public_len());
        if !scheme.code.is_public_key_padded(bytes) {
            return Err(Error::PublicKeyPadding);
        }
        Ok(Self::new(scheme, bytes.into()))
    }

    pub(super) fn new(scheme: Scheme, matrix: Arc<[u8]>) -> Self {
        let mut h = [0; 32];
        if scheme.mac.is_some() {
            Hash::of(Backend::current(), Function::SHA3_256, &[], &matrix).read(&mut h);
        }
        Self { scheme, matrix, h }
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.matrix
    }

    /// Fills `ciphertext`, which must be [`Scheme::ciphertext_len`] bytes long.
    pub fn encapsulate(
        &self,
        rng: &mut dyn RandomSource,
        ciphertext: &mut [u8],
    ) -> Result<SharedSecret, Error> {
        let (backend, code) = (Backend::current(), self.scheme.code);
        let mut e = Secret::<ErrorVector>::ZERO;
        self.fixed_weight(backend, rng, &mut e)?;
        let (syndrome, tag) = ciphertext.split_at_mut(code.syndrome_len());
        backend.goppa_encode(code, &self.matrix, &e, syndrome);

        let e = &e[..code.error_len()];
        let secret = match self.scheme.mac {
            None => session_key(backend, &[1], e, syndrome),
            Some(mac) => {
                let mut keys = Secret::<[u8; 64]>::ZERO;
                etm_keys(backend, e, &self.h, &mut keys);
                let (k_bar, k) = halves(&keys);
                tag.copy_from_slice(&mac(backend, k, syndrome));
                etm_session_key(backend, k_bar, ciphertext)
            }
        };
        declassify(ciphertext); // It is about to be sent.
        Ok(secret)
    }

    pub fn encapsulate_to_vec(
        &self,
        rng: &mut dyn RandomSource,
    ) -> Result<(Vec<u8>, SharedSecret), Error> {
        let mut ciphertext = alloc::vec![0; self.scheme.ciphertext_len()];
        let secret = self.encapsulate(rng, &mut ciphertext)?;
        Ok((ciphertext, secret))
    }

    /// FixedWeight, with one request to `rng` for each attempt.
    pub(super) fn fixed_weight(
        &self,
        backend: Backend,
        rng: &mut dyn RandomSource,
        e: &mut ErrorVector,
    ) -> Result<(), Error> {
        let mut coins = Secret::<[u8; 512]>::ZERO;
        let coins = &mut coins[..self.scheme.code.error_coins_len()];
        for _ in 0..MAX_ATTEMPTS {
            rng.fill(coins)?;
            if backend.fixed_weight(self.scheme.code, coins, e) {
                return Ok(());
            }
        }
        Err(Error::Randomness)
    }
}

/// Classic McEliece's K = SHAKE256(b ‖ e ‖ C).
pub(super) fn session_key(backend: Backend, b: &[u8; 1], e: &[u8], c: &[u8]) -> SharedSecret {
    let mut secret = SharedSecret::ZERO;
    Hash::new(backend, Function::SHAKE256).absorb(b).absorb(e).absorb(c).read(&mut *secret.0);
    secret
}

/// K̄ ‖ k = SHAKE256(e ‖ h)
pub(super) fn etm_keys(backend: Backend, e: &[u8], h: &[u8], keys: &mut [u8; 64]) {
    Hash::of(backend, Function::SHAKE256, e, h).read(keys);
}

/// SHAKE256(X ‖ c′ ‖ t), where X is K̄ or z.
pub(super) fn etm_session_key(backend: Backend, x: &[u8; 32], ciphertext: &[u8]) -> SharedSecret {
    let mut secret = SharedSecret::ZERO;
    hash_j(backend, x, ciphertext).read(&mut *secret.0);
    secret
}
