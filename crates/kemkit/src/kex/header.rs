//! The header of every message, and the settings that it carries.

use alloc::vec::Vec;

use super::auth::Auth;
use crate::any::Algorithm;

pub(super) const MAGIC: [u8; 3] = *b"KKX";
pub(super) const VERSION: u8 = 1;
/// A header has the magic, the version, the kind, three settings, and the body's length.
pub(super) const HEADER_LEN: usize = 12;
pub(super) const ALERT: u8 = 4;

/// What both ends must agree on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Settings {
    pub kem: Algorithm,
    pub long_term_kem: Option<Algorithm>,
    pub auth: Auth,
}

pub(super) fn code_of(algorithm: Option<Algorithm>) -> u8 {
    algorithm.map_or(0, Algorithm::code)
}

pub(super) fn encode(kind: u8, settings: [u8; 3], body_len: usize) -> Vec<u8> {
    let mut message = Vec::with_capacity(HEADER_LEN + body_len);
    message.extend(MAGIC);
    message.extend([VERSION, kind]);
    message.extend(settings);
    message.extend((body_len as u32).to_be_bytes());
    message
}

pub(super) fn alert(reason: u8, detail: u8) -> Vec<u8> {
    encode(ALERT, [reason, detail, 0], 0)
}

/// The ephemeral KEM that the start of a message names.
pub(super) fn named_kem(received: &[u8]) -> Option<Algorithm> {
    received.get(5).copied().and_then(Algorithm::from_code)
}
