//! age's own stanza for an X-Wing key, as the [age specification](https://c2sp.org/age) defines it.
//!
//! ```text
//! -> mlkem768x25519 base64(enc)
//! HPKE's ciphertext of the file key
//! ```
//!
//! The `age` crate has this stanza too, but takes a private key only as a string, and decodes that
//! through look-up tables.

use std::io;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use kemkit::any::{DecapsulationKey, EncapsulationKey};
use kemkit::hpke::{self, Suite};
use kemkit_kernels::x25519;
use secrecy::ExposeSecret;
use zeroize::Zeroizing;

use crate::Error;
use crate::file_key::{BODY_LEN, FileKey};
use crate::format::Stanza;

pub(crate) const TAG: &str = "mlkem768x25519";
const INFO: &[u8] = b"age-encryption.org/mlkem768x25519";
pub(crate) const SUITE: Suite = Suite::Sha256ChaCha20Poly1305;
/// Stanzas that are tried together: enough to fill the widest vectors.
const BATCH: usize = 8;
const ENC_LEN: usize = 1120;

/// Whether the X25519 point that ends a public key or an `enc` has small order. X-Wing allows such
/// a point, and age does not.
pub(crate) fn ends_in_small_order(bytes: &[u8]) -> bool {
    bytes.last_chunk().is_some_and(x25519::has_small_order)
}

/// HPKE's `enc` and its ciphertext of the file key.
pub(crate) fn seal(
    key: &EncapsulationKey,
    info: &[u8],
    file_key: &FileKey,
) -> Result<(Vec<u8>, Vec<u8>), Error> {
    let sealed = hpke::seal(key, SUITE, info, b"", file_key.expose_secret());
    let mut enc = sealed.map_err(|error| match error {
        hpke::Error::Kem(error) => Error::Kem(error),
        other => Error::Write(io::Error::other(other)),
    })?;
    let body = enc.split_off(enc.len() - BODY_LEN);
    Ok((enc, body))
}

pub(crate) fn wrap(key: &EncapsulationKey, file_key: &FileKey) -> Result<Stanza, Error> {
    let (enc, body) = seal(key, INFO, file_key)?;
    Ok(Stanza { tag: TAG.to_owned(), args: vec![BASE64.encode(enc)], body })
}

/// The file key in `stanzas`, or None if they are not for `key`. As in age, a malformed stanza is an
/// error only if it comes before the one that opens.
pub(crate) fn unwrap(stanzas: &[Stanza], key: &DecapsulationKey) -> Option<Result<FileKey, Error>> {
    let native = Vec::from_iter(stanzas.iter().filter(|stanza| stanza.tag == TAG));
    native.chunks(BATCH).find_map(|batch| {
        let sealed = Vec::from_iter(batch.iter().map_while(|stanza| sealed_message(stanza)));
        let opened = Zeroizing::new(hpke::open_batch(key, SUITE, INFO, b"", &sealed).ok()?);
        // A stanza does not name its recipient, so one that fails to open is for someone else.
        match opened.iter().flatten().next() {
            Some(bytes) => Some(Ok(FileKey::init_with_mut(|key| key.copy_from_slice(bytes)))),
            None => (sealed.len() < batch.len()).then_some(Err(Error::DamagedHeader)),
        }
    })
}

/// HPKE's `enc ‖ ct`, if the stanza is well formed.
fn sealed_message(stanza: &Stanza) -> Option<Vec<u8>> {
    let ([encoded], BODY_LEN) = (&stanza.args[..], stanza.body.len()) else { return None };
    let enc = BASE64.decode(encoded).ok()?;
    (enc.len() == ENC_LEN && !ends_in_small_order(&enc)).then(|| [&enc[..], &stanza.body].concat())
}
