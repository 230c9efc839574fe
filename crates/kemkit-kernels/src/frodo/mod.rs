//! Matrices modulo 2¹⁶, for FrodoKEM. A smaller modulus is applied by [`pack`].
//!
//! Apart from A, which is generated eight rows at a time, every matrix has a side of 8. It is held
//! with that side as its rows, in [`Tile`]s from left to right.

#[cfg(target_arch = "x86_64")]
pub(crate) mod avx2;
mod matrix;
mod pack;
pub(crate) mod portable;
mod rows;
#[cfg(target_arch = "x86_64")]
mod vaes;

pub use matrix::{Generator, PublicMatrix};
pub use pack::{Modulus, pack, unpack};

use crate::backend::{Backend, call};
use crate::ct::Zeroed;

/// An 8 × 8 matrix.
pub type Square = [[u16; 8]; 8];

/// Sixteen columns of a matrix that has eight rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(64))]
pub struct Tile(pub [[u16; 16]; 8]);

impl Zeroed for u16 {
    const ZERO: Self = 0;
}

impl Zeroed for Tile {
    const ZERO: Self = Self(Zeroed::ZERO);
}

/// A back end's matrix kernels. They are `unsafe` for the same reason as its others.
pub(crate) struct Kernels {
    aes: fn(&[u8; 16]) -> matrix::Source,
    sample: unsafe fn(&[u16], &mut [[u16; 16]]),
    add_inner_products: unsafe fn(&[Tile], &[Tile], &mut Square),
    add_product: unsafe fn(&Square, &[Tile], &mut [Tile]),
}

impl Backend {
    /// Frodo.Sample, in place, on a multiple of 16 random words. The entries of `table` are below 2¹⁵.
    #[inline]
    pub fn sample_table(self, table: &[u16], words: &mut [u16]) {
        let (words, rest) = words.as_chunks_mut();
        assert!(rest.is_empty());
        call!(self.frodo.sample(table, words))
    }

    /// Adds X·Yᵀ to `sum`.
    #[inline]
    pub fn add_inner_products(self, x: &[Tile], y: &[Tile], sum: &mut Square) {
        assert_eq!(x.len(), y.len());
        call!(self.frodo.add_inner_products(x, y, sum))
    }

    /// Adds X·Y to `sum`.
    #[inline]
    pub fn add_product(self, x: &Square, y: &[Tile], sum: &mut [Tile]) {
        assert_eq!(y.len(), sum.len());
        call!(self.frodo.add_product(x, y, sum))
    }
}
