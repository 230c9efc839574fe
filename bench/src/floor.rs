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
    fn board<'a>(&'a mut self, lanes: &mut Lanes<'a>) {
        self.0.iter_mut().for_each(|state| assert!(lanes.offer(state)));
    }

    fn advance(&mut self) {
        self.1 -= 1;
    }

    fn is_done(&self) -> bool {
        self.1 == 0
    }
}

pub fn add_permutations(suite: &mut Suite<'_>, backend: Backend) {
    for (operation, lanes) in [("one state", 1), ("all lanes", backend.lanes())] {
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
    /// The cheapest mix of vector and single calls that has both enough lanes and enough steps.
    pub fn floor(self, results: &Results) -> f64 {
        let (single, vector) =
            (results.ours(SCHEME, "one state"), results.ours(SCHEME, "all lanes"));
        let lanes = Backend::current().lanes() as u32;
        if self.chain == 0 {
            return f64::from(self.total) * vector / f64::from(lanes);
        }
        let mixes = (0..=self.total).map(|vectors| {
            let singles =
                self.total.saturating_sub(lanes * vectors).max(self.chain.saturating_sub(vectors));
            f64::from(vectors) * vector + f64::from(singles) * single
        });
        mixes.fold(f64::INFINITY, f64::min)
    }
}
