//! All that the bindings to other languages share: keys as callers give them, and files that are
//! handed over in pieces, since WebAssembly can neither wait for input nor start a thread.

mod audience;
mod decryptor;
mod encryptor;
mod failure;
mod keyring;
mod lines;

pub use audience::Audience;
pub use decryptor::Decryptor;
pub use encryptor::Encryptor;
pub use failure::Failure;
pub use keyring::Keyring;
pub use lines::{only_identity, only_recipient};
