//! Keys for languages without Rust's ownership, which share them between threads and across `fork`.

#![forbid(unsafe_code)]

mod private_key;
mod public_key;

pub use private_key::{PrivateKey, Refusal};
pub use public_key::PublicKey;
