//! The multi-recipient operations with their scheme's type erased, for choosing one at run time.

use alloc::sync::Arc;
use core::any::Any;

use kemkit_kernels::{Backend, protect};

use super::decapsulation::PrivateKey;
use super::encapsulation::{Recipient, Workers};
use super::kem::MultiRecipient;
use super::mpke::{Mpke, SEED_LEN, Sizes};
use super::setup::Setup;
use crate::error::ensure_length;
use crate::kem;
use crate::kem::erased::{Encapsulation, Reusable, Target};
use crate::{Error, RandomSource, SharedSecret};

type SetupMaker = fn(Option<&[u8]>) -> Result<Arc<dyn ErasedSetup>, Error>;
type Finder = fn(&dyn Reusable, &[u8], usize) -> Result<SharedSecret, Error>;

/// What only a multi-recipient KEM has.
pub(crate) struct ErasedMulti {
    pub sizes: Sizes,
    /// Takes ρ, or nothing for the default.
    pub setup: SetupMaker,
    /// The ρ in a public key.
    pub rho: fn(&[u8]) -> &[u8],
    /// The number of slots in a ciphertext of this length.
    pub count_slots: fn(usize) -> Result<usize, Error>,
    /// Takes a key, a whole ciphertext and its number of slots.
    pub find: Finder,
}

impl ErasedMulti {
    pub const fn of<E: Mpke>() -> Self {
        Self {
            sizes: E::SIZES,
            setup: |rho| Ok(rho.map_or_else(|| Ok(Setup::<E>::default()), Setup::new)?),
            rho: E::rho,
            count_slots: E::count_slots,
            find: |key, ciphertext, count| {
                let key = (key as &dyn Any).downcast_ref::<kem::PrivateKey<MultiRecipient<E>>>();
                key.ok_or(Error::NotAddressed)?.get().find(ciphertext, count)
            },
        }
    }
}

/// A recipient's key as the caller has it.
pub(crate) enum ErasedRecipient<'a> {
    /// Bytes that have not been checked.
    Unchecked(&'a [u8]),
    Checked(&'a [u8]),
    Prepared(&'a dyn Target),
}

pub(crate) trait ErasedSetup: Send + Sync {
    fn rho(&self) -> &[u8];
    fn secret_of(&self, coins: &[u8]) -> Result<SharedSecret, Error>;
    fn key(self: Arc<Self>, seed: &[u8]) -> Result<Arc<dyn Reusable>, Error>;
    fn encapsulate(
        &self,
        keys: &mut dyn Iterator<Item = Result<ErasedRecipient<'_>, Error>>,
        workers: &Workers,
        rng: &mut dyn RandomSource,
    ) -> Encapsulation;
}

impl<E: Mpke> ErasedSetup for Setup<E> {
    fn rho(&self) -> &[u8] {
        self.rho()
    }

    fn secret_of(&self, coins: &[u8]) -> Result<SharedSecret, Error> {
        self.secret_of(coins)
    }

    fn key(self: Arc<Self>, seed: &[u8]) -> Result<Arc<dyn Reusable>, Error> {
        ensure_length!(PrivateKeyLength, seed.len(), SEED_LEN);
        Ok(kem::PrivateKey::<MultiRecipient<E>>::build(|key| {
            protect!(E::STACK.derive, || _ = key.put(PrivateKey::new(self, seed)));
            Ok(())
        })?)
    }

    fn encapsulate(
        &self,
        keys: &mut dyn Iterator<Item = Result<ErasedRecipient<'_>, Error>>,
        workers: &Workers,
        rng: &mut dyn RandomSource,
    ) -> Encapsulation {
        let recipients = keys.enumerate().map(|(index, key)| match key? {
            ErasedRecipient::Unchecked(bytes) => {
                ensure_length!(PublicKeyLength, bytes.len(), E::SIZES.public);
                E::check(Backend::current(), bytes).map(|()| Recipient::Encoded(bytes))
            }
            ErasedRecipient::Checked(bytes) => Ok(Recipient::Encoded(bytes)),
            ErasedRecipient::Prepared(key) => {
                let key = (key as &dyn Any).downcast_ref::<kem::PreparedKey<MultiRecipient<E>>>();
                key.map(|key| Recipient::Prepared(&key.0))
                    .ok_or(Error::RecipientAlgorithm { index })
            }
        });
        self.encapsulate(recipients, workers, rng)
    }
}
