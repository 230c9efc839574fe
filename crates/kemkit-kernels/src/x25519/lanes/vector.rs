//! The operations on 64-bit lanes that the field's arithmetic is written in.
//!
//! Besides the CPU's vectors, the tests implement them for intervals, and so prove the bounds.

/// The most lanes that a vector has.
pub(super) const MAX_LANES: usize = 8;

/// Unsigned 64-bit lanes. The arithmetic never relies on a sum, a difference or a shift wrapping around.
pub(super) trait Vector: Copy {
    const LANES: usize;
    /// A secret truth value for each lane.
    type Mask: Copy;

    /// A constant in every lane.
    fn splat(value: u64) -> Self;
    /// Reads the start of `words`.
    fn load(words: &[u64]) -> Self;
    /// Overwrites the start of `words`.
    fn store(self, words: &mut [u64]);

    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn low_bits(self, count: u32) -> Self;
    fn shift_left(self, count: u32) -> Self;
    fn shift_right(self, count: u32) -> Self;
    /// Gives lane i the value of lane i xor `distance`.
    fn exchange_lanes(self, distance: usize) -> Self;

    /// Has the value computed by this point of the program, and held in a register.
    fn pin(self) -> Self;
    /// True in each lane that has the bit set. The optimizer cannot see that it has only two values.
    fn mask_of_bit(self, bit: u32) -> Self::Mask;
    fn masks_differ(a: Self::Mask, b: Self::Mask) -> Self::Mask;
    /// Takes each lane from `if_set` or from `if_clear`. Both are read whole, whatever the mask.
    fn select(mask: Self::Mask, if_set: Self, if_clear: Self) -> Self;

    /// `19 · self`, for lanes that may be too wide for the multiplier.
    #[inline(always)]
    fn times_19(self) -> Self {
        self.add(self.add(self).pin()).add(self.shift_left(4).pin())
    }
}

/// A vector of two lanes.
pub(super) trait TwoLanes: Vector {
    /// The first lanes of both vectors, and then their second lanes.
    fn transpose(self, other: Self) -> [Self; 2];
}

/// A vector of four lanes, which can be rearranged.
pub(super) trait FourLanes: Vector {
    /// Lane i of the result is the lane that bits 2i and 2i + 1 of `ORDER` name. See [`order`].
    fn shuffle<const ORDER: i32>(self) -> Self;
    /// Replaces each lane i by that of `other`, if `lanes[i]` is true.
    fn blend(self, other: Self, lanes: [bool; 4]) -> Self;
}

/// The argument of [`FourLanes::shuffle`] that gives these lanes.
pub(super) const fn order([a, b, c, d]: [i32; 4]) -> i32 {
    a | b << 2 | c << 4 | d << 6
}

/// The multiplier of AVX2 and of WebAssembly.
pub(super) trait Multiply32: Vector {
    /// The product of lanes that are below 2³².
    fn mul(self, other: Self) -> Self;
    /// Hides where `value` is, so that each use after a [`pin`](Vector::pin) reads it from memory.
    fn in_memory<T>(value: &T) -> &T;
    /// Runs `work` in a function of its own, which has the vector's CPU features.
    fn out_of_line<T>(work: impl FnOnce() -> T) -> T;
}

/// IFMA's multiplier, for factors below 2⁵².
pub(super) trait Multiply52: Vector {
    /// Adds the low 52 bits of `a · b`.
    fn add_low_product(self, a: Self, b: Self) -> Self;
    /// Adds the high 52 bits of `a · b`.
    fn add_high_product(self, a: Self, b: Self) -> Self;

    /// Adds all of `a · b`, which must be below 2⁵².
    #[inline(always)]
    fn add_small_product(self, a: Self, b: Self) -> Self {
        self.add_low_product(a, b)
    }

    /// Runs one operation on whole elements. Six fit in the registers, so the formulas are best compiled whole.
    #[inline(always)]
    fn operation<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
}
