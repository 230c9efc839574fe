//! The field with one lane: eight 64-bit limbs in Montgomery form, always below p.

use core::marker::PhantomData;

use super::field::{Field, Lanes};
use super::integer::{Integer, power_of_two, small};
use crate::ct::hide;

/// Arithmetic modulo p, on integers below p. A product is divided by 2⁵¹².
pub(super) trait Montgomery: Copy {
    fn add(a: &Integer, b: &Integer) -> Integer;
    fn sub(a: &Integer, b: &Integer) -> Integer;
    fn mul(a: &Integer, b: &Integer) -> Integer;

    #[inline(always)]
    fn square(a: &Integer) -> Integer {
        Self::mul(a, a)
    }
}

/// Overwrites `target` with `source` if `bit` is one. It is zero otherwise.
#[inline(always)]
pub(super) fn assign_if(bit: u8, target: &mut Integer, source: &Integer) {
    let mut mask = u64::from(bit).wrapping_neg();
    hide(&mut mask);
    for (old, new) in target.iter_mut().zip(source) {
        *old ^= mask & (*old ^ new);
    }
}

#[derive(Clone, Copy)]
pub(super) struct Scalar<M>(Integer, PhantomData<M>);

impl<M> Scalar<M> {
    #[inline(always)]
    const fn new(limbs: Integer) -> Self {
        Self(limbs, PhantomData)
    }
}

impl<M: Montgomery> Field for Scalar<M> {
    const LANES: usize = 1;
    const ZERO: Self = Self::new(small(0));
    const ONE: Self = Self::new(power_of_two(512));

    fn from_integers(mut integer: impl FnMut(usize) -> Integer) -> Self {
        Self::new(M::mul(&integer(0), &const { power_of_two(2 * 512) }))
    }

    fn to_integer(&self, _: usize) -> Integer {
        M::mul(&self.0, &small(1))
    }

    #[inline(always)]
    fn add(&self, other: &Self) -> Self {
        Self::new(M::add(&self.0, &other.0))
    }

    #[inline(always)]
    fn sub(&self, other: &Self) -> Self {
        Self::new(M::sub(&self.0, &other.0))
    }

    #[inline(always)]
    fn mul(&self, other: &Self) -> Self {
        Self::new(M::mul(&self.0, &other.0))
    }

    #[inline(always)]
    fn square(&self) -> Self {
        Self::new(M::square(&self.0))
    }

    fn dot(a: &[Self], b: &[Self]) -> Self {
        (1..a.len()).fold(a[0].mul(&b[0]), |sum, i| sum.add(&a[i].mul(&b[i])))
    }

    #[inline]
    fn is_zero(&self) -> Lanes {
        let mut bits = self.0.iter().fold(0, |bits, limb| bits | limb);
        hide(&mut bits);
        Lanes::of([bits == 0])
    }

    #[inline(always)]
    fn assign(&mut self, lanes: Lanes, other: &Self) {
        assign_if(lanes.bit(0), &mut self.0, &other.0);
    }
}
