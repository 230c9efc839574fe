//! X25519 on WebAssembly's vectors: two lanes, in radix 2^25.5.

use core::arch::wasm32::*;

use super::kernels::Kernels;
use super::radix25::Radix25;
use super::vector::{Multiply32, TwoLanes, Vector};
use super::{comb, ladder};
use crate::ct::hide;
use crate::simd::simd128::{load, store};

pub(super) const KERNELS: Kernels = Kernels {
    lanes: v128::LANES,
    ladders: ladder::side_by_side::<Radix25<v128>>,
    ladder: ladder::single_in_pairs::<Radix25<v128>>,
    comb: comb::multiply::<Radix25<v128>>,
};

/// Defines methods that are always inlined.
macro_rules! inlined {
    ($($method:item)+) => { $(#[inline(always)] $method)+ };
}

impl Vector for v128 {
    const LANES: usize = 2;
    type Mask = Self;

    inlined! {
        fn splat(value: u64) -> Self { u64x2_splat(value) }
        fn load(words: &[u64]) -> Self { load(words) }
        fn store(self, words: &mut [u64]) { store(words, self) }
        fn add(self, other: Self) -> Self { u64x2_add(self, other) }
        fn sub(self, other: Self) -> Self { u64x2_sub(self, other) }
        fn low_bits(self, count: u32) -> Self { v128_and(self, u64x2_splat((1 << count) - 1)) }
        fn shift_left(self, count: u32) -> Self { u64x2_shl(self, count) }
        fn shift_right(self, count: u32) -> Self { u64x2_shr(self, count) }
        fn exchange_lanes(self, _: usize) -> Self { u64x2_shuffle::<1, 0>(self, self) }
        // The engine allocates the registers, so there is nothing to hold.
        fn pin(self) -> Self { self }
        fn mask_of_bit(self, bit: u32) -> Self {
            let mut mask = i64x2_neg(self.shift_right(bit).low_bits(1));
            hide(&mut mask);
            mask
        }
        fn masks_differ(a: Self, b: Self) -> Self { v128_xor(a, b) }
        fn select(mask: Self, if_set: Self, if_clear: Self) -> Self {
            v128_bitselect(if_set, if_clear, mask)
        }
    }
}

impl TwoLanes for v128 {
    #[inline(always)]
    fn transpose(self, other: Self) -> [Self; 2] {
        [u64x2_shuffle::<0, 2>(self, other), u64x2_shuffle::<1, 3>(self, other)]
    }
}

impl Multiply32 for v128 {
    /// A product of whole lanes would take three multiplications on x86, and leave the vector unit on Arm.
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let narrow = |lanes| u32x4_shuffle::<0, 2, 0, 2>(lanes, lanes);
        u64x2_extmul_low_u32x4(narrow(self), narrow(other))
    }

    #[inline(always)]
    fn in_memory<T>(value: &T) -> &T {
        value
    }

    #[inline(never)]
    fn out_of_line<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
}
