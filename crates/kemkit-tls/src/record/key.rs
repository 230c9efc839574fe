//! A traffic key (RFC 8446, section 7.3).

use kemkit_kernels::ct::Secret;

use super::aead::{self, Aead, Nonce};
use crate::schedule::Block;

/// One direction's key, and how many records it has protected.
pub struct TrafficKey {
    secret: Block,
    pub aead: Box<dyn Aead>,
    iv: Secret<Nonce>,
    pub records: u64,
}

impl TrafficKey {
    pub fn new(secret: Block) -> Self {
        let (mut key, mut iv) = (Secret::<[u8; 32]>::ZERO, Secret::<Nonce>::ZERO);
        let key = &mut key[..secret.suite.key_len()];
        secret.expand_label(b"key", &[], key);
        secret.expand_label(b"iv", &[], &mut *iv);
        Self { aead: aead::new(secret.suite, key), secret, iv, records: 0 }
    }

    /// Moves on to the next key, as in section 7.2.
    pub fn update(&mut self) {
        *self = Self::new(self.secret.derive(b"traffic upd", &[]));
    }

    pub fn next_nonce(&mut self) -> Nonce {
        let mut nonce = *self.iv;
        nonce[4..]
            .iter_mut()
            .zip(self.records.to_be_bytes())
            .for_each(|(byte, count)| *byte ^= count);
        self.records += 1;
        nonce
    }
}
