//! One element of the field of p = 2²⁵⁵ − 19, in general registers.
//!
//! This serves what has no parallel work: tables, square roots and the last division. The functions are
//! `const`, so that the compiler can build the base point's table.

use crate::simd::unrolled;

/// Four little-endian words. Any 256 bits are an element, so there are no bounds to keep.
#[derive(Clone, Copy)]
pub(super) struct Element(pub [u64; 4]);

/// Clears bit 255 of the top word.
const BELOW_2_255: u64 = u64::MAX >> 1;

/// `a · b + c + d`, as its low and high words. It cannot overflow.
#[inline(always)]
const fn multiply_add(a: u64, b: u64, c: u64, d: u64) -> (u64, u64) {
    // WebAssembly has no wide multiplication, and the compiler would call a function for each.
    if cfg!(target_arch = "wasm32") {
        const HALF: u64 = u32::MAX as u64;
        let low = (a & HALF) * (b & HALF) + (c & HALF) + (d & HALF);
        let cross = (a >> 32) * (b & HALF) + (c >> 32) + (low >> 32);
        let middle = (a & HALF) * (b >> 32) + (d >> 32) + (cross & HALF);
        return (low & HALF | middle << 32, (a >> 32) * (b >> 32) + (cross >> 32) + (middle >> 32));
    }
    let sum = a as u128 * b as u128 + c as u128 + d as u128;
    (sum as u64, (sum >> 64) as u64)
}

/// The little-endian words of `bytes`.
#[inline(always)]
pub(super) fn words_of(bytes: &[u8; 32]) -> [u64; 4] {
    core::array::from_fn(|i| u64::from_le_bytes(bytes.as_chunks().0[i]))
}

impl Element {
    pub const ZERO: Self = Self::small(0);
    pub const ONE: Self = Self::small(1);
    /// (p + 1) / 2.
    pub const HALF: Self = Self([u64::MAX - 8, u64::MAX, u64::MAX, u64::MAX >> 2]);

    pub const fn small(value: u64) -> Self {
        Self([value, 0, 0, 0])
    }

    /// RFC 7748's `decodeUCoordinate`, which ignores bit 255.
    #[inline]
    pub fn from_bytes(bytes: &[u8; 32]) -> Self {
        let [a, b, c, d] = words_of(bytes);
        Self([a, b, c, d & BELOW_2_255])
    }

    #[inline]
    pub fn write(self, bytes: &mut [u8; 32]) {
        for (bytes, word) in bytes.as_chunks_mut().0.iter_mut().zip(self.canonical().0) {
            *bytes = word.to_le_bytes();
        }
    }

    /// Adds a small number. The sum must be below 2²⁵⁶.
    #[inline(always)]
    const fn plus(mut self, mut carry: u128) -> Self {
        unrolled!(for i in [0, 1, 2, 3] {
            carry += self.0[i] as u128;
            self.0[i] = carry as u64;
            carry >>= 64;
        });
        debug_assert!(carry == 0);
        self
    }

    /// `words + top · 2²⁵⁶`. Each 2²⁵⁵ in it is worth 19, so the result is below 2²⁵⁵ + 2⁷⁰.
    #[inline(always)]
    pub const fn fold([a, b, c, d]: [u64; 4], top: u64) -> Self {
        Self([a, b, c, d & BELOW_2_255]).plus(38 * top as u128 + (19 * (d >> 63)) as u128)
    }

    /// The same element, below p.
    #[inline]
    pub const fn canonical(self) -> Self {
        // This is below 2p, and it is at least p exactly if adding 19 reaches bit 255.
        let folded = Self::fold(self.0, 0);
        let excess = folded.plus(19).0[3] >> 63;
        let [a, b, c, d] = folded.plus(19 * excess as u128).0;
        Self([a, b, c, d & BELOW_2_255])
    }

    /// 1 if the element is zero, and otherwise 0.
    #[inline]
    pub const fn is_zero(self) -> u64 {
        let [a, b, c, d] = self.canonical().0;
        let bits = a | b | c | d;
        (!bits & bits.wrapping_sub(1)) >> 63
    }

    #[inline(always)]
    pub const fn add(mut self, other: Self) -> Self {
        let mut carry = 0;
        unrolled!(for i in [0, 1, 2, 3] {
            (self.0[i], carry) = multiply_add(self.0[i], 1, other.0[i], carry);
        });
        Self::fold(self.0, carry)
    }

    #[inline(always)]
    pub const fn sub(mut self, other: Self) -> Self {
        // Adding 4p = 2 · 2²⁵⁶ − 76 keeps the difference positive.
        let mut carry = -76;
        unrolled!(for i in [0, 1, 2, 3] {
            carry += self.0[i] as i128 - other.0[i] as i128;
            self.0[i] = carry as u64;
            carry >>= 64;
        });
        Self::fold(self.0, (carry + 2) as u64)
    }

    /// The product, inline. A loop that feeds on its own results is much faster with this than with
    /// [`mul`](Self::mul), whose result it would copy before the CPU can forward the stores.
    #[inline(always)]
    pub const fn times(self, other: Self) -> Self {
        let mut wide = [0; 8];
        unrolled!(for i in [0, 1, 2, 3] {
            unrolled!(for j in [0, 1, 2, 3] {
                (wide[i + j], wide[i + 4]) =
                    multiply_add(self.0[i], other.0[j], wide[i + j], wide[i + 4]);
            });
        });
        // 2²⁵⁶ is 38.
        let (mut words, mut carry) = ([0; 4], 0);
        unrolled!(for i in [0, 1, 2, 3] {
            (words[i], carry) = multiply_add(wide[i + 4], 38, wide[i], carry);
        });
        Self::fold(words, carry)
    }

    #[inline(never)]
    pub const fn mul(&self, other: &Self) -> Self {
        self.times(*other)
    }

    #[inline(never)]
    pub const fn square(&self) -> Self {
        self.times(*self)
    }

    /// Squares the element `count` times.
    #[inline(never)]
    const fn square_times(mut self, mut count: u32) -> Self {
        while count > 0 {
            (self, count) = (self.times(self), count - 1);
        }
        self
    }

    /// The power (p − 5) / 8 = 2²⁵² − 3, from which both roots and inverses follow.
    const fn power_p58(&self) -> Self {
        // `power` is self to the 2ⁿ − 1, and n grows to 250 by that number's binary digits.
        let (mut power, mut n, mut digit) = (*self, 1, 7);
        while digit > 0 {
            digit -= 1;
            (power, n) = (power.square_times(n).mul(&power), 2 * n);
            if (250 >> digit) & 1 == 1 {
                (power, n) = (power.square().mul(self), n + 1);
            }
        }
        power.square_times(2).mul(self)
    }

    /// The inverse, as the power p − 2. Unlike the faster one in `inversion.rs`, it is `const`.
    pub const fn inverse_by_fermat(&self) -> Self {
        self.power_p58().square_times(3).mul(&self.square().mul(self))
    }

    /// A square root of `self / denominator`, if there is one. It takes variable time.
    pub const fn root_of_ratio(&self, denominator: &Self) -> Option<Self> {
        /// 2 is no square, so its power (p − 1) / 4 is a root of −1.
        const ROOT_OF_MINUS_ONE: Element = {
            let half_way = Element::small(2).power_p58().square();
            half_way.add(half_way)
        };
        // As p is 5 mod 8, this is a root of the ratio or of its negative, if the ratio is a square.
        let root = self.mul(&self.mul(denominator).power_p58());
        let numerator = root.square().mul(denominator);
        if numerator.sub(*self).is_zero() == 1 {
            Some(root)
        } else if numerator.add(*self).is_zero() == 1 {
            Some(root.mul(&ROOT_OF_MINUS_ONE))
        } else {
            None
        }
    }
}
