//! Integers of 512 bits, and the constants of the field.

use core::array::from_fn;

use super::primes::DEGREES;

/// An integer below p as 64 little-endian bytes. The curve y² = x³ + Ax² + x is written as its A.
pub type Encoded = [u8; 64];

/// An integer in radix 2⁶⁴, with the lowest limb first.
pub(super) type Integer = [u64; 8];

/// p = 4·∏ℓ − 1, which is about 0.4·2⁵¹².
pub(super) const P: Integer = {
    let (mut product, mut i) = (small(4), 0);
    while i < DEGREES.len() {
        let (mut carry, mut limb) = (0, 0);
        while limb < product.len() {
            carry += product[limb] as u128 * DEGREES[i] as u128;
            product[limb] = carry as u64;
            carry >>= 64;
            limb += 1;
        }
        i += 1;
    }
    subtract(&product, &small(1)).0
};

/// −1/p modulo 2⁶⁴. Each of Newton's steps doubles the number of correct bits.
pub(super) const MINUS_P_INVERSE: u64 = {
    let mut inverse = 1u64;
    while inverse.wrapping_mul(P[0]) != 1 {
        inverse = inverse.wrapping_mul(2u64.wrapping_sub(inverse.wrapping_mul(P[0])));
    }
    inverse.wrapping_neg()
};

pub(super) const fn small(value: u64) -> Integer {
    [value, 0, 0, 0, 0, 0, 0, 0]
}

/// 2ⁿ modulo p.
pub(super) const fn power_of_two(mut n: usize) -> Integer {
    let mut power = small(1);
    while n > 0 {
        power = add(&power, &power);
        if let (reduced, false) = subtract(&power, &P) {
            power = reduced;
        }
        n -= 1;
    }
    power
}

/// a + b modulo 2⁵¹².
#[inline(always)]
pub(super) const fn add(a: &Integer, b: &Integer) -> Integer {
    let (mut sum, mut carry, mut i) = ([0; 8], false, 0);
    while i < sum.len() {
        let (partial, first) = a[i].overflowing_add(b[i]);
        let (limb, second) = partial.overflowing_add(carry as u64);
        (sum[i], carry) = (limb, first | second);
        i += 1;
    }
    sum
}

/// a − b modulo 2⁵¹², and whether a < b.
#[inline(always)]
pub(super) const fn subtract(a: &Integer, b: &Integer) -> (Integer, bool) {
    let (mut difference, mut borrow, mut i) = ([0; 8], false, 0);
    while i < difference.len() {
        let (partial, first) = a[i].overflowing_sub(b[i]);
        let (limb, second) = partial.overflowing_sub(borrow as u64);
        (difference[i], borrow) = (limb, first | second);
        i += 1;
    }
    (difference, borrow)
}

pub(super) fn decode(bytes: &Encoded) -> Integer {
    from_fn(|i| u64::from_le_bytes(bytes.as_chunks().0[i]))
}

pub(super) fn encode(integer: &Integer) -> Encoded {
    from_fn(|i| (integer[i >> 3] >> (8 * (i & 7))) as u8)
}
