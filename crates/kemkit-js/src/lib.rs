//! The WebAssembly half of kemkit's JavaScript package. Only the TypeScript in `ts/` calls it, and that
//! has already checked each argument's type.

#![deny(unsafe_code)]

mod algorithm;
mod bytes;
mod error;
mod keys;
#[allow(unsafe_code)]
mod memory;

#[cfg(feature = "full")]
mod age;
#[cfg(feature = "full")]
mod group;
#[cfg(feature = "full")]
mod hpke;
#[cfg(feature = "full")]
mod keyfile;
#[cfg(feature = "full")]
mod mkem;

use error::Result;

/// Runs the body of an exported function, and then wipes the stack that it used.
///
/// An allocation that fails would trap, and a trap runs no destructor. So a call does not start unless
/// there is room for it.
fn call<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    memory::ensure_room(0)?;
    kemkit_handles::protect(body)
}
