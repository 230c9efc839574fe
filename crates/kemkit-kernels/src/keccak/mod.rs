//! Keccak (FIPS 202), arranged so that unrelated hashes can share one vector permutation.
//!
//! Every sponge keeps an ordinary [`State`]. A [`Job`] owns one or more sponges, and
//! [`Backend::run`](crate::Backend::run) gathers the states that are due into the back end's lanes.

mod hash;
mod lanes;
pub(crate) mod permutation;
mod prefixed;

pub use hash::{Function, Hash};
pub use lanes::{Background, Job, Lanes, MAX_LANES};
pub use prefixed::PrefixedHashes;

use crate::ct::Zeroed;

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
