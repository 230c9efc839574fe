//! A prime that each lane has chosen in secret from a few public candidates.

use super::field::{Field, Lanes};
use super::primes::{MAX_BATCH_LEN, PRIMES, Prime};

#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub candidates: &'static [Prime],
    /// The lanes that chose each candidate. Every lane is in exactly one of these sets.
    pub chosen_by: [Lanes; MAX_BATCH_LEN],
}

/// Where a statement about the chosen prime holds. The variant depends on the candidates alone, so it is
/// public, and spares the masking where they all agree.
#[derive(Clone, Copy)]
pub(super) enum Holds {
    Nowhere,
    Everywhere,
    In(Lanes),
}

impl Choice {
    /// The public prime with this index.
    pub fn only(index: usize) -> Self {
        Self { candidates: &PRIMES[index..=index], chosen_by: [Lanes::ALL; _] }
    }

    /// Choices that together are the candidates that each lane has passed over. The i-th is candidate i
    /// in the lanes that chose a later one, and candidate i + 1 in the others.
    pub fn others(&self) -> impl Iterator<Item = Self> {
        let mut has_chosen = Lanes::NONE;
        (1..self.candidates.len()).map(move |next| {
            has_chosen = has_chosen | self.chosen_by[next - 1];
            let mut chosen_by = [has_chosen; _];
            chosen_by[0] = !has_chosen;
            Self { candidates: &self.candidates[next - 1..=next], chosen_by }
        })
    }

    #[inline]
    pub fn test(&self, statement: impl Fn(&Prime) -> bool) -> Holds {
        let (mut lanes, mut count) = (Lanes::NONE, 0);
        for (prime, &chosen_by) in self.candidates.iter().zip(&self.chosen_by) {
            if statement(prime) {
                (lanes, count) = (lanes | chosen_by, count + 1);
            }
        }
        match count {
            0 => Holds::Nowhere,
            _ if count == self.candidates.len() => Holds::Everywhere,
            _ => Holds::In(lanes),
        }
    }

    /// The largest value that any candidate has.
    #[inline]
    pub fn max(&self, value: impl Fn(&Prime) -> usize) -> usize {
        self.candidates.iter().map(value).fold(0, usize::max)
    }
}

impl Holds {
    /// Overwrites `target` where the statement holds.
    #[inline(always)]
    pub fn assign<F: Field>(self, target: &mut F, source: &F) {
        match self {
            Self::Nowhere => {}
            Self::Everywhere => *target = *source,
            Self::In(lanes) => target.assign(lanes, source),
        }
    }
}
