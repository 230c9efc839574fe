//! The proof that no limb overflows, for any scalar, point, table and blind.
//!
//! Each kernel runs from start to end on intervals that hold every possible input. The arithmetic is
//! exact if no sum or shift overflows, no difference is negative, each factor fits the multiplier and no
//! product loses a half. The intervals check that at every operation.

use super::interval::Intervals;
use crate::x25519::lanes::blind::Blind;
use crate::x25519::lanes::field::Field;
use crate::x25519::lanes::inversion::Quotient;
use crate::x25519::lanes::radix25::Radix25;
use crate::x25519::lanes::radix51::Radix51;
use crate::x25519::lanes::table::BASE;
use crate::x25519::lanes::vector::Vector;
use crate::x25519::lanes::{comb, ladder};

type Avx2 = Radix25<Intervals<4, true>>;
type Simd128 = Radix25<Intervals<2, true>>;
type Ifma<const LANES: usize> = Radix51<Intervals<LANES, true>>;

/// A load ignores these bytes.
const ANY: &[u8; 32] = &[0; 32];

fn any_blind() -> Blind {
    Blind::from_bytes(ANY)
}

#[test]
fn ladders_side_by_side() {
    ladder::side_by_side::<Avx2>(&[(ANY, ANY)], &any_blind(), &mut [Quotient::ZERO]);
    ladder::side_by_side::<Simd128>(&[(ANY, ANY)], &any_blind(), &mut [Quotient::ZERO]);
    ladder::side_by_side::<Ifma<4>>(&[(ANY, ANY)], &any_blind(), &mut [Quotient::ZERO]);
    ladder::side_by_side::<Ifma<8>>(&[(ANY, ANY)], &any_blind(), &mut [Quotient::ZERO]);
}

#[test]
fn a_single_ladder() {
    ladder::single::<Avx2>((ANY, ANY), &any_blind());
    ladder::single_in_pairs::<Simd128>((ANY, ANY), &any_blind());
    ladder::single::<Ifma<4>>((ANY, ANY), &any_blind());
}

#[test]
fn the_comb() {
    comb::multiply::<Avx2>(ANY, &BASE, &any_blind());
    comb::multiply::<Simd128>(ANY, &BASE, &any_blind());
    comb::multiply::<Ifma<8>>(ANY, &BASE, &any_blind());
}

fn any_product<F: Field>() -> F {
    F::from_words(&[F::Vector::load(&[]); 4]).square()
}

#[test]
#[should_panic(expected = "too wide for the multiplier")]
fn a_sum_of_four_is_refused_as_the_second_factor() {
    let x = any_product::<Avx2>();
    x.mul(&x.add(&x).sub(&x));
}

#[test]
#[should_panic(expected = "a sum can overflow")]
fn a_sum_of_twelve_is_refused_as_the_first_factor() {
    let x = any_product::<Avx2>();
    let three = x.sub(&x);
    three.add(&three).add(&three).add(&three).mul(&three);
}

#[test]
#[should_panic(expected = "a difference can be negative")]
fn subtracting_a_difference_is_refused() {
    let x = any_product::<Ifma<4>>();
    x.sub(&x.sub(&x));
}

#[test]
#[should_panic(expected = "can lose its high half")]
fn scaling_by_a_large_factor_is_refused() {
    let x = any_product::<Ifma<4>>();
    x.scale_add(1 << 50, &x);
}
