//! kemkit's TLS 1.3 groups: their code points, and the bytes of their key shares and secrets.
//!
//! `kemkit-rustls` and the OpenSSL provider are both built on this crate. It makes no API promise, and
//! they pin its exact version. Each holds the KEM's keys in its own way, so those are arguments here.

#![forbid(unsafe_code)]

mod exchange;
pub mod groups;
mod x25519;

pub use exchange::{Exchange, Secret, respond, share};
pub use x25519::{Point, X25519Key};
