//! Sealing and opening one chunk.
//!
//! The AEAD is that of RFC 8439, section 2.8, with no associated data. It joins the `chacha20`
//! crate to the kernels' Poly1305, which is faster than the one in the `chacha20poly1305` crate.

use age_core::format::FileKey;
use age_core::primitives::hkdf_into;
use age_core::secrecy::{ExposeSecret, SecretBox};
use chacha20::ChaCha20;
use chacha20::cipher::{KeyIvInit, StreamCipher};
use kemkit_kernels::ct::Mask;
use kemkit_kernels::{Backend, protect};

use super::chunk::{CHUNK_LEN, Chunk, TAG_LEN};
use crate::Error;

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
    pub(super) fn seal(&self, mut chunk: Chunk) -> Chunk {
        protect!(STACK, || {
            let (mut cipher, mac_key) = self.start(&chunk);
            cipher.apply_keystream(&mut chunk.buffer[..chunk.len]);
            let tag = tag_of(&mut chunk, &mac_key);
            chunk.buffer[chunk.len..][..TAG_LEN].copy_from_slice(&tag);
        });
        chunk.len += TAG_LEN;
        chunk
    }

    /// Verifies a chunk's tag, and only then decrypts it in place. It also finds out whether the
    /// chunk is the last.
    pub(super) fn open(&self, mut chunk: Chunk) -> Result<Chunk, Error> {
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
            if protect!(STACK, || self.decrypt_if_authentic(&mut chunk, &tag)) {
                return Ok(chunk);
            }
        }
        Err(Error::DamagedContents)
    }

    fn decrypt_if_authentic(&self, chunk: &mut Chunk, tag: &[u8; TAG_LEN]) -> bool {
        let (mut cipher, mac_key) = self.start(chunk);
        // The verdict is public, because a failure ends the decryption.
        let is_authentic = Mask::equal(&tag_of(chunk, &mac_key), tag).declassify();
        if is_authentic {
            cipher.apply_keystream(&mut chunk.buffer[..chunk.len]);
        }
        is_authentic
    }

    /// Returns the chunk's cipher at block 1, and the Poly1305 key from block 0.
    fn start(&self, chunk: &Chunk) -> (ChaCha20, [u8; 32]) {
        // The nonce is the index in 11 big-endian bytes, and then the flag of the last chunk.
        let mut nonce = [0; 12];
        nonce[3..11].copy_from_slice(&chunk.index.to_be_bytes());
        nonce[11] = chunk.is_last.into();

        let mut cipher = ChaCha20::new(self.0.expose_secret().into(), &nonce.into());
        let mut block = [[0; 32]; 2];
        cipher.apply_keystream(block.as_flattened_mut());
        (cipher, block[0])
    }
}

/// The tag of a chunk's ciphertext. Poly1305 also covers some padding and two lengths, and takes
/// one slice, so these are written after the ciphertext.
fn tag_of(chunk: &mut Chunk, mac_key: &[u8; 32]) -> [u8; TAG_LEN] {
    let message = &mut chunk.buffer[..chunk.len.next_multiple_of(16) + 16];
    let (zeros, ciphertext_len) = message[chunk.len..].split_last_chunk_mut().expect("it has 16");
    // They are the padding, and the length of the associated data.
    zeros.fill(0);
    *ciphertext_len = (chunk.len as u64).to_le_bytes();
    Backend::current().poly1305(mac_key, message)
}
