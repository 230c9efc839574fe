//! Algorithms: their names and lengths.

use std::ffi::c_char;
use std::ptr;

use kemkit::any::Algorithm;

use crate::boundary::{Length, StaticName, algorithm_named, catch};
use crate::status::*;

/// The name of each algorithm in turn, from index 0, and then NULL. The order may change between
/// versions. Where a name is an argument, its case, '-' and '_' are ignored.
#[unsafe(no_mangle)]
pub extern "C" fn kemkit_algorithm_name(index: usize) -> *const c_char {
    catch(|| Algorithm::all().nth(index).map(c_name).ok_or(KEMKIT_ERROR_UNKNOWN_ALGORITHM))
        .unwrap_or(ptr::null())
}

/// The length of a public key in bytes, or 0 if the name is unknown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_public_key_len(algorithm: *const c_char) -> usize {
    // SAFETY: the header's contract.
    unsafe { property(algorithm, Algorithm::encapsulation_key_len) }
}

/// The length of a ciphertext in bytes, or 0 if the name is unknown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_ciphertext_len(algorithm: *const c_char) -> usize {
    // SAFETY: the header's contract.
    unsafe { property(algorithm, Algorithm::ciphertext_len) }
}

/// The length of a shared secret in bytes, or 0 if the name is unknown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_shared_secret_len(algorithm: *const c_char) -> usize {
    // SAFETY: the header's contract.
    unsafe { property(algorithm, Algorithm::shared_secret_len) }
}

/// The length of a private key's seed in bytes, or 0 if the name is unknown or single-use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_seed_len(algorithm: *const c_char) -> usize {
    // SAFETY: the header's contract.
    unsafe { property(algorithm, seed_len) }
}

/// Whether a private key decapsulates only once, as ML-KEM-EtM's do. False if the name is unknown.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_is_single_use(algorithm: *const c_char) -> bool {
    // SAFETY: the header's contract.
    unsafe { property(algorithm, Algorithm::is_single_use) }
}

/// `name` is null or a C string.
pub(crate) unsafe fn property<T: Default>(name: *const c_char, of: fn(Algorithm) -> T) -> T {
    // SAFETY: the caller's promise.
    catch(|| unsafe { algorithm_named(name) }.map(of)).unwrap_or_default()
}

pub(crate) fn c_name(algorithm: Algorithm) -> *const c_char {
    static NAMES: [StaticName; 256] = [const { StaticName::new() }; 256];
    NAMES[usize::from(algorithm.code())].get(algorithm.name())
}

fn seed_len(algorithm: Algorithm) -> usize {
    algorithm.seed_len().unwrap_or(0)
}

impl Length {
    pub(crate) fn public_key(algorithm: Algorithm) -> Self {
        Self(algorithm.encapsulation_key_len(), KEMKIT_ERROR_PUBLIC_KEY_LENGTH)
    }

    pub(crate) fn ciphertext(algorithm: Algorithm) -> Self {
        Self(algorithm.ciphertext_len(), KEMKIT_ERROR_CIPHERTEXT_LENGTH)
    }

    pub(crate) fn secret(algorithm: Algorithm) -> Self {
        Self(algorithm.shared_secret_len(), KEMKIT_ERROR_SHARED_SECRET_LENGTH)
    }

    pub(crate) fn seed(algorithm: Algorithm) -> Self {
        Self(seed_len(algorithm), KEMKIT_ERROR_SEED_LENGTH)
    }
}
