//! The table of Poly1305 kernels, and the safe call to them.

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
        #[cfg(target_arch = "x86_64")]
        (Level::Avx512, &super::avx512::KERNELS),
    ])
};

impl Backend {
    /// The tag of `message` under a one-time `key`.
    #[inline]
    pub fn poly1305(self, key: &[u8; 32], message: &[u8]) -> [u8; 16] {
        call!(KERNELS[self].tag(key, message))
    }
}
