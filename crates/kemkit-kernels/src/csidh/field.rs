//! What the curves need of the field with p elements.

use core::ops::{BitAnd, BitOr, BitXor, Not};

use super::integer::{Integer, P, small, subtract};
use crate::ct::{declassify, hide};

/// The most curves that a back end works on side by side.
pub const MAX_LANES: usize = 8;

/// A set of lanes, which is secret unless it has been declassified. Bit i stands for lane i.
#[derive(Clone, Copy)]
pub(super) struct Lanes(pub u8);

impl Lanes {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(!0);

    /// The lanes whose entry is true.
    #[inline]
    pub fn of(entries: impl IntoIterator<Item = bool>) -> Self {
        let bits = entries.into_iter().enumerate().map(|(lane, entry)| {
            let mut bit = u8::from(entry);
            hide(&mut bit);
            bit << lane
        });
        Self(bits.fold(0, BitOr::bitor))
    }

    /// One if the set has `lane`, and otherwise zero.
    #[inline]
    pub fn bit(self, lane: usize) -> u8 {
        self.0 >> lane & 1
    }

    /// Makes the set public. The caller says why it may be.
    pub fn declassify(self) -> Self {
        let mut bits = [self.0];
        declassify(&mut bits);
        Self(bits[0])
    }
}

macro_rules! bitwise {
    ($($name:ident::$method:ident),+) => {$(
        impl $name for Lanes {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )+};
}
bitwise!(BitAnd::bitand, BitOr::bitor, BitXor::bitxor);

impl Not for Lanes {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// An element of the field in each of [`LANES`](Self::LANES) lanes. No method's time depends on a value.
pub(super) trait Field: Copy {
    const LANES: usize;
    const ZERO: Self;
    const ONE: Self;

    /// Takes an integer below p for each lane.
    fn from_integers(integer: impl FnMut(usize) -> Integer) -> Self;
    /// The integer below p that `lane` holds.
    fn to_integer(&self, lane: usize) -> Integer;

    fn add(&self, other: &Self) -> Self;
    fn sub(&self, other: &Self) -> Self;
    fn mul(&self, other: &Self) -> Self;
    fn square(&self) -> Self;
    /// The sum of each a\[i\]·b\[i\]. `a` has from one to five elements, and `b` at least as many.
    fn dot(a: &[Self], b: &[Self]) -> Self;

    fn is_zero(&self) -> Lanes;
    /// Takes the value of `other` in `lanes`.
    fn assign(&mut self, lanes: Lanes, other: &Self);

    /// Exchanges the values in `lanes`.
    #[inline]
    fn swap(&mut self, lanes: Lanes, other: &mut Self) {
        let old = *self;
        self.assign(lanes, other);
        other.assign(lanes, &old);
    }

    /// The inverse, or zero for zero.
    fn invert(&self) -> Self {
        power(self, &const { subtract(&P, &small(2)).0 }, 0)
    }

    /// Euler's criterion. Since p is odd, (p − 1)/2 is p without its lowest bit.
    fn is_nonzero_square(&self) -> Lanes {
        power(self, &P, 1).sub(&Self::ONE).is_zero()
    }
}

/// Raises `base` to the public power ⌊`exponent` / 2^`shift`⌋, with a sliding window of four bits.
#[inline(never)]
fn power<F: Field>(base: &F, exponent: &Integer, shift: usize) -> F {
    let square = base.square();
    let mut odd_powers = [*base; 8];
    for i in 1..odd_powers.len() {
        odd_powers[i] = odd_powers[i - 1].mul(&square);
    }
    let bit = |i: usize| (exponent[i >> 6] >> (i & 63)) as usize & 1;
    let (mut result, mut end) = (F::ONE, 511);
    while end > shift {
        let mut start = if bit(end - 1) == 1 { end.saturating_sub(4).max(shift) } else { end - 1 };
        while start + 1 < end && bit(start) == 0 {
            start += 1;
        }
        let mut window = 0;
        for i in (start..end).rev() {
            (result, window) = (result.square(), window << 1 | bit(i));
        }
        if window != 0 {
            result = result.mul(&odd_powers[window >> 1]);
        }
        end = start;
    }
    result
}
