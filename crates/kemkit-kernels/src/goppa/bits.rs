//! Blocks of 256 bits as they are held in memory, and small helpers on bits.

use core::ops::{BitAnd, BitOr, BitXor, Not};

use crate::ct::{Mask, Zeroed, hide};

/// One block: a bit for each of 256 lanes. Lane i is bit i mod 64 of word ⌊i/64⌋.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct Bits256(pub [u64; 4]);

impl Zeroed for Bits256 {
    const ZERO: Self = Self([0; 4]);
}

/// `UPPER[s]` has the lanes whose index has bit s set.
pub(super) const UPPER: [Bits256; 8] = {
    let mut blocks = [Bits256::ZERO; 8];
    let mut i = 0;
    while i < 8 * 256 {
        let (s, lane) = (i >> 8, i & 255);
        blocks[s].set(lane, (lane >> s) as u64);
        i += 1;
    }
    blocks
};

impl Bits256 {
    pub const ONES: Self = Self([!0; 4]);

    /// The lanes below `count`.
    pub fn below(count: usize) -> Self {
        Self(
            [0, 64, 128, 192]
                .map(|first| ((1u128 << count.saturating_sub(first).min(64)) - 1) as u64),
        )
    }

    /// Block number `block` of the string whose bit i is bit `s` of i.
    #[inline(always)]
    pub fn index_bit(block: usize, s: usize) -> Self {
        if s < 8 { UPPER[s] } else { Self([((block >> (s - 8)) as u64 & 1).wrapping_neg(); 4]) }
    }

    /// The bit in `lane`.
    #[inline(always)]
    pub const fn get(&self, lane: usize) -> u64 {
        (self.0[lane >> 6] >> (lane & 63)) & 1
    }

    /// Puts the lowest bit of `bit` in `lane`, which was zero.
    #[inline(always)]
    pub const fn set(&mut self, lane: usize, bit: u64) {
        self.0[lane >> 6] |= (bit & 1) << (lane & 63);
    }

    #[inline(always)]
    pub fn write(&self, bytes: &mut [u8; 32]) {
        for (bytes, word) in bytes.as_chunks_mut().0.iter_mut().zip(self.0) {
            *bytes = word.to_le_bytes();
        }
    }
}

/// The block whose word `$i` is `$word`.
macro_rules! words {
    (|$i:ident| $word:expr) => {
        words!(|$i| $word, 0 1 2 3)
    };
    (|$i:ident| $word:expr, $($index:literal)+) => {
        Bits256([$({
            let $i: usize = $index;
            $word
        }),+])
    };
}
pub(super) use words;

macro_rules! operators {
    ($($trait:ident::$method:ident),+) => {$(
        impl $trait for Bits256 {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                words!(|i| self.0[i].$method(other.0[i]))
            }
        }
    )+};
}
operators!(BitXor::bitxor, BitAnd::bitand, BitOr::bitor);

impl Not for Bits256 {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::ONES
    }
}

/// All ones if `word` is not zero, and otherwise zero.
#[inline(always)]
pub(super) fn nonzero(mut word: u64) -> u64 {
    word |= word.wrapping_neg();
    hide(&mut word);
    word = (word as i64 >> 63) as u64;
    hide(&mut word);
    word
}

pub(super) fn is_zero(word: u64) -> Mask {
    Mask::equal(&word.to_ne_bytes(), &[0; 8])
}

/// The lower index of the `pair`-th two indices that differ only in `bit`.
#[inline(always)]
pub(super) const fn lower_index(pair: usize, bit: usize) -> usize {
    pair + (pair >> bit << bit)
}
