//! SHA-3 and SHAKE as a job: a sponge that puts off its permutations until it is run or read.

use super::{Background, Job, Lanes, State};
use crate::Backend;
use crate::ct::Secret;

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

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// More input may come.
    Open,
    /// All input is known, but not all of it is in the state.
    Closed,
    /// The state holds the last block and its padding, or output that has all been read.
    Padded,
    Squeezing,
}

/// A hash in progress. It borrows the input that it has not yet absorbed.
pub struct Hash<'a> {
    state: Secret<State>,
    backend: Backend,
    function: Function,
    /// Bytes of the current block that are absorbed, or squeezed.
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
    #[inline]
    pub fn of(backend: Backend, function: Function, head: &[u8], tail: &'a [u8]) -> Self {
        let mut hash = Self::new(backend, function);
        hash.absorb_last(head, tail);
        hash
    }

    /// Appends `head ‖ tail` and ends the input.
    #[inline]
    pub fn absorb_last(&mut self, head: &[u8], tail: &'a [u8]) {
        self.absorb_now(head).absorb(tail).close();
    }

    /// Appends `input`. Whatever is left of earlier input is first absorbed one permutation at a time, without sharing lanes.
    #[inline]
    pub fn absorb(&mut self, input: &'a [u8]) -> &mut Self {
        self.catch_up();
        self.pending = input;
        self.fill_block();
        self
    }

    /// Appends `input` at once, so that it need not outlive the call.
    #[inline]
    pub fn absorb_now(&mut self, mut input: &[u8]) -> &mut Self {
        while !input.is_empty() {
            self.catch_up();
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

    /// [`read`](Self::read), with `background` in the lanes that the remaining work leaves free.
    #[inline]
    pub fn read_with_background(&mut self, background: impl Job, output: &mut [u8]) {
        self.backend.run_sequential((self.close(), Background(background)));
        self.read(output);
    }

    /// [`read_with_background`](Self::read_with_background), with `background` beside the later blocks of output too.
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
        self.close().catch_up();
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
    fn is_due(&self) -> bool {
        match self.phase {
            Phase::Open | Phase::Closed => self.position == self.function.rate,
            Phase::Padded => true,
            Phase::Squeezing => false,
        }
    }

    #[inline]
    fn catch_up(&mut self) {
        while self.is_due() {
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
        self.has_lane = self.is_due() && lanes.assign(&mut self.state);
    }

    #[inline]
    fn advance(&mut self) {
        if self.has_lane {
            self.start_block();
        }
    }

    #[inline]
    fn is_done(&self) -> bool {
        !self.is_due()
    }
}
