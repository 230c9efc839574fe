//! Keys for languages without Rust's ownership, which share them between threads and across `fork`.

#![forbid(unsafe_code)]

#[cfg(feature = "group")]
pub mod group;
#[cfg(feature = "hpke")]
pub mod hpke;
mod memory;
#[cfg(feature = "mkem")]
pub mod mkem;
mod private_key;
mod process;
mod public_key;

pub use memory::is_available;
pub use private_key::{PrivateKey, Refusal};
pub use process::Process;
pub use public_key::PublicKey;

/// Runs a binding's call, and then wipes the stack and the registers that it used. The library wipes its
/// own frames, but a secret that it returns also passes through the binding's.
pub fn protect<T>(call: impl FnOnce() -> T) -> T {
    kemkit_kernels::protect!(2 * kemkit_kernels::protect::WRAPPER_STACK, || call())
}
