//! Sealing and opening one chunk.
//!
//! The AEAD is that of RFC 8439, section 2.8, with no associated data. It is put together from the
//! kernels' ChaCha20 and Poly1305, which with AVX2 are faster than any crate that needs no C compiler.

use kemkit_kernels::ct::Mask;
use kemkit_kernels::{Backend, protect};
use secrecy::{ExposeSecret, SecretBox};

use super::chunk::{CHUNK_LEN, Chunk, TAG_LEN};
use crate::Error;
use crate::file_key::{FileKey, hkdf_into};

/// The size of the nonce that follows the header.
pub(crate) const NONCE_LEN: usize = 16;

/// The allowance, in bytes, for the stack that HKDF or the AEAD uses.
const STACK: usize = 16 << 10;

pub(crate) struct PayloadKey(SecretBox<[u8; 32]>);

impl PayloadKey {
    pub fn derive(file_key: &FileKey, nonce: &[u8; NONCE_LEN]) -> Self {
        Self(SecretBox::init_with_mut(|key| {
            protect!(STACK, || hkdf_into(nonce, b"payload", file_key.expose_secret(), key))
        }))
    }

    /// Encrypts a chunk in place, and appends its tag.
    pub(super) fn seal(&self, chunk: &mut Chunk) {
        protect!(STACK, || {
            self.apply_key_stream(chunk);
            let tag = self.tag(chunk);
            chunk.buffer[chunk.len..][..TAG_LEN].copy_from_slice(&tag);
        });
        chunk.len += TAG_LEN;
    }

    /// Verifies a chunk's tag, and only then decrypts it in place. It also finds out whether the
    /// chunk is the last.
    pub(super) fn open(&self, chunk: &mut Chunk) -> Result<(), Error> {
        let tag: [u8; TAG_LEN] = *chunk.bytes().last_chunk().ok_or(Error::DamagedContents)?;
        chunk.len -= TAG_LEN;
        // Only an empty payload may end in an empty chunk.
        if chunk.len == 0 && chunk.index > 0 {
            return Err(Error::DamagedContents);
        }
        // A short chunk must be the last. Of a full one, only the tag can tell.
        let guesses: &[bool] = if chunk.len < CHUNK_LEN { &[true] } else { &[false, true] };
        for &is_last in guesses {
            chunk.is_last = is_last;
            if protect!(STACK, || self.decrypt_if_authentic(chunk, &tag)) {
                return Ok(());
            }
        }
        Err(Error::DamagedContents)
    }

    fn decrypt_if_authentic(&self, chunk: &mut Chunk, tag: &[u8; TAG_LEN]) -> bool {
        // The verdict is public, because a failure ends the decryption.
        let is_authentic = Mask::equal(&self.tag(chunk), tag).declassify();
        if is_authentic {
            self.apply_key_stream(chunk);
        }
        is_authentic
    }

    fn apply_key_stream(&self, chunk: &mut Chunk) {
        let (key, nonce) = (self.0.expose_secret(), nonce_of(chunk));
        Backend::current().chacha20(key, &nonce, 1, &mut chunk.buffer[..chunk.len]);
    }

    /// The tag of a chunk's ciphertext, under a key from block 0 of the key stream.
    fn tag(&self, chunk: &mut Chunk) -> [u8; TAG_LEN] {
        let (backend, mut mac_key) = (Backend::current(), [0; 32]);
        backend.chacha20(self.0.expose_secret(), &nonce_of(chunk), 0, &mut mac_key);

        // Poly1305 takes one slice, so the rest of its message is written after the ciphertext:
        // zeros for the padding and the length of the associated data, and then the length.
        let padded_len = chunk.len.next_multiple_of(16);
        let message = &mut chunk.buffer[..padded_len + 16];
        message[chunk.len..padded_len + 8].fill(0);
        message[padded_len + 8..].copy_from_slice(&(chunk.len as u64).to_le_bytes());
        backend.poly1305(&mac_key, message)
    }
}

/// The index in 11 big-endian bytes, and then the flag of the last chunk.
fn nonce_of(chunk: &Chunk) -> [u8; 12] {
    let mut nonce = [0; 12];
    nonce[3..11].copy_from_slice(&chunk.index.to_be_bytes());
    nonce[11] = chunk.is_last.into();
    nonce
}
