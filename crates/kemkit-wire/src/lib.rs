//! What kemkit's crates share in reading and writing messages and names.
//!
//! This crate makes no API promise, and its users pin its exact version.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod codec;
mod foreign;
mod name;
pub mod pem;

pub use codec::{Malformed, Reader, Writer};
pub use foreign::foreign_protocol;
pub use name::same_name;
