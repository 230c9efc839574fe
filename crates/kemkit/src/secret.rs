//! The secret that both ends arrive at.

use core::fmt;

use kemkit_kernels::ct::{Mask, Secret};

/// A shared secret. It is wiped on drop, compares in constant time and is hidden from `Debug`.
///
/// It has 32 bytes, except that FrodoKEM's 640 and 976 sets make 16 and 24, and a scheme of your own
/// may make from 16 to 32.
#[derive(Clone)]
pub struct SharedSecret(pub(crate) Secret<[u8; 32]>, u8);

impl SharedSecret {
    pub(crate) const ZERO: Self = Self(Secret::ZERO, 32);

    /// Up to 32 zero bytes.
    #[inline]
    pub(crate) fn zeroed(len: usize) -> Self {
        Self(Secret::ZERO, len as u8)
    }

    /// Takes up to 32 bytes.
    #[inline]
    pub(crate) fn new(bytes: &[u8]) -> Self {
        let mut secret = Self::zeroed(bytes.len());
        secret.as_mut_bytes().copy_from_slice(bytes);
        secret
    }

    #[inline]
    pub(crate) fn as_mut_bytes(&mut self) -> &mut [u8] {
        &mut self.0[..self.1.into()]
    }

    /// The secret's bytes.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.0[..self.1.into()]
    }
}

impl PartialEq for SharedSecret {
    fn eq(&self, other: &Self) -> bool {
        // The caller asked for the answer.
        Mask::equal(self.as_bytes(), other.as_bytes()).declassify()
    }
}

impl Eq for SharedSecret {}

impl fmt::Debug for SharedSecret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SharedSecret(..)")
    }
}

/// The two 32-byte values in a seed, or in an output of G.
#[inline]
pub(crate) fn halves(bytes: &[u8; 64]) -> (&[u8; 32], &[u8; 32]) {
    let halves = bytes.as_chunks().0;
    (&halves[0], &halves[1])
}

#[cfg(test)]
mod tests {
    use super::SharedSecret;

    #[test]
    fn secrets_differ_by_any_byte_or_by_length() {
        let zeros = SharedSecret::ZERO;
        assert_eq!(zeros, SharedSecret::new(&[0; 32]));
        assert_ne!(zeros, SharedSecret::new(&[0; 16]));
        for position in 0..32 {
            assert_ne!(zeros, SharedSecret::new(&kemkit_testing::flipped(&[0; 32], position)));
        }
    }
}
