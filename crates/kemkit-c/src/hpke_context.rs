//! HPKE's contexts.

use std::ffi::c_char;
use std::sync::MutexGuard;

use kemkit::hpke;
use kemkit_handles::hpke::{Context, MAX_EXPORT_LEN, TAG_LEN, receiving_key};
use zeroize::Zeroizing;

use crate::boundary::*;
use crate::hpke::{parameter, suite_of, to_open, to_seal};
use crate::private_key::PrivateKey;
use crate::public_key::PublicKey;
use crate::status::*;

/// The bytes that a context adds to each message.
pub const KEMKIT_HPKE_TAG_LEN: usize = 16;

/// Seals a sequence of messages for one receiver, and exports secrets. Threads take turns on it. In
/// another process than the one that made it, it gives `KEMKIT_ERROR_FORKED` and can only be freed.
pub struct Sender(Context<hpke::Sender>);

/// Opens the messages of one sender in their order, and exports secrets. It has a sender's rules for
/// threads and processes.
pub struct Receiver(Context<hpke::Receiver>);

/// A pre-shared key, for HPKE's PSK mode.
#[repr(C)]
pub struct Psk {
    /// It must have at least 32 random bytes, so a password will not do.
    pub key: *const u8,
    /// The length of `key`.
    pub key_len: usize,
    /// Its identifier, which is not secret and must not be empty.
    pub id: *const u8,
    /// The length of `id`.
    pub id_len: usize,
}

/// Makes a sender, and writes the `enc` that its receiver needs, of `kemkit_ciphertext_len` bytes.
///
/// `suite` is as in `kemkit_hpke_seal`, and its AEAD may also be exportonly. `psk` is NULL for base mode.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_hpke_sender_new(
    sender: *mut *mut Sender,
    key: *const PublicKey,
    suite: *const c_char,
    info: *const u8,
    info_len: usize,
    psk: *const Psk,
    enc: *mut u8,
    enc_len: usize,
) -> Status {
    // SAFETY: the header's contract, and the slices' last use comes before the write.
    unsafe {
        create(sender, || {
            let (PublicKey(key), suite) = (borrow(key)?, suite_of(suite)?);
            let (info, psk) = (parameter(info, info_len)?, psk_of(psk)?);
            let output = Output::new(enc, enc_len, Length::ciphertext(key.plain().algorithm()))?;
            let (enc, sender) =
                hpke::Sender::new(key.for_encapsulation(), suite, info, psk).map_err(of_hpke)?;
            output.write(&enc);
            Ok(Sender(sender.into()))
        })
    }
}

/// Encrypts the next message. `ciphertext_len` must be `plaintext_len` plus `KEMKIT_HPKE_TAG_LEN`.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_hpke_sender_seal(
    sender: *mut Sender,
    aad: *const u8,
    aad_len: usize,
    plaintext: *const u8,
    plaintext_len: usize,
    ciphertext: *mut u8,
    ciphertext_len: usize,
) -> Status {
    // SAFETY: the header's contract, and the slices' last use comes before the write.
    run(|| unsafe {
        let (Sender(context), aad) = (borrow(sender)?, parameter(aad, aad_len)?);
        let (plaintext, output) =
            to_seal(plaintext, plaintext_len, TAG_LEN, ciphertext, ciphertext_len)?;
        output.write(&lock(context)?.seal(aad, plaintext).map_err(of_hpke)?);
        Ok(())
    })
}

/// Writes a secret that the receiver gets for the same `context` and `secret_len`. Every suite allows
/// 8160 bytes.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_hpke_sender_export(
    sender: *const Sender,
    context: *const u8,
    context_len: usize,
    secret: *mut u8,
    secret_len: usize,
) -> Status {
    // SAFETY: the header's contract.
    run(|| unsafe {
        let (Sender(sender), context) = (borrow(sender)?, parameter(context, context_len)?);
        export(secret, secret_len, |out| lock(sender)?.export(context, out).map_err(of_hpke))
    })
}

/// Wipes and frees a sender. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_hpke_sender_free(sender: *mut Sender) {
    // SAFETY: the header's contract.
    unsafe { free(sender) }
}

/// Makes a receiver. `suite`, `info` and `psk` must be the sender's. A mismatch, or an altered `enc`,
/// usually shows only when a message is rejected.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_hpke_receiver_new(
    receiver: *mut *mut Receiver,
    key: *const PrivateKey,
    suite: *const c_char,
    info: *const u8,
    info_len: usize,
    psk: *const Psk,
    enc: *const u8,
    enc_len: usize,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        create(receiver, || {
            let (key, suite) = (receiving_key(&borrow(key)?.0).map_err(of_hpke)?, suite_of(suite)?);
            let (info, psk) = (parameter(info, info_len)?, psk_of(psk)?);
            let enc = input(enc, enc_len, Length::ciphertext(key.algorithm()))?;
            let receiver = hpke::Receiver::new(key, suite, info, psk, enc).map_err(of_hpke)?;
            Ok(Receiver(receiver.into()))
        })
    }
}

/// Decrypts the next message. `plaintext_len` must be `ciphertext_len` less `KEMKIT_HPKE_TAG_LEN`.
///
/// One that is altered, too short, repeated or out of order is `KEMKIT_ERROR_REJECTED`. After any
/// failure, the same message is still the next one.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_hpke_receiver_open(
    receiver: *mut Receiver,
    aad: *const u8,
    aad_len: usize,
    ciphertext: *const u8,
    ciphertext_len: usize,
    plaintext: *mut u8,
    plaintext_len: usize,
) -> Status {
    // SAFETY: the header's contract, and the slices' last use comes before the write.
    run(|| unsafe {
        let (Receiver(context), aad) = (borrow(receiver)?, parameter(aad, aad_len)?);
        let (ciphertext, output) =
            to_open(ciphertext, ciphertext_len, TAG_LEN, plaintext, plaintext_len)?;
        output.write(&Zeroizing::new(lock(context)?.open(aad, ciphertext).map_err(of_hpke)?));
        Ok(())
    })
}

/// Like `kemkit_hpke_sender_export`. A replayed `enc` gives the same secrets again. So before you
/// encrypt with one, put a fresh random value of the receiver's in `context`.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_hpke_receiver_export(
    receiver: *const Receiver,
    context: *const u8,
    context_len: usize,
    secret: *mut u8,
    secret_len: usize,
) -> Status {
    // SAFETY: the header's contract.
    run(|| unsafe {
        let (Receiver(receiver), context) = (borrow(receiver)?, parameter(context, context_len)?);
        export(secret, secret_len, |out| lock(receiver)?.export(context, out).map_err(of_hpke))
    })
}

/// Wipes and frees a receiver. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_hpke_receiver_free(receiver: *mut Receiver) {
    // SAFETY: the header's contract.
    unsafe { free(receiver) }
}

fn lock<T>(context: &Context<T>) -> Result<MutexGuard<'_, T>, Status> {
    context.lock().map_err(|_| KEMKIT_ERROR_FORKED)
}

/// `psk` is null, or is readable and has buffers as for [`parameter`].
unsafe fn psk_of<'a>(psk: *const Psk) -> Result<Option<hpke::Psk<'a>>, Status> {
    // SAFETY: the caller's promise.
    unsafe {
        let Some(psk) = psk.as_ref() else { return Ok(None) };
        let (key, id) = (parameter(psk.key, psk.key_len)?, parameter(psk.id, psk.id_len)?);
        hpke::Psk::new(key, id).map(Some).map_err(of_hpke)
    }
}

/// `secret` is as for [`Output::new`].
unsafe fn export(
    secret: *mut u8,
    len: usize,
    fill: impl FnOnce(&mut [u8]) -> Result<(), Status>,
) -> Result<(), Status> {
    let within_limit = Length(len.min(MAX_EXPORT_LEN), KEMKIT_ERROR_PARAMETER_LENGTH);
    // SAFETY: the caller's promise.
    let output = unsafe { Output::maybe_empty(secret, len, within_limit) }?;
    let mut bytes = Zeroizing::new(vec![0; len]);
    fill(&mut bytes)?;
    output.write(&bytes);
    Ok(())
}
