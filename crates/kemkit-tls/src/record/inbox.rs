//! Splits the peer's bytes into records, and decrypts them in place.

use std::ops::Range;

use super::format::{ALERT, APPLICATION_DATA, HANDSHAKE, HEADER_LEN, MAX_CONTENT_LEN};
use super::key::TrafficKey;
use crate::Error;
use crate::schedule::Block;

const MAX_BODY_LEN: usize = MAX_CONTENT_LEN + 256;
/// The buffer starts at a size that holds most hellos, and grows only when a peer fills it.
const FIRST_CAPACITY: usize = 4096;
const FULL_CAPACITY: usize = 2 * (HEADER_LEN + MAX_BODY_LEN);

pub struct Record {
    pub kind: u8,
    pub is_protected: bool,
    /// Where the content is in the inbox. The range is valid until [`Inbox::room`] is next called.
    pub content: Range<usize>,
}

#[derive(Default)]
pub struct Inbox {
    buffer: Vec<u8>,
    /// The bytes that are not yet part of a returned record.
    unparsed: Range<usize>,
    key: Option<TrafficKey>,
    has_seen_a_record: bool,
    /// Whether to skip the next protected record: an early certificate that the server declined.
    pub skips_one: bool,
}

impl Inbox {
    pub fn set_key(&mut self, secret: Option<Block>) {
        self.key = secret.map(TrafficKey::new);
    }

    pub fn update_key(&mut self) {
        self.key.iter_mut().for_each(TrafficKey::update);
    }

    /// Where the next bytes go. It is not empty as long as records are taken when they are whole.
    pub fn room(&mut self) -> &mut [u8] {
        let was_filled = self.unparsed.end == self.buffer.len();
        self.buffer.copy_within(self.unparsed.clone(), 0);
        self.unparsed = 0..self.unparsed.len();
        if was_filled {
            self.buffer
                .resize(if self.buffer.is_empty() { FIRST_CAPACITY } else { FULL_CAPACITY }, 0);
        }
        &mut self.buffer[self.unparsed.end..]
    }

    pub fn room_len(&self) -> usize {
        self.buffer.len() - self.unparsed.end
    }

    /// `count` is at most [`Inbox::room_len`].
    pub fn filled(&mut self, count: usize) {
        self.unparsed.end += count;
    }

    pub fn bytes(&self, range: Range<usize>) -> &[u8] {
        &self.buffer[range]
    }

    pub fn next(&mut self) -> Result<Option<Record>, Error> {
        let Some((&mut header, rest)) =
            self.buffer[self.unparsed.clone()].split_first_chunk_mut::<HEADER_LEN>()
        else {
            return Ok(None);
        };
        let [kind, major, _, high, low] = header;
        let is_known = matches!(kind, ALERT | HANDSHAKE | APPLICATION_DATA);
        // A record's version is ignored, except that the first one tells other protocols apart.
        if !(self.has_seen_a_record || is_known && major == 3) {
            return Err(Error::Foreign { looks_like: kemkit_wire::foreign_protocol(&header) });
        }
        if !is_known {
            return Err(Error::Unexpected { what: "type of record" });
        }
        let len = usize::from(u16::from_be_bytes([high, low]));
        let is_protected = kind == APPLICATION_DATA;
        ensure_within(len, if is_protected { MAX_BODY_LEN } else { MAX_CONTENT_LEN })?;
        let Some(body) = rest.get_mut(..len) else { return Ok(None) };
        let start = self.unparsed.start + HEADER_LEN;
        (self.unparsed.start, self.has_seen_a_record) = (start + len, true);

        match (kind, &mut self.key) {
            (ALERT, _) | (HANDSHAKE, None) => {
                Ok(Some(Record { kind, is_protected, content: start..start + len }))
            }
            (APPLICATION_DATA, _) if self.skips_one => {
                self.skips_one = false;
                self.next()
            }
            (APPLICATION_DATA, Some(key)) => {
                let (inner, tag) = body.split_last_chunk_mut().ok_or(Error::BadRecord)?;
                let nonce = key.next_nonce();
                if !key.aead.open(&nonce, &header, inner, tag) {
                    return Err(Error::BadRecord);
                }
                ensure_within(inner.len(), MAX_CONTENT_LEN + 1)?;
                // The true type is the last byte before the padding.
                let len = inner
                    .iter()
                    .rposition(|&byte| byte != 0)
                    .ok_or(Error::Unexpected { what: "empty record" })?;
                Ok(Some(Record { kind: inner[len], is_protected, content: start..start + len }))
            }
            (_, Some(_)) => Err(Error::Unexpected { what: "record in the clear" }),
            (_, None) => Err(Error::Unexpected { what: "encrypted record" }),
        }
    }
}

fn ensure_within(actual: usize, limit: usize) -> Result<(), Error> {
    if actual <= limit { Ok(()) } else { Err(Error::RecordTooLong { limit, actual }) }
}
