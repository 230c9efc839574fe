//! The names of HPKE's suites, and contexts that can be shared.

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use kemkit::any::DecapsulationKey;
use kemkit::hpke::{Error, Suite};

use crate::PrivateKey;
use crate::process::Process;

/// The names of the KDFs, with their identifiers. A suite's name is `KDF-AEAD`.
pub const KDFS: [(&str, u16); 7] = [
    ("sha256", 0x01),
    ("sha384", 0x02),
    ("sha512", 0x03),
    ("shake128", 0x10),
    ("shake256", 0x11),
    ("turboshake128", 0x12),
    ("turboshake256", 0x13),
];

/// The names of the AEADs, with their identifiers.
pub const AEADS: [(&str, u16); 4] =
    [("aes128gcm", 1), ("aes256gcm", 2), ("chacha20poly1305", 3), ("exportonly", 0xffff)];

/// The bytes that every AEAD adds to a message.
pub const TAG_LEN: usize = 16;

/// The longest export of any suite. Those of HKDF have lower limits.
pub const MAX_EXPORT_LEN: usize = 65_535;

/// The suite with a name such as `sha256-aes256gcm`, in any case.
pub fn suite_named(name: &str) -> Option<Suite> {
    let id_in = |table: &[(&str, u16)], name: &str| {
        table.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|&(_, id)| id)
    };
    let (kdf, aead) = name.split_once('-')?;
    Suite::from_ids(id_in(&KDFS, kdf)?, id_in(&AEADS, aead)?)
}

/// The key that opens messages. HPKE is defined for no single-use algorithm.
pub fn receiving_key(key: &PrivateKey) -> Result<&DecapsulationKey, Error> {
    key.long_term().map_err(|_| Error::Unsupported { algorithm: key.algorithm() })
}

/// A [`Sender`](kemkit::hpke::Sender) or a [`Receiver`](kemkit::hpke::Receiver) that threads take turns
/// on, and that works only in the process that made it.
///
/// A fork copies the sequence number. Two senders would then repeat nonces, and two receivers would each
/// accept the same message.
pub struct Context<T> {
    state: Mutex<T>,
    owner: Process,
}

impl<T> From<T> for Context<T> {
    fn from(state: T) -> Self {
        Self { state: Mutex::new(state), owner: Process::current() }
    }
}

impl<T> Context<T> {
    /// Waits for the context's turn.
    pub fn lock(&self) -> Result<MutexGuard<'_, T>, Forked> {
        // This comes first, because a child may inherit the lock held.
        if !self.owner.is_current() {
            return Err(Forked);
        }
        // A call that fails leaves its context unchanged.
        Ok(self.state.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Another process made the context.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Forked;

impl fmt::Display for Forked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            "this HPKE context was made before a fork, and each copy would use the same nonces; \
             make it in the process that uses it",
        )
    }
}
