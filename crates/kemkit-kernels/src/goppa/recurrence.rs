//! Berlekamp-Massey, without inversions and without inner products.
//!
//! Before step n, one block holds the discrepancies that the connection polynomial C would have at
//! steps n to 2t − 1, followed by the n + 1 coefficients of C. A second holds the same for the
//! polynomial that corrects C. A step is then one linear combination of the two, and one shift. The
//! first cell of each is kept apart, in every lane, so the other 2t fit in one block.

use super::bits::{Bits256, UPPER, nonzero};
use super::field::{self, Elements};
use super::vector::{Vector, vectorized};
use crate::ct::{Secret, Zeroed};

/// Finds the shortest linear recurrence of the first 2t lanes of `sequence`.
///
/// Returns zero if its length is t. Then `polynomial` is a nonzero multiple of its characteristic
/// polynomial, x^t·C(1/x), with the coefficient of x^i in lane i.
pub(super) fn shortest<V: Vector, const M: usize>(
    t: usize,
    sequence: &Elements<M>,
    polynomial: &mut Elements<M>,
) -> u64 {
    let mut state = Secret::<[Elements<M>; 6]>::ZERO;
    let [discrepancy, current, last_discrepancy, last, next, factors] = &mut *state;
    // The lane where C starts, and n − 2L for a recurrence of length L.
    let (mut boundary, mut slack) = (Bits256::ZERO, 0u64);
    boundary.set(2 * t - 1, 1);

    let cells = Bits256::below(2 * t);
    field::broadcast::<Bits256, M>(discrepancy, sequence, 0);
    for i in 0..M {
        current[i] = (sequence[i] & cells).down_one();
    }
    current[0] = current[0] | boundary;
    last_discrepancy[0] = Bits256::ONES;
    *next = *current;

    for _ in 0..2 * t {
        let is_wrong = discrepancy.iter().fold(0, |any, block| any | block.0[0]);
        let grows = is_wrong & !nonzero(slack >> 63);
        slack = (slack ^ grows).wrapping_add(!grows & 1);

        // next ← last_discrepancy·current + discrepancy·last
        if 2 * t > 128 {
            field::multiply::<V, M>(next, last_discrepancy);
            field::add_product::<V, M>(next, discrepancy, last);
        } else {
            // Both products fit in one block.
            vectorized!(V, {
                let upper = V::load(&UPPER[7]);
                for i in 0..M {
                    next[i] = (V::load(&current[i]) | V::load(&last[i]).up(7)).bits();
                    let lower = V::load(&last_discrepancy[i]);
                    factors[i] = lower.replace(upper, V::load(&discrepancy[i])).bits();
                }
                let products = field::product::<V, M>(next, factors);
                for i in 0..M {
                    next[i] = ((products[i] ^ products[i].down(7)) & !upper).bits();
                }
            })
        }

        vectorized!(V, {
            let (grows, start) = (V::splat(grows), V::load(&boundary).down_one());
            boundary = start.bits();
            for i in 0..M {
                let kept = V::load(&last[i]).replace(grows, V::load(&current[i]));
                last[i] = (kept & !start).bits();
                let kept = V::load(&last_discrepancy[i]).replace(grows, V::load(&discrepancy[i]));
                last_discrepancy[i] = kept.bits();
                discrepancy[i] = V::broadcast(&next[i], 0).bits();
                let shifted = V::load(&next[i]).down_one().bits();
                (current[i], next[i]) = (shifted, shifted);
            }
        })
    }

    // No discrepancies are left: the first cell is C₀, and the lanes are C₁, C₂, ….
    for i in 0..M {
        let [low, high, ..] = current[i].0;
        let reversed = ((u128::from(high) << 64) | u128::from(low)).reverse_bits() >> (128 - t);
        polynomial[i] = Bits256([reversed as u64, (reversed >> 64) as u64, 0, 0]);
        polynomial[i].set(t, discrepancy[i].0[0]);
    }
    slack
}
