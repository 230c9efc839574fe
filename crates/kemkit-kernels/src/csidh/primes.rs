//! The 74 primes ℓ with p = 4·∏ℓ − 1, CTIDH-512's batches of them, and what is computed ahead for each.

// Every division here runs in the compiler.
#![expect(clippy::integer_division_remainder_used)]

use core::ops::Range;

pub(super) const PRIME_COUNT: usize = 74;
pub(super) const BATCH_COUNT: usize = 14;
pub(super) const MAX_BATCH_LEN: usize = 8;
pub(super) const MAX_BOUND: usize = 18;
pub(super) const MAX_BABY_STEPS: usize = 4;

/// The odd primes up to 373, and 587.
pub(super) const DEGREES: [u16; PRIME_COUNT] = {
    let mut degrees = [587; PRIME_COUNT];
    let (mut count, mut candidate) = (0, 3);
    while candidate <= 373 {
        let mut i = 0;
        while i < count && candidate % degrees[i] != 0 {
            i += 1;
        }
        if i == count {
            degrees[count] = candidate;
            count += 1;
        }
        candidate += 2;
    }
    assert!(count == PRIME_COUNT - 1);
    degrees
};

/// Consecutive primes, among which the action's running time does not distinguish.
pub(super) struct Batch {
    pub indices: Range<usize>,
    /// The absolute values of the batch's exponents add up to at most this.
    pub bound: u8,
    /// How many baby steps its isogenies take. With none, they use Vélu's formulas alone.
    pub baby_steps: usize,
}

pub(super) static BATCHES: [Batch; BATCH_COUNT] = {
    let lengths = [2, 3, 4, 4, 5, 5, 6, 7, 7, 8, 8, 6, 8, 1];
    let bounds = [10, 14, 16, 17, 17, 17, 18, 18, 18, 18, 18, 13, 13, 1];
    // These minimize the number of multiplications.
    let baby_steps = [0, 0, 0, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4];

    let mut batches = [const { Batch { indices: 0..0, bound: 0, baby_steps: 0 } }; BATCH_COUNT];
    let (mut i, mut start) = (0, 0);
    while i < BATCH_COUNT {
        let indices = start..start + lengths[i];
        start = indices.end;
        batches[i] = Batch { indices, bound: bounds[i], baby_steps: baby_steps[i] };
        i += 1;
    }
    assert!(start == PRIME_COUNT);
    batches
};

#[derive(Clone, Copy)]
pub(super) struct Prime {
    pub degree: u16,
    pub chain: Chain,
    /// An isogeny needs (ℓ − 1)/2 points of its kernel. With b baby steps, each giant step covers 2b.
    pub giant_steps: usize,
    /// The points that no giant step covers.
    pub leftovers: usize,
    /// A random point yields a kernel with probability 1 − 1/ℓ. Keeping the kernel only if a 64-bit coin
    /// is at most this lowers the probability to that of the batch's smallest prime.
    pub keep_up_to: u64,
}

pub(super) static PRIMES: [Prime; PRIME_COUNT] = {
    let mut primes = [Prime::new(3, &BATCHES[0]); PRIME_COUNT];
    let (mut i, mut batch) = (0, 0);
    while i < PRIME_COUNT {
        if i == BATCHES[batch].indices.end {
            batch += 1;
        }
        primes[i] = Prime::new(DEGREES[i], &BATCHES[batch]);
        i += 1;
    }
    primes
};

impl Prime {
    const fn new(degree: u16, batch: &Batch) -> Self {
        let (points, covered) = (degree as usize / 2, 2 * batch.baby_steps);
        let giant_steps = if let Some(steps) = points.checked_div(covered) { steps } else { 0 };
        let (own, least) = (degree as u128, DEGREES[batch.indices.start] as u128);
        Self {
            degree,
            chain: Chain::shortest(degree),
            giant_steps,
            leftovers: points - giant_steps * covered,
            keep_up_to: (((own * (least - 1)) << 64) / (least * (own - 1)) - 1) as u64,
        }
    }
}

/// A differential addition chain. It holds two numbers and their sum, at first 1, 2 and 3. Each step
/// drops one of the two, and puts the sum in its place.
#[derive(Clone, Copy)]
pub(super) struct Chain {
    pub steps: usize,
    /// Bit i is set if step i drops the larger number.
    pub drops_larger: u16,
}

impl Chain {
    /// Runs the steps backwards from each pair whose sum is `prime`, which is Euclid's algorithm.
    const fn shortest(prime: u16) -> Self {
        let mut best = Self { steps: u16::BITS as usize, drops_larger: 0 };
        let mut first = 1;
        while 2 * first < prime {
            let (mut smaller, mut larger) = (first, prime - first);
            let mut chain = Self { steps: 0, drops_larger: 0 };
            while larger > 2 && chain.steps < best.steps {
                let dropped = larger - smaller;
                chain.steps += 1;
                chain.drops_larger = chain.drops_larger << 1 | (dropped > smaller) as u16;
                (smaller, larger) =
                    if dropped > smaller { (smaller, dropped) } else { (dropped, smaller) };
            }
            if chain.steps < best.steps {
                best = chain;
            }
            first += 1;
        }
        assert!(best.steps < u16::BITS as usize);
        best
    }
}
