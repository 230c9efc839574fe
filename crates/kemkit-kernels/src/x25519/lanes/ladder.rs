//! The Montgomery ladder of RFC 7748, section 5, whose names the variables have.
//!
//! A step's differential addition is the same whichever of its two points comes first. So the bits of
//! the scalar only select which point to double. The last bit is clear, so the result is always in x2 and z2.

use super::blind::Blind;
use super::element::{Element, words_of};
use super::field::Field;
use super::inversion::Quotient;
use super::vector::{FourLanes, MAX_LANES, TwoLanes, Vector, order};

/// (486662 + 2) / 4. The RFC's AA + 121665 E is BB + 121666 E.
const A24: u64 = 121_666;

/// A scalar and the u-coordinate to multiply by it.
pub(super) type Operands<'a> = (&'a [u8; 32], &'a [u8; 32]);

/// RFC 7748's `decodeScalar25519`: a multiple of 8, whose highest bit is bit 254.
#[inline(always)]
pub(super) fn clamp(scalar: &[u8; 32]) -> [u64; 4] {
    let [a, b, c, d] = words_of(scalar);
    [a & !7, b, c, d & u64::MAX >> 2 | 1 << 62]
}

/// The bits of the scalar at which the ladder changes the point that it doubles: k xor k / 2.
#[inline(always)]
fn swaps(scalar: &[u8; 32]) -> [u64; 4] {
    let [a, b, c, d] = clamp(scalar);
    [a ^ a >> 1 ^ b << 63, b ^ b >> 1 ^ c << 63, c ^ c >> 1 ^ d << 63, d ^ d >> 1]
}

/// Loads a number into each lane, as four vectors of words.
#[inline(always)]
fn transpose<V: Vector>(numbers: &[[u64; 4]]) -> [V; 4] {
    let mut words = [[0; MAX_LANES]; 4];
    for (lane, number) in numbers.iter().enumerate() {
        for i in 0..4 {
            words[i][lane] = number[i];
        }
    }
    [V::load(&words[0]), V::load(&words[1]), V::load(&words[2]), V::load(&words[3])]
}

/// Runs one ladder in each lane, for as many products as there are lanes, or fewer.
#[inline(always)]
pub(super) fn side_by_side<F: Field>(
    products: &[Operands<'_>],
    blind: &Blind,
    out: &mut [Quotient],
) {
    let [mut scalars, mut points] = [[[0; 4]; MAX_LANES]; 2];
    for (lane, (scalar, point)) in products.iter().enumerate() {
        (scalars[lane], points[lane]) = (swaps(scalar), words_of(point));
    }
    let swaps = transpose::<F::Vector>(&scalars);
    let x1 = F::from_words(&transpose(&points));

    let lambda = blind.in_lanes::<F>();
    let (mut x2, mut z2, mut x3, mut z3) = (lambda, F::zero(), x1.mul(&lambda), lambda);
    for t in (0..255).rev() {
        let swap = swaps[t as usize >> 6].mask_of_bit(t & 63);
        // Where it can, an operation does not need the result of the one before, so that they overlap.
        let a = x2.add(&z2);
        let b = x2.sub(&z2);
        let c = x3.add(&z3);
        let d = x3.sub(&z3);
        let cb = c.mul(&b);
        let sum_to_double = F::select(swap, &c, &a);
        let da = d.mul(&a);
        let difference_to_double = F::select(swap, &d, &b);
        let aa = sum_to_double.square();
        let sum = da.add(&cb);
        let bb = difference_to_double.square();
        let difference = da.sub(&cb);
        x3.set_square(&sum);
        let e = aa.sub(&bb);
        let square = difference.square();
        let factor = e.scale_add(A24, &bb);
        x2.set_product(&aa, &bb);
        z2.set_product(&e, &factor);
        z3.set_product(&square, &x1);
    }

    for ((out, x), z) in out.iter_mut().zip(x2.elements()).zip(z2.elements()) {
        *out = Quotient { x, z };
    }
}

/// Runs one ladder, with the independent multiplications of each step in four lanes.
#[inline(always)]
pub(super) fn single<F: Field<Vector: FourLanes>>(
    (scalar, point): Operands<'_>,
    blind: &Blind,
) -> Quotient {
    const LOWER: [bool; 4] = [true, true, false, false];
    let (zero, one, x1) = (Element::ZERO.0, Element::ONE.0, words_of(point));
    let swaps = transpose::<F::Vector>(&[swaps(scalar); 4]);
    let one_x1 = F::from_words(&transpose(&[zero, zero, one, x1]));
    let zero_a24 = F::Vector::splat(0).blend(F::Vector::splat(A24), [false, true, false, false]);

    // The lanes are x2, z2, x3 and z3.
    let mut points = F::from_words(&transpose(&[one, zero, x1, one])).mul(&blind.in_lanes());
    for t in (0..255).rev() {
        let swap = swaps[t as usize >> 6].mask_of_bit(t & 63);
        // A, B, C, D
        let sums = points.sums_and_differences();
        let sums = F::select(swap, &sums.shuffle::<{ order([2, 3, 0, 1]) }>(), &sums);
        // AA, BB, CB, DA
        let products = sums.shuffle::<{ order([0, 1, 1, 0]) }>().wide_mul(&sums).reduce();
        // AA + BB, E, CB + DA, CB − DA
        let sums = products.sums_and_differences();
        // AA, BB + a24 E, (CB + DA)², (CB − DA)²
        let left = sums.wide_square().blend(&sums.wide_scale_add(zero_a24, &products), LOWER);
        // BB, E, 1, x1
        let right = one_x1
            .blend(&products.shuffle::<{ order([1, 0, 3, 2]) }>(), [true, false, false, false])
            .blend(&sums, [false, true, false, false]);
        points = left.reduce().wide_mul(&right).reduce();
    }

    let [x, z, ..] = points.elements();
    Quotient { x, z }
}

/// Runs one ladder, with the multiplications of each step in pairs.
#[inline(always)]
pub(super) fn single_in_pairs<F: Field<Vector: TwoLanes>>(
    (scalar, point): Operands<'_>,
    blind: &Blind,
) -> Quotient {
    let swaps = transpose::<F::Vector>(&[swaps(scalar); 2]);
    let one_x1 = F::from_words(&transpose(&[Element::ONE.0, words_of(point)]));
    let [zero_a24, _] = F::Vector::splat(0).transpose(F::Vector::splat(A24));

    // Each name lists its two lanes.
    let lambda = blind.in_lanes::<F>();
    let [mut x2_z2, _] = lambda.transpose(&F::zero());
    let mut x3_z3 = one_x1.exchange_lanes(1).mul(&lambda);
    for t in (0..255).rev() {
        let swap = swaps[t as usize >> 6].mask_of_bit(t & 63);
        let [x2_x3, z2_z3] = x2_z2.transpose(&x3_z3);
        let (a_c, b_d) = (x2_x3.add(&z2_z3), x2_x3.sub(&z2_z3));
        let [a_b, c_d] = a_c.transpose(&b_d);
        let da_cb = a_c.mul(&b_d.exchange_lanes(1));
        let aa_bb = F::select(swap, &c_d, &a_b).square();

        let [aa_da, bb_cb] = aa_bb.transpose(&da_cb);
        let (sums, differences) = (aa_da.add(&bb_cb), aa_da.sub(&bb_cb));
        // DA + CB, DA − CB
        let [_, to_square] = sums.transpose(&differences);
        let ([aa_e, _], [bb_bb, _]) = (aa_da.transpose(&differences), bb_cb.transpose(&bb_cb));
        let squares = to_square.square();
        // BB, BB + a24 E
        let factors = F::operation(|| aa_e.wide_scale_add(zero_a24, &bb_bb).reduce());
        x3_z3.set_product(&squares, &one_x1);
        x2_z2.set_product(&aa_e, &factors);
    }

    let [x, z, ..] = x2_z2.elements();
    Quotient { x, z }
}
