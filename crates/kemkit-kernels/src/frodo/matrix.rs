//! Frodo.Gen: the public matrix A, which is multiplied as it is generated and never held whole.

use alloc::vec;
use core::array::from_fn;

use aes::Aes128Enc;
use aes::cipher::{BlockCipherEncrypt, KeyInit};

use super::{Square, Tile};
use crate::Backend;
use crate::ct::{Secret, Zeroed};
use crate::keccak::Function;

/// What expands the seed.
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

#[allow(clippy::large_enum_variant)] // There is one for an operation, on the stack.
pub(super) enum Source {
    Shake([u8; 16]),
    Aes(Aes128Enc),
    #[cfg(target_arch = "x86_64")]
    Vaes(super::vaes::RoundKeys),
}

impl Source {
    pub fn aes(seed: &[u8; 16]) -> Self {
        Self::Aes(Aes128Enc::new(seed.into()))
    }
}

impl PublicMatrix {
    /// The matrix of seed_A.
    pub fn new(backend: Backend, generator: Generator, seed: &[u8; 16]) -> Self {
        let source = match generator {
            Generator::Shake128 => Source::Shake(*seed),
            Generator::Aes128 => (backend.kernels().frodo.aes)(seed),
        };
        Self { backend, source }
    }

    /// Hands A·S to `each`, eight rows at a time, given Sᵀ.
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

    /// The first columns of rows 8·`index` to 8·`index` + 7.
    fn generate(&self, index: usize, band: &mut [Tile]) {
        let rows: [u16; 8] = from_fn(|i| (8 * index + i) as u16);
        match &self.source {
            Source::Shake(seed) => {
                let rows = rows.map(u16::to_le_bytes);
                let inputs = rows.iter().map(|i| (&i[..], &seed[..]));
                self.backend.squeeze_rows(Function::SHAKE128, inputs, band);
            }
            Source::Aes(cipher) => encrypt_positions(cipher, rows, band),
            #[cfg(target_arch = "x86_64")]
            Source::Vaes(keys) => keys.generate(rows[0], band),
        }
    }
}

/// Entries j to j + 7 of row i are the encryption of i ‖ j ‖ 0.
fn encrypt_positions(cipher: &Aes128Enc, rows: [u16; 8], band: &mut [Tile]) {
    for (t, tile) in as_blocks(band).as_chunks_mut::<16>().0.iter_mut().enumerate() {
        for (pair, i) in tile.as_chunks_mut().0.iter_mut().zip(rows) {
            let block = |j: usize| u128::from(u32::from(i) | (j as u32) << 16).to_le_bytes();
            *pair = [block(16 * t), block(16 * t + 8)];
        }
    }
    cipher.encrypt_blocks(aes::Block::cast_slice_from_core_mut(as_blocks(band)));
    if cfg!(target_endian = "big") {
        let entries = band.iter_mut().flat_map(|tile| tile.0.as_flattened_mut());
        entries.for_each(|entry| *entry = entry.swap_bytes());
    }
}

fn as_blocks(tiles: &mut [Tile]) -> &mut [[u8; 16]] {
    const { assert!(size_of::<Tile>() == 16 * 16) };
    // SAFETY: a tile is 16 blocks with no padding, any bits are a value of either type, and a block
    // needs no alignment.
    unsafe { core::slice::from_raw_parts_mut(tiles.as_mut_ptr().cast(), 16 * tiles.len()) }
}
