//! The public parameters, which all keys of one ciphertext share. A public seed ρ fixes them.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::any::Any;

use kemkit_kernels::ct::Secret;
use kemkit_kernels::keccak::Hash;
use kemkit_kernels::protect::KERNEL_STACK;
use kemkit_kernels::{Backend, protect};
use once_cell::race::OnceBox;

use super::hash::{Seeds, Tag, X, x};
use super::mpke::Mpke;
use crate::error::ensure_length;
use crate::{Error, SharedSecret};

/// The default setup of each scheme that has been used, as a list that only grows. Generic code cannot
/// have a static for each type, and a lock could stay held across a `fork`.
static DEFAULTS: OnceBox<Entry> = OnceBox::new();

struct Entry {
    setup: Arc<dyn Any + Send + Sync>,
    next: OnceBox<Entry>,
}

/// A scheme whose ρ is shorter takes the start of this.
pub(super) fn default_rho() -> [u8; 32] {
    let mut rho = [0; 32];
    Hash::of(Backend::current(), X, b"kemkit mKEM default matrix", &[]).read(&mut rho);
    rho
}

pub(crate) struct Setup<E: Mpke> {
    pub(super) parameters: E::Parameters,
    rho: [u8; 32],
    is_default: bool,
}

impl<E: Mpke> Setup<E> {
    /// The setup of the default ρ, which is expanded once for the process.
    pub fn default() -> Arc<Self> {
        let mut link = &DEFAULTS;
        loop {
            let entry = link.get_or_init(|| {
                let rho = default_rho();
                Box::new(Entry {
                    setup: Self::expand(&rho[..E::SIZES.rho], true),
                    next: OnceBox::new(),
                })
            });
            if entry.setup.is::<Self>() {
                return entry.setup.clone().downcast().expect("its type has just been checked");
            }
            link = &entry.next;
        }
    }

    pub fn new(rho: &[u8]) -> Result<Arc<Self>, Error> {
        ensure_length!(MatrixSeedLength, rho.len(), E::SIZES.rho);
        let default = Self::default();
        Ok(if rho == default.rho() { default } else { Self::expand(rho, false) })
    }

    // It is not inlined, so that a matrix is not part of every operation's frame.
    #[inline(never)]
    fn expand(rho: &[u8], is_default: bool) -> Arc<Self> {
        let parameters = E::setup(Backend::current(), rho);
        let mut setup = Self { parameters, rho: [0; 32], is_default };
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
    pub(super) fn derive(&self, backend: Backend, coins: &[u8]) -> Secret<Seeds> {
        x::<E, _>(backend, Tag::Coins, coins, self.rho())
    }

    /// K, from M ‖ salt.
    pub fn secret_of(&self, coins: &[u8]) -> Result<SharedSecret, Error> {
        ensure_length!(CoinsLength, coins.len(), E::SIZES.coins());
        protect!(KERNEL_STACK, || Ok(SharedSecret::new(
            &self.derive(Backend::current(), coins)[..E::SIZES.message]
        )))
    }
}
