//! The AEADs of RFC 9180, section 7.3.

use aes_gcm::aead::consts::{U12, U16};
use aes_gcm::aead::{AeadInOut, KeyInit};
use aes_gcm::{Aes128Gcm, Aes256Gcm};
use chacha20poly1305::ChaCha20Poly1305;

use super::error::Error;

pub const TAG_LEN: usize = 16;
pub const NONCE_LEN: usize = 12;

pub type Tag = [u8; TAG_LEN];
pub type Nonce = [u8; NONCE_LEN];

/// Each has its identifier in IANA's registry as its value.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u16)]
pub enum Aead {
    Aes128Gcm = 0x0001,
    Aes256Gcm = 0x0002,
    ChaCha20Poly1305 = 0x0003,
    ExportOnly = 0xffff,
}

impl Aead {
    /// `Nk` and `Nn`.
    pub fn key_and_nonce_len(self) -> (usize, usize) {
        match self {
            Self::Aes128Gcm => (16, NONCE_LEN),
            Self::Aes256Gcm | Self::ChaCha20Poly1305 => (32, NONCE_LEN),
            Self::ExportOnly => (0, 0),
        }
    }

    /// Checks that the AEAD takes a plaintext of this length, before any memory is spent on it.
    pub fn ensure_takes(self, plaintext_len: usize) -> Result<(), Error> {
        let maximum = match self {
            Self::Aes128Gcm | Self::Aes256Gcm => aes_gcm::P_MAX,
            // The block counter has 32 bits, and the first block is the key of Poly1305.
            Self::ChaCha20Poly1305 => 64 * u64::from(u32::MAX) - 1,
            Self::ExportOnly => return Err(Error::ExportOnly),
        };
        if plaintext_len as u64 > maximum { Err(Error::TooLong) } else { Ok(()) }
    }

    /// Encrypts `text` in place.
    pub fn seal(
        self,
        key: &[u8],
        nonce: &Nonce,
        aad: &[u8],
        text: &mut [u8],
    ) -> Result<Tag, Error> {
        match self {
            Self::Aes128Gcm => seal::<Aes128Gcm>(key, nonce, aad, text),
            Self::Aes256Gcm => seal::<Aes256Gcm>(key, nonce, aad, text),
            Self::ChaCha20Poly1305 => seal::<ChaCha20Poly1305>(key, nonce, aad, text),
            Self::ExportOnly => Err(Error::ExportOnly),
        }
    }

    /// Verifies the tag, and then decrypts `text` in place.
    pub fn open(
        self,
        key: &[u8],
        nonce: &Nonce,
        aad: &[u8],
        text: &mut [u8],
        tag: &Tag,
    ) -> Result<(), Error> {
        match self {
            Self::Aes128Gcm => open::<Aes128Gcm>(key, nonce, aad, text, tag),
            Self::Aes256Gcm => open::<Aes256Gcm>(key, nonce, aad, text, tag),
            Self::ChaCha20Poly1305 => open::<ChaCha20Poly1305>(key, nonce, aad, text, tag),
            Self::ExportOnly => Err(Error::ExportOnly),
        }
    }
}

fn cipher<C: KeyInit>(key: &[u8]) -> C {
    C::new_from_slice(key).expect("the key schedule derives a key of the AEAD's length")
}

fn seal<C>(key: &[u8], nonce: &Nonce, aad: &[u8], text: &mut [u8]) -> Result<Tag, Error>
where
    C: KeyInit + AeadInOut<NonceSize = U12, TagSize = U16>,
{
    let tag = cipher::<C>(key).encrypt_inout_detached(nonce.into(), aad, text.into());
    tag.map(Into::into).map_err(|_| Error::TooLong)
}

fn open<C>(key: &[u8], nonce: &Nonce, aad: &[u8], text: &mut [u8], tag: &Tag) -> Result<(), Error>
where
    C: KeyInit + AeadInOut<NonceSize = U12, TagSize = U16>,
{
    let verdict =
        cipher::<C>(key).decrypt_inout_detached(nonce.into(), aad, text.into(), tag.into());
    verdict.map_err(|_| Error::Rejected)
}
