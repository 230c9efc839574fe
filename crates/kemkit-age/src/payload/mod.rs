//! The payload of an age file: chunks of 64 KiB, each sealed with ChaCha20-Poly1305.
//!
//! The `age` crate does this on one thread. Here the caller's thread reads and writes, so its reader
//! and writer need not be `Send`, and all cores seal or open the chunks in between.

mod chunk;
mod key;
mod pieces;
mod pool;
mod stream;

pub use chunk::CHUNK_LEN;
pub(crate) use chunk::sealed_len;
pub(crate) use key::{NONCE_LEN, PayloadKey};
pub(crate) use pieces::{Opener, Sealer};
pub(crate) use stream::{open, reseal, seal};
