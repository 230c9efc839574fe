//! Matrices modulo 2¹⁶, for FrodoKEM. A smaller modulus is applied by [`pack()`].
//!
//! Apart from A, which is generated eight rows at a time, every matrix has a side of 8. It is held
//! with that side as its rows, in [`Tile`]s from left to right.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod cipher;
mod dispatch;
mod kernels;
mod matrix;
mod pack;
mod portable;
mod rows;
mod tile;
#[cfg(target_arch = "x86_64")]
mod vaes;

pub use matrix::{Generator, PublicMatrix};
pub use pack::{Modulus, pack, unpack};
pub use tile::{Square, Tile};
