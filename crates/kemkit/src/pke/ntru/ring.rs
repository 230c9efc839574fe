//! Arithmetic in Z[x]/(xⁿ − 1), and its reductions by q, by 3 and by Φₙ = (xⁿ − 1)/(x − 1).
//!
//! Coefficients wrap modulo 2¹⁶, and only their low 11 bits matter. A ternary polynomial is held either as
//! *trits* of 0, 1 and 2, or *lifted* to 0, 1 and −1.

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Secret, SecretSlice};
use kemkit_kernels::ring::Toeplitz;
pub(super) use kemkit_kernels::ring::{NTRU_N as N, WidePoly as Poly};

pub(super) const Q_BITS: usize = 11;
pub(super) const Q: u16 = 1 << Q_BITS;

/// A polynomial, prepared for multiplying others.
///
/// Its matrix has the halves [[T₁, T₀], [T₂, T₁]]. Karatsuba's method, transposed, needs only three products:
/// by T₁, by T₀ − T₁ and by T₂ − T₁. Like the kernels, its methods leave their scratch space to the one wipe
/// of the stack that ends an operation.
pub(crate) struct Multiplier(SecretSlice<Toeplitz>);

impl Multiplier {
    pub(super) fn new(backend: Backend, a: &Poly) -> Self {
        let mut multiplier = Self(SecretSlice::zeroed(3));
        multiplier.set(backend, a);
        multiplier
    }

    pub(super) fn set(&mut self, backend: Backend, a: &Poly) {
        // Diagonal 512 + i is coefficient i mod n. The outermost ones meet only padding.
        let (mut diagonals, mut difference) = ([0; 1024], [0; 512]);
        diagonals[512 - N..512].copy_from_slice(&a[..N]);
        diagonals[512..].copy_from_slice(a);
        let middle = &diagonals[256..].as_chunks().0[0];
        backend.prepare_toeplitz(middle, &mut self.0[0]);
        for (outer, matrix) in diagonals.as_chunks::<512>().0.iter().zip(&mut self.0[1..]) {
            for i in 0..512 {
                difference[i] = outer[i].wrapping_sub(middle[i]);
            }
            backend.prepare_toeplitz(&difference, matrix);
        }
    }

    /// Multiplies `b` in place. The low 13 bits of the result are exact.
    pub(super) fn apply(&self, backend: Backend, b: &mut Poly) {
        let [sum, common, low, high] = &mut [[0; 256]; 4];
        for i in 0..256 {
            sum[i] = b[i].wrapping_add(b[256 + i]);
        }
        backend.sum_of_products([(&self.0[0], &*sum)], common);
        backend.sum_of_products([(&self.0[1], &b.as_chunks().0[1])], low);
        backend.sum_of_products([(&self.0[2], &b.as_chunks().0[0])], high);
        for i in 0..256 {
            (b[i], b[256 + i]) = (common[i].wrapping_add(low[i]), common[i].wrapping_add(high[i]));
        }
        b[N..].fill(0);
    }
}

/// Replaces each of the n coefficients.
#[inline(always)]
pub(super) fn map(a: &mut Poly, function: impl Fn(u16) -> u16) {
    // The padding is included, so that the loop has a whole number of vectors.
    for c in &mut *a {
        *c = function(*c);
    }
    a[N..].fill(0);
}

/// Adds `factor` times `b`, or with a factor of −1 subtracts it.
#[inline(always)]
pub(super) fn add_multiple(a: &mut Poly, factor: i16, b: &Poly) {
    for i in 0..512 {
        a[i] = a[i].wrapping_add(b[i].wrapping_mul(factor as u16));
    }
}

/// a(1).
pub(super) fn sum(a: &Poly) -> u16 {
    a.iter().fold(0, |sum, &c| sum.wrapping_add(c))
}

/// The remainder by 3, for a value below 2¹⁵.
#[inline(always)]
pub(super) fn mod_3(c: u16) -> u16 {
    let quotient = (u32::from(c).wrapping_mul(21846) >> 16) as u16;
    c.wrapping_sub(quotient.wrapping_mul(3))
}

/// From trits to 0, 1 and −1.
pub(super) fn lift(a: &mut Poly) {
    map(a, |c| (c & 1).wrapping_sub(c >> 1));
}

/// From 0, 1 and −1 to trits. The result says whether there was any other coefficient: it is zero if not.
pub(super) fn unlift(a: &mut Poly) -> u16 {
    let mut excess = 0;
    for c in a {
        let shifted = c.wrapping_add(1) & (Q - 1);
        excess |= 2u16.wrapping_sub(shifted);
        *c = mod_3(shifted.wrapping_add(2));
    }
    excess >> 15
}

/// Reduces by Φₙ, which leaves a degree below n − 1.
pub(super) fn reduce(a: &mut Poly) {
    let top = a[N - 1];
    map(a, |c| c.wrapping_sub(top));
}

/// Takes each coefficient as a number from −q/2 to q/2 − 1, and reduces by 3 and Φₙ, to trits.
pub(super) fn reduce_to_trits(a: &mut Poly) {
    // Adding the same number to each coefficient adds a multiple of Φₙ.
    let shifted = |c: u16| c.wrapping_add(Q >> 1) & (Q - 1);
    let minus_top = shifted(a[N - 1]) << 1;
    map(a, |c| mod_3(shifted(c).wrapping_add(minus_top)));
}

/// Replaces `a` by an inverse modulo q and Φₙ, which is not reduced by Φₙ. Every `a` that is not a multiple
/// of 2 modulo Φₙ has one.
#[inline(never)]
pub(super) fn invert(backend: Backend, a: &mut Poly) {
    let mut polys = Secret::<[Poly; 2]>::ZERO;
    let [error, step] = &mut *polys;
    let mut multiplier = Multiplier::new(backend, a);
    let top = a[N - 1];
    *step = *a;
    map(step, |c| (c ^ top) & 1);
    backend.invert_mod_2(step, a);

    // With v an inverse modulo 2, e = 1 − a·v is even, and the inverse modulo 2¹² is v · (1 + e + … + e¹¹).
    // That sum is (1 + e)(1 + e²)(1 + e⁴ + e⁸).
    *error = *a;
    multiplier.apply(backend, error);
    map(error, u16::wrapping_neg);
    error[0] = error[0].wrapping_add(1);
    for round in 0..3 {
        multiplier.set(backend, error);
        *step = *a;
        multiplier.apply(backend, step);
        add_multiple(a, 1, step);
        if round < 2 {
            multiplier.apply(backend, error);
        } else {
            multiplier.apply(backend, step);
            add_multiple(a, 1, step);
        }
    }
}
