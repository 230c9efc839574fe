//! A sponge's state, and the parameters that make it one hash function or another.

use crate::ct::Zeroed;

/// A member of the Keccak family.
#[derive(Clone, Copy, Debug)]
pub struct Function {
    /// Bytes absorbed or squeezed per permutation.
    pub(crate) rate: usize,
    /// The domain bits, followed by the first bit of the padding.
    pub(crate) suffix: u8,
}

#[allow(missing_docs)] // The names are those of FIPS 202 and SP 800-185.
impl Function {
    pub const SHA3_256: Self = Self::new(256, 0x06);
    pub const SHA3_384: Self = Self::new(384, 0x06);
    pub const SHA3_512: Self = Self::new(512, 0x06);
    pub const SHAKE128: Self = Self::new(128, 0x1f);
    pub const SHAKE256: Self = Self::new(256, 0x1f);
    pub const CSHAKE256: Self = Self::new(256, 0x04);

    const fn new(strength: usize, suffix: u8) -> Self {
        let rate = 200 - (strength >> 2);
        Self { rate, suffix }
    }
}

/// The 1600 bits of a sponge, in the standard's byte order.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct State(pub [u8; 200]);

impl Zeroed for State {
    const ZERO: Self = Self([0; 200]);
}

impl State {
    /// Pads a message whose last block ends at `position`.
    #[inline]
    pub(crate) fn pad(&mut self, function: Function, position: usize) {
        self.0[position] ^= function.suffix;
        self.0[function.rate - 1] ^= 0x80;
    }

    /// Loads a zero state with `seed ‖ nonce`, padded and ready for its first permutation.
    #[inline]
    pub(crate) fn seed(&mut self, function: Function, seed: &[u8; 32], nonce: &[u8]) {
        self.0[..32].copy_from_slice(seed);
        self.0[32..32 + nonce.len()].copy_from_slice(nonce);
        self.0[32 + nonce.len()] = function.suffix;
        self.0[function.rate - 1] = 0x80;
    }
}
