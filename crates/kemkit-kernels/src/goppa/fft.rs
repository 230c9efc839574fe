//! The additive FFT over the whole field, and its transpose.
//!
//! The FFT is from Gao and Mateer, "Additive fast Fourier transforms over finite fields". Using its
//! transpose for syndromes is from Bernstein, Chou and Schwabe, "McBits: fast constant-time
//! code-based cryptography".
//!
//! Position p, which is lane p mod 256 of block ⌊p/256⌋, stands for the element whose bits are
//! those of p reversed. There are B = 2^(M − 8) blocks.
//!
//! Level j of the recursion divides the basis by its j-th element, and splits f(x) into
//! f₀(x² + x) + x·f₁(x² + x). The splitting is done for all levels at once, on coefficients in
//! lanes. The butterflies f₀ + u·f₁ then run from the deepest level up, and always pair whole
//! blocks: the basis is taken in the order of the bits of the block number, then those of the
//! lane, and each of the three deepest levels borrows a bit of the block number by a transposition.

use super::bits::{Bits256, UPPER, lower_index};
use super::field::{self, Elements, public};
use super::vector::{Vector, vectorized};
use crate::ct::Zeroed;

/// The levels that belong to bits of the lane.
const DEEP: usize = 3;

/// The transform between 8B coefficients, one to a lane, and 256B values.
pub(super) struct Fft<const M: usize, const B: usize> {
    /// For each level, the powers of its basis element that turn f(x) into f(βx).
    twists: [Elements<M>; 8],
    /// The points u of the other levels. Level j has B/2^(j+1) blocks, starting at that index.
    points: [Elements<M>; B],
    deep_points: [Elements<M>; DEEP],
}

impl<const M: usize, const B: usize> Fft<M, B> {
    pub const TABLES: &'static Self = &Self::new();
    const BLOCK_BITS: usize = M - 8;
    const LEVELS: usize = Self::BLOCK_BITS + DEEP;

    const fn new() -> Self {
        assert!(B == 1 << Self::BLOCK_BITS);
        let mut fft =
            Self { twists: Zeroed::ZERO, points: Zeroed::ZERO, deep_points: Zeroed::ZERO };
        let (mut basis, mut i) = ([0; M], 0);
        while i < M {
            let bit = if i < Self::BLOCK_BITS { i + 8 } else { i - Self::BLOCK_BITS };
            basis[i] = 1 << (M - 1 - bit);
            i += 1;
        }

        let mut level = 0;
        while level < Self::LEVELS {
            fft.twists[level] = Self::powers(basis[level], level);
            let inverse = public::invert(M, basis[level]);
            let mut scaled = [0; M];
            let mut i = level + 1;
            while i < M {
                scaled[i] = public::multiply(M, basis[i], inverse);
                basis[i] = public::multiply(M, scaled[i], scaled[i] ^ 1);
                i += 1;
            }

            if level >= Self::BLOCK_BITS {
                fft.deep_points[level - Self::BLOCK_BITS] = Self::span(&scaled, 0);
            }
            let (groups, mut group) = (B >> (level + 1), 0);
            while group < groups {
                fft.points[groups + group] = Self::span(&scaled, group << (level + 1));
                group += 1;
            }
            level += 1;
        }
        fft
    }

    /// β^⌊i/2^level⌋ in lane i.
    const fn powers(beta: u16, level: usize) -> Elements<M> {
        let (mut powers, mut power, mut lane) = (Elements::ZERO, 1, 0);
        while lane < 8 * B {
            field::set(&mut powers, lane, power);
            lane += 1;
            if lane.trailing_zeros() as usize >= level {
                power = public::multiply(M, power, beta);
            }
        }
        powers
    }

    /// For each position in `block`, the sum of the elements of `basis` that its bits select.
    const fn span(basis: &[u16; M], block: usize) -> Elements<M> {
        let (mut sums, mut i) = (Elements::ZERO, 0);
        while i < M {
            let selected = if i < Self::BLOCK_BITS {
                Bits256([((block >> i) as u64 & 1).wrapping_neg(); 4])
            } else {
                UPPER[i - Self::BLOCK_BITS]
            };
            let mut j = 0;
            while j < 4 * M {
                sums[j >> 2].0[j & 3] ^= selected.0[j & 3] * ((basis[i] as u64 >> (j >> 2)) & 1);
                j += 1;
            }
            i += 1;
        }
        sums
    }

    /// Evaluates a polynomial at every element. It overwrites `f`.
    pub fn evaluate<V: Vector>(&self, f: &mut Elements<M>, values: &mut [Elements<M>; B]) {
        for level in 0..Self::LEVELS {
            field::multiply::<V, M>(f, &self.twists[level]);
            Self::split::<V, false>(f, level);
        }
        Self::spread::<V>(f, values);
        for level in (0..Self::LEVELS).rev() {
            self.butterflies::<V, false>(values, level);
            Self::transpose::<V>(values, level);
        }
    }

    /// The transpose of [`evaluate`](Self::evaluate): Σ value(α)·α^i in lane i, for i below 8B. It
    /// overwrites `values`.
    pub fn power_sums<V: Vector>(&self, values: &mut [Elements<M>; B], sums: &mut Elements<M>) {
        for level in 0..Self::LEVELS {
            Self::transpose::<V>(values, level);
            self.butterflies::<V, true>(values, level);
        }
        Self::collect::<V>(values, sums);
        for level in (0..Self::LEVELS).rev() {
            Self::split::<V, true>(sums, level);
            field::multiply::<V, M>(sums, &self.twists[level]);
        }
    }

    /// Expands 2^level interleaved polynomials in powers of x² + x. Since (x² + x)^k is x^2k + x^k
    /// for k a power of two, dividing by it adds the fourth quarter of the coefficients to the
    /// third, and then the third to the second.
    fn split<V: Vector, const TRANSPOSED: bool>(f: &mut Elements<M>, level: usize) {
        vectorized!(V, {
            for step in level..Self::LEVELS - 1 {
                let s = if TRANSPOSED { step } else { Self::LEVELS - 2 + level - step };
                let (odd, high) = (V::load(&UPPER[s]), V::load(&UPPER[s + 1]));
                let (second, third) = (odd & !high, high & !odd);
                for block in f.iter_mut() {
                    let mut x = V::load(block);
                    if TRANSPOSED {
                        x = x ^ (x & second).down(s).up(s + 1);
                        x = x ^ (x & third).up(s);
                    } else {
                        x = x ^ (x.down(s) & third);
                        x = x ^ (x & third).down(s + 1).up(s);
                    }
                    *block = x.bits();
                }
            }
        })
    }

    /// The bit of the block number that `level` pairs blocks by.
    #[inline(always)]
    fn block_bit(level: usize) -> usize {
        if level < Self::BLOCK_BITS { level } else { level - Self::BLOCK_BITS }
    }

    /// Copies each constant that the splitting left to the 32 positions where it is needed.
    fn spread<V: Vector>(f: &Elements<M>, values: &mut [Elements<M>; B]) {
        vectorized!(V, {
            for i in 0..M {
                let x = V::load(&f[i]);
                values[0][i] = if Self::LEVELS < 8 { x.transpose(x, 7).0 } else { x }.bits();
            }
            let mut filled = 0;
            for s in DEEP..Self::LEVELS {
                let bit = Self::block_bit(s);
                for pair in 0..B >> 1 {
                    if lower_index(pair, bit) & !filled == 0 {
                        let (a, b) = pair_mut(values, pair, bit);
                        for i in 0..M {
                            let (x, y) = V::load(&a[i]).transpose(V::load(&a[i]), s);
                            (a[i], b[i]) = (x.bits(), y.bits());
                        }
                    }
                }
                filled |= 1 << bit;
            }
        })
    }

    /// The transpose of [`spread`](Self::spread).
    fn collect<V: Vector>(values: &mut [Elements<M>; B], sums: &mut Elements<M>) {
        vectorized!(V, {
            let mut emptied = 0;
            for s in (DEEP..Self::LEVELS).rev() {
                let bit = Self::block_bit(s);
                emptied |= 1 << bit;
                for pair in 0..B >> 1 {
                    if lower_index(pair, bit) & emptied == 0 {
                        let (a, b) = pair_mut(values, pair, bit);
                        for i in 0..M {
                            let (x, y) = V::load(&a[i]).transpose(V::load(&b[i]), s);
                            a[i] = (x ^ y).bits();
                        }
                    }
                }
            }
            for i in 0..M {
                let x = V::load(&values[0][i]);
                sums[i] = if Self::LEVELS < 8 { x ^ x.down(7) } else { x }.bits();
            }
        })
    }

    /// (f₀, f₁) ← (f₀ + u·f₁, f₀ + (u + 1)·f₁)
    fn butterflies<V: Vector, const TRANSPOSED: bool>(
        &self,
        values: &mut [Elements<M>; B],
        level: usize,
    ) {
        vectorized!(V, {
            let bit = Self::block_bit(level);
            for pair in 0..B >> 1 {
                let u = if level < Self::BLOCK_BITS {
                    &self.points[(B >> (level + 1)) + (pair >> level)]
                } else {
                    &self.deep_points[bit]
                };
                let (a, b) = pair_mut(values, pair, bit);
                if TRANSPOSED {
                    for i in 0..M {
                        a[i] = (V::load(&a[i]) ^ V::load(&b[i])).bits();
                    }
                    let product = field::product::<V, M>(u, a);
                    for i in 0..M {
                        b[i] = (V::load(&b[i]) ^ product[i]).bits();
                    }
                } else {
                    let product = field::product::<V, M>(u, b);
                    for i in 0..M {
                        let sum = V::load(&a[i]) ^ product[i];
                        (a[i], b[i]) = (sum.bits(), (V::load(&b[i]) ^ sum).bits());
                    }
                }
            }
        })
    }

    /// For a deep level, swaps its bit of the lane with the block number's bit that it borrows.
    fn transpose<V: Vector>(values: &mut [Elements<M>; B], level: usize) {
        let Some(bit @ 0..DEEP) = level.checked_sub(Self::BLOCK_BITS) else { return };
        vectorized!(V, {
            for pair in 0..B >> 1 {
                let (a, b) = pair_mut(values, pair, bit);
                for i in 0..M {
                    let (x, y) = V::load(&a[i]).transpose(V::load(&b[i]), bit);
                    (a[i], b[i]) = (x.bits(), y.bits());
                }
            }
        })
    }
}

/// The `pair`-th two items whose indices differ only in `bit`.
#[inline(always)]
fn pair_mut<T>(items: &mut [T], pair: usize, bit: usize) -> (&mut T, &mut T) {
    let low = lower_index(pair, bit);
    let (before, after) = items.split_at_mut(low + (1 << bit));
    (&mut before[low], &mut after[0])
}
