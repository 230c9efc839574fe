//! The scheduler that fills the lanes of each permutation from several jobs.

use super::State;
use crate::backend::{Backend, call};

/// The most lanes that any back end has.
pub const MAX_LANES: usize = 8;

/// The lanes of a 256-bit vector. AVX-512 permutes these in the time of one state, but most CPUs
/// take up to twice as long for eight.
const QUICK_LANES: usize = 4;

/// The states that go through the next permutation together.
pub struct Lanes<'a> {
    states: [Option<&'a mut State>; MAX_LANES],
    taken: usize,
    width: usize,
}

impl<'a> Lanes<'a> {
    /// How many lanes are still free.
    #[inline]
    pub fn free(&self) -> usize {
        self.width - self.taken
    }

    /// Gives `state` a lane, if one is free.
    #[inline]
    pub fn assign(&mut self, state: &'a mut State) -> bool {
        let accepted = self.free() > 0;
        if accepted {
            self.states[self.taken] = Some(state);
            self.taken += 1;
        }
        accepted
    }

    /// Whether the states fit in [`QUICK_LANES`].
    #[cfg(target_arch = "x86_64")]
    #[inline]
    pub(crate) fn are_few(&self) -> bool {
        self.taken <= QUICK_LANES
    }

    /// The states that have a lane.
    #[inline]
    pub(crate) fn states(&mut self) -> impl Iterator<Item = &mut State> {
        self.states.iter_mut().map_while(|lane| lane.as_deref_mut())
    }

    /// The address of each lane's first word. Free lanes repeat the first state: they compute the same
    /// result and store it in the same place, so vector code needs no case for them.
    #[allow(dead_code)] // On a target with no vector back end.
    #[inline]
    pub(crate) fn addresses<T, const N: usize>(&mut self) -> Option<[*mut T; N]> {
        let mut states = self.states().map(|state| core::ptr::from_mut(state).cast());
        let mut addresses = [states.next()?; N];
        for (address, state) in addresses[1..].iter_mut().zip(states) {
            *address = state;
        }
        Some(addresses)
    }
}

/// Hashing that advances one permutation at a time.
///
/// Pairs and slices of jobs are jobs; their earlier members get lanes first.
pub trait Job {
    /// Offers the states that are due for a permutation.
    fn request_lanes<'a>(&'a mut self, lanes: &mut Lanes<'a>);

    /// Moves on with the states that got a lane, which have now been permuted.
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

    /// [`run`](Self::run), for work that lasts as long as one serial hash. That needs its steps
    /// whatever the width, so they are kept to the quick ones.
    #[inline]
    pub fn run_sequential(self, job: impl Job) {
        self.run_in(self.lanes().min(QUICK_LANES), job);
    }

    #[inline]
    fn run_in(self, width: usize, mut job: impl Job) {
        while !job.is_done() {
            let mut lanes = Lanes { states: [const { None }; MAX_LANES], taken: 0, width };
            job.request_lanes(&mut lanes);
            match &mut lanes.states {
                [None, ..] => return,
                [Some(state), None, ..] => self.permute(state),
                _ => call!(self.permute_lanes(&mut lanes)),
            }
            job.advance();
        }
    }

    /// Applies Keccak-f\[1600\] to each state, side by side.
    #[inline]
    pub(crate) fn permute_each(self, states: &mut [State]) {
        self.run(OnceEach { due: states, scheduled: 0 });
    }

    /// Applies Keccak-f\[1600\] to one state.
    #[inline]
    pub fn permute(self, state: &mut State) {
        call!(self.permute(state))
    }
}

/// One permutation of each state.
struct OnceEach<'a> {
    due: &'a mut [State],
    scheduled: usize,
}

impl Job for OnceEach<'_> {
    #[inline]
    fn request_lanes<'a>(&'a mut self, lanes: &mut Lanes<'a>) {
        self.scheduled = self.due.len().min(lanes.free());
        for state in &mut self.due[..self.scheduled] {
            lanes.assign(state);
        }
    }

    #[inline]
    fn advance(&mut self) {
        self.due = &mut core::mem::take(&mut self.due)[self.scheduled..];
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.due.is_empty()
    }
}

/// A job that takes lanes while others run, and that nobody waits for.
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

/// No job, for a caller that has nothing to run in the background.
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
