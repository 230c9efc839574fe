//! Division in constant time, with one inversion for all the results of a call.
//!
//! The inversion is that of Bernstein and Yang, "Fast constant-time gcd computation and modular
//! inversion". It starts from δ = 1/2, for which Wuille's analysis shows that 590 division steps
//! suffice for an odd f of 256 bits and any g from 0 to f.

use super::element::Element;
use crate::simd::unrolled;

/// The most quotients that share an inversion.
pub(super) const MAX_QUOTIENTS: usize = 16;

const ROUNDS: usize = 10;
/// The division steps in a round, and so the bits by which it shortens f and g.
const STEPS: u32 = 60;

/// A u-coordinate as the fraction x / z. The point at infinity has z = 0.
#[derive(Clone, Copy)]
pub(super) struct Quotient {
    pub x: Element,
    pub z: Element,
}

impl Quotient {
    pub const ZERO: Self = Self { x: Element::ZERO, z: Element::ONE };
}

/// Encodes each quotient, by Montgomery's trick. As in RFC 7748, the point at infinity gives zero.
pub(super) fn divide(quotients: &mut [Quotient], out: &mut [[u8; 32]]) {
    let mut product = Element::ONE;
    for Quotient { x, z } in &mut *quotients {
        // One zero would erase the whole product, so x / 0 becomes 0 / 1. The optimizer would turn a
        // plain test for zero into a selection.
        let bits = z.canonical().0.iter().fold(0, |bits, word| bits | word) as i64;
        let is_finite = opaque((bits | opaque(bits.wrapping_neg())) >> 63) as u64;
        *x = Element(x.0.map(|word| word & is_finite));
        *z = Element(z.0.map(|word| word & is_finite));
        z.0[0] |= !is_finite & 1;
        (*x, product) = (x.mul(&product), z.mul(&product));
    }
    // Each x now has the earlier z as factors. The inverse loses the later ones on the way back.
    let mut inverse = invert(product);
    for (Quotient { x, z }, out) in quotients.iter().zip(out).rev() {
        x.mul(&inverse).write(out);
        inverse = inverse.mul(z);
    }
}

/// Hides a mask from the optimizer, which could otherwise branch on its two values.
#[inline(always)]
fn opaque(mut mask: i64) -> i64 {
    #[cfg(not(target_arch = "x86_64"))]
    crate::ct::hide(&mut mask);
    // Unlike `hide`, this keeps the mask in its register.
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the assembly is a comment.
    unsafe {
        core::arch::asm!("/* {0} */", inout(reg) mask, options(pure, nomem, nostack, preserves_flags));
    }
    mask
}

/// The coefficients of f and g in a linear combination of them.
type Row = [i64; 2];
/// A signed integer in limbs of [`STEPS`] bits. Only the last one may be negative.
type Integer = [i64; 5];

const LIMB: i64 = (1 << STEPS) - 1;

fn integer(Element([a, b, c, d]): Element) -> Integer {
    [a, a >> 60 | b << 4, b >> 56 | c << 8, c >> 52 | d << 12, d >> 48]
        .map(|bits| bits as i64 & LIMB)
}

/// The inverse of `x`, or zero for zero.
fn invert(x: Element) -> Element {
    const P: Element = Element([u64::MAX - 18, u64::MAX, u64::MAX, u64::MAX >> 1]);
    /// 2 to the −600, which makes up for the halvings that d and e leave out.
    const CORRECTION: Element = {
        let (mut power, mut exponent) = (Element::ONE, 0);
        while exponent < ROUNDS * STEPS as usize {
            (power, exponent) = (power.mul(&Element::HALF), exponent + 1);
        }
        power
    };

    // The bound on the steps needs g below f. After n steps, 2ⁿ f = d x and 2ⁿ g = e x, modulo p.
    let (mut f, mut g) = (integer(P), integer(x.canonical()));
    let (mut d, mut e) = (Element::ZERO, Element::ONE);
    let mut minus_two_delta = -1;
    for _ in 0..ROUNDS {
        let (mut low_f, mut low_g) = (f[0], g[0]);
        let first = half_round(&mut minus_two_delta, &mut low_f, &mut low_g);
        let second = half_round(&mut minus_two_delta, &mut low_f, &mut low_g);
        let (row_f, row_g) = (compose(second[0], first), compose(second[1], first));
        (f, g) = (combine_integers(row_f, &f, &g), combine_integers(row_g, &f, &g));
        (d, e) = (combine_elements(row_f, &d, &e), combine_elements(row_g, &d, &e));
    }
    // Now g is zero, and f is the greatest common divisor, 1 or −1.
    debug_assert!(g == [0; 5]);
    combine_elements([opaque(f[4] >> 63) | 1, 0], &d, &e).mul(&CORRECTION)
}

/// Does 30 division steps on the low bits of f and g. The rows give 2³⁰ times the new f and g.
#[inline(always)]
fn half_round(minus_two_delta: &mut i64, f: &mut i64, g: &mut i64) -> [Row; 2] {
    // A row's coefficients stay within 2³⁰, so both fit in a word, as u + 2³² v.
    let (mut row_f, mut row_g) = (1i64, 1i64 << 32);
    for _ in 0..STEPS >> 1 {
        let (is_positive, is_odd) = (opaque(*minus_two_delta >> 63), opaque(-(*g & 1)));
        let swaps = is_positive & is_odd;
        // An odd g becomes g − f if δ is positive, and then f becomes the old g. Otherwise it becomes g + f.
        let step = |f: i64, g: i64| {
            let signed_f = (f ^ is_positive).wrapping_sub(is_positive);
            (f ^ ((f ^ g) & swaps), g.wrapping_add(signed_f & is_odd))
        };
        (*f, *g) = step(*f, *g);
        (row_f, row_g) = step(row_f, row_g);
        // Doubling the row of f stands for halving that of g.
        (*g, row_f) = (*g >> 1, row_f << 1);
        // δ becomes 1 − δ after a swap, and otherwise 1 + δ.
        *minus_two_delta = (*minus_two_delta ^ swaps) - swaps - 2;
    }
    let unpack = |row: i64| [i64::from(row as i32), (row + (1 << 31)) >> 32];
    [unpack(row_f), unpack(row_g)]
}

/// A row of the product of two matrices.
#[inline(always)]
fn compose([u, v]: Row, [f, g]: [Row; 2]) -> Row {
    [u * f[0] + v * g[0], u * f[1] + v * g[1]]
}

/// `(u f + v g) / 2⁶⁰`, which is exact.
#[inline(always)]
fn combine_integers([u, v]: Row, f: &Integer, g: &Integer) -> Integer {
    let term = |i: usize| i128::from(u) * i128::from(f[i]) + i128::from(v) * i128::from(g[i]);
    let (mut sum, mut carry) = ([0; 5], term(0) >> STEPS);
    unrolled!(for i in [1, 2, 3, 4] {
        carry += term(i);
        (sum[i - 1], carry) = (carry as i64 & LIMB, carry >> STEPS);
    });
    sum[4] = carry as i64;
    sum
}

/// `u d + v e`, for |u| + |v| up to 2⁶⁰.
#[inline(always)]
fn combine_elements([u, v]: Row, d: &Element, e: &Element) -> Element {
    // Adding 2⁶² p = 2⁶¹ (2²⁵⁶ − 38) keeps the sum positive.
    let (mut sum, mut carry) = ([0; 4], -38 << 61);
    unrolled!(for i in [0, 1, 2, 3] {
        carry += i128::from(u) * i128::from(d.0[i]) + i128::from(v) * i128::from(e.0[i]);
        (sum[i], carry) = (carry as u64, carry >> 64);
    });
    Element::fold(sum, (carry + (1 << 61)) as u64)
}
