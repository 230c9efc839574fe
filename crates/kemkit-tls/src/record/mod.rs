//! The record layer (RFC 8446, section 5).

mod aead;
mod format;
mod inbox;
mod key;
mod outbox;

pub use format::{ALERT, APPLICATION_DATA, HANDSHAKE, MAX_CONTENT_LEN};
pub use inbox::Inbox;
pub use outbox::Outbox;
