//! Berlekamp-Massey, without inversions and without inner products.
//!
//! Before step n, one register holds the discrepancies that the connection polynomial C would have
//! at steps n to 2t − 1, followed by the n + 1 coefficients of C. A second holds the same for the
//! polynomial that corrects C. A step is then one linear combination of the two, and one shift.
//! The first cell of each is kept apart, in every lane, so the other 2t fit in one block.

use super::block::{Block, Vector, nonzero, vectorized};
use super::field::{self, Elements};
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
    let mut state = Secret::<[Elements<M>; 4]>::ZERO;
    let [discrepancy, current, last_discrepancy, last] = &mut *state;
    let cells = Block::below(2 * t);
    let mut boundary = Block::ZERO;
    boundary.set(2 * t - 1, 1);

    let slack = vectorized!(V, {
        field::broadcast::<V, M>(discrepancy, sequence, 0);
        for i in 0..M {
            current[i] = (V::load(&sequence[i]) & V::load(&cells)).advance().block();
        }
        current[0] = current[0] | boundary;
        last_discrepancy[0] = Block::ONES;

        // The lane where C starts, and n − 2L for a recurrence of length L.
        let (mut boundary, mut slack) = (V::load(&boundary), 0u64);
        for _ in 0..2 * t {
            let is_wrong = field::nonzero_lanes::<V, M>(discrepancy).block().0[0];
            let grows = is_wrong & !nonzero(slack >> 63);
            slack = (slack ^ grows).wrapping_add(!grows & 1);
            boundary = boundary.advance();

            let next = field::dot::<V, M, 2>([(last_discrepancy, current), (discrepancy, last)]);
            let grows = V::splat(grows);
            for i in 0..M {
                let kept = V::load(&last[i]).replace(grows, V::load(&current[i]));
                last[i] = (kept & !boundary).block();
                let kept = V::load(&last_discrepancy[i]).replace(grows, V::load(&discrepancy[i]));
                last_discrepancy[i] = kept.block();
                discrepancy[i] = V::broadcast(&next[i].block(), 0).block();
                current[i] = next[i].advance().block();
            }
        }
        slack
    });

    // No discrepancies are left: the first cell is C₀, and the lanes are C₁, C₂, ….
    for i in 0..M {
        let [low, high, ..] = current[i].0;
        let reversed = ((u128::from(high) << 64) | u128::from(low)).reverse_bits() >> (128 - t);
        polynomial[i] = Block([reversed as u64, (reversed >> 64) as u64, 0, 0]);
        polynomial[i].set(t, discrepancy[i].0[0]);
    }
    slack
}
