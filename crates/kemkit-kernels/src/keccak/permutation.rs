//! Keccak-f\[1600\] (FIPS 202, section 3), written once for words of any number of lanes.

use super::state::State;

/// A 64-bit word of one state, or the same word of several states side by side.
pub(super) trait Word: Copy {
    fn xor(self, other: Self) -> Self;

    /// `self ^ constant`, in every lane.
    fn xor_constant(self, constant: u64) -> Self;

    /// Rotates left by `LEFT`, from 1 to 63. `RIGHT` is `64 - LEFT`, which generic code cannot
    /// compute.
    fn rotate<const LEFT: i32, const RIGHT: i32>(self) -> Self;

    /// `self ^ (!b & c)`
    fn chi(self, b: Self, c: Self) -> Self;

    #[inline(always)]
    fn xor3(self, b: Self, c: Self) -> Self {
        self.xor(b).xor(c)
    }

    /// `self ^ other.rotate_left(1)`
    #[inline(always)]
    fn xor_rotated(self, other: Self) -> Self {
        self.xor(other.rotate::<1, 63>())
    }

    /// `(self ^ other).rotate_left(LEFT)`
    #[inline(always)]
    fn rotate_xor<const LEFT: i32, const RIGHT: i32>(self, other: Self) -> Self {
        self.xor(other).rotate::<LEFT, RIGHT>()
    }
}

impl Word for u64 {
    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        self ^ other
    }

    #[inline(always)]
    fn xor_constant(self, constant: u64) -> Self {
        self ^ constant
    }

    #[inline(always)]
    fn rotate<const LEFT: i32, const RIGHT: i32>(self) -> Self {
        self.rotate_left(LEFT as u32)
    }

    #[inline(always)]
    fn chi(self, b: Self, c: Self) -> Self {
        self ^ (!b & c)
    }
}

/// ι's constants, from the shift register of algorithm 5.
pub(super) static ROUND_CONSTANTS: [u64; 24] = {
    let mut constants = [0; 24];
    let mut register = 1u8;
    let mut round = 0;
    while round < 24 {
        let mut j = 0;
        while j < 7 {
            constants[round] |= (register as u64 & 1) << ((1 << j) - 1);
            register = (register << 1) ^ ((register >> 7) * 0x71);
            j += 1;
        }
        round += 1;
    }
    constants
};

/// Where a state's 25 words are kept. Word (x, y) has the index x + 5y.
pub(super) trait Words<W> {
    fn get(&self, index: usize) -> W;

    /// A round sets every word, in order.
    fn set(&mut self, index: usize, word: W);

    /// The XOR of each column.
    fn parities(&self) -> [W; 5];
}

impl<W: Word> Words<W> for [W; 25] {
    #[inline(always)]
    fn get(&self, index: usize) -> W {
        self[index]
    }

    #[inline(always)]
    fn set(&mut self, index: usize, word: W) {
        self[index] = word;
    }

    #[inline(always)]
    fn parities(&self) -> [W; 5] {
        let a = self;
        macro_rules! parities {
            ($($x:literal)+) => { [$(a[$x].xor3(a[$x + 5], a[$x + 10]).xor3(a[$x + 15], a[$x + 20])),+] };
        }
        parities!(0 1 2 3 4)
    }
}

/// One round, from `a` into `out`.
#[inline(always)]
pub(super) fn round<W: Word, S: Words<W>>(a: &S, out: &mut S, constant: u64) {
    let c = a.parities();
    let d = [
        c[4].xor_rotated(c[1]),
        c[0].xor_rotated(c[2]),
        c[1].xor_rotated(c[3]),
        c[2].xor_rotated(c[4]),
        c[3].xor_rotated(c[0]),
    ];

    macro_rules! theta_rho {
        ($x:literal, $y:literal, 0) => {
            a.get($x + 5 * $y).xor(d[$x])
        };
        ($x:literal, $y:literal, $rho:literal) => {
            a.get($x + 5 * $y).rotate_xor::<$rho, { 64 - $rho }>(d[$x])
        };
    }
    // Row y of the output: θ and ρ on the five words that π brings to it, then χ, and ι in the first.
    macro_rules! row {
        ($y:literal: $(($from_x:literal, $from_y:literal) << $rho:tt),+) => {
            let b = [$(theta_rho!($from_x, $from_y, $rho)),+];
            let first = b[0].chi(b[1], b[2]);
            out.set(5 * $y, if $y == 0 { first.xor_constant(constant) } else { first });
            out.set(5 * $y + 1, b[1].chi(b[2], b[3]));
            out.set(5 * $y + 2, b[2].chi(b[3], b[4]));
            out.set(5 * $y + 3, b[3].chi(b[4], b[0]));
            out.set(5 * $y + 4, b[4].chi(b[0], b[1]));
        };
    }
    row!(0: (0, 0) << 0, (1, 1) << 44, (2, 2) << 43, (3, 3) << 21, (4, 4) << 14);
    row!(1: (3, 0) << 28, (4, 1) << 20, (0, 2) << 3, (1, 3) << 45, (2, 4) << 61);
    row!(2: (1, 0) << 1, (2, 1) << 6, (3, 2) << 25, (4, 3) << 8, (0, 4) << 18);
    row!(3: (4, 0) << 27, (0, 1) << 36, (1, 2) << 10, (2, 3) << 15, (3, 4) << 56);
    row!(4: (2, 0) << 62, (3, 1) << 55, (4, 2) << 39, (0, 3) << 41, (1, 4) << 2);
}

/// All 24 rounds.
#[inline(always)]
pub(super) fn permute_words<W: Word>(words: &mut [W; 25]) {
    let mut other = *words;
    for &[even, odd] in ROUND_CONSTANTS.as_chunks().0 {
        round(words, &mut other, even);
        round(&other, words, odd);
    }
}

/// Permutes one state in general-purpose registers.
#[inline(always)]
pub(super) fn permute_scalar(state: &mut State) {
    let bytes = state.0.as_chunks_mut().0;
    let mut words = core::array::from_fn(|i| u64::from_le_bytes(bytes[i]));
    permute_words(&mut words);
    for (bytes, word) in bytes.iter_mut().zip(words) {
        *bytes = word.to_le_bytes();
    }
}
