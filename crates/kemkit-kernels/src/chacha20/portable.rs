//! ChaCha20 from the `chacha20` crate, which has vector code of its own for four blocks at a time.

#![forbid(unsafe_code)]

use chacha20::ChaCha20;
use chacha20::cipher::{KeyIvInit, StreamCipher, StreamCipherSeek};

use super::kernels::Kernels;

pub(super) const KERNELS: Kernels = Kernels { apply };

pub(super) fn apply(key: &[u8; 32], nonce: &[u8; 12], counter: u32, message: &mut [u8]) {
    let mut cipher = ChaCha20::new(key.into(), nonce.into());
    cipher.seek(64 * u64::from(counter));
    cipher.apply_keystream(message);
}
