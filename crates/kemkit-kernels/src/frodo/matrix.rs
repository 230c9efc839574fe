//! Frodo.Gen: the public matrix A, which is multiplied as it is generated and never held whole.

use alloc::vec;
use core::array::from_fn;

use super::cipher::Cipher;
use super::tile::{Square, Tile};
use crate::backend::Backend;
use crate::ct::{Secret, Zeroed};
use crate::keccak::Function;

/// The function that expands seed_A into the matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Generator {
    Aes128,
    Shake128,
}

/// A, of any size: an entry depends only on the seed and its position.
pub struct PublicMatrix {
    backend: Backend,
    source: Source,
}

#[allow(clippy::large_enum_variant)] // An operation has only one, which is on the stack.
enum Source {
    Shake([u8; 16]),
    Aes(Cipher),
}

impl PublicMatrix {
    /// The matrix of seed_A.
    pub fn new(backend: Backend, generator: Generator, seed: &[u8; 16]) -> Self {
        let source = match generator {
            Generator::Shake128 => Source::Shake(*seed),
            Generator::Aes128 => Source::Aes(backend.matrix_cipher(seed)),
        };
        Self { backend, source }
    }

    /// Computes A·S from Sᵀ, and calls `each` on every eight rows of the product.
    pub fn times(&self, s_transposed: &[Tile], mut each: impl FnMut(&mut Square)) {
        let mut band = vec![Tile::ZERO; s_transposed.len()];
        let mut product = Secret::<Square>::ZERO;
        for index in 0..2 * s_transposed.len() {
            self.generate(index, &mut band);
            *product = Square::ZERO;
            self.backend.add_inner_products(&band, s_transposed, &mut product);
            each(&mut product);
        }
    }

    /// Adds S·A to `sum`, or as many of its first columns as `sum` has.
    pub fn add_left_product(&self, s: &[Tile], sum: &mut [Tile]) {
        let mut band = vec![Tile::ZERO; sum.len()];
        let mut factors = Secret::<Square>::ZERO;
        for index in 0..2 * s.len() {
            self.generate(index, &mut band);
            for (factors, row) in factors.iter_mut().zip(&s[index >> 1].0) {
                *factors = row.as_chunks().0[index & 1];
            }
            self.backend.add_product(&factors, &band, sum);
        }
    }

    /// Fills `band` with the first columns of rows 8·`index` to 8·`index` + 7.
    fn generate(&self, index: usize, band: &mut [Tile]) {
        let rows: [u16; 8] = from_fn(|i| (8 * index + i) as u16);
        match &self.source {
            Source::Shake(seed) => {
                let rows = rows.map(u16::to_le_bytes);
                let inputs = rows.iter().map(|i| (&i[..], &seed[..]));
                self.backend.squeeze_rows(Function::SHAKE128, inputs, band);
            }
            Source::Aes(cipher) => cipher.generate(rows, band),
        }
    }
}
