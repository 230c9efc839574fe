//! No kernel overflows on the inputs that it accepts, and its results have the bound that it states.
//!
//! Each of the first three functions is a proof for inputs up to `bound`, and returns the results' ranges.

use std::array::from_fn;

use kemkit_kernels::ct::Zeroed;

use crate::backend::{Backend, Level};
use crate::control::{fails, fails_without, reductions_in};
use crate::interval::Interval;
use crate::lattice::KERNELS;
use crate::poly::*;
use crate::table::call;

fn up_to(bound: i16) -> Coefficients {
    any_in(Interval::up_to(bound))
}

pub fn ntt(backend: Backend, bound: i16) -> Coefficients {
    let mut out = NttPoly::ZERO;
    call!(KERNELS[backend].ntt(&Poly(up_to(bound)), &mut out));
    assert!(within(&out.0, NTT_BOUND));
    out.0
}

pub fn inverse_ntt(backend: Backend, bound: i16) -> Coefficients {
    let mut out = Poly::ZERO;
    call!(KERNELS[backend].inverse_ntt(&NttPoly(up_to(bound)), &mut out));
    assert!(within(&out.0, Q));
    out.0
}

pub fn dot(backend: Backend, rank: usize, bound: i16) -> Coefficients {
    let a: [_; MAX_RANK] = from_fn(|_| NttPoly(up_to(bound)));
    let (mut b, mut out) = (vec![Multiplier::ZERO; rank], NttPoly::ZERO);
    for b in &mut b {
        call!(KERNELS[backend].multiplier(&NttPoly(up_to(bound)), b));
    }
    call!(KERNELS[backend].dot(&a, 1, &b, 0..SEGMENTS, &mut out));
    assert!(within(&out.0, DOT_BOUND));
    out.0
}

#[test]
fn the_ntt_is_within_its_bounds() {
    for backend in Backend::ALL {
        ntt(backend, Q);
        // The 128-bit one begins with a reduction, so its only control is to leave that out.
        let reduces_first = matches!(backend.0, Level::Neon | Level::Simd128);
        assert_eq!(fails(|| _ = ntt(backend, 2 * Q)), !reduces_first, "{backend:?}");
    }
}

#[test]
fn the_inverse_ntt_is_within_its_bounds() {
    for backend in Backend::ALL {
        inverse_ntt(backend, DOT_BOUND);
        assert!(fails(|| _ = inverse_ntt(backend, DOT_BOUND + Q / 2)), "{backend:?}");
    }
}

#[test]
fn products_of_every_rank_are_within_their_bounds() {
    for backend in Backend::ALL {
        (1..=MAX_RANK).for_each(|rank| _ = dot(backend, rank, NTT_BOUND));
        assert!(fails(|| _ = dot(backend, MAX_RANK, NTT_BOUND + 2 * Q)), "{backend:?}");
    }
}

#[test]
fn sums_and_differences_fit_exactly_if_their_bounds_add_up_to_an_i16() {
    for backend in Backend::ALL {
        for operation in [Backend::add, Backend::subtract] {
            let [f, g] = [20_000, i16::MAX - 20_000].map(|bound| Poly(up_to(bound)));
            operation(backend, &mut { f }, &g);
            let wider = Poly(up_to(20_001));
            assert!(fails(|| operation(backend, &mut { wider }, &g)), "{backend:?}");
        }
    }
}

#[test]
fn no_reduction_can_be_left_out() {
    use Level::*;
    for (level, count) in [(Portable, 2), (Avx2, 2), (Avx512, 3), (Neon, 3), (Simd128, 3)] {
        let proof = || _ = (ntt(Backend(level), Q), inverse_ntt(Backend(level), DOT_BOUND));
        let reductions = reductions_in(proof);
        assert_eq!(reductions.len(), count, "{reductions:?}");
        for reduction in reductions {
            assert!(fails_without(reduction, proof), "the proof holds without {reduction}");
        }
    }
}
