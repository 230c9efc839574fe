//! The other end of a connection.

use std::fmt;
use std::sync::Arc;

use kemkit::any::EncapsulationKey;

use crate::cert::Certificate;

/// A peer that [`Trust`](crate::Trust) accepted. A clone is cheap, and outlives the connection.
#[derive(Clone)]
#[non_exhaustive]
pub struct Peer {
    /// Its long-term key.
    pub key: EncapsulationKey,
    /// The DNS names and IP addresses that an authority vouched for. A pinned key has none.
    pub names: Vec<String>,
    pub(crate) fingerprint: [u8; 32],
    /// What it presented, for later settings to judge. That of a pinned peer is unverified.
    pub(crate) chain: Option<Arc<Chain>>,
    pub(crate) is_certified: bool,
}

pub(crate) struct Chain {
    pub leaf: Certificate,
    pub others: Vec<Vec<u8>>,
}

impl Peer {
    pub(crate) fn pinned(key: EncapsulationKey, fingerprint: [u8; 32]) -> Self {
        Self { key, names: Vec::new(), fingerprint, chain: None, is_certified: false }
    }

    /// The [fingerprint](EncapsulationKey::fingerprint) of its key.
    pub fn fingerprint(&self) -> [u8; 32] {
        self.fingerprint
    }

    /// The certificate by which it was accepted. A pinned key has none.
    pub fn certificate(&self) -> Option<&Certificate> {
        self.chain.as_ref().filter(|_| self.is_certified).map(|chain| &chain.leaf)
    }
}

impl fmt::Debug for Peer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut peer = f.debug_struct("Peer");
        peer.field("key", &self.key).field("names", &self.names).finish_non_exhaustive()
    }
}
