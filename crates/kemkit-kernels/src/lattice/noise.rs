//! The secret noise polynomials of one operation, as a job for the Keccak lanes.

use super::poly::{MAX_RANK, Poly};
use crate::backend::Backend;
use crate::ct::{Secret, Zeroed};
use crate::keccak::{Function, Job, Lanes, State};

/// The parameter η of a centred binomial distribution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Eta {
    Two,
    Three,
}

/// An encryption at the highest rank needs this many. Polynomials with η = 3 count twice.
const MAX_BLOCKS: usize = 2 * MAX_RANK + 1;
const RATE: usize = Function::SHAKE256.rate;

/// PRF_η(seed, N) for N = 0, 1, … (FIPS 203, section 4.1).
///
/// Each block of output stays in its Keccak state until [`sample`](Self::sample) needs it. η = 3
/// takes two blocks, so its state is copied after the first, and the copy is permuted again.
///
/// It does not wipe itself, so it must stay inside a `protect!`.
pub struct NoiseSampler {
    /// The first block of each polynomial, then the second blocks.
    blocks: [State; MAX_BLOCKS],
    backend: Backend,
    count: usize,
    /// How many polynomials, from the first on, have η = 3.
    wide: usize,
    permuted: usize,
    scheduled: usize,
}

impl NoiseSampler {
    /// A job with nothing to do until [`start`](Self::start).
    #[inline]
    pub fn new(backend: Backend) -> Self {
        Self { blocks: Zeroed::ZERO, backend, count: 0, wide: 0, permuted: 0, scheduled: 0 }
    }

    /// Requests `first` polynomials with η = `eta1`, and then `rest` with η = 2. Call it only once.
    #[inline]
    pub fn start(&mut self, seed: &[u8; 32], eta1: Eta, first: usize, rest: usize) -> &mut Self {
        debug_assert!(self.count == 0);
        self.count = first + rest;
        self.wide = if eta1 == Eta::Three { first } else { 0 };
        assert!(self.count + self.wide <= MAX_BLOCKS);
        for (n, state) in self.blocks[..self.count].iter_mut().enumerate() {
            state.seed(Function::SHAKE256, seed, &[n as u8]);
        }
        self
    }

    /// SamplePolyCBD_η(PRF_η(seed, n)). The job must have been run.
    #[inline]
    pub fn sample(&self, n: usize, out: &mut Poly) {
        assert!(self.is_done() && n < self.count);
        let first = &self.blocks[n].0;
        if n < self.wide {
            let mut bytes = Secret::<[u8; 192]>::ZERO;
            bytes[..RATE].copy_from_slice(&first[..RATE]);
            bytes[RATE..].copy_from_slice(&self.blocks[self.count + n].0[..192 - RATE]);
            self.backend.sample_cbd3(&bytes, out);
        } else {
            self.backend.sample_cbd2(&first.as_chunks().0[0], out);
        }
    }
}

impl Job for NoiseSampler {
    #[inline]
    fn request_lanes<'a>(&'a mut self, lanes: &mut Lanes<'a>) {
        let ready = self.count + self.wide.min(self.permuted);
        let pending = &mut self.blocks[self.permuted..ready];
        self.scheduled = pending.len().min(lanes.free());
        for state in &mut pending[..self.scheduled] {
            lanes.assign(state);
        }
    }

    #[inline]
    fn advance(&mut self) {
        let end = self.permuted + self.scheduled;
        for n in self.permuted..end.min(self.wide) {
            self.blocks.copy_within(n..=n, self.count + n);
        }
        self.permuted = end;
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.permuted == self.count + self.wide
    }
}
