//! The product of a Toeplitz matrix and a vector, modulo 2¹³.
//!
//! Multiplying by a fixed polynomial modulo xⁿ ± 1 is such a product, with the reduction already in the
//! matrix. Transposing Toom-Cook's four-way split turns one of size 256 into seven of size 64. The matrix
//! takes the costly step, the transposed interpolation, once for all of its uses. A sum of products is
//! recombined once. The small products are done by the schoolbook method, which at that size keeps the
//! multipliers busy without any shuffling.

use crate::ct::Zeroed;

/// 256 coefficients, lowest first. Only their low 13 bits matter.
pub type Poly = [u16; 256];

/// A quarter of a polynomial.
pub(super) type Block = [u16; 64];

/// One block for each of Toom-Cook's points.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Evaluations(pub [Block; 7]);

impl Zeroed for Evaluations {
    const ZERO: Self = Self(Zeroed::ZERO);
}

/// A Toeplitz matrix of size 256, prepared for products.
///
/// It holds the diagonals of seven matrices of size 64: entry (i, j) of each is its diagonal 64 + i − j.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Toeplitz(pub(super) [[Block; 2]; 7]);

impl Zeroed for Toeplitz {
    const ZERO: Self = Self(Zeroed::ZERO);
}

/// The finite points. The seventh is ∞.
const POINTS: [i16; 6] = [0, 1, -1, 2, -2, 3];

/// Interpolation divides by up to 2³, which has no inverse. So its weights are multiplied by that, and the
/// result is shifted back, which leaves 13 good bits.
const SCALE_BITS: u32 = 3;

/// For each point, its powers from 0 to 3.
const POWERS: [[u16; 4]; 7] = {
    let mut powers = [[0, 0, 0, 1]; 7];
    let mut p = 0;
    while p < POINTS.len() {
        let x = POINTS[p];
        powers[p] = [1, x as u16, (x * x) as u16, (x * x * x) as u16];
        p += 1;
    }
    powers
};

/// For each point, the coefficients of its Lagrange polynomial, times 2³.
const LAGRANGE: [[u16; 7]; 7] =
    [lagrange(0), lagrange(1), lagrange(2), lagrange(3), lagrange(4), lagrange(5), lagrange(6)];

/// 2³ · Π (x − y) / (point − y), over the other finite points y. For ∞ there is no denominator.
const fn lagrange(point: usize) -> [u16; 7] {
    let (mut product, mut denominator) = ([1, 0, 0, 0, 0, 0, 0], 1);
    let mut other = 0;
    while other < POINTS.len() {
        if other != point {
            let mut k = 6;
            while k > 0 {
                product[k] = product[k - 1] - POINTS[other] * product[k];
                k -= 1;
            }
            product[0] *= -POINTS[other];
            if point < POINTS.len() {
                denominator *= POINTS[point] - POINTS[other];
            }
        }
        other += 1;
    }
    // The odd numbers modulo 2¹⁶ form a group of order 2¹⁵.
    let twos = denominator.trailing_zeros();
    let factor = ((denominator >> twos) as u16).wrapping_pow((1 << 15) - 1) << (SCALE_BITS - twos);
    let (mut weights, mut k) = ([0; 7], 0);
    while k < 7 {
        weights[k] = factor.wrapping_mul(product[k] as u16);
        k += 1;
    }
    weights
}

/// Σ `term(k)`, over `K` terms that are each a weight and a block.
#[inline(always)]
fn combine<'a, const K: usize>(term: impl Fn(usize) -> (u16, &'a Block)) -> Block {
    let mut sum = [0u16; 64];
    for k in 0..K {
        let (weight, block) = term(k);
        for i in 0..64 {
            sum[i] = sum[i].wrapping_add(weight.wrapping_mul(block[i]));
        }
    }
    sum
}

/// Seen as 4 × 4 blocks, the matrix has seven different ones, and block k takes its diagonals from
/// `diagonals[64k..64k + 128]`. This applies the transposed interpolation to them.
#[inline(always)]
pub(super) fn prepare(diagonals: &[u16; 512], matrix: &mut Toeplitz) {
    let blocks = diagonals.as_chunks().0;
    for (halves, weights) in matrix.0.iter_mut().zip(&LAGRANGE) {
        for (h, half) in halves.iter_mut().enumerate() {
            *half = combine::<7>(|k| (weights[k], &blocks[h + k]));
        }
    }
}

/// Evaluates the vector's blocks, last first, as the coefficients of a cubic.
#[inline(always)]
pub(super) fn evaluate(vector: &Poly, values: &mut Evaluations) {
    let blocks = vector.as_chunks().0;
    for (value, powers) in values.0.iter_mut().zip(&POWERS) {
        *value = combine::<4>(|k| (powers[k], &blocks[3 - k]));
    }
}

/// Applies the transposed evaluation to the seven small products.
#[inline(always)]
pub(super) fn recombine(products: &Evaluations, result: &mut Poly) {
    for (k, block) in result.as_chunks_mut::<64>().0.iter_mut().enumerate() {
        let scaled = combine::<7>(|p| (POWERS[p][k], &products.0[p]));
        for i in 0..64 {
            block[i] = scaled[i] >> SCALE_BITS;
        }
    }
}
