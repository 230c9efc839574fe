//! The public parameters: a matrix, which all keys of one ciphertext share.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::any::Any;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::Secret;
use kemkit_kernels::keccak::Hash;
use once_cell::race::OnceBox;

use super::{Block, Mpke, Tag, X, x};
use crate::error::ensure_length;
use crate::{Error, SharedSecret};

/// Each scheme's default setup, by its id. Generic code cannot have a static for each type.
static DEFAULTS: [OnceBox<Arc<dyn Any + Send + Sync>>; 8] = [const { OnceBox::new() }; 8];

pub(crate) struct Setup<E: Mpke> {
    pub(super) pke: E,
    rho: [u8; 32],
    is_default: bool,
}

impl<E: Mpke> Setup<E> {
    /// The setup of the default matrix, which is expanded once for the process.
    pub fn default() -> Arc<Self> {
        let expand = || {
            let mut rho = [0; 32];
            Hash::of(Backend::current(), X, b"kemkit mKEM default matrix", &[]).read(&mut rho);
            Self::expand(&rho[..E::SIZES.rho], true)
        };
        let kept = DEFAULTS[usize::from(E::ID)].get_or_init(|| Box::new(expand()));
        Arc::clone(kept).downcast().unwrap_or_else(|_| expand())
    }

    pub fn new(rho: &[u8]) -> Result<Arc<Self>, Error> {
        ensure_length!(MatrixSeedLength, rho.len(), E::SIZES.rho);
        let default = Self::default();
        Ok(if rho == default.rho() { default } else { Self::expand(rho, false) })
    }

    fn expand(rho: &[u8], is_default: bool) -> Arc<Self> {
        let mut setup = Self { pke: E::setup(Backend::current(), rho), rho: [0; 32], is_default };
        setup.rho[..rho.len()].copy_from_slice(rho);
        Arc::new(setup)
    }

    pub fn rho(&self) -> &[u8] {
        &self.rho[..E::SIZES.rho]
    }

    pub(super) fn is_default(&self) -> bool {
        self.is_default
    }

    /// K ‖ r = X(2, M ‖ salt ‖ ρ).
    pub(super) fn derive(&self, backend: Backend, coins: &[u8]) -> Secret<Block> {
        x::<E, _>(backend, Tag::Coins, coins, self.rho())
    }

    /// K, from M ‖ salt.
    pub fn secret_of(&self, coins: &[u8]) -> Result<SharedSecret, Error> {
        ensure_length!(CoinsLength, coins.len(), E::SIZES.coins());
        Ok(SharedSecret::new(&self.derive(Backend::current(), coins)[..E::SIZES.message]))
    }
}
