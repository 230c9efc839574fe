//! The kernels in safe Rust, in loops that the compiler vectorizes for its target.

use core::ops::{BitAnd, BitOr, BitXor};

use super::divsteps::{self, Bits};
use super::kernels::Kernels;
use super::toeplitz::{self, Evaluations, Poly, Toeplitz};
use crate::ct::{Zeroed, hide};

pub(super) const KERNELS: Kernels = Kernels {
    prepare: toeplitz::prepare,
    add_products,
    recombine: toeplitz::recombine,
    pack,
    unpack,
    sort,
    invert_mod_2: divsteps::invert_mod_2::<Words>,
    invert_mod_3: divsteps::invert_mod_3::<Words>,
};

fn add_products(matrix: &Toeplitz, vector: &Poly, sums: &mut Evaluations) {
    let mut values = Evaluations::ZERO;
    toeplitz::evaluate(vector, &mut values);
    for p in 0..7 {
        let (diagonals, mut sum) = (matrix.0[p].as_flattened(), sums.0[p]);
        for (j, &value) in values.0[p].iter().enumerate() {
            let column = &diagonals[64 - j..][..64];
            for i in 0..64 {
                sum[i] = sum[i].wrapping_add(column[i].wrapping_mul(value));
            }
        }
        sums.0[p] = sum;
    }
}

/// Eight coefficients fill `width` bytes.
fn pack(width: usize, poly: &Poly, mut bytes: &mut [u8]) {
    for group in poly.as_chunks::<8>().0 {
        let mask = (1 << width) - 1;
        let bits = group.iter().rev().fold(0, |bits, c| bits << width | u128::from(c & mask));
        let now;
        (now, bytes) = bytes.split_at_mut(width.min(bytes.len()));
        now.copy_from_slice(&bits.to_le_bytes()[..now.len()]);
    }
}

fn unpack(width: usize, mut bytes: &[u8], poly: &mut Poly) {
    for group in poly.as_chunks_mut::<8>().0 {
        let (now, mut padded) = (&bytes[..width.min(bytes.len())], [0; 16]);
        padded[..now.len()].copy_from_slice(now);
        bytes = &bytes[now.len()..];
        let mut bits = u128::from_le_bytes(padded);
        for c in group {
            *c = bits as u16 & ((1 << width) - 1);
            bits >>= width;
        }
    }
}

/// Batcher's bitonic network. Element i of the sorted order is kept at 8 · (i mod 64) + i / 64, so that
/// most layers compare whole rows of eight.
fn sort(numbers: &mut [i32; 512]) {
    // The compiler would otherwise see a minimum and a maximum, and may compute those with a branch.
    let mut sign_shift = 31;
    hide(&mut sign_shift);
    let order = |a: i32, b: i32| {
        let difference = b.wrapping_sub(a);
        let is_above = (difference ^ ((a ^ b) & (difference ^ b))) >> (sign_shift & 31);
        let change = is_above & (a ^ b);
        (a ^ change, b ^ change)
    };

    let mut rows = [[0; 8]; 64];
    rows.as_flattened_mut().copy_from_slice(numbers);
    for stage in 1..=9 {
        for bit in (0..stage).rev() {
            // The first layer of a merge compares mirror images, so that no run is ever descending.
            let partner: usize = if bit + 1 == stage { (1 << stage) - 1 } else { 1 << bit };
            if bit < 6 {
                for row in (0..64).filter(|row| row >> bit & 1 == 0) {
                    let (mut low, mut high) = (rows[row], rows[(row ^ partner) & 63]);
                    for lane in 0..8 {
                        (low[lane], high[lane]) = order(low[lane], high[lane]);
                    }
                    (rows[row], rows[(row ^ partner) & 63]) = (low, high);
                }
            } else {
                for i in (0..512).filter(|i| i >> bit & 1 == 0) {
                    let j = (i ^ partner) & 511;
                    (rows[i & 63][i >> 6], rows[j & 63][j >> 6]) =
                        order(rows[i & 63][i >> 6], rows[j & 63][j >> 6]);
                }
            }
        }
    }
    for (i, number) in numbers.iter_mut().enumerate() {
        *number = rows[i & 63][i >> 6];
    }
}

#[derive(Clone, Copy)]
struct Words([u64; 4]);

impl Words {
    #[inline(always)]
    fn zip(self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        let ([a, b, c, d], [e, f, g, h]) = (self.0, other.0);
        Self([operation(a, e), operation(b, f), operation(c, g), operation(d, h)])
    }

    /// All ones if `bit` is 1, without the compiler knowing that there are only two cases.
    #[inline(always)]
    fn mask(bit: u64) -> Self {
        let mut mask = bit.wrapping_neg();
        hide(&mut mask);
        Self([mask; 4])
    }
}

macro_rules! operators {
    ($($trait:ident::$method:ident),+) => {$(
        impl $trait for Words {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, u64::$method)
            }
        }
    )+};
}
operators!(BitAnd::bitand, BitOr::bitor, BitXor::bitxor);

impl Bits for Words {
    #[inline(always)]
    fn from_words(words: [u64; 4]) -> Self {
        Self(words)
    }

    #[inline(always)]
    fn words(self) -> [u64; 4] {
        self.0
    }

    #[inline(always)]
    fn down(self) -> Self {
        let [a, b, c, d] = self.0;
        Self([b, c, d, a >> 1])
    }

    #[inline(always)]
    fn up(self) -> Self {
        let [a, b, c, d] = self.0;
        Self([d << 1, a, b, c])
    }

    #[inline(always)]
    fn first(self) -> Self {
        Self::mask(self.0[0] & 1)
    }

    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        self.zip(other, u64::wrapping_sub)
    }

    #[inline(always)]
    fn is_negative(self) -> Self {
        Self::mask(self.0[0] >> 63)
    }
}
