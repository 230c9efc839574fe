//! HPKE for one message.

use std::ffi::c_char;

use kemkit::any::Algorithm;
use kemkit::hpke::{self, Suite};
use kemkit_handles::hpke::{TAG_LEN, receiving_key, suite_named};
use zeroize::Zeroizing;

use crate::algorithm::property;
use crate::boundary::*;
use crate::private_key::PrivateKey;
use crate::public_key::PublicKey;
use crate::status::*;

/// The bytes that `kemkit_hpke_seal` adds to a message, or 0 if the name is unknown or HPKE is not
/// defined for it. HPKE is RFC 9180, and has ML-KEM and its hybrids from draft-ietf-hpke-pq.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_hpke_overhead(algorithm: *const c_char) -> usize {
    // SAFETY: the header's contract.
    unsafe { property(algorithm, |algorithm| overhead(algorithm).unwrap_or(0)) }
}

/// Encrypts a message to a key, in HPKE's base mode. `sealed_len` must be `plaintext_len` plus
/// `kemkit_hpke_overhead`. The result does not say who sealed it, and can be replayed.
///
/// `suite` is a KDF and an AEAD, such as "sha256-aes256gcm". The KDF is sha256, sha384, sha512,
/// shake128, shake256, turboshake128 or turboshake256. The AEAD is aes128gcm, aes256gcm or
/// chacha20poly1305. Opening takes the same `suite`, `info` and `aad`, which are not in the result.
///
/// In this and every other HPKE function, a buffer of length 0 may be NULL.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_hpke_seal(
    key: *const PublicKey,
    suite: *const c_char,
    info: *const u8,
    info_len: usize,
    aad: *const u8,
    aad_len: usize,
    plaintext: *const u8,
    plaintext_len: usize,
    sealed: *mut u8,
    sealed_len: usize,
) -> Status {
    // SAFETY: the header's contract, and the slices' last use comes before the write.
    run(|| unsafe {
        let (PublicKey(key), suite) = (borrow(key)?, suite_of(suite)?);
        let (info, aad) = (parameter(info, info_len)?, parameter(aad, aad_len)?);
        let overhead = overhead(key.plain().algorithm())?;
        let (plaintext, output) = to_seal(plaintext, plaintext_len, overhead, sealed, sealed_len)?;
        let sealed = hpke::seal(key.for_encapsulation(), suite, info, aad, plaintext);
        output.write(&sealed.map_err(of_hpke)?);
        Ok(())
    })
}

/// Decrypts a sealed message. `plaintext_len` must be `sealed_len` less `kemkit_hpke_overhead`.
///
/// It is `KEMKIT_ERROR_REJECTED` if the message was altered, or if the key, `suite`, `info` or `aad`
/// differs. A message that is shorter than the overhead is rejected whatever `plaintext` is.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_hpke_open(
    key: *const PrivateKey,
    suite: *const c_char,
    info: *const u8,
    info_len: usize,
    aad: *const u8,
    aad_len: usize,
    sealed: *const u8,
    sealed_len: usize,
    plaintext: *mut u8,
    plaintext_len: usize,
) -> Status {
    // SAFETY: the header's contract, and the slices' last use comes before the write.
    run(|| unsafe {
        let (key, suite) = (receiving_key(&borrow(key)?.0).map_err(of_hpke)?, suite_of(suite)?);
        let (info, aad) = (parameter(info, info_len)?, parameter(aad, aad_len)?);
        let overhead = overhead(key.algorithm())?;
        let (sealed, output) = to_open(sealed, sealed_len, overhead, plaintext, plaintext_len)?;
        output.write(&Zeroizing::new(hpke::open(key, suite, info, aad, sealed).map_err(of_hpke)?));
        Ok(())
    })
}

fn overhead(algorithm: Algorithm) -> Result<usize, Status> {
    algorithm.hpke_id().ok_or(KEMKIT_ERROR_UNSUPPORTED_ALGORITHM)?;
    Ok(algorithm.ciphertext_len() + TAG_LEN)
}

/// `name` is null or a C string.
pub(crate) unsafe fn suite_of(name: *const c_char) -> Result<Suite, Status> {
    // SAFETY: the caller's promise.
    unsafe { named(name, suite_named) }?.ok_or(KEMKIT_ERROR_UNKNOWN_SUITE)
}

/// An input other than the message. It has the contract of [`any_input`].
pub(crate) unsafe fn parameter<'a>(start: *const u8, len: usize) -> Result<&'a [u8], Status> {
    // SAFETY: the caller's promise.
    unsafe { any_input(start, len, KEMKIT_ERROR_PARAMETER_LENGTH) }
}

/// A plaintext, and room for `overhead` bytes more. They have the contracts of [`any_input`] and
/// [`Output::new`].
pub(crate) unsafe fn to_seal<'a>(
    plaintext: *const u8,
    plaintext_len: usize,
    overhead: usize,
    sealed: *mut u8,
    sealed_len: usize,
) -> Result<(&'a [u8], Output), Status> {
    let wrong = KEMKIT_ERROR_MESSAGE_LENGTH;
    let expected = Length(plaintext_len.checked_add(overhead).ok_or(wrong)?, wrong);
    // SAFETY: the caller's promise.
    unsafe {
        let output = Output::new(sealed, sealed_len, expected)?;
        Ok((any_input(plaintext, plaintext_len, wrong)?, output))
    }
}

/// The reverse of [`to_seal`], with its contract.
pub(crate) unsafe fn to_open<'a>(
    sealed: *const u8,
    sealed_len: usize,
    overhead: usize,
    plaintext: *mut u8,
    plaintext_len: usize,
) -> Result<(&'a [u8], Output), Status> {
    // A peer chooses this length, and the caller's subtraction may have wrapped.
    let expected = sealed_len.checked_sub(overhead).ok_or(KEMKIT_ERROR_REJECTED)?;
    let wrong = KEMKIT_ERROR_MESSAGE_LENGTH;
    // SAFETY: the caller's promise.
    unsafe {
        let output = Output::maybe_empty(plaintext, plaintext_len, Length(expected, wrong))?;
        Ok((any_input(sealed, sealed_len, wrong)?, output))
    }
}
