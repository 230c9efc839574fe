//! The AEADs. AES-GCM comes from graviola where it runs, which is faster, and else from RustCrypto.

use aes_gcm::{AeadInOut, Aes128Gcm, Aes256Gcm, KeyInit};
use chacha20poly1305::ChaCha20Poly1305;

use crate::CipherSuite;

pub type Nonce = [u8; 12];
pub type Tag = [u8; 16];

pub trait Aead: Send + Sync {
    fn seal(&self, nonce: &Nonce, header: &[u8], data: &mut [u8]) -> Tag;
    fn open(&self, nonce: &Nonce, header: &[u8], data: &mut [u8], tag: &Tag) -> bool;
}

pub fn new(suite: CipherSuite, key: &[u8]) -> Box<dyn Aead> {
    const SIZED: &str = "the suite gave the key's length";
    match suite {
        CipherSuite::ChaCha20Poly1305Sha256 => {
            Box::new(ChaCha20Poly1305::new_from_slice(key).expect(SIZED))
        }
        #[cfg(target_arch = "x86_64")]
        _ if kemkit_kernels::Backend::current().runs_graviola() => {
            Box::new(graviola::aead::AesGcm::new(key))
        }
        CipherSuite::Aes128GcmSha256 => Box::new(Aes128Gcm::new_from_slice(key).expect(SIZED)),
        CipherSuite::Aes256GcmSha384 => Box::new(Aes256Gcm::new_from_slice(key).expect(SIZED)),
    }
}

macro_rules! from_rust_crypto {
    ($($cipher:ty),+) => {$(
        impl Aead for $cipher {
            fn seal(&self, nonce: &Nonce, header: &[u8], data: &mut [u8]) -> Tag {
                self.encrypt_inout_detached(nonce.into(), header, data.into()).expect("a record is short").into()
            }

            fn open(&self, nonce: &Nonce, header: &[u8], data: &mut [u8], tag: &Tag) -> bool {
                self.decrypt_inout_detached(nonce.into(), header, data.into(), tag.into()).is_ok()
            }
        }
    )+};
}
from_rust_crypto!(Aes128Gcm, Aes256Gcm, ChaCha20Poly1305);

#[cfg(target_arch = "x86_64")]
impl Aead for graviola::aead::AesGcm {
    fn seal(&self, nonce: &Nonce, header: &[u8], data: &mut [u8]) -> Tag {
        let mut tag = [0; 16];
        self.encrypt(nonce, header, data, &mut tag);
        tag
    }

    fn open(&self, nonce: &Nonce, header: &[u8], data: &mut [u8], tag: &Tag) -> bool {
        self.decrypt(nonce, header, data, tag).is_ok()
    }
}
