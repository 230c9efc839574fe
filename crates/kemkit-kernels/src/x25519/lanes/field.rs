//! A field element in each lane of a vector, and the operations that are the same in every radix.

use super::element::Element;
use super::vector::{FourLanes, MAX_LANES, TwoLanes, Vector, order};

/// Builds a [`Field`] value limb by limb. A closure would not get its caller's CPU features.
macro_rules! each_limb {
    (|$i:ident| $limb:expr) => {{
        let mut result = Self::zero();
        for $i in 0..Self::LIMBS {
            result.limbs_mut()[$i] = $limb;
        }
        result
    }};
}

/// Passes an expression to [`Field::operation`].
macro_rules! operation {
    ($work:expr) => {
        Self::operation(
            #[inline(always)]
            || $work,
        )
    };
}

/// Elements of the field of p = 2²⁵⁵ − 19, side by side. Each vector holds one limb of them all.
///
/// Sums and differences are not carried, so only a few may come between two products, and only a
/// product or a loaded element may be subtracted. The tests prove that each formula keeps the bounds.
pub(super) trait Field: Copy {
    type Vector: Vector;
    /// Limb i counts multiples of 2 to the `OFFSETS[i]`. A last entry, of 255, ends the highest limb.
    const OFFSETS: &[u32];
    const LIMBS: usize = Self::OFFSETS.len() - 1;
    /// A subtraction adds this multiple of p, whose limbs exceed those of any product.
    const BIAS: u64;

    fn zero() -> Self;
    fn limbs(&self) -> &[Self::Vector];
    fn limbs_mut(&mut self) -> &mut [Self::Vector];

    /// The product, to be passed to [`reduce`](Self::reduce).
    fn wide_mul(&self, other: &Self) -> Self;
    /// The square, to be passed to [`reduce`](Self::reduce).
    fn wide_square(&self) -> Self;
    /// `self · factor + addend`, for a factor below 2¹⁷, to be passed to [`reduce`](Self::reduce).
    fn wide_scale_add(&self, factor: Self::Vector, addend: &Self) -> Self;
    /// Brings a wide result within the bounds of a product.
    fn reduce(self) -> Self;

    /// Runs one operation on whole elements, inline or as a function.
    fn operation<T>(work: impl FnOnce() -> T) -> T;

    #[inline(always)]
    fn mul(&self, other: &Self) -> Self {
        operation!(self.wide_mul(other).reduce())
    }

    #[inline(always)]
    fn square(&self) -> Self {
        operation!(self.wide_square().reduce())
    }

    /// `self · factor + addend`, for a factor below 2¹⁷.
    #[inline(always)]
    fn scale_add(&self, factor: u64, addend: &Self) -> Self {
        operation!(self.wide_scale_add(Self::Vector::splat(factor), addend).reduce())
    }

    /// `*self = a · b`. An assignment would copy the product from the function's result.
    #[inline(always)]
    fn set_product(&mut self, a: &Self, b: &Self) {
        operation!(*self = a.wide_mul(b).reduce());
    }

    /// `*self = a²`.
    #[inline(always)]
    fn set_square(&mut self, a: &Self) {
        operation!(*self = a.wide_square().reduce());
    }

    /// The number of bits in limb `i`, when it is fully carried.
    #[inline(always)]
    fn width(i: usize) -> u32 {
        Self::OFFSETS[i + 1] - Self::OFFSETS[i]
    }

    /// Splits the low 255 bits of four little-endian words.
    #[inline(always)]
    fn from_words(words: &[Self::Vector; 4]) -> Self {
        operation!(each_limb!(|i| {
            let (word, shift) = (Self::OFFSETS[i] as usize >> 6, Self::OFFSETS[i] & 63);
            let (bits, available) = (words[word].shift_right(shift), 64 - shift);
            match Self::width(i).checked_sub(available) {
                None | Some(0) => bits.low_bits(Self::width(i)),
                Some(missing) => bits.add(words[word + 1].low_bits(missing).shift_left(available)),
            }
        }))
    }

    /// The element in each lane. The limbs may have any size.
    #[inline(always)]
    fn elements(&self) -> [Element; MAX_LANES] {
        let mut sums = [[0u128; 4]; MAX_LANES];
        for (limb, offset) in self.limbs().iter().zip(Self::OFFSETS) {
            let mut lanes = [0; MAX_LANES];
            limb.store(&mut lanes);
            for lane in 0..Self::Vector::LANES {
                sums[lane][*offset as usize >> 6] += u128::from(lanes[lane]) << (offset & 63);
            }
        }
        let mut elements = [Element::ZERO; MAX_LANES];
        for lane in 0..Self::Vector::LANES {
            let (mut words, mut carry) = ([0; 4], 0);
            for (word, sum) in words.iter_mut().zip(sums[lane]) {
                (*word, carry) = ((carry + sum) as u64, (carry + sum) >> 64);
            }
            elements[lane] = Element::fold(words, carry as u64);
        }
        elements
    }

    /// Limb `i` of the negative.
    #[inline(always)]
    fn negated_limb(&self, i: usize) -> Self::Vector {
        let limb_of_p = (1 << Self::width(i)) - if i == 0 { 19 } else { 1 };
        Self::Vector::splat(Self::BIAS * limb_of_p).sub(self.limbs()[i])
    }

    #[inline(always)]
    fn add(&self, other: &Self) -> Self {
        operation!(each_limb!(|i| self.limbs()[i].add(other.limbs()[i])))
    }

    #[inline(always)]
    fn sub(&self, other: &Self) -> Self {
        operation!(each_limb!(|i| self.limbs()[i].add(other.negated_limb(i))))
    }

    /// Negates the lanes in which `mask` is clear.
    #[inline(always)]
    fn negate_unless(&self, mask: <Self::Vector as Vector>::Mask) -> Self {
        each_limb!(|i| Self::Vector::select(mask, self.limbs()[i], self.negated_limb(i)))
    }

    /// Takes each lane from `if_set` or from `if_clear`, as `mask` says.
    #[inline(always)]
    fn select(mask: <Self::Vector as Vector>::Mask, if_set: &Self, if_clear: &Self) -> Self {
        each_limb!(|i| Self::Vector::select(mask, if_set.limbs()[i], if_clear.limbs()[i]))
    }

    #[inline(always)]
    fn exchange_lanes(&self, distance: usize) -> Self {
        operation!(each_limb!(|i| self.limbs()[i].exchange_lanes(distance)))
    }

    /// The first lanes of both, and then their second lanes.
    #[inline(always)]
    fn transpose(&self, other: &Self) -> [Self; 2]
    where
        Self::Vector: TwoLanes,
    {
        let half = |half: usize| each_limb!(|i| self.limbs()[i].transpose(other.limbs()[i])[half]);
        [half(0), half(1)]
    }

    /// Turns the lanes a, b, c, d into a + b, a − b, c + d, c − d.
    #[inline(always)]
    fn sums_and_differences(&self) -> Self
    where
        Self::Vector: FourLanes,
    {
        each_limb!(|i| {
            let signed = self.limbs()[i].blend(self.negated_limb(i), [false, true, false, true]);
            self.limbs()[i].shuffle::<{ order([1, 0, 3, 2]) }>().add(signed)
        })
    }

    #[inline(always)]
    fn shuffle<const ORDER: i32>(&self) -> Self
    where
        Self::Vector: FourLanes,
    {
        each_limb!(|i| self.limbs()[i].shuffle::<ORDER>())
    }

    #[inline(always)]
    fn blend(&self, other: &Self, lanes: [bool; 4]) -> Self
    where
        Self::Vector: FourLanes,
    {
        each_limb!(|i| self.limbs()[i].blend(other.limbs()[i], lanes))
    }
}
