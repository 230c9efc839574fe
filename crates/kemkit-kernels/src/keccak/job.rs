//! The scheduler that fills the lanes of each permutation from several jobs.

use super::lanes::{Lanes, NARROW_LANES};
use super::state::State;
use crate::backend::Backend;

/// Hashing that advances one permutation at a time.
///
/// Pairs and slices of jobs are jobs; their earlier members get lanes first.
pub trait Job {
    /// Assigns a free lane to each state that needs a permutation, until no lane is free.
    fn request_lanes<'a>(&'a mut self, lanes: &mut Lanes<'a>);

    /// Continues with the states that got a lane, which have now been permuted.
    fn advance(&mut self);

    /// Whether [`Backend::run`] may return.
    fn is_done(&self) -> bool;
}

impl Backend {
    /// Runs `job` until it is done, or until it can only wait for more input.
    #[inline]
    pub fn run(self, job: impl Job) {
        self.run_in(self.lanes(), job);
    }

    /// Runs a job whose length is set by one sequential hash. Such a hash needs the same number of
    /// permutations at any width, so this uses at most four lanes, which are faster per call than
    /// eight.
    #[inline]
    pub fn run_sequential(self, job: impl Job) {
        self.run_in(self.lanes().min(NARROW_LANES), job);
    }

    #[inline]
    fn run_in(self, width: usize, mut job: impl Job) {
        while !job.is_done() {
            let mut lanes = Lanes::new(width);
            job.request_lanes(&mut lanes);
            match &mut lanes.states {
                [None, ..] => return,
                [Some(state), None, ..] => self.permute(state),
                _ => self.permute_lanes(&mut lanes),
            }
            job.advance();
        }
    }

    /// Applies Keccak-f\[1600\] to each state, side by side.
    #[inline]
    pub(crate) fn permute_each(self, states: &mut [State]) {
        self.run(PermuteEach { pending: states, scheduled: 0 });
    }
}

/// A job that permutes each state once.
struct PermuteEach<'a> {
    pending: &'a mut [State],
    scheduled: usize,
}

impl Job for PermuteEach<'_> {
    #[inline]
    fn request_lanes<'a>(&'a mut self, lanes: &mut Lanes<'a>) {
        self.scheduled = self.pending.len().min(lanes.free());
        for state in &mut self.pending[..self.scheduled] {
            lanes.assign(state);
        }
    }

    #[inline]
    fn advance(&mut self) {
        self.pending = &mut core::mem::take(&mut self.pending)[self.scheduled..];
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.pending.is_empty()
    }
}

/// A job that uses lanes while other jobs run. It always counts as done, so [`Backend::run`] does
/// not wait for it.
pub struct Background<J>(pub J);

impl<J: Job> Job for Background<J> {
    #[inline]
    fn request_lanes<'a>(&'a mut self, lanes: &mut Lanes<'a>) {
        self.0.request_lanes(lanes);
    }

    #[inline]
    fn advance(&mut self) {
        self.0.advance();
    }

    #[inline]
    fn is_done(&self) -> bool {
        true
    }
}

/// The empty job, for a caller that has nothing to run in the background.
impl Job for () {
    #[inline]
    fn request_lanes<'a>(&'a mut self, _: &mut Lanes<'a>) {}

    #[inline]
    fn advance(&mut self) {}

    #[inline]
    fn is_done(&self) -> bool {
        true
    }
}

impl<A: Job, B: Job> Job for (A, B) {
    #[inline]
    fn request_lanes<'a>(&'a mut self, lanes: &mut Lanes<'a>) {
        self.0.request_lanes(lanes);
        self.1.request_lanes(lanes);
    }

    #[inline]
    fn advance(&mut self) {
        self.0.advance();
        self.1.advance();
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.0.is_done() && self.1.is_done()
    }
}

impl<J: Job> Job for Option<J> {
    #[inline]
    fn request_lanes<'a>(&'a mut self, lanes: &mut Lanes<'a>) {
        self.as_mut_slice().request_lanes(lanes);
    }

    #[inline]
    fn advance(&mut self) {
        self.as_mut_slice().advance();
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.as_slice().is_done()
    }
}

impl<J: Job> Job for [J] {
    #[inline]
    fn request_lanes<'a>(&'a mut self, lanes: &mut Lanes<'a>) {
        self.iter_mut().for_each(|job| job.request_lanes(lanes));
    }

    #[inline]
    fn advance(&mut self) {
        self.iter_mut().for_each(J::advance);
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.iter().all(J::is_done)
    }
}

impl<J: Job + ?Sized> Job for &mut J {
    #[inline]
    fn request_lanes<'a>(&'a mut self, lanes: &mut Lanes<'a>) {
        J::request_lanes(self, lanes);
    }

    #[inline]
    fn advance(&mut self) {
        J::advance(self);
    }

    #[inline]
    fn is_done(&self) -> bool {
        J::is_done(self)
    }
}
