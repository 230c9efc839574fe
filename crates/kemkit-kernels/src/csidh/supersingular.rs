//! The proof that a public curve is supersingular, which is to say that it has p + 1 points.
//!
//! By Hasse's theorem, the number of points on the curve and on its twist is within 2√p of p + 1. So a
//! point whose order divides p + 1 and exceeds 4√p is a proof. A point whose order does not divide p + 1 is
//! a disproof. Any other point decides nothing, and is replaced.

use core::ops::{ControlFlow, Range};

use super::choice::Choice;
use super::curve::{Curve, Point};
use super::field::Field;
use super::integer::{Encoded, P, decode, small, subtract};
use super::primes::{DEGREES, PRIME_COUNT};

/// Logarithms are in eighths of a bit. 4√p is below 2²⁵⁸.
const ENOUGH: u32 = 8 * 258;

/// Whether A is below p, and its curve is nonsingular and supersingular. `F` has one lane.
#[inline(never)]
pub(super) fn is_supersingular<F: Field>(coefficient: &Encoded) -> bool {
    let coefficient = decode(coefficient);
    let (_, is_reduced) = subtract(&coefficient, &P);
    if !is_reduced {
        return false;
    }
    let curve = Curve::new(&F::from_integers(|_| coefficient));
    if is_zero(&curve.a) || is_zero(&curve.d) {
        return false;
    }
    // On any curve, almost every point decides. A forger can solve for a curve on which one chosen x
    // decides nothing, but has no freedom left for the next.
    let mut x = F::from_integers(|_| small(2));
    loop {
        let point = curve.double(&curve.double(&Point { x, z: F::ONE }));
        if let ControlFlow::Break(verdict) = search(&curve, &point, 0..PRIME_COUNT, &mut 0) {
            return verdict;
        }
        x = x.add(&F::ONE);
    }
}

fn is_zero<F: Field>(element: &F) -> bool {
    element.is_zero().bit(0) == 1
}

/// Finds which of `primes` divide the order of `point`, the largest first, and adds their logarithms to
/// `proven`. On a supersingular curve, no other prime divides that order.
///
/// A prime counts only once a multiple of the point is seen to have exactly that order. So the proof holds
/// even where [`Curve::clear`] meets a point of even order, for which it may give another multiple.
fn search<F: Field>(
    curve: &Curve<F>,
    point: &Point<F>,
    primes: Range<usize>,
    proven: &mut u32,
) -> ControlFlow<bool> {
    if is_zero(&point.z) {
        return ControlFlow::Continue(());
    }
    if primes.len() == 1 {
        let multiple = curve.run_chain(point, &Choice::only(primes.start));
        if is_zero(&multiple.x) || !is_zero(&multiple.z) {
            return ControlFlow::Break(false);
        }
        *proven += u128::from(DEGREES[primes.start]).pow(8).ilog2();
        return if *proven >= ENOUGH {
            ControlFlow::Break(true)
        } else {
            ControlFlow::Continue(())
        };
    }
    let middle = primes.start.midpoint(primes.end);
    let (lower, upper) = (primes.start..middle, middle..primes.end);
    for (kept, cleared) in [(upper.clone(), lower.clone()), (lower, upper)] {
        let mut multiple = *point;
        cleared.for_each(|index| curve.clear(&mut multiple, &Choice::only(index)));
        search(curve, &multiple, kept, proven)?;
    }
    ControlFlow::Continue(())
}
