//! The lanes of one vector permutation, which jobs fill with their states.

use super::state::State;

/// The most lanes that any back end has.
pub const MAX_LANES: usize = 8;

/// The lanes of a 256-bit vector. AVX-512 permutes these in the time of one state, but most CPUs
/// take up to twice as long for eight.
pub(super) const NARROW_LANES: usize = 4;

/// The states that go through the next permutation together.
pub struct Lanes<'a> {
    pub(super) states: [Option<&'a mut State>; MAX_LANES],
    taken: usize,
    width: usize,
}

impl<'a> Lanes<'a> {
    /// `width` free lanes.
    #[inline]
    pub(super) fn new(width: usize) -> Self {
        Self { states: [const { None }; MAX_LANES], taken: 0, width }
    }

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

    /// Whether the states fit in [`NARROW_LANES`].
    #[cfg(target_arch = "x86_64")]
    #[inline]
    pub(super) fn fit_narrow_vector(&self) -> bool {
        self.taken <= NARROW_LANES
    }

    /// The states that have a lane.
    #[inline]
    pub(super) fn states(&mut self) -> impl Iterator<Item = &mut State> {
        self.states.iter_mut().map_while(|lane| lane.as_deref_mut())
    }

    /// Returns the address of each lane's state. Free lanes repeat the first state: they compute
    /// the same result and store it in the same place, so vector code needs no special case for
    /// them.
    #[allow(dead_code)] // On a target with no vector back end.
    #[inline]
    pub(super) fn addresses<T, const N: usize>(&mut self) -> Option<[*mut T; N]> {
        let mut states = self.states().map(|state| core::ptr::from_mut(state).cast());
        let mut addresses = [states.next()?; N];
        for (address, state) in addresses[1..].iter_mut().zip(states) {
            *address = state;
        }
        Some(addresses)
    }
}
