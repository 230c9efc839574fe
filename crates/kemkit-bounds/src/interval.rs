//! Intervals of integers.

use std::ops::{Add, Mul};

/// The integers from `min` to `max`, inclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub min: i64,
    pub max: i64,
}

impl Interval {
    pub const I16: Self = Self::new(i16::MIN as i64, i16::MAX as i64);
    pub const I32: Self = Self::new(i32::MIN as i64, i32::MAX as i64);

    pub const fn new(min: i64, max: i64) -> Self {
        assert!(min <= max);
        Self { min, max }
    }

    pub const fn only(value: i64) -> Self {
        Self::new(value, value)
    }

    /// The values whose size is at most `bound`.
    pub const fn up_to(bound: i16) -> Self {
        Self::new(-(bound as i64), bound as i64)
    }

    /// The only value, if there is just one.
    pub fn single(self) -> Option<i64> {
        (self.min == self.max).then_some(self.min)
    }

    pub fn contains(self, other: Self) -> bool {
        self.min <= other.min && other.max <= self.max
    }

    /// Each value divided by 2^`bits`, and rounded down.
    pub fn shift_right(self, bits: u32) -> Self {
        Self::new(self.min >> bits, self.max >> bits)
    }

    /// Fails the proof unless a register with the range `register` can hold each value.
    #[track_caller]
    pub fn must_fit(self, register: Self) -> Self {
        assert!(register.contains(self), "a result in {self:?} can overflow");
        self
    }
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let add = |x: i64, y| x.checked_add(y).expect("too large");
        Self::new(add(self.min, other.min), add(self.max, other.max))
    }
}

impl Mul for Interval {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let times = |x: i64| [other.min, other.max].map(|y| x.checked_mul(y).expect("too large"));
        let ([a, b], [c, d]) = (times(self.min), times(self.max));
        Self::new(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }
}
