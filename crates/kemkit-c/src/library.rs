//! What the library says about itself.

use std::ffi::c_char;
use std::ptr;

use crate::boundary::{StaticName, catch};
use crate::status::of_kem;

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn kemkit_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The back end in use, such as "portable" or "avx2": the fastest that the CPU can run, unless the
/// environment variable KEMKIT_BACKEND names another. If that one cannot run here, the library uses
/// the fastest and this returns NULL.
#[unsafe(no_mangle)]
pub extern "C" fn kemkit_backend() -> *const c_char {
    static NAME: StaticName = StaticName::new();
    catch(|| Ok(NAME.get(kemkit::backend().map_err(of_kem)?))).unwrap_or(ptr::null())
}
