//! OpenSSL's provider interface, as in `<openssl/core.h>` and `<openssl/core_dispatch.h>`.
//!
//! Each entry point only turns pointers into Rust's values, calls safe code, and turns the result back.
//! All of them rely on the contract in OpenSSL's `provider(7)`, which a safety comment calls "the
//! contract": an object's pointer came from this provider and has not been freed; a key may be shared
//! between threads, but a context is used by one at a time; a list of parameters is null or terminated;
//! and a buffer has the size that is given with it.

mod boundary;
mod core;
mod decoder;
mod encoder;
mod kem;
mod keymgmt;
mod offer;
mod params;
mod provider;
mod tables;
