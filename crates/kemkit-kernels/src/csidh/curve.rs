//! Montgomery curves y² = x³ + Ax² + x, and their points by x alone.
//!
//! Every x in the field belongs to a point of the curve or of its twist, and the formulas serve both.

use core::mem;

use super::choice::{Choice, Holds};
use super::field::{Field, Lanes};

/// x = X/Z. The point at infinity has Z = 0.
#[derive(Clone, Copy)]
pub(super) struct Point<F> {
    pub x: F,
    pub z: F,
}

impl<F: Field> Point<F> {
    /// (X + Z, X − Z). The second over the first is y on the curve's Edwards form.
    #[inline(always)]
    pub fn edwards(&self) -> (F, F) {
        (self.x.add(&self.z), self.x.sub(&self.z))
    }

    /// The sum of two points with a known difference. The result is (0 : 0) if the difference has x = 0 or
    /// is at infinity, or if any of the three is (0 : 0). Otherwise it is right.
    #[inline(never)]
    pub fn add(&self, other: &Self, difference: &Self) -> Self {
        let ((u, v), (other_u, other_v)) = (self.edwards(), other.edwards());
        let (first, second) = (v.mul(&other_u), u.mul(&other_v));
        let (plus, minus) = (first.add(&second), first.sub(&second));
        let (plus, minus) = (plus.square(), minus.square());
        Self { x: plus.mul(&difference.z), z: minus.mul(&difference.x) }
    }

    #[inline]
    pub fn assign(&mut self, lanes: Lanes, other: &Self) {
        self.x.assign(lanes, &other.x);
        self.z.assign(lanes, &other.z);
    }

    #[inline]
    pub fn swap(&mut self, lanes: Lanes, other: &mut Self) {
        self.x.swap(lanes, &mut other.x);
        self.z.swap(lanes, &mut other.z);
    }
}

/// A curve by the coefficients of its Edwards form: (a : d) = (A + 2 : A − 2).
#[derive(Clone, Copy)]
pub(super) struct Curve<F> {
    pub a: F,
    pub d: F,
}

impl<F: Field> Curve<F> {
    pub fn new(coefficient: &F) -> Self {
        let two = F::ONE.add(&F::ONE);
        Self { a: coefficient.add(&two), d: coefficient.sub(&two) }
    }

    /// A, as a numerator and a denominator.
    pub fn coefficient(&self) -> (F, F) {
        let sum = self.a.add(&self.d);
        (sum.add(&sum), self.a.sub(&self.d))
    }

    #[inline(never)]
    pub fn double(&self, point: &Point<F>) -> Point<F> {
        let (u, v) = point.edwards();
        let (uu, vv) = (u.square(), v.square());
        let (scaled, four_xz) = (vv.mul(&self.a.sub(&self.d)), uu.sub(&vv));
        Point { x: scaled.mul(&uu), z: four_xz.mul(&self.a).add(&scaled).mul(&four_xz) }
    }

    /// \[ℓ\]P by ℓ's addition chain, or (0 : 0) if the chain passes a difference that [`Point::add`] cannot
    /// take. It runs as many steps as the longest candidate's chain has.
    #[inline(never)]
    pub fn run_chain(&self, point: &Point<F>, prime: &Choice) -> Point<F> {
        let (mut smaller, mut larger) = (&mut { *point }, &mut self.double(point));
        let mut sum = &mut larger.add(point, point);
        let mut result = *sum;
        for step in 0..prime.max(|prime| prime.chain.steps) {
            match prime.test(|prime| prime.chain.drops_larger >> step & 1 == 1) {
                Holds::Nowhere => {}
                Holds::Everywhere => mem::swap(&mut smaller, &mut larger),
                Holds::In(lanes) => smaller.swap(lanes, larger),
            }
            // The point to drop is now in `smaller`, and is the difference of the other two.
            *smaller = sum.add(larger, smaller);
            (smaller, larger, sum) = (larger, sum, smaller);

            let is_last = prime.test(|prime| prime.chain.steps == step + 1);
            is_last.assign(&mut result.x, &sum.x);
            is_last.assign(&mut result.z, &sum.z);
        }
        result
    }

    /// Replaces a point of odd order by a generator of the group that its ℓ-th multiple generates.
    ///
    /// If the chain fails, a smaller multiple was at infinity. Then ℓ does not divide the point's order,
    /// and the point itself is such a generator.
    #[inline(never)]
    pub fn clear(&self, point: &mut Point<F>, prime: &Choice) {
        let multiple = self.run_chain(point, prime);
        point.assign(!multiple.x.is_zero(), &multiple);
    }

    /// Elligator 2: maps a random u to a point that is on the twist in the given lanes, and on the curve in
    /// the others.
    ///
    /// Exactly one of x = A/(u² − 1) and −x − A is on the curve. That also holds for any x if A = 0.
    #[inline(never)]
    pub fn elligator(&self, u: &F, on_twist: Lanes) -> Point<F> {
        let (numerator, denominator) = self.coefficient();
        let scale = u.square().sub(&F::ONE);
        let (mut x, z, a_times_z) = (numerator, denominator.mul(&scale), numerator.mul(&scale));
        x.assign(numerator.is_zero(), u);

        // This is x³ + Ax² + x times Z⁴, which is a square.
        let shifted = x.add(&a_times_z);
        let is_on_curve = x.mul(&shifted).add(&z.square()).mul(&x).mul(&z).is_nonzero_square();
        x.assign(!(is_on_curve ^ on_twist), &F::ZERO.sub(&shifted));
        Point { x, z }
    }
}
