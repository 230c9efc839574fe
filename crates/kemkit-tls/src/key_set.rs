//! A long list of public keys, in little memory.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use kemkit::any::{Algorithm, EncapsulationKey};

/// A set of public keys. It holds only their fingerprints, so a key of any size takes 40 bytes, and
/// a look-up takes the same time however many there are. Clones share one copy.
#[derive(Clone, Default)]
pub struct KeySet {
    /// A fingerprint covers only the bytes, which can be a key of two algorithms.
    keys: Arc<HashSet<([u8; 32], Algorithm)>>,
    algorithms: Vec<Algorithm>,
}

impl KeySet {
    /// Adds `key`, unless it is there already.
    pub fn insert(&mut self, key: &EncapsulationKey) {
        Arc::make_mut(&mut self.keys).insert((key.fingerprint(), key.algorithm()));
        if !self.algorithms.contains(&key.algorithm()) {
            self.algorithms.push(key.algorithm());
        }
    }

    /// Whether `key` is in the set.
    pub fn contains(&self, key: &EncapsulationKey) -> bool {
        self.has(key.fingerprint(), key.algorithm())
    }

    /// The number of keys.
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// Whether there is no key.
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// The keys' algorithms, each once.
    pub fn algorithms(&self) -> impl Iterator<Item = Algorithm> {
        self.algorithms.iter().copied()
    }

    pub(crate) fn has(&self, fingerprint: [u8; 32], algorithm: Algorithm) -> bool {
        self.keys.contains(&(fingerprint, algorithm))
    }

    /// Whether the set has a key with these bytes, of whichever algorithm.
    pub(crate) fn has_bytes(&self, fingerprint: [u8; 32]) -> bool {
        self.algorithms().any(|algorithm| self.has(fingerprint, algorithm))
    }
}

impl<'a> FromIterator<&'a EncapsulationKey> for KeySet {
    fn from_iter<I: IntoIterator<Item = &'a EncapsulationKey>>(keys: I) -> Self {
        let mut set = Self::default();
        keys.into_iter().for_each(|key| set.insert(key));
        set
    }
}

impl fmt::Debug for KeySet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KeySet").field("len", &self.len()).finish_non_exhaustive()
    }
}
