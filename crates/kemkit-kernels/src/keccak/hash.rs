//! SHA-3 and SHAKE as a job: a sponge that defers its permutations until it is run or read.

use super::job::{Background, Job};
use super::lanes::Lanes;
use super::state::{Function, State};
use crate::backend::Backend;
use crate::ct::Secret;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// More input may come.
    Open,
    /// All input is known, but not all of it is in the state.
    Closed,
    /// The state needs a permutation before it gives output: it holds the last block and its
    /// padding, or a block of output that has all been read.
    Padded,
    Squeezing,
}

/// A hash in progress. It borrows the input that it has not yet absorbed.
pub struct Hash<'a> {
    state: Secret<State>,
    backend: Backend,
    function: Function,
    /// How many bytes of the current block have been absorbed, or squeezed.
    position: usize,
    pending: &'a [u8],
    phase: Phase,
    has_lane: bool,
}

impl<'a> Hash<'a> {
    /// A hash that has no input yet.
    #[inline]
    pub fn new(backend: Backend, function: Function) -> Self {
        Self {
            state: Secret::ZERO,
            backend,
            function,
            position: 0,
            pending: &[],
            phase: Phase::Open,
            has_lane: false,
        }
    }

    /// The hash of `head ‖ tail`, not yet computed.
    // If it were not inlined, the state would be built in one place and copied to another.
    #[inline(always)]
    pub fn of(backend: Backend, function: Function, head: &[u8], tail: &'a [u8]) -> Self {
        let mut hash = Self::new(backend, function);
        hash.absorb_last(head, tail);
        hash
    }

    /// Appends `head ‖ tail` and ends the input.
    #[inline(always)]
    pub fn absorb_last(&mut self, head: &[u8], tail: &'a [u8]) {
        self.absorb_now(head).absorb(tail).close();
    }

    /// Appends `input`. Pending input is absorbed first, one permutation at a time, without sharing
    /// lanes.
    #[inline]
    pub fn absorb(&mut self, input: &'a [u8]) -> &mut Self {
        self.absorb_pending();
        self.pending = input;
        self.fill_block();
        self
    }

    /// Appends `input` at once, so that it need not outlive the call.
    #[inline]
    pub fn absorb_now(&mut self, mut input: &[u8]) -> &mut Self {
        while !input.is_empty() {
            self.absorb_pending();
            input = self.xor_in(input);
        }
        self
    }

    /// Ends the input, so that the job can run to its first block of output.
    #[inline]
    pub fn close(&mut self) -> &mut Self {
        if self.phase == Phase::Open {
            self.phase = Phase::Closed;
            self.pad_if_last();
        }
        self
    }

    /// Does what [`read`](Self::read) does, and runs `background` in the lanes that stay free until
    /// the first block of output is ready.
    #[inline]
    pub fn read_with_background(&mut self, background: impl Job, output: &mut [u8]) {
        self.backend.run_sequential((self.close(), Background(background)));
        self.read(output);
    }

    /// Does what [`read`](Self::read) does, and runs `background` in the free lanes of every
    /// permutation, including those for later blocks of output.
    pub fn stream_with_background(&mut self, mut background: impl Job, mut output: &mut [u8]) {
        while !output.is_empty() {
            if self.phase == Phase::Squeezing && self.position == self.function.rate {
                self.phase = Phase::Padded;
            }
            self.backend.run((self.close(), Background(&mut background)));
            let now;
            (now, output) =
                output.split_at_mut(output.len().min(self.function.rate - self.position));
            self.read(now);
        }
    }

    /// Ends the input, does the work that remains, and fills `output` with the next bytes.
    #[inline]
    pub fn read(&mut self, mut output: &mut [u8]) {
        self.close().absorb_pending();
        while !output.is_empty() {
            if self.position == self.function.rate {
                self.backend.permute(&mut self.state);
                self.position = 0;
            }
            let block = &self.state.0[self.position..self.function.rate];
            let (now, later) = output.split_at_mut(block.len().min(output.len()));
            now.copy_from_slice(&block[..now.len()]);
            self.position += now.len();
            output = later;
        }
    }

    #[inline]
    fn needs_permutation(&self) -> bool {
        match self.phase {
            Phase::Open | Phase::Closed => self.position == self.function.rate,
            Phase::Padded => true,
            Phase::Squeezing => false,
        }
    }

    #[inline]
    fn absorb_pending(&mut self) {
        while self.needs_permutation() {
            self.backend.permute(&mut self.state);
            self.start_block();
        }
    }

    fn start_block(&mut self) {
        self.position = 0;
        if self.phase == Phase::Padded {
            self.phase = Phase::Squeezing;
        } else {
            self.fill_block();
        }
    }

    #[inline]
    fn fill_block(&mut self) {
        self.pending = self.xor_in(self.pending);
        self.pad_if_last();
    }

    #[inline]
    fn pad_if_last(&mut self) {
        if self.phase == Phase::Closed && self.position < self.function.rate {
            self.state.pad(self.function, self.position);
            self.phase = Phase::Padded;
        }
    }

    /// Absorbs what fits in the current block, and returns the rest.
    #[inline]
    fn xor_in<'i>(&mut self, input: &'i [u8]) -> &'i [u8] {
        debug_assert!(matches!(self.phase, Phase::Open | Phase::Closed));
        let block = &mut self.state.0[self.position..self.function.rate];
        let (now, later) = input.split_at(block.len().min(input.len()));
        let (words, bytes) = now.as_chunks::<8>();
        let (word_targets, byte_targets) = block.split_at_mut(8 * words.len());
        for (target, word) in word_targets.as_chunks_mut().0.iter_mut().zip(words) {
            *target = (u64::from_ne_bytes(*target) ^ u64::from_ne_bytes(*word)).to_ne_bytes();
        }
        for (target, byte) in byte_targets.iter_mut().zip(bytes) {
            *target ^= byte;
        }
        self.position += now.len();
        later
    }
}

impl Job for Hash<'_> {
    #[inline]
    fn request_lanes<'a>(&'a mut self, lanes: &mut Lanes<'a>) {
        self.has_lane = self.needs_permutation() && lanes.assign(&mut self.state);
    }

    #[inline]
    fn advance(&mut self) {
        if self.has_lane {
            self.start_block();
        }
    }

    #[inline]
    fn is_done(&self) -> bool {
        !self.needs_permutation()
    }
}

/// An XOF as a job that is done only when it has filled a buffer, so that all of its permutations can share
/// lanes.
pub struct Squeeze<'a> {
    hash: Hash<'static>,
    output: &'a mut [u8],
}

impl<'a> Squeeze<'a> {
    /// The job that fills `output` from `seed`, which is shorter than a block.
    #[inline(always)]
    pub fn new(backend: Backend, function: Function, seed: &[u8], output: &'a mut [u8]) -> Self {
        debug_assert!(seed.len() < function.rate);
        Self { hash: Hash::of(backend, function, seed, &[]), output }
    }
}

impl Job for Squeeze<'_> {
    #[inline]
    fn request_lanes<'a>(&'a mut self, lanes: &mut Lanes<'a>) {
        self.hash.has_lane = !self.output.is_empty() && lanes.assign(&mut self.hash.state);
    }

    #[inline]
    fn advance(&mut self) {
        if self.hash.has_lane {
            let len = self.output.len().min(self.hash.function.rate);
            let now;
            (now, self.output) = core::mem::take(&mut self.output).split_at_mut(len);
            now.copy_from_slice(&self.hash.state.0[..len]);
        }
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.output.is_empty()
    }
}
