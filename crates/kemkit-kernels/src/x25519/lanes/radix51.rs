//! The field in five limbs of 51 bits, for IFMA's 52-bit multiplier.
//!
//! Even the sum of two carried elements can be too wide for that multiplier. So a product is left
//! uncarried, with limbs below 2⁶⁰, and each factor is carried just before it is used.

use super::field::Field;
use super::vector::Multiply52;
use crate::simd::unrolled;

#[derive(Clone, Copy)]
pub(super) struct Radix51<V>([V; 5]);

impl<V: Multiply52> Radix51<V> {
    /// Limbs below 2⁵². Each carry moves one limb up, and they do not wait for each other.
    #[inline(always)]
    fn factor(&self) -> [V; 5] {
        let mut limbs = self.0;
        limbs[0] = limbs[0].low_bits(51).add_small_product(self.0[4].shift_right(51), V::splat(19));
        unrolled!(for i in [1, 2, 3, 4] {
            limbs[i] = limbs[i].low_bits(51).add(self.0[i - 1].shift_right(51));
        });
        limbs
    }

    /// Wraps the upper five of ten columns around.
    #[inline(always)]
    fn from_columns(columns: [V; 10]) -> Self {
        let mut sum = Self::zero();
        unrolled!(for k in [0, 1, 2, 3, 4] {
            sum.0[k] = columns[k].add(columns[k + 5].times_19());
        });
        sum
    }
}

/// Doubles the columns. The first is still empty whenever this is called.
#[inline(always)]
fn double<V: Multiply52>(columns: &mut [V; 10]) {
    unrolled!(for k in [1, 2, 3, 4, 5, 6, 7, 8, 9] {
        columns[k] = columns[k].add(columns[k]);
    });
}

impl<V: Multiply52> Field for Radix51<V> {
    type Vector = V;
    const OFFSETS: &[u32] = &[0, 51, 102, 153, 204, 255];
    const BIAS: u64 = 1 << 9;

    #[inline(always)]
    fn zero() -> Self {
        Self([V::splat(0); 5])
    }

    #[inline(always)]
    fn limbs(&self) -> &[V] {
        &self.0
    }

    #[inline(always)]
    fn limbs_mut(&mut self) -> &mut [V] {
        &mut self.0
    }

    /// The high half of a term begins at bit 52, so it counts twice in the next column. Summing those
    /// halves first lets one doubling serve them all, and the low halves join the same sums.
    #[inline(always)]
    fn wide_mul(&self, other: &Self) -> Self {
        let (a, b) = (self.factor(), other.factor());
        let mut columns = [V::splat(0); 10];
        unrolled!(for i in [0, 1, 2, 3, 4] {
            unrolled!(for j in [0, 1, 2, 3, 4] {
                columns[i + j + 1] = columns[i + j + 1].add_high_product(a[i], b[j]);
            });
        });
        double(&mut columns);
        unrolled!(for i in [0, 1, 2, 3, 4] {
            unrolled!(for j in [0, 1, 2, 3, 4] {
                columns[i + j] = columns[i + j].add_low_product(a[i], b[j]);
            });
        });
        Self::from_columns(columns)
    }

    /// A term off the diagonal counts double, so its high half counts four times. The sums are doubled
    /// after the halves that count four times, and again after those that count twice.
    #[inline(always)]
    fn wide_square(&self) -> Self {
        let a = self.factor();
        let mut columns = [V::splat(0); 10];
        unrolled!(for i in [0, 1, 2, 3] {
            unrolled!(for j in [1, 2, 3, 4] {
                if j > i {
                    columns[i + j + 1] = columns[i + j + 1].add_high_product(a[i], a[j]);
                }
            });
        });
        double(&mut columns);
        unrolled!(for i in [0, 1, 2, 3, 4] {
            columns[2 * i + 1] = columns[2 * i + 1].add_high_product(a[i], a[i]);
            unrolled!(for j in [1, 2, 3, 4] {
                if j > i {
                    columns[i + j] = columns[i + j].add_low_product(a[i], a[j]);
                }
            });
        });
        double(&mut columns);
        unrolled!(for i in [0, 1, 2, 3, 4] {
            columns[2 * i] = columns[2 * i].add_low_product(a[i], a[i]);
        });
        Self::from_columns(columns)
    }

    #[inline(always)]
    fn wide_scale_add(&self, factor: V, addend: &Self) -> Self {
        let (a, mut sum) = (self.factor(), *addend);
        unrolled!(for i in [0, 1, 2, 3, 4] {
            let high = V::splat(0).add_high_product(a[i], factor);
            let (next, worth) = if i < 4 { (i + 1, 2) } else { (0, 2 * 19) };
            sum.0[i] = sum.0[i].add_low_product(a[i], factor);
            sum.0[next] = sum.0[next].add_small_product(high, V::splat(worth));
        });
        sum
    }

    #[inline(always)]
    fn reduce(self) -> Self {
        self
    }

    #[inline(always)]
    fn operation<T>(work: impl FnOnce() -> T) -> T {
        V::operation(work)
    }
}
