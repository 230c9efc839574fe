//! Many one-block hashes whose inputs share a prefix and differ in their last 32 bytes.

use super::lanes::MAX_LANES;
use super::state::{Function, State};
use crate::backend::Backend;
use crate::ct::Secret;

/// Hashes `head ‖ tail` for many tails. The block is laid out once, and the output is read in place.
pub struct PrefixedHashes {
    template: Secret<State>,
    states: Secret<[State; MAX_LANES]>,
    tail_at: usize,
}

impl PrefixedHashes {
    /// The parts of `head`, a tail and the padding must together fit in one block.
    #[inline]
    pub fn new(function: Function, head: &[&[u8]]) -> Self {
        let mut hashes = Self { template: Secret::ZERO, states: Secret::ZERO, tail_at: 0 };
        for part in head {
            hashes.template.0[hashes.tail_at..][..part.len()].copy_from_slice(part);
            hashes.tail_at += part.len();
        }
        assert!(hashes.tail_at + 32 < function.rate);
        hashes.template.pad(function, hashes.tail_at + 32);
        hashes
    }

    /// Hashes up to [`MAX_LANES`] tails. Each returned state begins with its first block of output.
    pub fn hash(&mut self, backend: Backend, tails: &[[u8; 32]]) -> &[State] {
        let states = &mut self.states[..tails.len()];
        for (state, tail) in states.iter_mut().zip(tails) {
            *state = *self.template;
            state.0[self.tail_at..][..32].copy_from_slice(tail);
        }
        backend.permute_each(states);
        states
    }
}
