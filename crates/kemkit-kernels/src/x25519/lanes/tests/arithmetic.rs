//! The field's arithmetic at its carries, and the IFMA kernels on emulated lanes.

use std::vec::Vec;

use kemkit_testing::Stream;

use super::interval::Intervals;
use crate::x25519::lanes::blind::Blind;
use crate::x25519::lanes::element::{Element, words_of};
use crate::x25519::lanes::field::Field;
use crate::x25519::lanes::inversion::{Quotient, divide};
use crate::x25519::lanes::radix25::Radix25;
use crate::x25519::lanes::radix51::Radix51;
use crate::x25519::lanes::table::BASE;
use crate::x25519::lanes::vector::Vector;
use crate::x25519::lanes::{comb, ladder};

type Emulated<const LANES: usize> = Intervals<LANES, false>;

/// A number below p, with arithmetic too simple to get a carry wrong: one conditional subtraction.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
struct Residue {
    high: u128,
    low: u128,
}

impl Residue {
    const ZERO: Self = Self { high: 0, low: 0 };
    const ONE: Self = Self { high: 0, low: 1 };
    const P: Self = Self { high: u128::MAX >> 1, low: u128::MAX - 18 };

    fn add(self, other: Self) -> Self {
        let (low, carry) = self.low.overflowing_add(other.low);
        let sum = Self { high: self.high + other.high + u128::from(carry), low };
        if sum < Self::P {
            return sum;
        }
        let (low, borrow) = sum.low.overflowing_sub(Self::P.low);
        Self { high: sum.high - Self::P.high - u128::from(borrow), low }
    }

    /// Doubles and adds, by the 256 bits of `factor`.
    fn times(self, Element(factor): Element) -> Self {
        (0..256).rev().fold(Self::ZERO, |sum, i| match factor[i >> 6] >> (i & 63) & 1 {
            1 => sum.add(sum).add(self),
            _ => sum.add(sum),
        })
    }

    fn of(element: Element) -> Self {
        Self::ONE.times(element)
    }
}

/// Numbers whose words are near 0, 2⁶³ or 2⁶⁴, which include those around p, 2p and 2²⁵⁶.
fn carry_heavy(label: &str, count: usize) -> Vec<Element> {
    let mut stream = Stream::new(label);
    let mut word = |is_lowest| {
        let [kind, offset] = stream.array();
        let offset = if is_lowest || kind & 12 == 0 { u64::from(offset & 63) } else { 0 };
        [offset, u64::MAX - offset, u64::MAX - offset, (u64::MAX >> 1) + (offset & 1)]
            [usize::from(kind & 3)]
    };
    let ones = u64::MAX;
    let multiples_of_p =
        [[0; 4], [ones - 18, ones, ones, ones >> 1], [ones - 37, ones, ones, ones]];
    let others = (0..count).map(|_| [word(true), word(false), word(false), word(false)]);
    multiples_of_p.into_iter().chain([[ones; 4]]).chain(others).map(Element).collect()
}

#[test]
fn single_elements_carry_rightly() {
    let elements = carry_heavy("elements", 100);
    for &a in &elements {
        let (residue, [w, x, y, z]) = (Residue::of(a), a.canonical().0.map(u128::from));
        assert_eq!(Residue { high: z << 64 | y, low: x << 64 | w }, residue);
        assert_eq!(a.is_zero(), u64::from(residue == Residue::ZERO));
        assert_eq!(Residue::of(a.square()), residue.times(a));
        for &b in &elements {
            assert_eq!(Residue::of(a.add(b)), residue.add(Residue::of(b)));
            assert_eq!(Residue::of(a.sub(b)).add(Residue::of(b)), residue);
            assert_eq!(Residue::of(a.mul(&b)), residue.times(b));
        }
    }
}

fn lanes_carry_rightly<F: Field>() {
    let elements = carry_heavy("lanes", 40);
    let lift = |x: Element| F::from_words(&x.canonical().0.map(F::Vector::splat));
    let same = |x: F, y: Element| assert_eq!(x.elements()[0].canonical().0, y.canonical().0);
    for &a in &elements {
        for &b in &elements {
            let (sum, difference) = (lift(a).add(&lift(b)), lift(a).sub(&lift(b)));
            same(sum.mul(&difference), a.add(b).mul(&a.sub(b)));
            same(difference.square(), a.sub(b).square());
            same(
                difference.scale_add(121_666, &sum),
                a.sub(b).mul(&Element::small(121_666)).add(a.add(b)),
            );
        }
    }
}

#[test]
fn both_radices_carry_rightly() {
    lanes_carry_rightly::<Radix25<Emulated<1>>>();
    lanes_carry_rightly::<Radix51<Emulated<1>>>();
}

#[test]
fn division_is_exact_and_a_zero_spoils_no_other_quotient() {
    let mut stream = Stream::new("division");
    let powers_of_two =
        (0..256).map(|i| Element(core::array::from_fn(|j| u64::from(j == i >> 6) << (i & 63))));
    let random = (0..500).map(|_| Element(words_of(&stream.array())));
    let denominators =
        Vec::from_iter(carry_heavy("division", 500).into_iter().chain(powers_of_two).chain(random));
    for len in [1, 2, 16] {
        for group in denominators.windows(len) {
            let mut quotients =
                Vec::from_iter(group.iter().map(|&z| Quotient { x: z.add(Element::HALF), z }));
            let mut out = std::vec![[0xa5; 32]; len];
            divide(&mut quotients, &mut out);
            for (z, out) in group.iter().zip(&out) {
                let expected = z.add(Element::HALF).mul(&z.inverse_by_fermat());
                assert_eq!(words_of(out), expected.canonical().0);
            }
        }
    }
}

/// This runs on any x86-64 CPU, so it covers all of the IFMA kernels except their intrinsics.
#[test]
fn the_ifma_kernels_agree_with_dalek_on_emulated_lanes() {
    let mut stream = Stream::new("emulated");
    let [scalars, points]: [[[u8; 32]; 8]; 2] = [(); 2].map(|()| [(); 8].map(|()| stream.array()));
    let operands = Vec::from_iter(scalars.iter().zip(&points));
    let others = [operands[0], (&scalars[0], &x25519_dalek::X25519_BASEPOINT_BYTES)];

    // The first two give the least λ and the greatest.
    for blind in [[0; 32], [0xff; 32], stream.array()].iter().map(Blind::from_bytes) {
        let mut quotients = [Quotient::ZERO; 10];
        ladder::side_by_side::<Radix51<Emulated<8>>>(&operands, &blind, &mut quotients[..8]);
        quotients[8] = ladder::single::<Radix51<Emulated<4>>>(operands[0], &blind);
        quotients[9] = comb::multiply::<Radix51<Emulated<8>>>(&scalars[0], &BASE, &blind);
        let mut out = [[0; 32]; 10];
        divide(&mut quotients, &mut out);

        for (out, (scalar, point)) in out.iter().zip(operands.iter().chain(&others)) {
            assert_eq!(*out, x25519_dalek::x25519(**scalar, **point));
        }
    }
}

/// A kernel that ignored its blind would pass every test of results.
#[test]
fn each_kernel_has_other_coordinates_with_another_blind() {
    let (scalar, point) = (&[7; 32], &[9; 32]);
    let [first, second] = [1, 2].map(|byte| {
        let blind = Blind::from_bytes(&[byte; 32]);
        let mut quotients = [
            Quotient::ZERO,
            ladder::single::<Radix51<Emulated<4>>>((scalar, point), &blind),
            comb::multiply::<Radix51<Emulated<8>>>(scalar, &BASE, &blind),
        ];
        ladder::side_by_side::<Radix51<Emulated<8>>>(
            &[(scalar, point)],
            &blind,
            &mut quotients[..1],
        );
        quotients.map(|quotient| quotient.z.canonical().0)
    });
    for (first, second) in first.iter().zip(&second) {
        assert_ne!(first, second);
    }
}
