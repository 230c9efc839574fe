//! A file's key, and how a stanza's body wraps it.

use chacha20poly1305::{AeadInOut, ChaCha20Poly1305, KeyInit};
use hkdf::Hkdf;
use secrecy::{ExposeSecret, ExposeSecretMut, SecretBox};
use sha2::Sha256;

pub(crate) const FILE_KEY_LEN: usize = 16;
/// The size of an encrypted file key, in every kind of stanza.
pub(crate) const BODY_LEN: usize = FILE_KEY_LEN + 16;
/// A wrapping key is used once.
const NONCE: [u8; 12] = [0; 12];

pub(crate) type FileKey = SecretBox<[u8; FILE_KEY_LEN]>;

/// HKDF-SHA256, with which age derives every key.
pub(crate) fn hkdf_into(salt: &[u8], info: &[u8], secret: &[u8], key: &mut [u8; 32]) {
    Hkdf::<Sha256>::new(Some(salt), secret).expand(info, key).expect("HKDF gives 32 bytes");
}

pub(crate) fn seal_body(wrapping_key: &[u8; 32], file_key: &FileKey) -> Vec<u8> {
    let mut body = Vec::with_capacity(BODY_LEN);
    body.extend_from_slice(file_key.expose_secret());
    let cipher = ChaCha20Poly1305::new(wrapping_key.into());
    let tag = cipher.encrypt_inout_detached(&NONCE.into(), &[], (&mut body[..]).into());
    body.extend(tag.expect("a file key is short enough"));
    body
}

/// The file key in a stanza's body, if that passes its tag.
pub(crate) fn open_body(wrapping_key: &[u8; 32], body: &[u8]) -> Option<FileKey> {
    let (encrypted, tag) = body.split_first_chunk::<FILE_KEY_LEN>()?;
    let mut file_key = FileKey::init_with_mut(|key| *key = *encrypted);
    let (cipher, buffer) =
        (ChaCha20Poly1305::new(wrapping_key.into()), file_key.expose_secret_mut());
    let tag = tag.try_into().ok()?;
    cipher.decrypt_inout_detached(&NONCE.into(), &[], (&mut buffer[..]).into(), tag).ok()?;
    Some(file_key)
}
