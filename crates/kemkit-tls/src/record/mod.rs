//! The record layer (RFC 8446, section 5).

mod aead;
mod inbox;
mod outbox;

pub use inbox::Inbox;
pub use outbox::Outbox;

use aead::{Aead, Nonce};
use kemkit_kernels::ct::Secret;

use crate::schedule::Block;

pub const ALERT: u8 = 21;
pub const HANDSHAKE: u8 = 22;
pub const APPLICATION_DATA: u8 = 23;

pub const MAX_CONTENT_LEN: usize = 1 << 14;
const HEADER_LEN: usize = 5;

/// One direction's key, and how many records it has protected.
struct TrafficKey {
    secret: Block,
    aead: Box<dyn Aead>,
    iv: Secret<Nonce>,
    records: u64,
}

impl TrafficKey {
    fn new(secret: Block) -> Self {
        let (mut key, mut iv) = (Secret::<[u8; 32]>::ZERO, Secret::<Nonce>::ZERO);
        let key = &mut key[..secret.suite.key_len()];
        secret.expand_label(b"key", &[], key);
        secret.expand_label(b"iv", &[], &mut *iv);
        Self { aead: aead::new(secret.suite, key), secret, iv, records: 0 }
    }

    /// Section 7.2.
    fn update(&mut self) {
        *self = Self::new(self.secret.derive(b"traffic upd", &[]));
    }

    fn next_nonce(&mut self) -> Nonce {
        let mut nonce = *self.iv;
        nonce[4..]
            .iter_mut()
            .zip(self.records.to_be_bytes())
            .for_each(|(byte, count)| *byte ^= count);
        self.records += 1;
        nonce
    }
}
