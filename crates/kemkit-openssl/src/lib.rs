//! kemkit as a provider for OpenSSL 3.0 and later. `docs/openssl.md` is its manual.
//!
//! The module does not link libcrypto, so one build serves every version, and never brings a second
//! libcrypto into a process. `abi` speaks OpenSSL's C interface, and has all of the `unsafe` code. The
//! other modules decide what each call does.

#![deny(unsafe_code)]

#[allow(unsafe_code)]
mod abi;
mod description;
mod error;
mod file;
mod generation;
mod key;
mod material;
mod operation;
mod scheme;
mod stack;
mod value;
