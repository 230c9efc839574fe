//! The table of matrix kernels, and the safe calls to them.

use super::cipher::Cipher;
use super::kernels::Kernels;
use super::tile::{Square, Tile};
use crate::backend::Backend;
use crate::cpu::Level;
use crate::table::{Table, call};

// SAFETY: the kernels of each row enable only features that its level has.
static KERNELS: Table<Kernels> = unsafe {
    Table::new(&[
        (Level::Portable, &super::portable::KERNELS),
        #[cfg(target_arch = "x86_64")]
        (Level::Avx2, &super::avx2::KERNELS),
    ])
};

impl Backend {
    /// AES-128 keyed with `seed`, in the fastest form that the back end has.
    pub(super) fn matrix_cipher(self, seed: &[u8; 16]) -> Cipher {
        (KERNELS.get(self).cipher)(seed)
    }

    /// Frodo.Sample, in place, on a multiple of 16 random words. The entries of `table` are below
    /// 2¹⁵.
    #[inline]
    pub fn sample_table(self, table: &[u16], words: &mut [u16]) {
        let (words, rest) = words.as_chunks_mut();
        assert!(rest.is_empty());
        call!(KERNELS[self].sample(table, words))
    }

    /// Adds X·Yᵀ to `sum`.
    #[inline]
    pub fn add_inner_products(self, x: &[Tile], y: &[Tile], sum: &mut Square) {
        assert_eq!(x.len(), y.len());
        call!(KERNELS[self].add_inner_products(x, y, sum))
    }

    /// Adds X·Y to `sum`.
    #[inline]
    pub fn add_product(self, x: &Square, y: &[Tile], sum: &mut [Tile]) {
        assert_eq!(y.len(), sum.len());
        call!(KERNELS[self].add_product(x, y, sum))
    }
}
