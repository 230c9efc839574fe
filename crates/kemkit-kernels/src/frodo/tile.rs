//! The pieces in which matrices are held.

use crate::ct::Zeroed;

/// An 8 × 8 matrix.
pub type Square = [[u16; 8]; 8];

/// Sixteen columns of a matrix that has eight rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(64))]
pub struct Tile(pub [[u16; 16]; 8]);

impl Zeroed for Tile {
    const ZERO: Self = Self(Zeroed::ZERO);
}
