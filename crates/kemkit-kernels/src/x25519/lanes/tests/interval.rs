//! A vector whose lanes hold intervals, and whose operations fail where a real one could go wrong.

use core::array::from_fn;

use crate::x25519::lanes::vector::{FourLanes, Multiply32, Multiply52, Vector};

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

    fn xor(self, other: Self) -> Self {
        Self::each(|i| match (self.0[i].value(), other.0[i].value()) {
            (Some(a), Some(b)) => Interval::exactly(a ^ b),
            _ => Interval::ANY,
        })
    }

    fn low_bits(self, count: u32) -> Self {
        Self::each(|i| Interval::low_bits([self.0[i].0.into(), self.0[i].1.into()], count))
    }

    /// Splitting words into limbs may shift bits out. In arithmetic, that makes the next sum fail.
    fn shift_left(self, count: u32) -> Self {
        let shifted = |bound: u64| u128::from(bound) << count;
        Self::each(|i| Interval::low_bits([shifted(self.0[i].0), shifted(self.0[i].1)], 64))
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

    fn mask_of_bit(self, bit: u32) -> Self {
        let mask = |word: u64| Interval::exactly((word >> bit & 1).wrapping_neg());
        Self::each(|i| self.0[i].value().map_or(Interval::ANY, mask))
    }

    fn select(self, if_set: Self, if_clear: Self) -> Self {
        Self::each(|i| match (self.0[i].value(), if_set.0[i], if_clear.0[i]) {
            (Some(u64::MAX), chosen, _) | (Some(0), _, chosen) => chosen,
            (None, a, b) => Interval(a.0.min(b.0), a.1.max(b.1)),
            (Some(_), ..) => panic!("a mask is neither all ones nor all zeros"),
        })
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
    fn add_low_product(self, a: Self, b: Self) -> Self {
        Self::each(|i| self.0[i].add(Interval::low_bits(a.0[i].product(b.0[i], 52), 52)))
    }

    fn add_high_product(self, a: Self, b: Self) -> Self {
        Self::each(|i| {
            let [least, greatest] = a.0[i].product(b.0[i], 52);
            self.0[i].add(Interval((least >> 52) as u64, (greatest >> 52) as u64))
        })
    }
}
