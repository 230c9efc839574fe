//! A ciphertext of a user's scheme, for many recipients.

use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use kemkit_kernels::protect;
use kemkit_kernels::protect::WRAPPER_STACK;

use super::custom::{CorrectAndSpread, Scheme};
use super::encapsulation::{Recipient, Workers};
use super::kem::MultiRecipient;
use super::mpke::Mpke;
use super::setup::Setup;
use crate::kem::{DecapsulationKey, EncapsulationKey, EphemeralKey};
use crate::{Error, RandomSource, SharedSecret};

/// A shared part, followed by a slot for each recipient.
///
/// One bad key shows the secret to everyone, as any recipient could, so authenticate every key. The
/// secret binds neither the sender nor the list of recipients.
pub struct Ciphertext<S: Scheme> {
    bytes: Vec<u8>,
    recipients: usize,
    scheme: PhantomData<fn() -> S>,
}

impl<S: Scheme> Ciphertext<S> {
    /// Makes a fresh secret, and a ciphertext with a slot for each key, in their order.
    #[cfg(feature = "getrandom")]
    pub fn encapsulate<'a>(
        keys: impl IntoIterator<Item = &'a EncapsulationKey<MultiRecipient<S>>>,
    ) -> Result<(Self, SharedSecret), Error> {
        Self::encapsulate_with_rng(keys, &mut crate::OsRandom)
    }

    /// Encapsulates with one request to `rng`, for the message and any salt.
    pub fn encapsulate_with_rng<'a>(
        keys: impl IntoIterator<Item = &'a EncapsulationKey<MultiRecipient<S>>>,
        rng: &mut dyn RandomSource,
    ) -> Result<(Self, SharedSecret), Error> {
        let keys = keys.into_iter().map(EncapsulationKey::as_bytes);
        let setup = Setup::<S>::default();
        protect!(WRAPPER_STACK, || {
            let (bytes, secret) = setup.encapsulate(
                keys.map(|key| Ok(Recipient::Encoded(key))),
                &Workers::CALLER,
                rng,
            )?;
            Ok((Self::from_bytes(bytes)?, secret))
        })
    }

    /// Checks that `bytes` are a shared part and one or more whole slots.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self, Error> {
        let bytes = bytes.into();
        Ok(Self { recipients: S::count_slots(bytes.len())?, bytes, scheme: PhantomData })
    }

    /// The shared part and all slots.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The number of slots.
    pub fn recipient_count(&self) -> usize {
        self.recipients
    }

    /// The part that every recipient needs: the scheme's own, a 32-byte hash, and any salt.
    pub fn shared(&self) -> &[u8] {
        &self.bytes[..S::SIZES.shared]
    }

    /// The part that only recipient `index` needs.
    pub fn slot(&self, index: usize) -> Option<&[u8]> {
        (index < self.recipients).then(|| S::SIZES.slot_in(&self.bytes, index))
    }

    /// The ciphertext of recipient `index` alone, for its key's own `decapsulate`.
    pub fn extract(&self, index: usize) -> Option<Vec<u8>> {
        Some([self.shared(), self.slot(index)?].concat())
    }

    /// Finds the slot of `key` and recovers the secret, or returns [`Error::NotAddressed`].
    ///
    /// It works through every slot, so its time shows neither which is the key's nor whether any is.
    pub fn decapsulate(
        &self,
        key: &DecapsulationKey<MultiRecipient<S>>,
    ) -> Result<SharedSecret, Error>
    where
        S: CorrectAndSpread,
    {
        key.key.get().find(&self.bytes, self.recipients)
    }

    /// Like [`decapsulate`](Self::decapsulate), for a single-use key.
    pub fn decapsulate_once(
        &self,
        key: EphemeralKey<MultiRecipient<S>>,
    ) -> Result<SharedSecret, Error> {
        key.0.get().find(&self.bytes, self.recipients)
    }
}

impl<S: Scheme> fmt::Debug for Ciphertext<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Ciphertext({}, {} recipients)", S::NAME, self.recipients)
    }
}
