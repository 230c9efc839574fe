//! What a client or a server remembers from one handshake to the next, in bounded memory.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

type Digest = [u8; 32];

/// Up to 256 values, each under a SHA-256 digest. A new one replaces the one whose digest begins
/// with the same byte.
pub struct Recent<T>(Mutex<BTreeMap<u8, (Digest, T)>>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Recent<T> {
    pub fn get(&self, digest: &Digest) -> Option<T> {
        let slots = self.slots();
        slots.get(&digest[0]).filter(|(known, _)| known == digest).map(|(_, value)| value.clone())
    }

    pub fn insert(&self, digest: &Digest, value: T) {
        self.slots().insert(digest[0], (*digest, value));
    }

    fn slots(&self) -> MutexGuard<'_, BTreeMap<u8, (Digest, T)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use sha2::{Digest, Sha256};

    use super::Recent;

    #[test]
    fn it_stays_bounded_and_never_gives_another_digests_value() {
        let (recent, digest) = (Recent::default(), |n: u32| Sha256::digest(n.to_be_bytes()).into());
        (0..5000).for_each(|n| recent.insert(&digest(n), n));
        let kept = Vec::from_iter((0..5000).filter_map(|n| Some((n, recent.get(&digest(n))?))));
        assert!(kept.len() == 256 && kept.iter().all(|(n, value)| n == value));
        assert_eq!(kept.last(), Some(&(4999, 4999)));
    }
}
