//! GF(2^M) for M = 12 and 13, bitsliced: 256 elements at a time.

use core::ops::{BitAnd, BitXor};

use super::bits::Bits256;
use super::vector::{Vector, vectorized};
use crate::ct::{Secret, Zeroed, hide};

/// 256 field elements. Block i holds their coefficients of z^i.
pub(super) type Elements<const M: usize> = [Bits256; M];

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
        out[i] = V::broadcast(&elements[i], lane).bits();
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

/// Runs `$body` with `$i` from 12 down to 0, skipping what is not below `$m`. The compiler unrolls
/// loops like these only at times, and otherwise keeps their arrays in memory.
macro_rules! descending {
    (for $i:ident below $m:ident $body:block) => {
        descending!($i, $m, $body, 12 11 10 9 8 7 6 5 4 3 2 1 0)
    };
    ($i:ident, $m:ident, $body:block, $($value:literal)+) => {{$(
        let $i: usize = $value;
        if $i < $m $body
    )+}};
}

/// One step of Horner's rule: sum ← z·sum + coefficient·b.
#[inline(always)]
fn shift_and_add<T, const M: usize>(sum: &mut [T; M], coefficient: T, b: &[T; M])
where
    T: Copy + BitXor<Output = T> + BitAnd<Output = T>,
{
    let top = sum[M - 1];
    descending!(for j below M {
        sum[j] = (coefficient & b[j]) ^ if j == 0 { top } else { sum[j.saturating_sub(1)] };
        if j > 0 && (overflow(M) >> j) & 1 == 1 {
            sum[j] = sum[j] ^ top;
        }
    });
}

/// ab. The sum and one block of a just fit in 16 vector registers.
#[inline(always)]
pub(super) fn product<V: Vector, const M: usize>(a: &Elements<M>, mut b: &Elements<M>) -> [V; M] {
    let (mut sum, mut loaded) = ([V::ZERO; M], [V::ZERO; M]);
    if !V::IS_ONE_REGISTER {
        for (sum, block) in sum.iter_mut().zip(&product_by_words(a, b)) {
            *sum = V::load(block);
        }
        return sum;
    }
    for coefficient in a.iter().rev() {
        // Otherwise the compiler copies b to the stack, unaligned, before the loop.
        hide(&mut b);
        descending!(for j below M { loaded[j] = V::load(&b[j]) });
        shift_and_add(&mut sum, V::load(coefficient), &loaded);
    }
    sum
}

/// ab, a word at a time: a loop that the compiler can vectorize to the width that the CPU has.
#[inline(never)]
fn product_by_words<const M: usize>(a: &Elements<M>, b: &Elements<M>) -> Elements<M> {
    let mut product = Elements::ZERO;
    for word in 0..4 {
        let (mut sum, mut loaded) = ([0; M], [0; M]);
        descending!(for j below M { loaded[j] = b[j].0[word] });
        descending!(for i below M { shift_and_add(&mut sum, a[i].0[word], &loaded) });
        descending!(for j below M { product[j].0[word] = sum[j] });
    }
    product
}

/// a ← ab
pub(super) fn multiply<V: Vector, const M: usize>(a: &mut Elements<M>, b: &Elements<M>) {
    vectorized!(V, {
        let product = product::<V, M>(a, b);
        for i in 0..M {
            a[i] = product[i].bits();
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
            sum[i] = (V::load(&sum[i]) ^ product[i]).bits();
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
pub(super) fn one<const M: usize>(mask: Bits256) -> Elements<M> {
    let mut one = Elements::ZERO;
    one[0] = mask;
    one
}
