//! The sending side: a context, and sealing one message.

use alloc::vec::Vec;
use core::fmt;

use kemkit_kernels::protect;

use super::context::Context;
use super::error::Error;
use super::kdf::KDF_STACK;
use super::schedule::{Psk, Schedule};
use super::suite::Suite;
use crate::RandomSource;
use crate::any::EncapsulationKey;

/// Seals a sequence of messages for one [`Receiver`](super::Receiver), and exports secrets.
///
/// Its secrets are wiped on drop. It cannot be cloned, because two copies would repeat nonces.
pub struct Sender(Context);

impl Sender {
    /// Encapsulates to `key`, and returns the context with `enc`, which the receiver needs.
    ///
    /// With a `psk` the mode is PSK, and otherwise base.
    #[cfg(feature = "getrandom")]
    pub fn new(
        key: &EncapsulationKey,
        suite: Suite,
        info: &[u8],
        psk: Option<Psk<'_>>,
    ) -> Result<(Vec<u8>, Self), Error> {
        Self::new_with_rng(key, suite, info, psk, &mut crate::OsRandom)
    }

    /// Sets up a context with the KEM's coins from `rng`.
    pub fn new_with_rng(
        key: &EncapsulationKey,
        suite: Suite,
        info: &[u8],
        psk: Option<Psk<'_>>,
        rng: &mut dyn RandomSource,
    ) -> Result<(Vec<u8>, Self), Error> {
        let schedule = Schedule::new(key.algorithm(), suite, info, psk)?;
        protect!(KDF_STACK, || {
            let (enc, shared_secret) = key.encapsulate_with_rng(rng).map_err(Error::Kem)?;
            Ok((enc, Self(schedule.run(&shared_secret))))
        })
    }

    /// Encrypts the next message. The result is 16 bytes longer, and does not include `aad`.
    pub fn seal(&mut self, aad: &[u8], plaintext: &[u8]) -> Result<Vec<u8>, Error> {
        self.0.seal(&[], aad, plaintext)
    }

    /// Fills `out` with a secret that the receiver gets too. Each `context` and length gives another.
    ///
    /// A replayed `enc` gives the receiver the same exports again. So a key that the receiver encrypts
    /// with needs a fresh random value from the receiver in `context`, or its nonces will repeat.
    pub fn export(&self, context: &[u8], out: &mut [u8]) -> Result<(), Error> {
        self.0.export(context, out)
    }
}

impl fmt::Debug for Sender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sender").field("suite", &self.0.suite).finish_non_exhaustive()
    }
}

/// Encrypts `plaintext` to `key`. Opening takes the same `info` and `aad`, which are not included.
#[cfg(feature = "getrandom")]
pub fn seal(
    key: &EncapsulationKey,
    suite: Suite,
    info: &[u8],
    aad: &[u8],
    plaintext: &[u8],
) -> Result<Vec<u8>, Error> {
    seal_with_rng(key, suite, info, aad, plaintext, &mut crate::OsRandom)
}

/// Seals with the KEM's coins from `rng`.
pub fn seal_with_rng(
    key: &EncapsulationKey,
    suite: Suite,
    info: &[u8],
    aad: &[u8],
    plaintext: &[u8],
    rng: &mut dyn RandomSource,
) -> Result<Vec<u8>, Error> {
    let (enc, Sender(mut context)) = Sender::new_with_rng(key, suite, info, None, rng)?;
    context.seal(&enc, aad, plaintext)
}
