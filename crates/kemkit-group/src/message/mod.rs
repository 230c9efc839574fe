//! The keys and the bytes of members' messages, after sections 6.3 and 9 of MLS (RFC 9420).
//!
//! ```text
//! epoch's secret ──┬── key that hides who sent each message
//!                  └── secret tree ──┬── a sender's chain ── key 0, key 1, …
//!                                    └── …
//! ```
//!
//! A secret is erased as soon as anything that follows from it has been used. So a state opens no
//! message that it has already opened or sealed.

mod chain;
mod envelope;
mod keys;
mod late;
mod secret_tree;

pub use envelope::{Message, Origin, Signed};
pub use keys::MessageKeys;
pub use late::{LateEpoch, LateEpochs};
