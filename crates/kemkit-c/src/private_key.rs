//! Private keys, and decapsulation.

use std::ffi::c_char;
use std::ptr;

use kemkit::OsRandom;
use kemkit::any::DecapsulationKey;
use kemkit::keyfile::{self, Form};
use kemkit_handles::Refusal;

use crate::algorithm::c_name;
use crate::boundary::*;
use crate::status::*;

/// A private key.
pub struct PrivateKey(pub(crate) kemkit_handles::PrivateKey);

/// Makes a fresh key of any algorithm. Do not choose Classic McEliece ("mceliece...") for new keys: key
/// recovery published in 2026 is conjectured to put every parameter set below NIST's category 1.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_private_key_generate(
    key: *mut *mut PrivateKey,
    algorithm: *const c_char,
) -> Status {
    let body = || {
        // SAFETY: the header's contract.
        let algorithm = unsafe { algorithm_named(algorithm) }?;
        kemkit_handles::PrivateKey::generate(algorithm, &mut OsRandom)
            .map(PrivateKey)
            .map_err(of_kem)
    };
    // SAFETY: the header's contract.
    unsafe { create(key, body) }
}

/// Expands a seed. This repeats key generation, which is slow for Classic McEliece.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_private_key_from_seed(
    key: *mut *mut PrivateKey,
    algorithm: *const c_char,
    seed: *const u8,
    seed_len: usize,
) -> Status {
    let body = || {
        // SAFETY: the header's contract.
        let algorithm = unsafe { algorithm_named(algorithm) }?;
        if algorithm.is_single_use() {
            return Err(KEMKIT_ERROR_SINGLE_USE);
        }
        // SAFETY: the header's contract.
        let seed = unsafe { input(seed, seed_len, Length::seed(algorithm)) }?;
        let key = DecapsulationKey::from_seed(algorithm, seed).map_err(of_kem)?;
        Ok(PrivateKey(key.into()))
    };
    // SAFETY: the header's contract.
    unsafe { create(key, body) }
}

/// Writes the seed, which is as secret as the key. It is `KEMKIT_ERROR_NO_SEED` if the key's file
/// held only the expanded form, or an mKEM key under a matrix of its own.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_private_key_to_seed(
    key: *const PrivateKey,
    seed: *mut u8,
    seed_len: usize,
) -> Status {
    run(|| {
        // SAFETY: the header's contract.
        let key = unsafe { borrow(key) }?.0.long_term().map_err(of_kem)?;
        // SAFETY: the header's contract.
        let output = unsafe { Output::new(seed, seed_len, Length::seed(key.algorithm())) }?;
        output.write(key.seed().filter(|seed| seed.len() == seed_len).ok_or(KEMKIT_ERROR_NO_SEED)?);
        Ok(())
    })
}

/// Reads the contents of a key file that has no password: PEM, or DER. The file decides the
/// algorithm, and `kemkit_private_key_algorithm` tells it.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_private_key_from_pem(
    key: *mut *mut PrivateKey,
    pem: *const c_char,
    pem_len: usize,
) -> Status {
    let body = || {
        // SAFETY: the header's contract.
        let file = unsafe { read_file(pem, pem_len) }?;
        Ok(PrivateKey(file.decapsulation_key().map_err(of_file)?.into()))
    };
    // SAFETY: the header's contract.
    unsafe { create(key, body) }
}

/// Writes the contents of a key file as `kemkit keygen` does, with no password and no final NUL.
/// Reading a Classic McEliece key back does not repeat key generation.
///
/// `*pem_len` gets the file's length, also with `KEMKIT_ERROR_BUFFER_TOO_SMALL`. To ask for the
/// length alone, pass NULL and 0 as `pem` and `capacity`.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_private_key_to_pem(
    key: *const PrivateKey,
    pem: *mut c_char,
    capacity: usize,
    pem_len: *mut usize,
) -> Status {
    run(|| {
        // SAFETY: the header's contract.
        let key = unsafe { borrow(key) }?.0.long_term().map_err(of_kem)?;
        let text = keyfile::write_private(key, Form::default_for(key)).map_err(of_file)?;
        // SAFETY: the header's contract.
        unsafe { write_file(&text, pem, capacity, pem_len) }
    })
}

/// The name of the key's algorithm, or NULL if `key` is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_private_key_algorithm(key: *const PrivateKey) -> *const c_char {
    // SAFETY: the header's contract.
    catch(|| Ok(c_name(unsafe { borrow(key) }?.0.algorithm()))).unwrap_or(ptr::null())
}

/// Wipes and frees a key, spent or not. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_private_key_free(key: *mut PrivateKey) {
    // SAFETY: the header's contract.
    unsafe { free(key) }
}

/// Recovers the secret in a ciphertext.
///
/// With a long-term key, success does not mean that the ciphertext is genuine: an altered one gives
/// a secret that nobody else knows.
///
/// A single-use key answers an altered one with `KEMKIT_ERROR_REJECTED`. Whatever the verdict, the
/// first call wipes the key, and all others, on any thread, get `KEMKIT_ERROR_SPENT`. A call refused
/// for a null pointer or a wrong length does not count. Another process than the one that made the
/// key, such as a forked child, gets `KEMKIT_ERROR_FORKED`.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_decapsulate(
    key: *const PrivateKey,
    ciphertext: *const u8,
    ciphertext_len: usize,
    secret: *mut u8,
    secret_len: usize,
) -> Status {
    run(|| {
        // SAFETY: the header's contract.
        let PrivateKey(key) = unsafe { borrow(key) }?;
        let algorithm = key.algorithm();
        // SAFETY: the header's contract, and the slice's last use comes before the write.
        let (ciphertext, output) = unsafe {
            (
                input(ciphertext, ciphertext_len, Length::ciphertext(algorithm))?,
                Output::new(secret, secret_len, Length::secret(algorithm))?,
            )
        };
        let secret = key.decapsulate(ciphertext).map_err(|refusal| match refusal {
            Refusal::Spent => KEMKIT_ERROR_SPENT,
            Refusal::Forked => KEMKIT_ERROR_FORKED,
        })?;
        output.write(secret.map_err(of_kem)?.as_bytes());
        Ok(())
    })
}
