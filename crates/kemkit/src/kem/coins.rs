//! The randomness that a user's scheme is given.

use core::fmt;

use kemkit_kernels::Backend;
use kemkit_kernels::keccak::{Function, Hash};

/// An endless stream of secret random bytes: SHAKE256 of a 32-byte seed that the transform chooses.
///
/// A scheme takes **all** of its randomness from here. A transform that re-encrypts gives it the same
/// stream again, and relies on getting the same result.
pub struct Coins(Hash<'static>);

impl Coins {
    pub(crate) fn new(seed: &[u8]) -> Self {
        Self(Hash::of(Backend::current(), Function::SHAKE256, seed, &[]))
    }

    /// Fills `bytes` with the next bytes of the stream.
    pub fn fill(&mut self, bytes: &mut [u8]) {
        self.0.read(bytes);
    }

    /// The next `N` bytes of the stream.
    pub fn array<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        self.fill(&mut bytes);
        bytes
    }
}

impl fmt::Debug for Coins {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Coins(..)")
    }
}
