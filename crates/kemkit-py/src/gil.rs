//! Which calls let other Python threads run.
//!
//! Taking the GIL back from a busy thread costs up to 5 ms, so calls of a few microseconds keep it.

use kemkit::any::Algorithm;
use pyo3::Python;
use pyo3::marker::Ungil;

/// Classic McEliece and Frodo, which have large keys, and CSIDH.
pub fn is_slow(algorithm: Algorithm) -> bool {
    algorithm.encapsulation_key_len() > 4096 || algorithm.name().contains("CSIDH")
}

/// Enough bytes that a pass over them is worth releasing for.
pub fn is_large(len: usize) -> bool {
    len >= 64 << 10
}

/// Fewer recipients take under a millisecond, even with an X25519 for each.
pub fn is_many(recipients: usize) -> bool {
    recipients >= 32
}

pub fn release_if<T: Ungil>(py: Python<'_>, is_long: bool, call: impl Ungil + FnOnce() -> T) -> T {
    if is_long { py.detach(call) } else { call() }
}
