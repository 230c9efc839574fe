//! What X25519 multiplies. Points are public, and only scalars and results are secret.

#[cfg(any(target_arch = "x86_64", target_feature = "simd128"))]
use super::lanes::Table;

/// A scalar, and the point to multiply by it.
pub type Product<'a> = (&'a [u8; 32], Point<'a>);

/// A point of Curve25519 or of its twist.
#[derive(Clone, Copy)]
pub enum Point<'a> {
    /// The base point, u = 9.
    Base,
    /// Any 32 bytes, as a u-coordinate.
    Encoded(&'a [u8; 32]),
    /// The same, with what [`x25519_tabulate`](crate::Backend::x25519_tabulate) made of them.
    Tabulated(&'a [u8; 32], &'a Multiples),
}

/// Room for a table of a point's multiples: 12 KiB on a target with vector kernels, and otherwise nothing.
#[derive(Clone, Default)]
pub struct Multiples {
    /// A point of the twist has none, and neither has any point on a back end without vectors.
    #[cfg(any(target_arch = "x86_64", target_feature = "simd128"))]
    pub(super) table: Option<Table>,
}
