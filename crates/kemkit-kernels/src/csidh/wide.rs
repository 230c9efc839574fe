//! The field with several lanes: limbs of fewer than 64 bits, in Montgomery form.
//!
//! An element is below 2p, and its limbs are fully carried. The Montgomery factor exceeds 512p. So a sum of
//! five products, which is below 20p², reduces to less than 2p with no subtraction.

use core::marker::PhantomData;
use core::slice::from_ref;

use super::field::{Field, Lanes};
use super::integer::{self, Integer, P, power_of_two, small};
use super::scalar::assign_if;

/// Each limb, for each lane. `A` says which CPU's arithmetic it has.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Wide<A, const LANES: usize, const LIMBS: usize>(
    pub [[u64; LANES]; LIMBS],
    PhantomData<A>,
);

/// The methods of [`Field`] that are written for each CPU.
pub(super) trait Arithmetic: Copy {
    /// The bits in a limb.
    const BITS: usize;

    fn add(a: &Self, b: &Self) -> Self;
    fn sub(a: &Self, b: &Self) -> Self;
    fn square(a: &Self) -> Self;
    fn dot(a: &[Self], b: &[Self]) -> Self;
    fn is_zero(a: &Self) -> Lanes;
    fn assign(target: &mut Self, lanes: Lanes, source: &Self);
}

/// Implements [`Arithmetic`] by the module's functions of the same names, which need a CPU feature.
macro_rules! arithmetic_from_module {
    ($element:ty, $bits:expr) => {
        impl $crate::csidh::wide::Arithmetic for $element {
            const BITS: usize = $bits;

            arithmetic_from_module! { @
                fn add(a: &Self, b: &Self) -> Self;
                fn sub(a: &Self, b: &Self) -> Self;
                fn square(a: &Self) -> Self;
                fn dot(a: &[Self], b: &[Self]) -> Self;
                fn is_zero(a: &Self) -> Lanes;
                fn assign(target: &mut Self, lanes: Lanes, source: &Self) -> ();
            }
        }
    };
    (@ $(fn $name:ident($($argument:ident: $type:ty),+) -> $result:ty;)+) => {$(
        #[inline(always)]
        fn $name($($argument: $type),+) -> $result {
            // SAFETY: the type is private to its module, and so is reached only through that module's
            // kernels, which run only on a CPU that has the feature.
            unsafe { $name($($argument),+) }
        }
    )+};
}
pub(super) use arithmetic_from_module;

impl<A: Copy, const LANES: usize, const LIMBS: usize> Wide<A, LANES, LIMBS>
where
    Self: Arithmetic,
{
    /// Limb `i` of an integer.
    const fn limb(integer: &Integer, i: usize) -> u64 {
        let (word, shift) = ((Self::BITS * i) >> 6, (Self::BITS * i) & 63);
        let next = if word < 7 { integer[word + 1] } else { 0 };
        (((next as u128) << 64 | integer[word] as u128) >> shift) as u64 & ((1 << Self::BITS) - 1)
    }

    /// The limbs of an integer, in every lane.
    pub const fn splat(integer: &Integer) -> Self {
        let (mut limbs, mut i) = ([[0; LANES]; LIMBS], 0);
        while i < LIMBS {
            limbs[i] = [Self::limb(integer, i); LANES];
            i += 1;
        }
        Self(limbs, PhantomData)
    }
}

impl<A: Copy, const LANES: usize, const LIMBS: usize> Field for Wide<A, LANES, LIMBS>
where
    Self: Arithmetic,
{
    const LANES: usize = LANES;
    const ZERO: Self = Self::splat(&small(0));
    const ONE: Self = Self::splat(&power_of_two(Self::BITS * LIMBS));

    fn from_integers(mut integer: impl FnMut(usize) -> Integer) -> Self {
        let mut plain = Self::ZERO;
        for lane in 0..LANES {
            let integer = integer(lane);
            (0..LIMBS).for_each(|i| plain.0[i][lane] = Self::limb(&integer, i));
        }
        plain.mul(&const { Self::splat(&power_of_two(2 * Self::BITS * LIMBS)) })
    }

    fn to_integer(&self, lane: usize) -> Integer {
        let mut words = [0; 9];
        for (i, limb) in self.mul(&const { Self::splat(&small(1)) }).0.iter().enumerate() {
            let (word, shift) = ((Self::BITS * i) >> 6, (Self::BITS * i) & 63);
            let shifted = u128::from(limb[lane]) << shift;
            words[word] |= shifted as u64;
            words[word + 1] |= (shifted >> 64) as u64;
        }
        let [value @ .., _] = words;
        let (mut reduced, was_below) = integer::subtract(&value, &P);
        assign_if(was_below.into(), &mut reduced, &value);
        reduced
    }

    #[inline(always)]
    fn add(&self, other: &Self) -> Self {
        Arithmetic::add(self, other)
    }

    #[inline(always)]
    fn sub(&self, other: &Self) -> Self {
        Arithmetic::sub(self, other)
    }

    #[inline(always)]
    fn mul(&self, other: &Self) -> Self {
        Arithmetic::dot(from_ref(self), from_ref(other))
    }

    #[inline(always)]
    fn square(&self) -> Self {
        Arithmetic::square(self)
    }

    #[inline(always)]
    fn dot(a: &[Self], b: &[Self]) -> Self {
        Arithmetic::dot(a, b)
    }

    #[inline(always)]
    fn is_zero(&self) -> Lanes {
        Arithmetic::is_zero(self)
    }

    #[inline(always)]
    fn assign(&mut self, lanes: Lanes, other: &Self) {
        Arithmetic::assign(self, lanes, other);
    }
}
