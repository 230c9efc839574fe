//! Public keys, and encapsulation.

use std::ffi::c_char;
use std::ptr;

use kemkit::any::EncapsulationKey;
use kemkit::keyfile;

use crate::algorithm::c_name;
use crate::boundary::*;
use crate::private_key::PrivateKey;
use crate::status::*;

/// A public key that has passed its algorithm's checks.
pub struct PublicKey(pub(crate) kemkit_handles::PublicKey);

impl PublicKey {
    fn new(key: EncapsulationKey) -> Self {
        Self(key.into())
    }
}

/// The public key of a private key. Either may be freed first.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_public_key_from_private(
    key: *mut *mut PublicKey,
    private_key: *const PrivateKey,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { create(key, || Ok(PublicKey::new(borrow(private_key)?.0.public()))) }
}

/// Checks and copies the raw bytes of a key.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_public_key_from_bytes(
    key: *mut *mut PublicKey,
    algorithm: *const c_char,
    bytes: *const u8,
    bytes_len: usize,
) -> Status {
    let body = || {
        // SAFETY: the header's contract.
        let algorithm = unsafe { algorithm_named(algorithm) }?;
        // SAFETY: the header's contract.
        let bytes = unsafe { input(bytes, bytes_len, Length::public_key(algorithm)) }?;
        EncapsulationKey::from_bytes(algorithm, bytes).map(PublicKey::new).map_err(of_kem)
    };
    // SAFETY: the header's contract.
    unsafe { create(key, body) }
}

/// Writes the raw bytes of a key.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_public_key_to_bytes(
    key: *const PublicKey,
    bytes: *mut u8,
    bytes_len: usize,
) -> Status {
    run(|| {
        // SAFETY: the header's contract.
        let key = unsafe { borrow(key) }?.0.plain();
        // SAFETY: the header's contract.
        let output = unsafe { Output::new(bytes, bytes_len, Length::public_key(key.algorithm())) }?;
        output.write(key.as_bytes());
        Ok(())
    })
}

/// Like `kemkit_private_key_from_pem`. The file may hold a public key, a private key or an X.509
/// certificate, in which nothing is verified.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_public_key_from_pem(
    key: *mut *mut PublicKey,
    pem: *const c_char,
    pem_len: usize,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { create(key, || Ok(PublicKey::new(read_file(pem, pem_len)?.encapsulation_key()))) }
}

/// Like `kemkit_private_key_to_pem`, for a public key's file.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_public_key_to_pem(
    key: *const PublicKey,
    pem: *mut c_char,
    capacity: usize,
    pem_len: *mut usize,
) -> Status {
    run(|| {
        // SAFETY: the header's contract.
        let text = keyfile::write_public(unsafe { borrow(key) }?.0.plain()).map_err(of_file)?;
        // SAFETY: the header's contract.
        unsafe { write_file(&text, pem, capacity, pem_len) }
    })
}

/// The name of the key's algorithm, or NULL if `key` is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_public_key_algorithm(key: *const PublicKey) -> *const c_char {
    // SAFETY: the header's contract.
    catch(|| Ok(c_name(unsafe { borrow(key) }?.0.plain().algorithm()))).unwrap_or(ptr::null())
}

/// Frees a key. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_public_key_free(key: *mut PublicKey) {
    // SAFETY: the header's contract.
    unsafe { free(key) }
}

/// Makes a fresh secret, and the ciphertext that carries it to the key's owner.
///
/// Keep a handle that you use repeatedly: after a few calls it is prepared, and later ones are faster.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_encapsulate(
    key: *const PublicKey,
    ciphertext: *mut u8,
    ciphertext_len: usize,
    secret: *mut u8,
    secret_len: usize,
) -> Status {
    run(|| {
        // SAFETY: the header's contract.
        let PublicKey(key) = unsafe { borrow(key) }?;
        let algorithm = key.plain().algorithm();
        // SAFETY: the header's contract.
        let (ciphertext_output, secret_output) = unsafe {
            (
                Output::new(ciphertext, ciphertext_len, Length::ciphertext(algorithm))?,
                Output::new(secret, secret_len, Length::secret(algorithm))?,
            )
        };
        let result = key.for_encapsulation().encapsulate();
        let (ciphertext, secret) = result.map_err(of_kem)?;
        // The secret goes first, so that overlapping buffers cannot put it on the wire.
        secret_output.write(secret.as_bytes());
        ciphertext_output.write(&ciphertext);
        Ok(())
    })
}
