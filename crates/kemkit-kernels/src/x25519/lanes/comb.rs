//! Multiplying a point by its [`Table`]. Each lane adds up the entries of its own combs.

use super::blind::Blind;
use super::edwards::D;
use super::field::Field;
use super::inversion::Quotient;
use super::ladder::clamp;
use super::table::{COMBS, SPACING, TEETH, Table};
use super::vector::Vector;
use crate::simd::unrolled;

/// The prime order ℓ of the base point.
const ORDER: [u64; 4] = [0x5812_631a_5cf5_d3ed, 0x14de_f9de_a2f7_9cd6, 0, 1 << 60];

/// For each comb, the signs of its 16 digits: a set bit is 1, and a clear bit is −1.
///
/// The table is that of 8P, so for the clamped scalar k the digits must add up to k / 8, modulo ℓ. Such a
/// sum is always odd. So m is k / 8 if that is odd, and otherwise k / 8 + ℓ. The signs are the bits of
/// b = (m − 1) / 2 + 2²⁵⁵, because their digits add up to 2b − (2²⁵⁶ − 1) = m.
#[inline(always)]
fn signs(scalar: &[u8; 32]) -> [u64; COMBS] {
    let [a, b, c, d] = clamp(scalar);
    let mut m = [a >> 3 | b << 61, b >> 3 | c << 61, c >> 3 | d << 61, d >> 3];
    let mut is_even = (m[0] & 1).wrapping_sub(1);
    crate::ct::hide(&mut is_even);
    let mut carry = 0;
    for (word, order) in m.iter_mut().zip(ORDER) {
        carry += u128::from(*word) + u128::from(order & is_even);
        (*word, carry) = (carry as u64, carry >> 64);
    }
    let [a, b, c, d] = m;
    let bits = [a >> 1 | b << 63, b >> 1 | c << 63, c >> 1 | d << 63, d >> 1 | 1 << 63];
    core::array::from_fn(|comb| bits[comb >> 2] >> (16 * (comb & 3)))
}

/// A table's entry in each lane.
struct Entries<V: Vector> {
    half_y_plus_x: [V; 4],
    half_y_minus_x: [V; 4],
    /// This is still to be negated, in the lanes that are not positive.
    dxy: [V; 4],
    is_positive: V::Mask,
}

impl<V: Vector> Entries<V> {
    /// The sums of the teeth in one round, for the combs from `first` on. It reads all of their entries.
    #[inline(always)]
    fn select(table: &Table, first: usize, signs: V, round: usize) -> Self {
        // If the highest tooth is −1, the sum is the negative of the entry with all signs flipped.
        let is_positive = signs.mask_of_bit((round + (TEETH - 1) * SPACING) as u32);
        let mut differs = [is_positive; TEETH - 1];
        for (tooth, differs) in differs.iter_mut().enumerate() {
            *differs =
                V::masks_differ(is_positive, signs.mask_of_bit((round + tooth * SPACING) as u32));
        }

        let mut words = [[V::splat(0); 4]; 3];
        for (element, words) in words.iter_mut().enumerate() {
            for (i, word) in words.iter_mut().enumerate() {
                // Each tooth halves the candidates.
                let mut candidates = [V::splat(0); 8];
                unrolled!(for j in [0, 1, 2, 3, 4, 5, 6, 7] {
                    candidates[j] = V::load(&table.0[j][element][i][first..]);
                });
                unrolled!(for tooth in [0, 1, 2] {
                    for j in 0..4 >> tooth {
                        candidates[j] =
                            V::select(differs[tooth], candidates[2 * j], candidates[2 * j + 1]);
                    }
                });
                *word = candidates[0];
            }
        }

        // Negating x exchanges the first two elements, and negates the third.
        let [mut plus, mut minus, dxy] = words;
        for (plus, minus) in plus.iter_mut().zip(&mut minus) {
            (*plus, *minus) =
                (V::select(is_positive, *plus, *minus), V::select(is_positive, *minus, *plus));
        }
        Self { half_y_plus_x: plus, half_y_minus_x: minus, dxy, is_positive }
    }
}

/// A point of the Edwards curve in each lane, in the coordinates of `edwards.rs`.
struct Points<F> {
    x: F,
    y: F,
    z: F,
    t: F,
}

impl<F: Field> Points<F> {
    /// Becomes the points (e / g, h / f). Of the four, f may have the largest limbs.
    #[inline(always)]
    fn set_fractions(&mut self, e: &F, f: &F, g: &F, h: &F) {
        self.z.set_product(f, g);
        self.x.set_product(f, e);
        self.y.set_product(g, h);
        self.t.set_product(e, h);
    }

    /// The halves in the entries save the doubling of z that the usual formula has.
    #[inline(always)]
    fn add(&mut self, entries: &Entries<F::Vector>) {
        let dxy = F::from_words(&entries.dxy).negate_unless(entries.is_positive);
        let half_y_minus_x = F::from_words(&entries.half_y_minus_x);
        let half_y_plus_x = F::from_words(&entries.half_y_plus_x);
        let y_minus_x = self.y.sub(&self.x);
        let y_plus_x = self.y.add(&self.x);
        let c = self.t.mul(&dxy);
        let a = y_minus_x.mul(&half_y_minus_x);
        let b = y_plus_x.mul(&half_y_plus_x);
        let f = self.z.sub(&c);
        let g = self.z.add(&c);
        self.set_fractions(&b.sub(&a), &f, &g, &b.add(&a));
    }

    /// Adds to each point the one that is `distance` lanes away.
    #[inline(always)]
    fn add_neighbour(&mut self, distance: usize) {
        let [a, b, c, d] = const { D.add(D).canonical() }.0;
        let two_d =
            [F::Vector::splat(a), F::Vector::splat(b), F::Vector::splat(c), F::Vector::splat(d)];

        let (minus, plus) = (self.y.sub(&self.x), self.y.add(&self.x));
        let a = minus.mul(&minus.exchange_lanes(distance));
        let b = plus.mul(&plus.exchange_lanes(distance));
        let c = self.t.mul(&self.t.exchange_lanes(distance)).mul(&F::from_words(&two_d));
        let d = self.z.add(&self.z).mul(&self.z.exchange_lanes(distance));
        self.set_fractions(&b.sub(&a), &d.sub(&c), &d.add(&c), &b.add(&a));
    }

    /// 2xy is a product of its own here. As (x + y)² − x² − y², it would need another carry.
    #[inline(always)]
    fn double(&mut self) {
        let xx = self.x.square();
        let yy = self.y.square();
        let zz = self.z.square();
        let xy = self.x.mul(&self.y);
        let f = zz.add(&zz).add(&xx).sub(&yy);
        self.set_fractions(&xy.add(&xy), &f, &yy.sub(&xx), &yy.add(&xx));
    }
}

/// X25519 of `scalar` and the table's point.
#[inline(always)]
pub(super) fn multiply<F: Field>(scalar: &[u8; 32], table: &Table, blind: &Blind) -> Quotient {
    let signs = signs(scalar);
    let lambda = blind.in_lanes::<F>();
    let mut sums = Points { x: F::zero(), y: lambda, z: lambda, t: F::zero() };
    for round in (0..SPACING).rev() {
        let mut first = 0;
        while first < COMBS {
            sums.add(&Entries::select(table, first, F::Vector::load(&signs[first..]), round));
            first += F::Vector::LANES;
        }
        if round > 0 {
            sums.double();
        }
    }
    for level in 0..F::Vector::LANES.ilog2() {
        sums.add_neighbour(1 << level);
    }
    // The Montgomery coordinate is u = (1 + y) / (1 − y).
    Quotient { x: sums.z.add(&sums.y).elements()[0], z: sums.z.sub(&sums.y).elements()[0] }
}
