//! The operations that several instruction sets have, at any width.
//!
//! Those that can fail use loops and not closures, so that a failure names the kernel's line.

use std::array::from_fn;

use crate::lane::{Lane, WideLane};

pub type Vector<const N: usize> = [Lane; N];

pub fn splat<const N: usize>(value: i16) -> Vector<N> {
    [Lane::constant(value); N]
}

/// A cast between two types of vector, or a barrier to the optimizer.
pub fn unchanged<const N: usize>(a: Vector<N>) -> Vector<N> {
    a
}

#[track_caller]
pub fn add<const N: usize>(mut a: Vector<N>, b: Vector<N>) -> Vector<N> {
    for (a, b) in a.iter_mut().zip(&b) {
        *a += b;
    }
    a
}

#[track_caller]
pub fn subtract<const N: usize>(mut a: Vector<N>, b: Vector<N>) -> Vector<N> {
    for (a, b) in a.iter_mut().zip(&b) {
        *a -= b;
    }
    a
}

pub fn multiply_low<const N: usize>(a: Vector<N>, factors: Vector<N>) -> Vector<N> {
    from_fn(|i| a[i].wrapping_mul(factors[i].known()))
}

pub fn multiply_high<const N: usize>(a: Vector<N>, factors: Vector<N>) -> Vector<N> {
    from_fn(|i| a[i].shifted_product(factors[i].known(), 0, 16))
}

/// round(a · factor / 2¹⁵)
pub fn multiply_rounding<const N: usize>(a: Vector<N>, factors: Vector<N>) -> Vector<N> {
    from_fn(|i| a[i].shifted_product(factors[i].known(), 1 << 14, 15))
}

/// The 32-bit lane `i`.
pub fn wide(a: &[Lane], i: usize) -> WideLane {
    WideLane::from_halves(a.as_chunks().0[i])
}

/// A vector whose 32-bit lane i is the sum of the two `terms(i)`.
#[track_caller]
pub fn wide_sums<const N: usize>(terms: impl Fn(usize) -> [WideLane; 2]) -> Vector<N> {
    let mut sums = splat(0);
    for (i, sum) in sums.as_chunks_mut().0.iter_mut().enumerate() {
        let [a, b] = terms(i);
        *sum = (a + b).halves();
    }
    sums
}

/// A vector of elements that are `width` lanes each. Element i is element `source(i).1` of `source(i).0`.
pub fn gather<'a, const N: usize>(
    width: usize,
    source: impl Fn(usize) -> (&'a Vector<N>, usize),
) -> Vector<N> {
    from_fn(|lane| {
        let (vector, element) = source(lane / width);
        vector[element * width + lane % width]
    })
}

/// Swaps the halves of each 32-bit lane.
pub fn swap_neighbours<const N: usize>(a: Vector<N>) -> Vector<N> {
    gather(1, |i| (&a, i ^ 1))
}
