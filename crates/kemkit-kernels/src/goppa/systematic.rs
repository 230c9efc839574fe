//! Blocked Gauss-Jordan elimination to systematic or semi-systematic form, in constant time.
//!
//! Pivots are found 64 at a time, on one word of each row. The row operations are recorded as a
//! [`Panel`], and replayed on each strip of columns while that strip is in the cache.

use alloc::vec::Vec;

use super::bits::{Bits256, is_zero, nonzero};
use super::code::{Code, MOVABLE_PIVOTS};
use super::vector::{Vector, vectorized};
use crate::ct::{Secret, SecretSlice};

/// The width of a strip, in blocks. In every code, the columns of the movable pivots lie within one
/// strip.
pub(super) const STRIP: usize = 4;

/// The part of a row that is in one strip.
pub(super) type Row = [Bits256; STRIP];

/// The rows in which a panel looks for its pivots. If all remaining rows have rank 64 there, these
/// rows have a lower rank with probability about 2⁻¹²⁸, which only costs another attempt at a key.
const CANDIDATES: usize = 192;

/// The row operations that clear up to 64 columns.
struct Panel {
    /// The first pivot's row and column.
    start: usize,
    /// For each pivot, words 1 to 3 say which candidate rows add up to its row.
    combinations: SecretSlice<Bits256>,
    /// Each row's entries in these columns, which say which pivot rows to add to it.
    entries: SecretSlice<[u8; 8]>,
}

pub(super) struct Elimination<'a> {
    code: &'a Code,
    panels: Vec<Panel>,
    /// The column of each movable pivot, as a word with one bit set.
    pivots: Secret<[[u8; 8]; MOVABLE_PIVOTS]>,
}

impl<'a> Elimination<'a> {
    pub fn new(code: &'a Code) -> Self {
        let mut pivots = Secret::<[[u8; 8]; MOVABLE_PIVOTS]>::ZERO;
        *pivots = core::array::from_fn(|j| (1u64 << j).to_le_bytes());
        Self { code, panels: Vec::new(), pivots }
    }

    /// Reduces strip number `index`, unless the matrix has no such form. Strips come in order.
    pub fn reduce<V: Vector>(&mut self, index: usize, strip: &mut [Row]) -> Option<()> {
        for panel in &self.panels {
            panel.apply::<V>(strip);
        }
        let (first, rows) = (256 * STRIP * index, self.code.rows());
        let movable = rows - MOVABLE_PIVOTS;
        let mut start = first;
        while start < rows.min(first + 256 * STRIP) {
            if start == movable && self.code.semi_systematic {
                self.choose_pivots(&strip[movable..], start - first)?;
                for row in strip.iter_mut() {
                    self.move_pivots(row, start - first);
                }
            }
            let end = if start < movable { movable.min(start + 64) } else { rows };
            let panel = Panel::new::<V>(strip, start, start - first, end - start)?;
            panel.apply::<V>(strip);
            self.panels.push(panel);
            start = end;
        }
        Some(())
    }

    /// Finds the pivots of the last rows' echelon form, within 64 columns.
    fn choose_pivots(&mut self, rows: &[Row], column: usize) -> Option<()> {
        let mut words = Secret::<[Bits256; MOVABLE_PIVOTS >> 2]>::ZERO;
        for (i, row) in rows.iter().enumerate() {
            words[i >> 2].0[i & 3] = window(row, column);
        }
        let mut missing = 0;
        for pivot in self.pivots.iter_mut() {
            let any = words.iter().flat_map(|block| block.0).fold(0, |any, word| any | word);
            let lowest = any & any.wrapping_neg();
            missing |= !nonzero(any);
            *pivot = lowest.to_le_bytes();

            // The first row that has the pivot is added to all that do, which clears it too.
            let mut chosen = 0;
            for word in words.iter_mut().flat_map(|block| &mut block.0) {
                let has_pivot = nonzero(*word & lowest);
                chosen |= *word & has_pivot & !nonzero(chosen);
                *word ^= chosen & has_pivot;
            }
        }
        is_zero(missing).declassify().then_some(()) // A failed attempt is thrown away.
    }

    /// Swaps each movable pivot's column into its place. Their 64 columns start at `column`.
    pub fn move_pivots(&self, row: &mut [Bits256], column: usize) {
        let before = window(row, column);
        let mut word = before;
        for (j, &pivot) in self.pivots.iter().enumerate() {
            let both = u64::from_le_bytes(pivot) ^ (1 << j);
            word ^= both & nonzero(word & both) & nonzero(!word & both);
        }
        let change = u128::from(word ^ before) << (column & 63);
        for (at, part) in [(column >> 6, change), ((column >> 6) + 1, change >> 64)] {
            row[at >> 2].0[at & 3] ^= part as u64;
        }
    }

    /// The private key's c: the columns of the movable pivots.
    pub fn selection(&self) -> u64 {
        self.pivots.iter().fold(0, |all, &pivot| all | u64::from_le_bytes(pivot))
    }
}

/// The 64 bits of `row` from `column` on.
fn window(row: &[Bits256], column: usize) -> u64 {
    let word = |at: usize| u128::from(row[at >> 2].0[at & 3]);
    ((word((column + 63) >> 6) << 64 | word(column >> 6)) >> (column & 63)) as u64
}

impl Panel {
    /// The panel for `width` pivots from `start` on, whose columns are at `column` in `strip`.
    fn new<V: Vector>(strip: &[Row], start: usize, column: usize, width: usize) -> Option<Self> {
        let mut entries = SecretSlice::zeroed(strip.len());
        for (entry, row) in entries.iter_mut().zip(strip) {
            *entry = window(row, column).to_le_bytes();
        }

        // Each candidate's entries, beside a row of the identity matrix that records the row
        // operations on it.
        let mut candidates = SecretSlice::<Bits256>::zeroed(CANDIDATES.min(strip.len() - start));
        for (i, candidate) in candidates.iter_mut().enumerate() {
            candidate.0[0] = u64::from_le_bytes(entries[start + i]);
            candidate.set(64 + i, 1);
        }
        let rows = &mut *candidates;
        let missing = vectorized!(V, {
            let mut missing = V::ZERO;
            for j in 0..width.min(64) {
                let (mut pivot, mut lacking) = (V::ZERO, !V::ZERO);
                for row in &rows[j..] {
                    pivot = pivot ^ (V::load(row) & lacking);
                    lacking = lacking & !V::broadcast(row, j);
                }
                missing = missing | lacking;
                for row in rows.iter_mut() {
                    *row = (V::load(row) ^ (pivot & V::broadcast(row, j))).bits();
                }
                rows[j] = pivot.bits();
            }
            missing.bits().0[0]
        });

        let mut combinations = SecretSlice::zeroed(width);
        combinations.copy_from_slice(&candidates[..width]);
        let found = is_zero(missing).declassify(); // A failed attempt is thrown away.
        found.then_some(Self { start, combinations, entries })
    }

    fn apply<V: Vector>(&self, strip: &mut [Row]) {
        let mut pivots = Secret::<[Row; 64]>::ZERO;
        let pivots = &mut pivots[..self.combinations.len()];
        vectorized!(V, {
            for (pivot, combination) in pivots.iter_mut().zip(&*self.combinations) {
                for i in 0..CANDIDATES >> 6 {
                    let rows = strip.get(self.start + 64 * i..).unwrap_or(&[]);
                    add_rows::<V>(pivot, &rows[..rows.len().min(64)], combination.0[1 + i]);
                }
            }
            let own = self.start..self.start + pivots.len();
            for (i, row) in strip.iter_mut().enumerate() {
                if own.contains(&i) {
                    *row = pivots[i - self.start];
                } else {
                    add_rows::<V>(row, pivots, u64::from_le_bytes(self.entries[i]));
                }
            }
        })
    }
}

/// Adds to `sum` those of up to 64 rows that the bits of `choice` select.
#[inline(always)]
fn add_rows<V: Vector>(sum: &mut Row, rows: &[Row], choice: u64) {
    let mut choice = V::splat(choice.unbounded_shl(64 - rows.len() as u32));
    let mut sums = [V::ZERO; STRIP];
    for row in rows.iter().rev() {
        let chosen = choice.sign();
        choice = choice.left(1);
        for i in 0..STRIP {
            sums[i] = sums[i] ^ (chosen & V::load(&row[i]));
        }
    }
    for i in 0..STRIP {
        sum[i] = (V::load(&sum[i]) ^ sums[i]).bits();
    }
}
