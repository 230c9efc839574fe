//! Expanding the public matrix Â from its seed, as a job for the Keccak lanes.

use super::poly::{MAX_RANK, NttPoly, SEGMENTS};
use crate::backend::Backend;
use crate::ct::Zeroed;
use crate::keccak::{Function, Job, Lanes, State};

const MAX_ENTRIES: usize = MAX_RANK * MAX_RANK;

/// A set of entries of the matrix: bit n stands for entry n in row-major order.
type Set = u32;

fn members(mut set: Set) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

/// What a [`MatrixSampler`] does with the lanes that the awaited entries do not need.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SpareLanes {
    /// It samples other entries in them.
    Fill,
    /// It leaves them to the jobs after it.
    Leave,
}

/// Â\[i, j\] ← SampleNTT(ρ ‖ j ‖ i) (FIPS 203, algorithm 13, lines 3 to 7).
pub struct MatrixSampler<'a> {
    states: [State; MAX_ENTRIES],
    filled: [u16; MAX_ENTRIES],
    backend: Backend,
    entries: &'a mut [NttPoly],
    rank: usize,
    /// The unfinished entries that have used no block of SHAKE output, one block, and more than
    /// one. Most entries finish with their third block.
    by_progress: [Set; 3],
    /// The job is done when each of these has `goal` coefficients.
    awaited: Set,
    goal: u16,
    /// The awaited entries that have fewer.
    lacking: Set,
    spare_lanes: SpareLanes,
    scheduled: Set,
}

impl<'a> MatrixSampler<'a> {
    /// A job that fills the `rank`² `entries`, once it is [started](Self::start).
    #[inline]
    pub fn new(backend: Backend, rank: usize, entries: &'a mut [NttPoly]) -> Self {
        assert!(rank <= MAX_RANK && entries.len() == rank * rank);
        Self {
            states: Zeroed::ZERO,
            filled: [0; MAX_ENTRIES],
            backend,
            entries,
            rank,
            by_progress: [0; 3],
            awaited: Set::MAX,
            goal: 256,
            lacking: 0,
            spare_lanes: SpareLanes::Fill,
            scheduled: 0,
        }
    }

    /// Gives the job its seed. Call it only once.
    #[inline]
    pub fn start(&mut self, rho: &[u8; 32]) -> &mut Self {
        for i in 0..self.rank {
            for j in 0..self.rank {
                self.states[i * self.rank + j].seed(Function::SHAKE128, rho, &[j as u8, i as u8]);
            }
        }
        self.by_progress[0] = (1 << self.entries.len()) - 1;
        self.lacking = self.by_progress[0];
        self
    }

    /// Makes the job count as done once `row` has its first `segments`. The rows before it must be
    /// complete.
    #[inline]
    pub fn until(&mut self, row: usize, segments: usize, spare_lanes: SpareLanes) -> &mut Self {
        debug_assert!((0..row).all(|row| self.ready_segments(row) == SEGMENTS));
        self.awaited = ((1 << self.rank) - 1) << (row * self.rank);
        (self.goal, self.spare_lanes) = (32 * segments as u16, spare_lanes);
        let is_lacking = |entry: usize| Set::from(self.filled[entry] < self.goal) << entry;
        self.lacking = members(self.awaited).map(is_lacking).sum();
        self
    }

    /// How many segments, from the first on, all entries of `row` have.
    #[inline]
    pub fn ready_segments(&self, row: usize) -> usize {
        let filled = &self.filled[row * self.rank..][..self.rank];
        filled.iter().fold(SEGMENTS, |least, &filled| least.min(usize::from(filled >> 5)))
    }

    /// The matrix in row-major order. The segments that are [ready](Self::ready_segments) are final.
    #[inline]
    pub fn entries(&self) -> &[NttPoly] {
        self.entries
    }

    /// Picks up to `count` entries: the awaited ones, then the next row's, then any. Among those, the
    /// least advanced go first, so that all finish together and no entry ends up in a permutation of its
    /// own.
    fn choose(&self, mut count: usize) -> Set {
        let mut chosen = 0;
        let next_row = (self.awaited << self.rank) & !self.awaited;
        let priorities = match self.spare_lanes {
            SpareLanes::Fill => [self.awaited, next_row, !(self.awaited | next_row)],
            SpareLanes::Leave => [self.lacking, 0, 0],
        };
        for priority in priorities {
            for progress in self.by_progress {
                for entry in members(priority & progress) {
                    if count == 0 {
                        return chosen;
                    }
                    chosen |= 1 << entry;
                    count -= 1;
                }
            }
        }
        chosen
    }

    /// Takes what `entry` still needs from its latest block, and says whether that was enough.
    fn sample(&mut self, entry: usize) -> bool {
        let missing = &mut self.entries[entry].0[self.filled[entry].into()..];
        let gained = match missing.first_chunk_mut() {
            Some(room) => self.backend.sample_uniform(&self.states[entry], room),
            None => {
                let mut spare = [0; 128];
                let gained = self.backend.sample_uniform(&self.states[entry], &mut spare);
                missing.copy_from_slice(&spare[..missing.len()]);
                gained
            }
        };
        self.filled[entry] += gained as u16;
        gained >= missing.len()
    }
}

impl Job for MatrixSampler<'_> {
    fn request_lanes<'a>(&'a mut self, lanes: &mut Lanes<'a>) {
        self.scheduled = self.choose(lanes.free());
        let (mut states, mut passed) = (&mut self.states[..], 0);
        for entry in members(self.scheduled) {
            let Some([state, later @ ..]) = states.get_mut(entry - passed..) else { break };
            lanes.assign(state);
            (states, passed) = (later, entry + 1);
        }
    }

    fn advance(&mut self) {
        let moved = self.scheduled;
        let [none, one, more] = self.by_progress;
        self.by_progress = [none & !moved, one & !moved | none & moved, more | one & moved];
        for entry in members(moved) {
            self.by_progress[2] &= !(Set::from(self.sample(entry)) << entry);
            self.lacking &= !(Set::from(self.filled[entry] >= self.goal) << entry);
        }
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.lacking == 0
    }
}
