//! The stanza that all recipients of one mKEM share.
//!
//! ```text
//! -> kemkit-mkem-v1 ALGORITHM base64(shared ‖ slots)
//! ChaCha20-Poly1305(HKDF-SHA256(secret, salt = shared, info = "kemkit-mkem-v1/" ‖ ALGORITHM), file key)
//! ```
//!
//! The ciphertext is an argument and not the body, because the time that the `age` crate takes over
//! a header grows with the square of its lines.

use age_core::format::{FILE_KEY_BYTES, FileKey, Stanza};
use age_core::primitives::{aead_decrypt, aead_encrypt, hkdf_into};
use age_core::secrecy::ExposeSecret;
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use kemkit::SharedSecret;
use kemkit::any::{DecapsulationKey, EncapsulationKey};
use kemkit::mkem::{Ciphertext, Setup};
use zeroize::Zeroizing;

use crate::Error;

const TAG: &str = "kemkit-mkem-v1";
const BODY_LEN: usize = FILE_KEY_BYTES + 16;

/// The bytes of a stanza for `count` keys.
pub(crate) fn len(setup: &Setup, count: usize) -> usize {
    let base64 = |len: usize| (4 * len).div_ceil(3);
    let ciphertext = base64(setup.shared_len() + count * setup.slot_len());
    "->   \n\n".len() + TAG.len() + setup.algorithm().name().len() + ciphertext + base64(BODY_LEN)
}

fn wrapping_key(ciphertext: &Ciphertext, secret: &SharedSecret) -> Zeroizing<[u8; 32]> {
    let (mut key, info) = (Zeroizing::new([0; 32]), format!("{TAG}/{}", ciphertext.algorithm()));
    hkdf_into(ciphertext.shared(), info.as_bytes(), secret.as_bytes(), &mut key);
    key
}

pub(crate) fn wrap(
    setup: &Setup,
    keys: &[EncapsulationKey],
    file_key: &FileKey,
) -> Result<Stanza, Error> {
    let (ciphertext, secret) = setup.encapsulate(keys)?;
    Ok(Stanza {
        tag: TAG.to_owned(),
        args: vec![setup.algorithm().to_string(), BASE64.encode(ciphertext.as_bytes())],
        body: aead_encrypt(&wrapping_key(&ciphertext, &secret), file_key.expose_secret()),
    })
}

/// The stanza is one of ours, and damaged.
pub(crate) struct Damaged;

/// None if the stanza is not for `key`.
pub(crate) fn unwrap(stanza: &Stanza, key: &DecapsulationKey) -> Option<Result<FileKey, Damaged>> {
    if stanza.tag != TAG {
        return None;
    }
    let ([name, encoded], BODY_LEN) = (&stanza.args[..], stanza.body.len()) else {
        return Some(Err(Damaged));
    };
    if name != key.algorithm().name() {
        return None;
    }
    let bytes = BASE64.decode(encoded).unwrap_or_default();
    let Ok(ciphertext) = Ciphertext::from_bytes(key.algorithm(), &bytes) else {
        return Some(Err(Damaged));
    };
    // The body's tag must have no part in finding the slot: see `Ciphertext::decapsulate`.
    let secret = ciphertext.decapsulate(key).ok()?;
    let opened = aead_decrypt(&wrapping_key(&ciphertext, &secret), FILE_KEY_BYTES, &stanza.body);
    let file_key = |bytes: &[u8]| FileKey::init_with_mut(|key| key.copy_from_slice(bytes));
    Some(opened.map(|bytes| file_key(bytes.expose_secret())).map_err(|_| Damaged))
}
