//! What a back end supplies for FrodoKEM's matrices.

use super::cipher::Cipher;
use super::tile::{Square, Tile};

/// One back end's kernels. Their contracts are on the methods in `dispatch.rs` that call them.
///
/// They are `unsafe` only because they may use instructions that the CPU lacks.
pub(super) struct Kernels {
    pub cipher: fn(&[u8; 16]) -> Cipher,
    pub sample: unsafe fn(&[u16], &mut [[u16; 16]]),
    pub add_inner_products: unsafe fn(&[Tile], &[Tile], &mut Square),
    pub add_product: unsafe fn(&Square, &[Tile], &mut [Tile]),
}
