//! A ciphertext for many recipients.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::fmt;

use crate::any::{Algorithm, DecapsulationKey};
use crate::transform::multi::erased::ErasedMulti;
use crate::{Error, SharedSecret};

/// A shared part, followed by a slot for each recipient.
///
/// The slots do not reveal their recipients to outsiders. A recipient can test who else is addressed.
#[derive(Clone)]
pub struct Ciphertext<'a> {
    algorithm: Algorithm,
    scheme: &'static ErasedMulti,
    bytes: Cow<'a, [u8]>,
    recipients: usize,
}

impl<'a> Ciphertext<'a> {
    /// Checks that `bytes` are a shared part and one or more whole slots. It does not copy them.
    pub fn from_bytes(algorithm: Algorithm, bytes: &'a [u8]) -> Result<Self, Error> {
        Self::new(algorithm, bytes.into())
    }

    pub(super) fn new(algorithm: Algorithm, bytes: Cow<'a, [u8]>) -> Result<Self, Error> {
        let scheme = algorithm.multi_recipient()?;
        let recipients = (scheme.count_slots)(bytes.len())?;
        Ok(Self { algorithm, scheme, bytes, recipients })
    }

    /// Its algorithm.
    pub fn algorithm(&self) -> Algorithm {
        self.algorithm
    }

    /// The shared part and all slots.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The number of slots.
    pub fn recipient_count(&self) -> usize {
        self.recipients
    }

    /// The part that every recipient needs.
    pub fn shared(&self) -> &[u8] {
        &self.bytes[..self.scheme.sizes.shared]
    }

    /// The part that only recipient `index` needs.
    pub fn slot(&self, index: usize) -> Option<&[u8]> {
        (index < self.recipients).then(|| self.scheme.sizes.slot_in(&self.bytes, index))
    }

    /// The ciphertext of recipient `index` alone, for [`DecapsulationKey::decapsulate`].
    pub fn extract(&self, index: usize) -> Option<Vec<u8>> {
        Some([self.shared(), self.slot(index)?].concat())
    }

    /// Finds the slot of `key` and recovers the secret, or returns [`Error::NotAddressed`].
    ///
    /// It works through every slot, so its time shows neither which is the key's nor whether any is.
    pub fn decapsulate(&self, key: &DecapsulationKey) -> Result<SharedSecret, Error> {
        (self.scheme.find)(key.erased(), &self.bytes, self.recipients)
    }
}

impl PartialEq for Ciphertext<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.algorithm == other.algorithm && self.bytes == other.bytes
    }
}

impl Eq for Ciphertext<'_> {}

impl fmt::Debug for Ciphertext<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Ciphertext({}, {} recipients)", self.algorithm, self.recipients)
    }
}
