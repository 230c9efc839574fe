//! The C interface of kemkit. The comments on public items become those of `include/kemkit.h`.
//!
//! Every entry that could panic runs inside `boundary::catch`. Outputs are written last, so that a
//! failure leaves them untouched and they may overlap the inputs.

// All functions have the same contract, which the header states once, at its top.
#![allow(clippy::missing_safety_doc)]

pub mod algorithm;
mod boundary;
pub mod hpke;
pub mod hpke_context;
pub mod library;
pub mod mkem;
pub mod private_key;
pub mod public_key;
pub mod status;
