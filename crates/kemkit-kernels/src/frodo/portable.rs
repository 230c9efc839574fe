//! The matrix kernels in safe Rust, as loops over 16 entries that the compiler can vectorize.

#![forbid(unsafe_code)]

use super::cipher::Cipher;
use super::kernels::Kernels;
use super::tile::{Square, Tile};
use crate::ct::hide;

pub(super) const KERNELS: Kernels =
    Kernels { cipher: Cipher::portable, sample, add_inner_products, add_product };

fn sample(table: &[u16], words: &mut [[u16; 16]]) {
    for words in words {
        let (mut magnitudes, mut signs) = ([0u16; 16], [0u16; 16]);
        for &threshold in table {
            for i in 0..16 {
                magnitudes[i] += threshold.wrapping_sub(words[i] >> 1) >> 15;
            }
        }
        for i in 0..16 {
            signs[i] = (words[i] & 1).wrapping_neg();
        }
        hide(&mut signs);
        for i in 0..16 {
            words[i] = (magnitudes[i] ^ signs[i]).wrapping_sub(signs[i]);
        }
    }
}

fn add_inner_products(x: &[Tile], y: &[Tile], sum: &mut Square) {
    for (i, sum) in sum.iter_mut().enumerate() {
        let mut partial = Tile([[0; 16]; 8]);
        for (x, y) in x.iter().zip(y) {
            for (partial, y) in partial.0.iter_mut().zip(&y.0) {
                multiply_add(partial, &x.0[i], y);
            }
            // Without this barrier the compiler vectorizes across tiles, and gathers its operands
            // one by one.
            hide(&mut partial);
        }
        for (sum, partial) in sum.iter_mut().zip(&partial.0) {
            *sum = partial.iter().fold(*sum, |sum, &term| sum.wrapping_add(term));
        }
    }
}

fn add_product(x: &Square, y: &[Tile], sum: &mut [Tile]) {
    for (i, x) in x.iter().enumerate() {
        for (y, sum) in y.iter().zip(&mut *sum) {
            let mut row = sum.0[i];
            for (&x, y) in x.iter().zip(&y.0) {
                multiply_add(&mut row, &[x; 16], y);
            }
            sum.0[i] = row;
            hide(sum); // The barrier keeps the compiler from vectorizing across tiles.
        }
    }
}

#[inline(always)]
fn multiply_add(sum: &mut [u16; 16], x: &[u16; 16], y: &[u16; 16]) {
    for i in 0..16 {
        sum[i] = sum[i].wrapping_add(x[i].wrapping_mul(y[i]));
    }
}
