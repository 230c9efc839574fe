//! All the values that a 16-bit or a 32-bit lane can hold, and the arithmetic on them.

use std::ops::{Add, AddAssign, Sub, SubAssign};
use std::sync::atomic::{AtomicU64, Ordering};

use crate::interval::Interval;

/// Slopes and offsets are fractions with this denominator.
const ONE: i64 = 1 << 16;

/// An integer that a 16-bit lane holds mod 2¹⁶. It lies in `slope · x + offset`, for an unknown x.
///
/// An interval alone would not do. Barrett's x − q · round(x / q) is small only because both terms come
/// from the same x, so a product with a constant remembers its x, and a rounding widens its offset.
///
/// Only the low half of a product may leave the range of an `i16`, because both Montgomery's and
/// Barrett's method rely on its wrapping. A sum or a difference that can leave it fails the proof.
#[derive(Clone, Copy, Debug)]
pub struct Lane {
    /// Lanes with the same name for x have the same x.
    x_name: u64,
    x: Interval,
    slope: i64,
    offset: Interval,
}

impl Lane {
    pub const fn constant(value: i16) -> Self {
        let offset = Interval::only(value as i64 * ONE);
        Self { x_name: 0, x: Interval::only(0), slope: 0, offset }
    }

    /// Any value in `range`, whatever the other lanes hold.
    #[track_caller]
    pub fn any_in(range: Interval) -> Self {
        static NEXT_NAME: AtomicU64 = AtomicU64::new(1);
        if let Some(value) = range.must_fit(Interval::I16).single() {
            return Self::constant(value as i16);
        }
        let x_name = NEXT_NAME.fetch_add(1, Ordering::Relaxed);
        Self { x_name, x: range, slope: ONE, offset: Interval::only(0) }
    }

    /// The low 16 bits of any value in `range`, as a signed number.
    fn low_half_of(range: Interval) -> Self {
        match range.single() {
            Some(value) => Self::constant(value as i16),
            None if Interval::I16.contains(range) => Self::any_in(range),
            None => Self::any_in(Interval::I16),
        }
    }

    /// The integers in `slope · x + offset`.
    pub fn range(self) -> Interval {
        let fractions = self.x * Interval::only(self.slope) + self.offset;
        Interval::new((fractions.min + ONE - 1) >> 16, fractions.max >> 16)
    }

    /// The lane's bits as a signed number, which is a constant or an x itself.
    fn signed(self) -> Self {
        let is_x = self.slope == ONE && self.offset == Interval::only(0);
        if is_x { self } else { Self::low_half_of(self.range()) }
    }

    /// The value of a lane that must be a constant.
    pub fn known(self) -> i16 {
        self.range().single().expect("this operand must be a constant") as i16
    }

    /// The low half of the product.
    pub fn wrapping_mul(self, factor: i16) -> Self {
        let offset = self.offset * Interval::only(factor.into());
        Self { slope: self.slope * i64::from(factor), offset, ..self }
    }

    /// ⌊(`self` · `factor` + `addend`) / 2^`shift`⌋, for a shift of at most 16.
    pub fn shifted_product(self, factor: i16, addend: i64, shift: u32) -> Self {
        // Both parts of a signed lane are whole numbers, so they lose nothing in the shift.
        let product = self.signed().wrapping_mul(factor);
        let offset = (product.offset + Interval::only(addend * ONE)).shift_right(shift);
        let rounding = Interval::new(1 - ONE, 0);
        let result = Self { slope: product.slope >> shift, offset: offset + rounding, ..product };
        // Where this check would fail, x86 wraps and Arm saturates.
        match result.range().must_fit(Interval::I16).single() {
            Some(value) => Self::constant(value as i16),
            None => result,
        }
    }

    /// ⌊(`self` − `other`) / 2⌋, whose difference has 17 bits.
    pub fn halved_difference(self, other: Self) -> Self {
        let difference = self.signed().range() + other.signed().range() * Interval::only(-1);
        Self::any_in(difference.shift_right(1))
    }
}

impl Add for Lane {
    type Output = Self;

    #[track_caller]
    fn add(self, other: Self) -> Self {
        Self::any_in(if self.x_name == other.x_name {
            Self { slope: self.slope + other.slope, offset: self.offset + other.offset, ..self }
                .range()
        } else {
            self.range() + other.range()
        })
    }
}

impl Sub for Lane {
    type Output = Self;

    #[track_caller]
    fn sub(self, other: Self) -> Self {
        self.add(other.wrapping_mul(-1))
    }
}

impl AddAssign<&Self> for Lane {
    #[track_caller]
    fn add_assign(&mut self, other: &Self) {
        *self = *self + *other;
    }
}

impl SubAssign<&Self> for Lane {
    #[track_caller]
    fn sub_assign(&mut self, other: &Self) {
        *self = *self - *other;
    }
}

/// The values of a 32-bit lane. A sum that can overflow fails the proof.
#[derive(Clone, Copy)]
pub struct WideLane(Interval);

impl WideLane {
    pub fn product(a: Lane, b: Lane) -> Self {
        Self(a.signed().range() * b.signed().range())
    }

    pub fn from_halves([low, high]: [Lane; 2]) -> Self {
        let low = match low.range().single() {
            Some(value) => Interval::only(value & 0xffff),
            None => Interval::new(0, 0xffff),
        };
        Self(high.signed().range() * Interval::only(1 << 16) + low)
    }

    /// The low half and the high half.
    pub fn halves(self) -> [Lane; 2] {
        [Lane::low_half_of(self.0), Lane::any_in(self.0.shift_right(16))]
    }
}

impl Default for WideLane {
    fn default() -> Self {
        Self(Interval::only(0))
    }
}

impl Add for WideLane {
    type Output = Self;

    #[track_caller]
    fn add(self, other: Self) -> Self {
        Self((self.0 + other.0).must_fit(Interval::I32))
    }
}

impl AddAssign for WideLane {
    #[track_caller]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}
