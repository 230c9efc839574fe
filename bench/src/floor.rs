//! The time of the Keccak permutations that an operation cannot avoid.

use harness::{Case, Suite};
use kemkit_kernels::Backend;
use kemkit_kernels::ct::Zeroed;
use kemkit_kernels::keccak::{Job, Lanes, State};

use crate::results::{OURS, Results};

const SCHEME: &str = "Keccak-f[1600]";
const REPEATS: usize = 100;

/// Permutes its states a number of times.
struct Idle<'a>(&'a mut [State], usize);

impl Job for Idle<'_> {
    fn request_lanes<'a>(&'a mut self, lanes: &mut Lanes<'a>) {
        self.0.iter_mut().for_each(|state| assert!(lanes.assign(state)));
    }

    fn advance(&mut self) {
        self.1 -= 1;
    }

    fn is_done(&self) -> bool {
        self.1 == 0
    }
}

/// The permutations that a back end has. Of eight lanes, half can run by themselves.
fn widths(backend: Backend) -> impl Iterator<Item = (&'static str, usize)> {
    let half = (backend.lanes() == 8).then_some(("four states", 4));
    [("one state", 1), ("all lanes", backend.lanes())].into_iter().chain(half)
}

pub fn add_permutations(suite: &mut Suite<'_>, backend: Backend) {
    for (operation, lanes) in widths(backend) {
        let mut states = vec![State::ZERO; lanes];
        suite.custom(operation, "", move || {
            harness::time([()], |()| backend.run(Idle(&mut states, REPEATS))) / REPEATS as f64
        });
    }
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    add_permutations(
        &mut Suite { cases: &mut cases, scheme: SCHEME, implementation: OURS },
        Backend::current(),
    );
    cases
}

/// An operation's permutations: how many in all, and how many must follow one another.
#[derive(Clone, Copy)]
pub struct Permutations {
    pub total: u32,
    pub chain: u32,
}

impl Permutations {
    /// The cheapest mix of permutations that has both enough lanes and enough steps.
    pub fn floor(self, results: &Results) -> f64 {
        let timed = |(operation, lanes)| (lanes as u32, results.ours(SCHEME, operation));
        let widths = Vec::from_iter(widths(Backend::current()).map(timed));
        if self.chain == 0 {
            let shares = widths.iter().map(|&(lanes, time)| time / f64::from(lanes));
            return f64::from(self.total) * shares.fold(f64::INFINITY, f64::min);
        }
        self.cheapest(widths[0].1, &widths[1..])
    }

    /// Tries each number of calls of each of `vectors`, and leaves the rest to single states.
    fn cheapest(self, single: f64, vectors: &[(u32, f64)]) -> f64 {
        let Some((&(lanes, time), others)) = vectors.split_first() else {
            return f64::from(self.total.max(self.chain)) * single;
        };
        let mixes = (0..=self.total).map(|calls| {
            let total = self.total.saturating_sub(lanes * calls);
            let rest = Self { total, chain: self.chain.saturating_sub(calls) };
            f64::from(calls) * time + rest.cheapest(single, others)
        });
        mixes.fold(f64::INFINITY, f64::min)
    }
}
