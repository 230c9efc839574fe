//! The secret verdict that a user's scheme returns.

use core::fmt;
use core::ops::{BitAnd, BitOr, Not};

use kemkit_kernels::ct;

/// A secret truth value. Masks combine with `&`, `|` and `!`, and nothing can branch on one.
#[derive(Clone, Copy)]
pub struct Mask(#[cfg_attr(not(feature = "etm"), allow(dead_code))] pub(crate) ct::Mask);

impl Mask {
    /// True.
    pub const TRUE: Self = Self(ct::Mask::TRUE);
    /// False.
    pub const FALSE: Self = Self(ct::Mask::FALSE);

    /// Whether the lowest bit of `bit` is set. For a `subtle::Choice`, pass its `unwrap_u8()`.
    pub fn from_bit(bit: u8) -> Self {
        Self(ct::Mask::from_bit(bit))
    }

    /// Whether `a` and `b` are equal. Its time depends only on their lengths.
    pub fn equal(a: &[u8], b: &[u8]) -> Self {
        Self(ct::Mask::equal(a, b))
    }
}

impl BitAnd for Mask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Mask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for Mask {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl fmt::Debug for Mask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Mask(..)")
    }
}
