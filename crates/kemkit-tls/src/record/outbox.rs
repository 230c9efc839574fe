//! Puts messages and data into records, and holds their bytes until they are sent.

use kemkit_wire::Writer;

use super::format::{APPLICATION_DATA, HEADER_LEN, MAX_CONTENT_LEN};
use super::key::TrafficKey;
use crate::schedule::Block;

#[derive(Default)]
pub struct Outbox {
    buffer: Vec<u8>,
    sent: usize,
    key: Option<TrafficKey>,
}

impl Outbox {
    pub fn set_key(&mut self, secret: Option<Block>) {
        self.key = secret.map(TrafficKey::new);
    }

    pub fn update_key(&mut self) {
        self.key.iter_mut().for_each(TrafficKey::update);
    }

    pub fn records_under_key(&self) -> u64 {
        self.key.as_ref().map_or(0, |key| key.records)
    }

    pub fn pending(&self) -> &[u8] {
        &self.buffer[self.sent..]
    }

    pub fn sent(&mut self, count: usize) {
        self.sent += count.min(self.pending().len());
        // Moving the rest down costs no more than sending did, and keeps the buffer bounded.
        if self.sent >= self.pending().len() {
            self.buffer.drain(..self.sent);
            self.sent = 0;
        }
    }

    /// Adds as many records as `content` needs.
    pub fn push(&mut self, kind: u8, content: &[u8]) {
        content.chunks(MAX_CONTENT_LEN).for_each(|content| self.push_one(kind, content));
    }

    pub fn push_one(&mut self, kind: u8, content: &[u8]) {
        let Some(key) = &mut self.key else {
            self.buffer.extend([kind, 3, 3]);
            return self.buffer.vector::<2>(content);
        };
        let (start, body_len) = (self.buffer.len(), content.len() + 1 + 16);
        self.buffer.reserve(HEADER_LEN + body_len);
        self.buffer.extend([APPLICATION_DATA, 3, 3]);
        self.buffer.u16(body_len as u16);
        self.buffer.extend_from_slice(content);
        self.buffer.push(kind);

        let (header, inner) = self.buffer[start..].split_at_mut(HEADER_LEN);
        let nonce = key.next_nonce();
        let tag = key.aead.seal(&nonce, header, inner);
        self.buffer.extend(tag);
    }
}
