//! A point's multiples, computed ahead for the signed comb of Hamburg, "Fast and compact elliptic-curve
//! cryptography".
//!
//! A scalar is written with 256 digits that are all 1 or −1. Each of 16 combs covers 16 of them in a row.
//! A comb has four teeth, four digits apart, so it covers its digits in four rounds, with a doubling
//! between them. Of the 16 sums of its teeth the table holds 8, because the others are their negatives.

use super::edwards::{D, Point};
use super::element::Element;

pub(super) const COMBS: usize = 16;
pub(super) const TEETH: usize = 4;
/// The distance between two teeth, and so the number of rounds.
pub(super) const SPACING: usize = 4;
const ENTRIES: usize = 1 << (TEETH - 1);

/// One word of each comb, side by side, so that a vector holds a word of several combs.
pub(super) type Words = [u64; COMBS];

/// The multiples of 8P, for a point P of the curve. That point has prime order, or is the identity.
///
/// In entry j of a comb, the highest tooth counts 1, and tooth i counts 1 if bit i of j is set, or else
/// −1. An entry (x, y) is stored as (y + x) / 2, (y − x) / 2 and d x y, each below p.
#[derive(Clone)]
#[repr(align(64))]
pub struct Table(pub(super) [[[Words; 4]; 3]; ENTRIES]);

/// The table of the base point, u = 9.
#[cfg(not(all(target_arch = "wasm32", feature = "lazy_table")))]
#[allow(long_running_const_eval)] // It takes the compiler about a second.
pub(super) static BASE: Table = base_table();

/// In a browser it is built at its first use, which takes far less time than downloading 12 kB.
#[cfg(all(target_arch = "wasm32", feature = "lazy_table"))]
pub(super) static BASE: std::sync::LazyLock<Table> = std::sync::LazyLock::new(base_table);

const fn base_table() -> Table {
    let mut table = Table::EMPTY;
    assert!(table.fill(Element::small(9)));
    table
}

impl Table {
    pub(super) const EMPTY: Self = Self([[[[0; COMBS]; 4]; 3]; ENTRIES]);

    /// Computes the table of the point with the coordinate `u`. For a point of the twist, it returns false.
    pub(super) const fn fill(&mut self, u: Element) -> bool {
        let Some(mut tooth) = Point::lift(u) else { return false };

        // First each entry holds x, y and z. Its x and y also get every earlier z as a factor, so that
        // one inversion serves the whole table.
        let mut product = Element::ONE;
        let mut comb = 0;
        while comb < COMBS {
            // The very first tooth is 8P.
            let t0 = tooth.double(if comb == 0 { 3 } else { SPACING });
            let t1 = t0.double(SPACING);
            let t2 = t1.double(SPACING);
            tooth = t2.double(SPACING);
            let (low, high) = (t1.difference_and_sum(&t0), tooth.difference_and_sum(&t2));
            let mut pair = 0;
            while pair < 4 {
                let (bit_0, bit_2) = (pair & 1, pair >> 1);
                // Subtracting `low` flips the signs of both of its teeth.
                let points = high[bit_2].difference_and_sum(&low[bit_0]);
                let mut side = 0;
                while side < 2 {
                    let Point { x, y, z, .. } = &points[side];
                    self.set(comb, entry(2 * pair + side), [x.mul(&product), y.mul(&product), *z]);
                    (product, side) = (product.mul(z), side + 1);
                }
                pair += 1;
            }
            comb += 1;
        }

        // Going backwards, the inverse loses one z at a time. Its half makes x and y halves too.
        let mut inverse = product.inverse_by_fermat().mul(&Element::HALF);
        let mut index = COMBS * ENTRIES;
        while index > 0 {
            index -= 1;
            let (comb, entry) = (index >> (TEETH - 1), entry(index & (ENTRIES - 1)));
            let [x, y, z] = self.get(comb, entry);
            let (x, y) = (x.mul(&inverse), y.mul(&inverse));
            let dxy = x.mul(&y).mul(&const { D.mul(&Element::small(4)) });
            self.set(comb, entry, [y.add(x).canonical(), y.sub(x).canonical(), dxy.canonical()]);
            inverse = inverse.mul(&z);
        }
        true
    }

    const fn get(&self, comb: usize, entry: usize) -> [Element; 3] {
        let (mut elements, mut i) = ([Element::ZERO; 3], 0);
        while i < 12 {
            (elements[i >> 2].0[i & 3], i) = (self.0[entry][i >> 2][i & 3][comb], i + 1);
        }
        elements
    }

    const fn set(&mut self, comb: usize, entry: usize, elements: [Element; 3]) {
        let mut i = 0;
        while i < 12 {
            (self.0[entry][i >> 2][i & 3][comb], i) = (elements[i >> 2].0[i & 3], i + 1);
        }
    }
}

/// The entry that is computed in the given turn.
const fn entry(turn: usize) -> usize {
    [0b001, 0b010, 0b000, 0b011, 0b101, 0b110, 0b100, 0b111][turn]
}
