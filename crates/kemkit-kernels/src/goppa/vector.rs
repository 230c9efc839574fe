//! The operations on 256 bits that a back end supplies, and their definition on plain words.

use core::ops::{BitAnd, BitOr, BitXor, Not};

use super::bits::{Bits256, UPPER, words};
use crate::ct::{Zeroed, hide};

/// A [`Bits256`] in a back end's registers. Shift counts and lane numbers are always public.
pub(super) trait Vector:
    Zeroed + BitXor<Output = Self> + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
    /// Whether a vector takes a single register.
    const IS_ONE_REGISTER: bool;

    /// Runs `body` in a function of its own that may use the back end's instructions.
    ///
    /// The closure, and all that it calls with vectors, must be `#[inline(always)]` to get them.
    fn run<R>(body: impl FnOnce() -> R) -> R;

    fn load(block: &Bits256) -> Self;
    fn read(bytes: &[u8; 32]) -> Self;
    fn bits(self) -> Bits256;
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

    /// Moves lane i + 2^s to lane i, for each i without bit s. The other lanes get unspecified
    /// bits.
    #[inline(always)]
    fn down(self, s: usize) -> Self {
        match s {
            6 => self.rotate(1),
            7 => self.rotate(2),
            _ => self.right(1 << s),
        }
    }

    /// Moves lane i to lane i + 2^s, for each i without bit s. The other lanes get unspecified
    /// bits, which are zero if the input's lanes with bit s were zero.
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
    fn down_one(self) -> Self {
        self.right(1) | (self.rotate(1).left(63) & Self::load(&Bits256([!0, !0, !0, 0])))
    }

    /// One lane of `block`, in every lane.
    #[inline(always)]
    fn broadcast(block: &Bits256, lane: usize) -> Self {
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

impl Vector for Bits256 {
    const IS_ONE_REGISTER: bool = false;

    #[inline(never)]
    fn run<R>(body: impl FnOnce() -> R) -> R {
        body()
    }

    #[inline(always)]
    fn load(block: &Bits256) -> Self {
        *block
    }

    #[inline(always)]
    fn read(bytes: &[u8; 32]) -> Self {
        let words = bytes.as_chunks().0;
        words!(|i| u64::from_le_bytes(words[i]))
    }

    #[inline(always)]
    fn bits(self) -> Bits256 {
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
