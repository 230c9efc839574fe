//! A vector whose lanes hold intervals, and whose operations fail where a real one could go wrong.

use core::array::from_fn;

use crate::x25519::lanes::vector::{FourLanes, Multiply32, Multiply52, TwoLanes, Vector};

/// The least and the greatest value that a lane can have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval(u64, u64);

impl Interval {
    const ANY: Self = Self(0, u64::MAX);

    fn exactly(value: u64) -> Self {
        Self(value, value)
    }

    fn value(self) -> Option<u64> {
        (self.0 == self.1).then_some(self.0)
    }

    fn add(self, other: Self) -> Self {
        let greatest = self.1.checked_add(other.1).expect("a sum can overflow");
        Self(self.0 + other.0, greatest)
    }

    /// The least and the greatest product, for a multiplier of `bits` bits.
    fn product(self, other: Self, bits: u32) -> [u128; 2] {
        assert!(self.1.max(other.1) >> bits == 0, "a factor can be too wide for the multiplier");
        [u128::from(self.0) * u128::from(other.0), u128::from(self.1) * u128::from(other.1)]
    }

    /// The low `count` bits of a number between the two.
    fn low_bits([least, greatest]: [u128; 2], count: u32) -> Self {
        let mask = (1 << count) - 1;
        match least >> count == greatest >> count {
            true => Self((least & mask) as u64, (greatest & mask) as u64),
            false => Self(0, mask as u64),
        }
    }
}

/// `N` lanes. If `ANY` is set, a load gives every possible word, so that one run covers all inputs.
/// Otherwise each interval stays a single value, and this emulates a CPU's vector.
#[derive(Clone, Copy)]
pub struct Intervals<const N: usize, const ANY: bool>([Interval; N]);

impl<const N: usize, const ANY: bool> Intervals<N, ANY> {
    #[inline(never)]
    fn each(lane: impl Fn(usize) -> Interval) -> Self {
        Self(from_fn(lane))
    }
}

impl<const N: usize, const ANY: bool> Vector for Intervals<N, ANY> {
    const LANES: usize = N;
    /// `None` is a lane that can be either.
    type Mask = [Option<bool>; N];

    fn splat(value: u64) -> Self {
        Self([Interval::exactly(value); N])
    }

    fn load(words: &[u64]) -> Self {
        Self::each(|i| if ANY { Interval::ANY } else { Interval::exactly(words[i]) })
    }

    fn store(self, words: &mut [u64]) {
        words[..N].copy_from_slice(&self.0.map(|lane| lane.1));
    }

    fn add(self, other: Self) -> Self {
        Self::each(|i| self.0[i].add(other.0[i]))
    }

    fn sub(self, other: Self) -> Self {
        Self::each(|i| {
            let least =
                self.0[i].0.checked_sub(other.0[i].1).expect("a difference can be negative");
            Interval(least, self.0[i].1 - other.0[i].0)
        })
    }

    fn low_bits(self, count: u32) -> Self {
        Self::each(|i| Interval::low_bits([self.0[i].0.into(), self.0[i].1.into()], count))
    }

    fn shift_left(self, count: u32) -> Self {
        Self::each(|i| {
            assert!(self.0[i].1.leading_zeros() >= count, "a shift can overflow");
            Interval(self.0[i].0 << count, self.0[i].1 << count)
        })
    }

    fn shift_right(self, count: u32) -> Self {
        Self::each(|i| Interval(self.0[i].0 >> count, self.0[i].1 >> count))
    }

    fn exchange_lanes(self, distance: usize) -> Self {
        Self::each(|i| self.0[i ^ distance])
    }

    fn pin(self) -> Self {
        self
    }

    fn mask_of_bit(self, bit: u32) -> Self::Mask {
        self.0.map(|lane| lane.value().map(|word| word >> bit & 1 == 1))
    }

    fn masks_differ(a: Self::Mask, b: Self::Mask) -> Self::Mask {
        from_fn(|i| Some(a[i]? != b[i]?))
    }

    fn select(mask: Self::Mask, if_set: Self, if_clear: Self) -> Self {
        Self::each(|i| match (mask[i], if_set.0[i], if_clear.0[i]) {
            (Some(true), chosen, _) | (Some(false), _, chosen) => chosen,
            (None, a, b) => Interval(a.0.min(b.0), a.1.max(b.1)),
        })
    }
}

impl<const ANY: bool> TwoLanes for Intervals<2, ANY> {
    fn transpose(self, other: Self) -> [Self; 2] {
        [0, 1].map(|lane| Self([self.0[lane], other.0[lane]]))
    }
}

impl<const ANY: bool> FourLanes for Intervals<4, ANY> {
    fn shuffle<const ORDER: i32>(self) -> Self {
        Self::each(|i| self.0[ORDER as usize >> (2 * i) & 3])
    }

    fn blend(self, other: Self, lanes: [bool; 4]) -> Self {
        Self::each(|i| if lanes[i] { other.0[i] } else { self.0[i] })
    }
}

impl<const N: usize, const ANY: bool> Multiply32 for Intervals<N, ANY> {
    fn mul(self, other: Self) -> Self {
        Self::each(|i| Interval::low_bits(self.0[i].product(other.0[i], 32), 64))
    }

    fn in_memory<T>(value: &T) -> &T {
        value
    }

    #[inline(never)]
    fn out_of_line<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
}

impl<const N: usize, const ANY: bool> Multiply52 for Intervals<N, ANY> {
    /// A whole formula on intervals would be one function that takes a minute to compile.
    #[inline(never)]
    fn operation<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    fn add_low_product(self, a: Self, b: Self) -> Self {
        Self::each(|i| self.0[i].add(Interval::low_bits(a.0[i].product(b.0[i], 52), 52)))
    }

    fn add_small_product(self, a: Self, b: Self) -> Self {
        let fits = (0..N).all(|i| a.0[i].product(b.0[i], 52)[1] >> 52 == 0);
        assert!(fits, "a product can lose its high half");
        self.add_low_product(a, b)
    }

    fn add_high_product(self, a: Self, b: Self) -> Self {
        Self::each(|i| {
            let [least, greatest] = a.0[i].product(b.0[i], 52);
            self.0[i].add(Interval((least >> 52) as u64, (greatest >> 52) as u64))
        })
    }
}
