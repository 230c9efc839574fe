//! kemkit's post-quantum key exchange groups for rustls, beside any crypto provider.
//!
//! Each version of rustls has its own module. The code has had no outside audit.

#![forbid(unsafe_code)]

pub mod rustls_0_23;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rustls.md")]
struct ManualExamples;
