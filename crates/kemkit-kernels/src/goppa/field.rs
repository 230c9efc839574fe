//! GF(2^M) for M = 12 and 13, bitsliced: 256 elements at a time.

use super::block::{Block, Vector, vectorized};
use crate::ct::{Secret, Zeroed, hide};

/// 256 field elements. Block i holds their coefficients of z^i.
pub(super) type Elements<const M: usize> = [Block; M];

/// z^m, reduced: the fields are defined by z¹² + z³ + 1 and z¹³ + z⁴ + z³ + z + 1.
const fn overflow(m: usize) -> u16 {
    if m == 12 { 0b1001 } else { 0b1_1011 }
}

/// Arithmetic on single elements, for tables. It branches on its arguments.
pub(super) mod public {
    pub const fn multiply(m: usize, a: u16, b: u16) -> u16 {
        let (mut product, mut i) = (0, m);
        while i > 0 {
            i -= 1;
            product = (product << 1) ^ ((product >> (m - 1)) * ((1 << m) | super::overflow(m)));
            product ^= ((a >> i) & 1) * b;
        }
        product
    }

    /// a^(2^m − 2)
    pub const fn invert(m: usize, mut a: u16) -> u16 {
        let (mut inverse, mut i) = (1, 1);
        while i < m {
            a = multiply(m, a, a);
            inverse = multiply(m, inverse, a);
            i += 1;
        }
        inverse
    }
}

/// Puts `value` in `lane`, which was zero.
pub(super) const fn set<const M: usize>(elements: &mut Elements<M>, lane: usize, value: u16) {
    let mut i = 0;
    while i < M {
        elements[i].set(lane, (value >> i) as u64);
        i += 1;
    }
}

/// The element in `lane`.
pub(super) fn get<const M: usize>(elements: &Elements<M>, lane: usize) -> u16 {
    elements.iter().rev().fold(0, |value, block| (value << 1) | block.get(lane) as u16)
}

/// The element in `lane`, in every lane of `out`.
#[inline(always)]
pub(super) fn broadcast<V: Vector, const M: usize>(
    out: &mut Elements<M>,
    elements: &Elements<M>,
    lane: usize,
) {
    for i in 0..M {
        out[i] = V::broadcast(&elements[i], lane).block();
    }
}

/// The lanes that are not zero.
#[inline(always)]
pub(super) fn nonzero_lanes<V: Vector, const M: usize>(elements: &Elements<M>) -> V {
    let mut any = V::ZERO;
    for block in elements {
        any = any | V::load(block);
    }
    any
}

/// ab, by Horner's rule in z. The sum and one block of a just fit in 16 registers.
#[inline(always)]
pub(super) fn product<V: Vector, const M: usize>(a: &Elements<M>, mut b: &Elements<M>) -> [V; M] {
    let mut sum = [V::ZERO; M];
    for coefficient in a.iter().rev() {
        // Otherwise the compiler copies b to the stack, unaligned, before the loop.
        hide(&mut b);
        let (coefficient, top) = (V::load(coefficient), sum[M - 1]);
        // Unrolled by hand, because a loop would keep the portable back end's sum in memory.
        macro_rules! shift_and_add {
            ($($j:literal)+) => {$(
                let j: usize = $j;
                if j < M {
                    let carry = if (overflow(M) >> j) & 1 == 1 { top } else { V::ZERO };
                    sum[j] = sum[j - 1] ^ carry ^ (coefficient & V::load(&b[j]));
                }
            )+};
        }
        shift_and_add!(12 11 10 9 8 7 6 5 4 3 2 1);
        sum[0] = top ^ (coefficient & V::load(&b[0]));
    }
    sum
}

/// a ← ab
pub(super) fn multiply<V: Vector, const M: usize>(a: &mut Elements<M>, b: &Elements<M>) {
    vectorized!(V, {
        let product = product::<V, M>(a, b);
        for i in 0..M {
            a[i] = product[i].block();
        }
    })
}

/// sum ← sum + ab
pub(super) fn add_product<V: Vector, const M: usize>(
    sum: &mut Elements<M>,
    a: &Elements<M>,
    b: &Elements<M>,
) {
    vectorized!(V, {
        let product = product::<V, M>(a, b);
        for i in 0..M {
            sum[i] = (V::load(&sum[i]) ^ product[i]).block();
        }
    })
}

/// a ← a²
pub(super) fn square<V: Vector, const M: usize>(a: &mut Elements<M>) {
    let mut copy = Secret::<Elements<M>>::ZERO;
    *copy = *a;
    multiply::<V, M>(a, &copy);
}

/// a ← a^(2^M − 2), which is 1/a, or zero for zero.
pub(super) fn invert<V: Vector, const M: usize>(a: &mut Elements<M>) {
    let mut power = Secret::<Elements<M>>::ZERO;
    square::<V, M>(a);
    *power = *a;
    for _ in 2..M {
        square::<V, M>(&mut power);
        multiply::<V, M>(a, &power);
    }
}

/// One, in the lanes of `mask`.
pub(super) fn one<const M: usize>(mask: Block) -> Elements<M> {
    let mut one = Elements::ZERO;
    one[0] = mask;
    one
}
