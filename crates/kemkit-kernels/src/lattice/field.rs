//! The constants of Z_q that the back ends share, derived at compile time.

// These divisions happen at compile time, so none of them sees a secret.
#![allow(clippy::integer_division_remainder_used)]

use super::poly::Q;

const MODULUS: i64 = Q as i64;

/// q⁻¹ mod 2¹⁶.
pub(crate) const Q_INVERSE: i16 = -3327;
const _: () = assert!(Q.wrapping_mul(Q_INVERSE) == 1);

/// 128⁻¹ mod q: the factor that ends the inverse NTT.
const SCALE: i64 = 3303;
const _: () = assert!(128 * SCALE % MODULUS == 1);

/// round(2^exponent / q), for dividing by q with a multiplication.
pub(crate) const fn reciprocal(exponent: usize) -> i16 {
    let rounded = ((1 << exponent) + MODULUS / 2) / MODULUS;
    assert!(rounded <= i16::MAX as i64);
    rounded as i16
}

/// A constant to multiply by. With `x` any `i16`, `mulhi(x, value) - mulhi(x * times_q_inverse, q)`
/// is the product, at most |x|·q/2¹⁷ + (q + 1)/2 in size.
#[derive(Clone, Copy)]
pub(crate) struct Factor {
    /// The constant times 2¹⁶, centred mod q.
    pub value: i16,
    /// `value` · q⁻¹ mod 2¹⁶.
    pub times_q_inverse: i16,
}

impl Factor {
    pub const ONE: Self = Self::new(1);
    /// Takes a value into Montgomery form.
    pub const MONTGOMERY: Self = Self::new(1 << 16);
    pub const SCALE: Self = Self::new(SCALE);
    /// The twiddle of the inverse NTT's last layer, with the final scaling folded in.
    pub const SCALED_ZETA: Self = Self::new(zeta(1) * SCALE);

    const fn new(constant: i64) -> Self {
        let value = centred(constant << 16) as i16;
        let times_q_inverse = value.wrapping_mul(Q_INVERSE);
        Self { value, times_q_inverse }
    }

    /// The constant itself, centred mod q, and round(constant · 2¹⁵ / q).
    #[allow(dead_code)] // Only the back ends with 128-bit vectors use Barrett multiplication.
    pub const fn for_barrett(self) -> (i16, i16) {
        const FROM_MONTGOMERY: i64 = 169;
        const { assert!((FROM_MONTGOMERY << 16) % MODULUS == 1) };
        let constant = centred(self.value as i64 * FROM_MONTGOMERY);
        (constant as i16, (((constant << 15) - centred(constant << 15)) / MODULUS) as i16)
    }

    /// The twiddle for `block` of the NTT layer that has `blocks` blocks.
    pub const fn twiddle(inverse: bool, blocks: usize, block: usize) -> Self {
        let index = if inverse { 2 * blocks - 1 - block } else { blocks + block };
        Self::new(zeta(index))
    }

    /// The factor for coefficient `i` in a multiplier's constant half: 2¹⁶ for an even `i`, and
    /// 2¹⁶γ for an odd one.
    pub const fn gamma(i: usize) -> Self {
        match i % 2 {
            0 => Self::MONTGOMERY,
            _ => Self::new((17 * zeta(i / 2) * zeta(i / 2) % MODULUS) << 16),
        }
    }
}

const fn centred(x: i64) -> i64 {
    (x + MODULUS / 2).rem_euclid(MODULUS) - MODULUS / 2
}

/// ζ^BitRev₇(i), with ζ = 17.
const fn zeta(i: usize) -> i64 {
    let mut exponent = (i as u8).reverse_bits() >> 1;
    let mut power = 1;
    while exponent > 0 {
        power = power * 17 % MODULUS;
        exponent -= 1;
    }
    power
}

/// One factor for each lane of a vector, split so that each half loads at once.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(crate) struct Factors<const N: usize> {
    pub value: [i16; N],
    pub times_q_inverse: [i16; N],
}

impl<const N: usize> Factors<N> {
    #[allow(dead_code)] // Only the x86-64 back ends keep one factor in a whole vector.
    pub const fn broadcast(factor: Factor) -> Self {
        Self { value: [factor.value; N], times_q_inverse: [factor.times_q_inverse; N] }
    }

    #[inline(always)]
    pub const fn lane(&self, i: usize) -> Factor {
        Factor { value: self.value[i], times_q_inverse: self.times_q_inverse[i] }
    }
}

/// A constant `[Factors<LANES>; COUNT]` from an expression in the vector's and the lane's index.
macro_rules! factor_table {
    (|$vector:ident in $count:literal, $lane:ident in $lanes:literal| $factor:expr) => {{
        let mut table = [Factors { value: [0; $lanes], times_q_inverse: [0; $lanes] }; $count];
        let mut $vector = 0;
        while $vector < $count {
            let mut $lane = 0;
            while $lane < $lanes {
                let factor: Factor = $factor;
                table[$vector].value[$lane] = factor.value;
                table[$vector].times_q_inverse[$lane] = factor.times_q_inverse;
                $lane += 1;
            }
            $vector += 1;
        }
        table
    }};
}
pub(crate) use factor_table;
