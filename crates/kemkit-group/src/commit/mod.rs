//! The bytes of a commit, and of the parts that are cut from it.
//!
//! ```text
//! commit = head ‖ every ciphertext
//! part   = head ‖ one shared part ‖ one slot ‖ their Merkle path
//! ```
//!
//! The head is signed, and has the root of a Merkle tree over the ciphertexts. So a member can verify
//! its own slot without the others.

mod ciphertexts;
mod edits;
mod head;
mod indexed;
mod merkle;

pub use ciphertexts::{Ciphertexts, Place};
pub use edits::Edits;
pub use head::{Body, Head, endorsed};
pub use indexed::Commit;
