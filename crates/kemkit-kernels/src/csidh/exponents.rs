//! CTIDH-512's private keys: an exponent for each prime.

use super::primes::{BATCH_COUNT, BATCHES, Batch, MAX_BATCH_LEN, MAX_BOUND, PRIME_COUNT};
use crate::ct::{Secret, hide};

/// Entry \[n\]\[m\] counts the vectors of n integers whose absolute values add up to at most m.
static COUNTS: [[u32; MAX_BOUND + 1]; MAX_BATCH_LEN + 1] = {
    let mut counts = [[1; MAX_BOUND + 1]; MAX_BATCH_LEN + 1];
    let mut n = 1;
    while n <= MAX_BATCH_LEN {
        let mut m = 1;
        while m <= MAX_BOUND {
            counts[n][m] = counts[n - 1][m] + counts[n][m - 1] + counts[n - 1][m - 1];
            m += 1;
        }
        n += 1;
    }
    counts
};

/// An exponent for each prime. Within each batch, their absolute values keep to its bound.
#[derive(Clone)]
pub struct Exponents {
    /// They are in two's complement.
    values: Secret<[u8; PRIME_COUNT]>,
    /// A public limit on every batch's bound.
    cap: u8,
}

/// All ones if a < b, for numbers below 2³¹.
#[inline]
fn is_below(a: u32, b: u32) -> u32 {
    let mut mask = (a.wrapping_sub(b) as i32 >> 31) as u32;
    hide(&mut mask);
    mask
}

impl Exponents {
    /// How many random bytes [`sample`](Self::sample) takes.
    pub const RANDOM_LEN: usize = 16 * BATCH_COUNT;

    /// Each batch takes a 128-bit little-endian u. Of its C vectors in ascending lexicographic order, it
    /// gets number ⌊u·C / 2¹²⁸⌋.
    pub fn sample(random: &[u8; Self::RANDOM_LEN]) -> Self {
        Self::sample_capped(random, u8::MAX)
    }

    /// Samples with no bound above `cap`. Such a key is insecure, but its action runs all of the same code in
    /// a few rounds, which suits a slow checker.
    pub fn sample_capped(random: &[u8; Self::RANDOM_LEN], cap: u8) -> Self {
        let mut exponents = Self { values: Secret::ZERO, cap };
        for (batch, u) in BATCHES.iter().zip(random.as_chunks().0) {
            let bound = exponents.bound(batch);
            let count = u128::from(COUNTS[batch.indices.len()][usize::from(bound)]);
            let u = u128::from_le_bytes(*u);
            let low = (u & u128::from(u64::MAX)).wrapping_mul(count);
            let rank = (u >> 64).wrapping_mul(count).wrapping_add(low >> 64) >> 64;
            unrank(rank as u32, bound.into(), &mut exponents.values[batch.indices.clone()]);
        }
        exponents
    }

    /// Takes exponents that are public, as a known answer's are, unless they exceed a batch's bound.
    pub fn from_public(values: &[i8; PRIME_COUNT]) -> Option<Self> {
        let mut exponents = Self { values: Secret::ZERO, cap: u8::MAX };
        *exponents.values = values.map(i8::cast_unsigned);
        let fits = BATCHES.iter().all(|batch| {
            let sizes = values[batch.indices.clone()].iter().map(|e| u32::from(e.unsigned_abs()));
            sizes.sum::<u32>() <= batch.bound.into()
        });
        fits.then_some(exponents)
    }

    pub(super) fn bound(&self, batch: &Batch) -> u8 {
        batch.bound.min(self.cap)
    }

    /// The absolute value of an exponent, and a byte of ones if it is negative or else zero.
    pub(super) fn size_and_sign(&self, index: usize) -> (u8, u8) {
        let mut sign = (self.values[index].cast_signed() >> 7).cast_unsigned();
        hide(&mut sign);
        ((self.values[index] ^ sign).wrapping_sub(sign), sign)
    }
}

/// Writes the vector of this rank. Each entry is the last value whose vectors begin at or before the rank.
fn unrank(mut rank: u32, mut budget: u32, vector: &mut [u8]) {
    for (later, entry) in vector.iter_mut().rev().enumerate().rev() {
        // How many ways there are to go on after an entry of each absolute value.
        let mut completions = [0; MAX_BOUND + 1];
        for possible in 0..=MAX_BOUND {
            let is_budget = is_below(budget ^ possible as u32, 1);
            for size in 0..=possible {
                completions[size] |= is_budget & COUNTS[later][possible - size];
            }
        }
        let (mut start, mut skipped, mut spent) = (0u32, 0, 0);
        for value in -(MAX_BOUND as i8)..=MAX_BOUND as i8 {
            let has_begun = !is_below(rank, start);
            *entry ^= has_begun as u8 & (*entry ^ value.cast_unsigned());
            skipped ^= has_begun & (skipped ^ start);
            spent ^= has_begun & (spent ^ u32::from(value.unsigned_abs()));
            start = start.wrapping_add(completions[usize::from(value.unsigned_abs())]);
        }
        (rank, budget) = (rank.wrapping_sub(skipped), budget.wrapping_sub(spent));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_follow_the_lexicographic_order() {
        for bound in [0, 1, 14, MAX_BOUND as i8] {
            let mut rank = 0;
            for a in -bound..=bound {
                for b in -bound..=bound {
                    for c in (-bound..=bound).filter(|c| a.abs() + b.abs() + c.abs() <= bound) {
                        let mut vector = [0; 3];
                        unrank(rank, bound as u32, &mut vector);
                        assert_eq!(vector.map(u8::cast_signed), [a, b, c]);
                        rank += 1;
                    }
                }
            }
            assert_eq!(rank, COUNTS[3][bound as usize]);
        }
    }

    #[test]
    fn the_extreme_integers_give_the_first_and_the_last_vector() {
        for (byte, sign) in [(0, -1), (0xff, 1)] {
            let mut expected = [0; PRIME_COUNT];
            for batch in &BATCHES {
                expected[batch.indices.start] = sign * batch.bound as i8;
            }
            assert_eq!(Exponents::sample(&[byte; _]).values.map(u8::cast_signed), expected);
            assert!(Exponents::from_public(&expected).is_some());
            expected[1] = 1;
            assert!(Exponents::from_public(&expected).is_none());
        }
    }
}
