//! The table of ChaCha20 kernels, and the safe call to them.

use super::kernels::Kernels;
use crate::backend::Backend;
use crate::cpu::Level;
use crate::table::{Table, call};

// SAFETY: the kernels of each row enable only features that its level has.
static KERNELS: Table<Kernels> = unsafe {
    Table::new(&[
        (Level::Portable, &super::portable::KERNELS),
        #[cfg(target_arch = "x86_64")]
        (Level::Avx2, &super::avx2::KERNELS),
        #[cfg(target_feature = "simd128")]
        (Level::Simd128, &super::simd128::KERNELS),
    ])
};

impl Backend {
    /// XORs `message` with the key stream from block `counter` on. The caller wipes the stack.
    ///
    /// # Panics
    /// If the message reaches block 2³² − 1, after which the key stream would repeat.
    #[inline]
    pub fn chacha20(self, key: &[u8; 32], nonce: &[u8; 12], counter: u32, message: &mut [u8]) {
        assert!(message.len() as u64 <= 64 * u64::from(u32::MAX - counter));
        call!(KERNELS[self].apply(key, nonce, counter, message))
    }
}
