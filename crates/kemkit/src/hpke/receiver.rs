//! The receiving side: a context, and opening one message.

use alloc::vec::Vec;
use core::fmt;

use kemkit_kernels::protect;

use super::aead::TAG_LEN;
use super::context::Context;
use super::error::Error;
use super::kdf::KDF_STACK;
use super::kem::kem_id;
use super::schedule::{Psk, Schedule};
use super::suite::Suite;
use crate::any::DecapsulationKey;

/// Opens the messages of one [`Sender`](super::Sender) in their order, and exports secrets.
///
/// Its secrets are wiped on drop.
pub struct Receiver(Context);

impl Receiver {
    /// Decapsulates `enc`. `suite`, `info` and `psk` must be the sender's.
    ///
    /// A mismatch, or an altered `enc`, usually shows only when a message fails to open.
    pub fn new(
        key: &DecapsulationKey,
        suite: Suite,
        info: &[u8],
        psk: Option<Psk<'_>>,
        enc: &[u8],
    ) -> Result<Self, Error> {
        let schedule = Schedule::new(key.algorithm(), suite, info, psk)?;
        protect!(KDF_STACK, || match key.decapsulate(enc) {
            Ok(shared_secret) => Ok(Self(schedule.run(&shared_secret))),
            Err(error @ crate::Error::CiphertextLength { .. }) => Err(Error::Kem(error)),
            // A hybrid refuses a point that is not on its curve. That is an altered message like any other.
            Err(_) => Err(Error::Rejected),
        })
    }

    /// Decrypts the next message. After an error, the same message is still the next one.
    pub fn open(&mut self, aad: &[u8], ciphertext: &[u8]) -> Result<Vec<u8>, Error> {
        self.0.open(aad, ciphertext)
    }

    /// Fills `out` with the secret that the sender gets for this `context` and length.
    ///
    /// A replayed `enc` gives the receiver the same exports again. So a key that the receiver encrypts
    /// with needs a fresh random value from the receiver in `context`, or its nonces will repeat.
    pub fn export(&self, context: &[u8], out: &mut [u8]) -> Result<(), Error> {
        self.0.export(context, out)
    }
}

impl fmt::Debug for Receiver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Receiver").field("suite", &self.0.suite).finish_non_exhaustive()
    }
}

/// Decrypts a sealed message.
pub fn open(
    key: &DecapsulationKey,
    suite: Suite,
    info: &[u8],
    aad: &[u8],
    sealed: &[u8],
) -> Result<Vec<u8>, Error> {
    let (enc, ciphertext) = split(key, sealed)?;
    Receiver::new(key, suite, info, None, enc)?.open(aad, ciphertext)
}

/// Does [`open`] for each of several sealed messages, and is faster than single calls. One that fails to
/// open gives `None`, so this suits trying messages that may be for other keys.
///
/// If any is too short to be a sealed message, none is opened.
pub fn open_batch(
    key: &DecapsulationKey,
    suite: Suite,
    info: &[u8],
    aad: &[u8],
    sealed: &[impl AsRef<[u8]>],
) -> Result<Vec<Option<Vec<u8>>>, Error> {
    let schedule = Schedule::new(key.algorithm(), suite, info, None)?;
    let parts = sealed.iter().map(|sealed| split(key, sealed.as_ref()));
    let (encs, ciphertexts): (Vec<_>, Vec<_>) = parts.collect::<Result<_, _>>()?;
    let secrets = key.decapsulate_batch(&encs).map_err(Error::Kem)?;
    let messages = secrets.iter().zip(ciphertexts).map(|(secret, ciphertext)| {
        let secret = secret.as_ref()?;
        protect!(KDF_STACK, || schedule.run(secret).open(aad, ciphertext).ok())
    });
    Ok(messages.collect())
}

/// `enc` and `ct`.
fn split<'a>(key: &DecapsulationKey, sealed: &'a [u8]) -> Result<(&'a [u8], &'a [u8]), Error> {
    // An unsupported algorithm is reported first, because its lengths mean nothing here.
    kem_id(key.algorithm())?;
    let enc_len = key.algorithm().ciphertext_len();
    if sealed.len() < enc_len + TAG_LEN {
        return Err(Error::Truncated { minimum: enc_len + TAG_LEN, actual: sealed.len() });
    }
    Ok(sealed.split_at(enc_len))
}
