//! The field in ten limbs of 26 and 25 bits in turn, for a 32-bit multiplier.
//!
//! A product is carried at once. Its limbs then exceed their widths by very little, so that a sum has
//! twice that size and a difference three times. The second factor of a product may have three times
//! that size, because 19 times it must fit in 32 bits. The first factor may have more.

use super::field::Field;
use super::vector::Multiply32;
use crate::simd::unrolled;

#[derive(Clone, Copy)]
pub(super) struct Radix25<V>([V; 10]);

impl<V: Multiply32> Radix25<V> {
    /// Adds `term` to the limb of weight `k`, which wraps around. The first row only assigns it.
    #[inline(always)]
    fn accumulate(&mut self, row: usize, k: usize, term: V) {
        let limb = &mut self.0[if k < 10 { k } else { k.wrapping_sub(10) }];
        *limb = if row == 0 { term } else { limb.add(term) }.pin();
    }

    /// What the highest limbs, from the top down, are worth when they wrap around from 2²⁵⁵ to 1.
    #[inline(always)]
    fn wrapped<const N: usize>(&self) -> [V; N] {
        let mut limbs = [V::splat(19).pin(); N];
        for (wrapped, limb) in limbs.iter_mut().zip(self.0.iter().rev()) {
            *wrapped = wrapped.mul(*limb).pin();
        }
        limbs
    }
}

impl<V: Multiply32> Field for Radix25<V> {
    type Vector = V;
    const OFFSETS: &[u32] = &[0, 26, 51, 77, 102, 128, 153, 179, 204, 230, 255];
    const BIAS: u64 = 2;

    #[inline(always)]
    fn zero() -> Self {
        Self([V::splat(0); 10])
    }

    #[inline(always)]
    fn limbs(&self) -> &[V] {
        &self.0
    }

    #[inline(always)]
    fn limbs_mut(&mut self) -> &mut [V] {
        &mut self.0
    }

    /// The ten sums stay in registers, and each row of the schoolbook adds one term to each.
    #[inline(always)]
    fn wide_mul(&self, other: &Self) -> Self {
        let (this, other) = (V::in_memory(self), V::in_memory(other));
        let (mut product, wrapped) = (Self::zero(), other.wrapped::<9>());
        let wrapped = V::in_memory(&wrapped);
        unrolled!(for i in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] {
            let limb = this.0[i].pin();
            // The offsets of odd limbs are rounded up, so the product of two counts double.
            let by_parity = [limb, if i & 1 == 1 { limb.add(limb) } else { limb }];
            unrolled!(for j in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] {
                let factor = if i + j < 10 { other.0[j] } else { wrapped[9 - j] };
                product.accumulate(i, i + j, by_parity[j & 1].mul(factor));
            });
        });
        product
    }

    #[inline(always)]
    fn wide_square(&self) -> Self {
        let this = V::in_memory(self);
        let (mut square, wrapped) = (Self::zero(), this.wrapped::<5>());
        let wrapped = V::in_memory(&wrapped);
        unrolled!(for i in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] {
            let limb = this.0[i].pin();
            let twice = limb.add(limb);
            let multiples = [limb, twice, twice.add(twice)];
            unrolled!(for j in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9] {
                if j >= i {
                    // A term counts double off the diagonal, and again if both limbs are odd.
                    let limb = multiples[usize::from(i != j) + (i & j & 1)];
                    let factor = if i + j < 10 { this.0[j] } else { wrapped[(9 - j).min(4)] };
                    square.accumulate(i, i + j, limb.mul(factor));
                }
            });
        });
        square
    }

    #[inline(always)]
    fn wide_scale_add(&self, factor: V, addend: &Self) -> Self {
        let mut sum = *addend;
        for (sum, limb) in sum.0.iter_mut().zip(self.0) {
            *sum = sum.add(limb.pin().mul(factor));
        }
        sum
    }

    /// Two chains of carries run side by side, each one limb into the other's start.
    #[inline(always)]
    fn reduce(mut self) -> Self {
        unrolled!(for i in [0, 5, 1, 6, 2, 7, 3, 8, 4, 9, 5, 0] {
            let carry = self.0[i].shift_right(Self::width(i));
            self.0[i] = self.0[i].low_bits(Self::width(i));
            let (next, carry) = if i < 9 { (i + 1, carry) } else { (0, carry.times_19()) };
            self.0[next] = self.0[next].add(carry);
        });
        self
    }

    /// Sixteen registers hold little more than one element, so each operation goes from memory to memory
    /// anyway. As a function, it is there once, and the compiler adds no copies around it.
    #[inline(always)]
    fn operation<T>(work: impl FnOnce() -> T) -> T {
        V::out_of_line(work)
    }
}
