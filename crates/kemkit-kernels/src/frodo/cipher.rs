//! The rows of A that AES-128 generates.

use aes::Aes128Enc;
use aes::cipher::{BlockCipherEncrypt, KeyInit};

use super::tile::Tile;

/// AES-128, keyed with seed_A.
#[allow(clippy::large_enum_variant)] // An operation has only one, which is on the stack.
pub(super) enum Cipher {
    /// The `aes` crate, which chooses its own instructions.
    Portable(Aes128Enc),
    #[cfg(target_arch = "x86_64")]
    Vaes(super::vaes::RoundKeys),
}

impl Cipher {
    pub fn portable(seed: &[u8; 16]) -> Self {
        Self::Portable(Aes128Enc::new(seed.into()))
    }

    /// Fills `band` with the first columns of `rows`, which count up from a multiple of eight.
    pub fn generate(&self, rows: [u16; 8], band: &mut [Tile]) {
        match self {
            Self::Portable(cipher) => encrypt_positions(cipher, rows, band),
            #[cfg(target_arch = "x86_64")]
            Self::Vaes(keys) => keys.generate(rows[0], band),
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
