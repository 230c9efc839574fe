//! The intervals describe the code that really runs.

use kemkit_kernels::ct::Zeroed;
use kemkit_kernels::lattice as real;
use kemkit_testing::Stream;

use super::kernels;
use crate::backend::Backend;
use crate::interval::Interval;
use crate::lane::Lane;
use crate::poly::*;

/// Coefficients up to `bound`, half of which are at one end or the other.
fn sample(stream: &mut Stream, bound: i16) -> [i16; 256] {
    std::array::from_fn(|_| match stream.below(4) {
        0 => bound,
        1 => -bound,
        _ => (stream.below(2 * bound as usize + 1) as i32 - i32::from(bound)) as i16,
    })
}

/// The results of the NTT, its inverse and a product, on inputs from a seed. `$types` is the module that has
/// the polynomials, and `$of` makes their coefficients from integers.
macro_rules! results {
    ($backend:expr, $seed:expr, $($types:ident)::+, $of:expr) => {{
        use $($types)::+::{Multiplier, NttPoly, Poly};
        let mut stream = Stream::new(&format!("fidelity {}", $seed));
        let mut input = |bound| $of(sample(&mut stream, bound));
        let (mut forward, mut inverse, mut product) = (NttPoly::ZERO, Poly::ZERO, NttPoly::ZERO);
        $backend.ntt(&Poly(input(Q)), &mut forward);
        $backend.inverse_ntt(&NttPoly(input(DOT_BOUND)), &mut inverse);
        let a = Vec::from_iter((0..MAX_RANK).map(|_| NttPoly(input(NTT_BOUND))));
        let mut b = vec![Multiplier::ZERO; MAX_RANK];
        b.iter_mut().for_each(|b| $backend.multiplier(&NttPoly(input(NTT_BOUND)), b));
        $backend.dot(&a, 1, &b, &mut product);
        [&forward.0[..], &inverse.0, &product.0].concat()
    }};
}

fn real_results(backend: kemkit_kernels::Backend, seed: usize) -> Vec<i16> {
    results!(backend, seed, real, |values| values)
}

fn modelled_results(backend: Backend, seed: usize) -> Vec<i16> {
    let lanes = results!(backend, seed, crate::poly, |values| NttPoly::of(&values).0);
    lanes.into_iter().map(Lane::known).collect()
}

#[test]
fn single_values_give_this_cpus_results_bit_for_bit() {
    for backend in kemkit_kernels::Backend::supported() {
        for seed in 0..8 {
            let modelled = modelled_results(Backend::of(backend), seed);
            assert_eq!(modelled, real_results(backend, seed), "{backend:?}");
        }
    }
}

#[test]
fn single_values_give_the_right_results_mod_q_on_every_back_end() {
    let reduced = |values: Vec<i16>| Vec::from_iter(values.iter().map(|c| c.rem_euclid(Q)));
    for seed in 0..8 {
        let expected = reduced(real_results(kemkit_kernels::Backend::current(), seed));
        for backend in Backend::ALL {
            assert_eq!(reduced(modelled_results(backend, seed)), expected, "{backend:?}");
        }
    }
}

#[test]
fn each_real_result_is_in_its_interval() {
    for real in kemkit_kernels::Backend::supported() {
        let backend = Backend::of(real);
        let (forward, inverse) =
            (kernels::ntt(backend, Q), kernels::inverse_ntt(backend, DOT_BOUND));
        let lanes = [forward, inverse, kernels::dot(backend, MAX_RANK, NTT_BOUND)];
        for seed in 0..200 {
            for (lane, value) in lanes.as_flattened().iter().zip(real_results(real, seed)) {
                assert!(lane.range().contains(Interval::only(value.into())), "{real:?}");
            }
        }
    }
}

/// This is the one place where lanes know more than their intervals, so it is tried on every value.
#[test]
fn barretts_product_has_the_range_that_trying_every_value_finds() {
    for factor in [1, -1, 17, 1000, -1664] {
        let quotient = (f64::from(factor) * 32768.0 / f64::from(Q)).round() as i16;
        let x = Lane::any_in(Interval::I16);
        let multiple = x.shifted_product(quotient, 1 << 14, 15).wrapping_mul(Q);
        let proved = (x.wrapping_mul(factor) - multiple).range();

        let values = (i16::MIN..=i16::MAX).map(|x| {
            let estimate = ((i32::from(x) * i32::from(quotient) + (1 << 14)) >> 15) as i16;
            i64::from(x.wrapping_mul(factor).wrapping_sub(estimate.wrapping_mul(Q)))
        });
        let found = Interval::new(values.clone().min().unwrap(), values.max().unwrap());
        assert!(proved.contains(found), "{proved:?} lacks some of {found:?}");
        assert!((found + Interval::up_to(Q / 10)).contains(proved), "{proved:?} is too wide");
    }
}
