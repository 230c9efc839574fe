//! The framing of messages. A header is checked in full before any of its body is waited for.

use alloc::vec::Vec;

use super::auth::Auth;
use super::error::Error;
use super::header::{self, ALERT, HEADER_LEN, MAGIC, Settings, VERSION, code_of};
use crate::any::Algorithm;

pub(super) const TAG_LEN: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    Hello = 1,
    Reply = 2,
    Confirmation = 3,
}

impl Settings {
    fn body_len(self, kind: Kind) -> usize {
        let challenge = |covered: bool| {
            self.long_term_kem.filter(|_| covered).map_or(0, Algorithm::ciphertext_len)
        };
        match kind {
            Kind::Hello => self.kem.encapsulation_key_len() + challenge(self.auth.covers_server()),
            Kind::Reply => {
                self.kem.ciphertext_len() + challenge(self.auth.covers_client()) + TAG_LEN
            }
            Kind::Confirmation => TAG_LEN,
        }
    }

    /// A message with its header written, and room for its body.
    pub fn begin(self, kind: Kind) -> Vec<u8> {
        let settings = [self.kem.code(), code_of(self.long_term_kem), self.auth as u8];
        header::encode(kind as u8, settings, self.body_len(kind))
    }

    /// Checks as much of a header as has arrived, and says how many bytes to wait for.
    pub fn missing(self, expected: Kind, received: &[u8]) -> Result<usize, Error> {
        if received.iter().zip(MAGIC).any(|(&byte, magic)| byte != magic) {
            return Err(Error::Foreign { looks_like: kemkit_wire::foreign_protocol(received) });
        }
        let Some((header, body)) = received.split_first_chunk::<HEADER_LEN>() else {
            return Ok(HEADER_LEN - received.len());
        };
        let [_, _, _, version, kind, kem, long_term_kem, auth, length @ ..] = *header;
        if version != VERSION {
            return Err(Error::Version { theirs: version });
        }
        if kind == ALERT {
            return Err(Error::from_alert(self, kem, long_term_kem));
        }
        if kind != expected as u8 {
            return Err(Error::UnexpectedMessage { expected: expected as u8, actual: kind });
        }
        if auth != self.auth as u8 {
            return Err(Error::AuthMismatch { ours: self.auth, theirs: Auth::from_code(auth) });
        }
        if long_term_kem != code_of(self.long_term_kem) {
            let theirs = Algorithm::from_code(long_term_kem);
            return Err(Error::LongTermKemMismatch { ours: self.long_term_kem, theirs });
        }
        if kem != self.kem.code() {
            return Err(Error::KemMismatch { ours: self.kem, theirs: Algorithm::from_code(kem) });
        }

        let (body_len, declared) = (self.body_len(expected), u32::from_be_bytes(length) as usize);
        let wrong_length = |actual: usize| Error::MessageLength {
            expected: HEADER_LEN + body_len,
            actual: actual.saturating_add(HEADER_LEN),
        };
        if declared != body_len {
            return Err(wrong_length(declared));
        }
        body_len.checked_sub(body.len()).ok_or(wrong_length(body.len()))
    }

    /// The body of a whole message.
    pub fn body(self, kind: Kind, message: &[u8]) -> Result<&[u8], Error> {
        if self.missing(kind, message)? > 0 {
            let expected = HEADER_LEN + self.body_len(kind);
            return Err(Error::MessageLength { expected, actual: message.len() });
        }
        Ok(&message[HEADER_LEN..])
    }
}
