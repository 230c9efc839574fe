//! Inversion modulo Φ₅₀₉ and 2 or 3, by the division steps of Bernstein and Yang, "Fast constant-time gcd
//! computation and modular inversion", on bitsliced coefficients.

use core::array::from_fn;
use core::ops::{BitAnd, BitOr, BitXor};

/// NTRU's n. Φₙ = 1 + x + … + xⁿ⁻¹ is irreducible modulo 2 and modulo 3.
pub const NTRU_N: usize = 509;

/// One of NTRU's polynomials, lowest coefficient first, and padded with zeros.
pub type WidePoly = [u16; 512];

/// The degree of Φₙ.
const DEGREE: usize = NTRU_N - 1;

/// One bit of each coefficient: that of coefficient i is bit i / 8 of word i mod 8.
type Plane = [u64; 8];

/// Φₙ, whose last three of 512 coefficients are zero.
const PHI: Plane = [!0, !0, !0, !0, !0, !0 >> 1, !0 >> 1, !0 >> 1];

/// 256 bits in four words. Position i is bit i / 4 of word i mod 4, so that moving every position by one
/// rotates the words and shifts only one of them.
pub(super) trait Bits:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
    fn from_words(words: [u64; 4]) -> Self;
    fn words(self) -> [u64; 4];
    /// Moves position i + 1 to i.
    fn down(self) -> Self;
    /// Moves position i to i + 1.
    fn up(self) -> Self;
    /// Copies position 0 to all positions.
    fn first(self) -> Self;
    /// Subtracts word by word.
    fn minus(self, other: Self) -> Self;
    /// All ones if the words, which are equal, are negative.
    fn is_negative(self) -> Self;
}

/// 256 coefficients in a small field.
trait Digits: Copy {
    type Bits: Bits;

    /// From the low and the high bit of each coefficient.
    fn from_bits(low: Self::Bits, high: Self::Bits) -> Self;
    fn bits(self) -> [Self::Bits; 2];
    fn is_nonzero(self) -> Self::Bits;
    fn down(self) -> Self;
    fn up(self) -> Self;
    fn first(self) -> Self;
    /// `other` where `mask` is set, and elsewhere `self`.
    fn replace(self, mask: Self::Bits, other: Self) -> Self;
    /// The product with `unit`, which has no zero. A unit is its own inverse.
    fn times_unit(self, unit: Self) -> Self;
    /// `self` − c · `other`.
    fn minus_product(self, c: Self, other: Self) -> Self;
}

#[derive(Clone, Copy)]
struct Mod2<B>(B);

impl<B: Bits> Digits for Mod2<B> {
    type Bits = B;

    #[inline(always)]
    fn from_bits(low: B, _: B) -> Self {
        Self(low)
    }

    #[inline(always)]
    fn bits(self) -> [B; 2] {
        [self.0, B::from_words([0; 4])]
    }

    #[inline(always)]
    fn is_nonzero(self) -> B {
        self.0
    }

    #[inline(always)]
    fn down(self) -> Self {
        Self(self.0.down())
    }

    #[inline(always)]
    fn up(self) -> Self {
        Self(self.0.up())
    }

    #[inline(always)]
    fn first(self) -> Self {
        Self(self.0.first())
    }

    #[inline(always)]
    fn replace(self, mask: B, other: Self) -> Self {
        Self(self.0 ^ (mask & (self.0 ^ other.0)))
    }

    #[inline(always)]
    fn times_unit(self, _: Self) -> Self {
        self
    }

    #[inline(always)]
    fn minus_product(self, c: Self, other: Self) -> Self {
        Self(self.0 ^ (c.0 & other.0))
    }
}

/// Coefficients of 0 and ±1. A zero may have either sign.
#[derive(Clone, Copy)]
struct Mod3<B> {
    nonzero: B,
    sign: B,
}

impl<B: Bits> Digits for Mod3<B> {
    type Bits = B;

    #[inline(always)]
    fn from_bits(low: B, high: B) -> Self {
        Self { nonzero: low | high, sign: high }
    }

    #[inline(always)]
    fn bits(self) -> [B; 2] {
        let high = self.nonzero & self.sign;
        [self.nonzero ^ high, high]
    }

    #[inline(always)]
    fn is_nonzero(self) -> B {
        self.nonzero
    }

    #[inline(always)]
    fn down(self) -> Self {
        Self { nonzero: self.nonzero.down(), sign: self.sign.down() }
    }

    #[inline(always)]
    fn up(self) -> Self {
        Self { nonzero: self.nonzero.up(), sign: self.sign.up() }
    }

    #[inline(always)]
    fn first(self) -> Self {
        Self { nonzero: self.nonzero.first(), sign: self.sign.first() }
    }

    #[inline(always)]
    fn replace(self, mask: B, other: Self) -> Self {
        Self {
            nonzero: self.nonzero ^ (mask & (self.nonzero ^ other.nonzero)),
            sign: self.sign ^ (mask & (self.sign ^ other.sign)),
        }
    }

    #[inline(always)]
    fn times_unit(self, unit: Self) -> Self {
        Self { nonzero: self.nonzero, sign: self.sign ^ unit.sign }
    }

    #[inline(always)]
    fn minus_product(self, c: Self, other: Self) -> Self {
        let (nonzero, sign) = (c.nonzero & other.nonzero, c.sign ^ other.sign);
        // Subtracting a nonzero digit from its negative turns the sign, as 1 − (−1) = −1. Subtracting it
        // from zero turns the sign if the two are alike.
        let is_alike = self.sign ^ sign ^ B::from_words([!0; 4]);
        let turns = nonzero & (is_alike ^ self.nonzero);
        Self { nonzero: (self.nonzero ^ nonzero) | turns, sign: self.sign ^ turns }
    }
}

#[inline(always)]
pub(super) fn invert_mod_2<B: Bits>(a: &WidePoly, inverse: &mut WidePoly) {
    invert::<Mod2<B>>(a, inverse);
}

#[inline(always)]
pub(super) fn invert_mod_3<B: Bits>(a: &WidePoly, inverse: &mut WidePoly) {
    invert::<Mod3<B>>(a, inverse);
}

/// The paper's figure 6.1. A polynomial is held as its even and its odd coefficients.
#[inline(always)]
fn invert<D: Digits>(a: &WidePoly, inverse: &mut WidePoly) {
    let mut coefficients = [0; 512];
    reverse(a, &mut coefficients);
    let mut f = from_planes::<D>([PHI, [0; 8]]);
    let mut g = from_planes::<D>([slice(&coefficients, 0), slice(&coefficients, 1)]);
    let mut v = from_planes::<D>([[0; 8]; 2]);
    let mut w = from_planes::<D>([[1, 0, 0, 0, 0, 0, 0, 0], [0; 8]]);

    let one = D::Bits::from_words([1; 4]);
    let mut minus_delta = D::Bits::from_words([!0; 4]);
    for _ in 0..2 * DEGREE - 1 {
        v = [v[1].up(), v[0]];
        let g0 = g[0].first();
        let c = g0.times_unit(f[0].first());
        let swap = minus_delta.is_negative() & g0.is_nonzero();
        minus_delta = (minus_delta ^ swap).minus(swap).minus(one);
        // The paper swaps first, and then eliminates. This order only multiplies g and w by a unit.
        for i in 0..2 {
            (f[i], g[i]) = (f[i].replace(swap, g[i]), g[i].minus_product(c, f[i]));
            (v[i], w[i]) = (v[i].replace(swap, w[i]), w[i].minus_product(c, v[i]));
        }
        g = [g[1], g[0].down()];
    }
    let f0 = f[0].first();
    unslice(&to_planes([v[0].times_unit(f0), v[1].times_unit(f0)]), &mut coefficients);
    reverse(&coefficients, inverse);
}

/// x⁵⁰⁷ · a(1/x).
#[inline(always)]
fn reverse(a: &WidePoly, reversed: &mut WidePoly) {
    for i in 0..DEGREE {
        reversed[i] = a[DEGREE - 1 - i];
    }
    reversed[DEGREE..].fill(0);
}

#[inline(always)]
fn from_planes<D: Digits>([low, high]: [Plane; 2]) -> [D; 2] {
    [
        D::from_bits(Bits::from_words(every_other(&low)), Bits::from_words(every_other(&high))),
        D::from_bits(
            Bits::from_words(every_other(&low[1..])),
            Bits::from_words(every_other(&high[1..])),
        ),
    ]
}

#[inline(always)]
fn every_other(words: &[u64]) -> [u64; 4] {
    [words[0], words[2], words[4], words[6]]
}

#[inline(always)]
fn to_planes<D: Digits>([even, odd]: [D; 2]) -> [Plane; 2] {
    let mut planes = [[0; 8]; 2];
    for (bit, plane) in planes.iter_mut().enumerate() {
        let halves = [even.bits()[bit].words(), odd.bits()[bit].words()];
        *plane = from_fn(|j| halves[j & 1][j >> 1]);
    }
    planes
}

/// The lowest bit of each of four coefficients in a word.
const LOW_BITS: u64 = 0x0001_0001_0001_0001;

/// Gathers one bit of each coefficient. Four coefficients move together, so each pass fills 16 bits of four words.
fn slice(a: &WidePoly, bit: u32) -> Plane {
    let (groups, mut plane) = (a.as_chunks::<4>().0, [0; 8]);
    for pass in 0..8 {
        let (quarter, half, mut bits) = (pass >> 1, pass & 1, 0);
        for row in 0..16 {
            let [a, b, c, d] = groups[32 * quarter + 2 * row + half].map(u64::from);
            bits |= ((a | b << 16 | c << 32 | d << 48) >> bit & LOW_BITS) << row;
        }
        for j in 0..4 {
            plane[4 * half + j] |= (bits >> (16 * j) & 0xffff) << (16 * quarter);
        }
    }
    plane
}

/// Undoes [`slice`], for the two lowest bits.
fn unslice(planes: &[Plane; 2], a: &mut WidePoly) {
    let groups = a.as_chunks_mut::<4>().0;
    for pass in 0..8 {
        let (quarter, half) = (pass >> 1, pass & 1);
        let [low, high] = planes.each_ref().map(|plane| {
            (0..4).fold(0, |bits, j| {
                bits | (plane[4 * half + j] >> (16 * quarter) & 0xffff) << (16 * j)
            })
        });
        for row in 0..16 {
            let group = (low >> row & LOW_BITS) | (high >> row & LOW_BITS) << 1;
            groups[32 * quarter + 2 * row + half] = from_fn(|j| (group >> (16 * j)) as u16);
        }
    }
}
