//! Inversion modulo Φ₅₀₉ and 2 or 3, by the division steps of Bernstein and Yang, "Fast constant-time gcd
//! computation and modular inversion", on bitsliced coefficients.

use core::ops::{BitAnd, BitOr, BitXor};

/// NTRU's n. Φₙ = 1 + x + … + xⁿ⁻¹ is irreducible modulo 2 and modulo 3.
pub const NTRU_N: usize = 509;

/// One of NTRU's polynomials, lowest coefficient first, and padded with zeros.
pub type WidePoly = [u16; 512];

/// The degree of Φₙ.
const DEGREE: usize = NTRU_N - 1;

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
    let mut v = slice::<D>(&coefficients);
    coefficients[0] = 1;
    let mut w = slice::<D>(&coefficients);
    coefficients[..NTRU_N].fill(1);
    let mut f = slice::<D>(&coefficients);
    reverse(a, &mut coefficients);
    let mut g = slice::<D>(&coefficients);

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
    unslice([v[0].times_unit(f0), v[1].times_unit(f0)], &mut coefficients);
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
fn slice<D: Digits>(a: &WidePoly) -> [D; 2] {
    let (mut low, mut high) = ([[0; 4]; 2], [[0; 4]; 2]);
    for (quarter, rows) in a.as_chunks::<128>().0.iter().enumerate() {
        // Sixteen bits of each word are gathered at a time, in lanes as narrow as the coefficients.
        let (mut low_bits, mut high_bits) = ([0u16; 8], [0u16; 8]);
        for (bit, row) in rows.as_chunks::<8>().0.iter().enumerate() {
            for j in 0..8 {
                low_bits[j] |= (row[j] & 1) << bit;
                high_bits[j] |= (row[j] >> 1) << bit;
            }
        }
        for j in 0..8 {
            low[j & 1][j >> 1] |= u64::from(low_bits[j]) << (16 * quarter);
            high[j & 1][j >> 1] |= u64::from(high_bits[j]) << (16 * quarter);
        }
    }
    [
        D::from_bits(Bits::from_words(low[0]), Bits::from_words(high[0])),
        D::from_bits(Bits::from_words(low[1]), Bits::from_words(high[1])),
    ]
}

#[inline(always)]
fn unslice<D: Digits>([even, odd]: [D; 2], a: &mut WidePoly) {
    let (even, odd) = (even.bits(), odd.bits());
    let (low, high) = ([even[0].words(), odd[0].words()], [even[1].words(), odd[1].words()]);
    for (quarter, rows) in a.as_chunks_mut::<128>().0.iter_mut().enumerate() {
        let (mut low_bits, mut high_bits) = ([0u16; 8], [0u16; 8]);
        for j in 0..8 {
            low_bits[j] = (low[j & 1][j >> 1] >> (16 * quarter)) as u16;
            high_bits[j] = (high[j & 1][j >> 1] >> (16 * quarter)) as u16;
        }
        for (bit, row) in rows.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            for j in 0..8 {
                row[j] = (low_bits[j] >> bit) & 1 | ((high_bits[j] >> bit) & 1) << 1;
            }
        }
    }
}
