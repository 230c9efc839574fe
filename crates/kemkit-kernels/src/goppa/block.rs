//! 256 bits side by side: [`Block`] in memory, and a back end's [`Vector`] in registers.

use core::ops::{BitAnd, BitOr, BitXor, Not};

use crate::ct::{Zeroed, hide};

/// 256 lanes of one bit. Lane i is bit i mod 64 of word ⌊i/64⌋. It is the portable [`Vector`] too.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct Block(pub [u64; 4]);

impl Zeroed for Block {
    const ZERO: Self = Self([0; 4]);
}

/// `UPPER[s]` has the lanes whose index has bit s set.
pub(super) const UPPER: [Block; 8] = {
    let mut blocks = [Block::ZERO; 8];
    let mut i = 0;
    while i < 8 * 256 {
        let (s, lane) = (i >> 8, i & 255);
        blocks[s].set(lane, (lane >> s) as u64);
        i += 1;
    }
    blocks
};

impl Block {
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

/// All ones if `word` is not zero, and otherwise zero.
#[inline(always)]
pub(super) fn nonzero(mut word: u64) -> u64 {
    word |= word.wrapping_neg();
    hide(&mut word);
    word = (word as i64 >> 63) as u64;
    hide(&mut word);
    word
}

/// A [`Block`] in a back end's registers. Shift counts and lane numbers are always public.
pub(super) trait Vector:
    Zeroed + BitXor<Output = Self> + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
    /// Whether a vector takes a single register.
    const IS_ONE_REGISTER: bool;

    /// Runs `body` in a function of its own that may use the back end's instructions.
    ///
    /// The closure, and all that it calls with vectors, must be `#[inline(always)]` to get them.
    fn run<R>(body: impl FnOnce() -> R) -> R;

    fn load(block: &Block) -> Self;
    fn read(bytes: &[u8; 32]) -> Self;
    fn block(self) -> Block;
    fn splat(word: u64) -> Self;

    /// Shifts each word left.
    fn left(self, count: usize) -> Self;
    /// Shifts each word right.
    fn right(self, count: usize) -> Self;
    /// Word i takes the value of word i + `count` mod 4, for a count of 1, 2 or 3.
    fn rotate(self, count: usize) -> Self;
    /// Adds word by word, modulo 2⁶⁴.
    fn add(self, other: Self) -> Self;
    /// Fills a vector of four equal words with their top bit. The optimizer cannot tell that the
    /// result has only two values, and so cannot branch on it.
    fn sign(self) -> Self;

    /// Moves lane i + 2^s to lane i, for each i without bit s. The other lanes get junk.
    #[inline(always)]
    fn down(self, s: usize) -> Self {
        match s {
            6 => self.rotate(1),
            7 => self.rotate(2),
            _ => self.right(1 << s),
        }
    }

    /// Moves lane i to lane i + 2^s, for each i without bit s. The other lanes get junk, which is
    /// zero if they were.
    #[inline(always)]
    fn up(self, s: usize) -> Self {
        match s {
            6 => self.rotate(3),
            7 => self.rotate(2),
            _ => self.left(1 << s),
        }
    }

    /// Moves every lane down by one. The last becomes zero.
    #[inline(always)]
    fn advance(self) -> Self {
        self.right(1) | (self.rotate(1).left(63) & Self::load(&Block([!0, !0, !0, 0])))
    }

    /// One lane of `block`, in every lane.
    #[inline(always)]
    fn broadcast(block: &Block, lane: usize) -> Self {
        Self::splat(block.0[lane >> 6]).left(63 - (lane & 63)).sign()
    }

    /// Takes `other` in the lanes of `mask`.
    #[inline(always)]
    fn replace(self, mask: Self, other: Self) -> Self {
        self ^ (mask & (self ^ other))
    }

    /// Transposes a pair: the choice between the two vectors trades places with bit s of the lane.
    #[inline(always)]
    fn transpose(self, other: Self, s: usize) -> (Self, Self) {
        let difference = (self.down(s) ^ other) & !Self::load(&UPPER[s]);
        (self ^ difference.up(s), other ^ difference)
    }
}

/// The block whose word `$i` is `$word`.
macro_rules! words {
    (|$i:ident| $word:expr) => {
        words!(|$i| $word, 0 1 2 3)
    };
    (|$i:ident| $word:expr, $($index:literal)+) => {
        Block([$({
            let $i: usize = $index;
            $word
        }),+])
    };
}

macro_rules! operators {
    ($($trait:ident::$method:ident),+) => {$(
        impl $trait for Block {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                words!(|i| self.0[i].$method(other.0[i]))
            }
        }
    )+};
}
operators!(BitXor::bitxor, BitAnd::bitand, BitOr::bitor);

impl Not for Block {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::ONES
    }
}

impl Vector for Block {
    const IS_ONE_REGISTER: bool = false;

    #[inline(never)]
    fn run<R>(body: impl FnOnce() -> R) -> R {
        body()
    }

    #[inline(always)]
    fn load(block: &Block) -> Self {
        *block
    }

    #[inline(always)]
    fn read(bytes: &[u8; 32]) -> Self {
        let words = bytes.as_chunks().0;
        words!(|i| u64::from_le_bytes(words[i]))
    }

    #[inline(always)]
    fn block(self) -> Block {
        self
    }

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self([word; 4])
    }

    #[inline(always)]
    fn left(self, count: usize) -> Self {
        words!(|i| self.0[i] << count)
    }

    #[inline(always)]
    fn right(self, count: usize) -> Self {
        words!(|i| self.0[i] >> count)
    }

    #[inline(always)]
    fn rotate(self, count: usize) -> Self {
        words!(|i| self.0[(i + count) & 3])
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        words!(|i| self.0[i].wrapping_add(other.0[i]))
    }

    #[inline(always)]
    fn sign(self) -> Self {
        let mut mask = (self.0[0] as i64 >> 63) as u64;
        hide(&mut mask);
        Self::splat(mask)
    }
}

/// [`Vector::run`] on a block of statements.
macro_rules! vectorized {
    ($vector:ident, $body:block) => {
        $vector::run(
            #[inline(always)]
            || $body,
        )
    };
}
pub(super) use vectorized;
