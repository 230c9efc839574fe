//! The table of kernels for the power-of-two rings, and the safe calls to them.

use super::divsteps::WidePoly;
use super::kernels::{Kernels, MAX_WIDTH};
use super::toeplitz::{Evaluations, Poly, Toeplitz};
use crate::backend::Backend;
use crate::cpu::Level;
use crate::ct::Zeroed;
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
    /// Prepares the matrix whose entry (i, j) is `diagonals[256 + i - j]`.
    #[inline]
    pub fn prepare_toeplitz(self, diagonals: &[u16; 512], matrix: &mut Toeplitz) {
        call!(KERNELS[self].prepare(diagonals, matrix))
    }

    /// Sets `sum` to the sum of the products of each matrix and its vector, reduced modulo 2¹³.
    #[inline]
    pub fn sum_of_products<'a>(
        self,
        terms: impl IntoIterator<Item = (&'a Toeplitz, &'a Poly)>,
        sum: &mut Poly,
    ) {
        let mut products = Evaluations::ZERO;
        for (matrix, vector) in terms {
            call!(KERNELS[self].add_products(matrix, vector, &mut products));
        }
        call!(KERNELS[self].recombine(&products, sum))
    }

    /// Writes the low `width` bits of each coefficient, lowest bit first, until `bytes` is full.
    ///
    /// The width is from 1 to 13, and there are at most 32 · `width` bytes.
    #[inline]
    pub fn pack_bits(self, width: usize, poly: &Poly, bytes: &mut [u8]) {
        assert!((1..=MAX_WIDTH).contains(&width) && bytes.len() <= 32 * width);
        call!(KERNELS[self].pack(width, poly, bytes))
    }

    /// Undoes [`pack_bits`](Self::pack_bits). Any bits beyond the end of `bytes` are taken as zeros.
    #[inline]
    pub fn unpack_bits(self, width: usize, bytes: &[u8], poly: &mut Poly) {
        assert!((1..=MAX_WIDTH).contains(&width) && bytes.len() <= 32 * width);
        call!(KERNELS[self].unpack(width, bytes, poly))
    }

    /// Sorts secret numbers into ascending order.
    #[inline]
    pub fn sort_512(self, numbers: &mut [i32; 512]) {
        call!(KERNELS[self].sort(numbers))
    }

    /// Inverts `a` modulo 2 and Φ₅₀₉. Both polynomials have a degree below 508 and coefficients of 0 or 1.
    /// The result for zero is some such polynomial.
    #[inline]
    pub fn invert_mod_2(self, a: &WidePoly, inverse: &mut WidePoly) {
        call!(KERNELS[self].invert_mod_2(a, inverse))
    }

    /// The same modulo 3, with coefficients of 0, 1 or 2.
    #[inline]
    pub fn invert_mod_3(self, a: &WidePoly, inverse: &mut WidePoly) {
        call!(KERNELS[self].invert_mod_3(a, inverse))
    }
}
