//! One secret for many recipients.

use std::ffi::c_char;
use std::slice;

use kemkit::OsRandom;
use kemkit::any::Algorithm;
use kemkit::mkem::{Ciphertext, Setup};

use crate::boundary::*;
use crate::private_key::PrivateKey;
use crate::public_key::PublicKey;
use crate::status::*;

/// The length of a ciphertext for `count` recipients. It is 0 if the name is not that of a
/// multi-recipient KEM, or if `count` is 0 or too large.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_mkem_ciphertext_len(
    algorithm: *const c_char,
    count: usize,
) -> usize {
    // SAFETY: the header's contract.
    catch(|| Layout::of(unsafe { algorithm_named(algorithm) }?)?.len(count)).unwrap_or(0)
}

/// The number of recipients in a ciphertext of this length. It is 0 if there is no such ciphertext.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_mkem_recipient_count(
    algorithm: *const c_char,
    ciphertext_len: usize,
) -> usize {
    // SAFETY: the header's contract.
    catch(|| Layout::of(unsafe { algorithm_named(algorithm) }?)?.count(ciphertext_len)).unwrap_or(0)
}

/// Makes one fresh secret, and a ciphertext with a slot for each of `count` keys, in their order. The
/// keys must have one multi-recipient algorithm, such as "mKEM-768-X25519", and one matrix.
/// `ciphertext_len` must be `kemkit_mkem_ciphertext_len`.
///
/// These KEMs are research. Authenticate every key, because a bad one shows the secret to everyone. The
/// secret binds neither the sender nor the list of recipients.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_mkem_encapsulate(
    keys: *const *mut PublicKey,
    count: usize,
    ciphertext: *mut u8,
    ciphertext_len: usize,
    secret: *mut u8,
    secret_len: usize,
) -> Status {
    // SAFETY: the header's contract. An array that is read has `count` items, each of which is checked
    // before it is followed, and its last use comes before the writes.
    run(|| unsafe {
        if count == 0 {
            return Err(KEMKIT_ERROR_NO_RECIPIENT);
        }
        let first = *keys.as_ref().ok_or(KEMKIT_ERROR_NULL_POINTER)?;
        let algorithm = borrow(first)?.0.plain().algorithm();
        let whole = Length(Layout::of(algorithm)?.len(count)?, KEMKIT_ERROR_CIPHERTEXT_LENGTH);
        let ciphertext_output = Output::new(ciphertext, ciphertext_len, whole)?;
        let secret_output = Output::new(secret, secret_len, Length::secret(algorithm))?;
        let keys = slice::from_raw_parts(keys, count);
        if keys.iter().any(|key| key.is_null()) {
            return Err(KEMKIT_ERROR_NULL_POINTER);
        }
        let (ciphertext, secret) =
            kemkit_handles::mkem::encapsulate(keys.iter().map(|&key| &(*key).0), &mut OsRandom)
                .map_err(of_kem)?;
        // The secret goes first, so that overlapping buffers cannot put it on the wire.
        secret_output.write(secret.as_bytes());
        ciphertext_output.write(ciphertext.as_bytes());
        Ok(())
    })
}

/// Finds the key's slot in a whole ciphertext, and recovers the secret. It is `KEMKIT_ERROR_REJECTED`
/// if the key has none. The time taken shows neither which slot is the key's nor whether any is.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_mkem_decapsulate(
    key: *const PrivateKey,
    ciphertext: *const u8,
    ciphertext_len: usize,
    secret: *mut u8,
    secret_len: usize,
) -> Status {
    // SAFETY: the header's contract, and the slice's last use comes before the write.
    run(|| unsafe {
        let PrivateKey(key) = borrow(key)?;
        let whole = whole(key.algorithm(), ciphertext, ciphertext_len)?;
        let output = Output::new(secret, secret_len, Length::secret(key.algorithm()))?;
        let secret = key.long_term().and_then(|key| whole.decapsulate(key));
        output.write(secret.map_err(of_kem)?.as_bytes());
        Ok(())
    })
}

/// Writes the ciphertext of the recipient at `index` alone, counting from 0. It needs no key. The
/// `part` has `kemkit_ciphertext_len` bytes, and is for `kemkit_decapsulate`.
#[must_use]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kemkit_mkem_extract(
    algorithm: *const c_char,
    ciphertext: *const u8,
    ciphertext_len: usize,
    index: usize,
    part: *mut u8,
    part_len: usize,
) -> Status {
    // SAFETY: the header's contract, and the slice's last use comes before the write.
    run(|| unsafe {
        let algorithm = algorithm_named(algorithm)?;
        let whole = whole(algorithm, ciphertext, ciphertext_len)?;
        let output = Output::new(part, part_len, Length::ciphertext(algorithm))?;
        output.write(&whole.extract(index).ok_or(KEMKIT_ERROR_NO_RECIPIENT)?);
        Ok(())
    })
}

/// If `start` is not null and a ciphertext can have `len` bytes, they are as for [`input`].
unsafe fn whole<'a>(
    algorithm: Algorithm,
    start: *const u8,
    len: usize,
) -> Result<Ciphertext<'a>, Status> {
    Layout::of(algorithm)?.count(len)?;
    // SAFETY: the caller's promise.
    let bytes = unsafe { any_input(start, len, KEMKIT_ERROR_CIPHERTEXT_LENGTH) }?;
    Ciphertext::from_bytes(algorithm, bytes).map_err(of_kem)
}

/// The lengths of a ciphertext's parts.
struct Layout {
    shared: usize,
    slot: usize,
}

impl Layout {
    fn of(algorithm: Algorithm) -> Result<Self, Status> {
        let setup = Setup::new(algorithm).map_err(of_kem)?;
        Ok(Self { shared: setup.shared_len(), slot: setup.slot_len() })
    }

    fn len(&self, count: usize) -> Result<usize, Status> {
        let len = count.checked_mul(self.slot).and_then(|slots| slots.checked_add(self.shared));
        len.filter(|&len| count > 0 && len <= MAX_BUFFER_LEN).ok_or(KEMKIT_ERROR_CIPHERTEXT_LENGTH)
    }

    fn count(&self, len: usize) -> Result<usize, Status> {
        let count = len.saturating_sub(self.shared) / self.slot;
        if self.len(count)? == len { Ok(count) } else { Err(KEMKIT_ERROR_CIPHERTEXT_LENGTH) }
    }
}
