//! X25519 on AVX2: four lanes, in radix 2^25.5.

use core::arch::x86_64::*;

use super::blind::Blind;
use super::inversion::Quotient;
use super::kernels::Kernels;
use super::ladder::Operands;
use super::radix25::Radix25;
use super::table::Table;
use super::vector::{FourLanes, Multiply32, Vector};
use crate::simd::avx2::{load, opaque, store};

pub(super) const KERNELS: Kernels = Kernels { lanes: Ymm::LANES, ladders, ladder, comb };

#[target_feature(enable = "avx2")]
fn ladders(products: &[Operands<'_>], blind: &Blind, out: &mut [Quotient]) {
    super::ladder::side_by_side::<Radix25<Ymm>>(products, blind, out);
}

#[target_feature(enable = "avx2")]
fn ladder(operands: Operands<'_>, blind: &Blind) -> Quotient {
    super::ladder::single::<Radix25<Ymm>>(operands, blind)
}

#[target_feature(enable = "avx2")]
fn comb(scalar: &[u8; 32], table: &Table, blind: &Blind) -> Quotient {
    super::comb::multiply::<Radix25<Ymm>>(scalar, table, blind)
}

/// A 256-bit vector. Only kernels that have AVX2 may name this type.
#[derive(Clone, Copy)]
pub(super) struct Ymm(pub __m256i);

/// Defines the methods of a vector type, each as an expression in intrinsics.
macro_rules! intrinsics {
    ($(fn $name:ident$(<const $constant:ident: i32>)?($($parameter:tt)*) $(-> $result:ty)? $body:block)+) => {$(
        #[inline(always)]
        fn $name$(<const $constant: i32>)?($($parameter)*) $(-> $result)? {
            // SAFETY: the type is named only by kernels that enable the features of its methods.
            unsafe { $body }
        }
    )+};
}
pub(super) use intrinsics;

impl Vector for Ymm {
    const LANES: usize = 4;
    type Mask = __m256i;

    intrinsics! {
        fn splat(value: u64) -> Self { Self(_mm256_set1_epi64x(value as i64)) }
        fn load(words: &[u64]) -> Self { Self(load::<_, 4>(&words.as_chunks().0[0])) }
        fn store(self, words: &mut [u64]) { store::<_, 4>(&mut words.as_chunks_mut().0[0], self.0) }
        fn add(self, other: Self) -> Self { Self(_mm256_add_epi64(self.0, other.0)) }
        fn sub(self, other: Self) -> Self { Self(_mm256_sub_epi64(self.0, other.0)) }
        fn low_bits(self, count: u32) -> Self {
            Self(_mm256_and_si256(self.0, Self::splat((1 << count) - 1).0))
        }
        fn shift_left(self, count: u32) -> Self {
            Self(_mm256_sll_epi64(self.0, _mm_cvtsi32_si128(count as i32)))
        }
        fn shift_right(self, count: u32) -> Self {
            Self(_mm256_srl_epi64(self.0, _mm_cvtsi32_si128(count as i32)))
        }
        fn exchange_lanes(self, distance: usize) -> Self {
            let halves = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
            let order = _mm256_xor_si256(halves, _mm256_set1_epi32(2 * distance as i32));
            Self(_mm256_permutevar8x32_epi32(self.0, order))
        }
        fn pin(self) -> Self { Self(pin(self.0)) }
        fn mask_of_bit(self, bit: u32) -> __m256i {
            opaque(_mm256_cmpgt_epi64(_mm256_setzero_si256(), self.shift_left(63 - bit).0))
        }
        fn masks_differ(a: __m256i, b: __m256i) -> __m256i { _mm256_xor_si256(a, b) }
        // In a build for a CPU with AVX-512, the compiler would merge this and a load into a masked load,
        // which need not touch the cache for the lanes that it skips. So both go through registers.
        fn select(mask: __m256i, if_set: Self, if_clear: Self) -> Self {
            Self(_mm256_blendv_epi8(opaque(if_clear.0), opaque(if_set.0), mask))
        }
    }
}

impl FourLanes for Ymm {
    intrinsics! {
        fn shuffle<const ORDER: i32>(self) -> Self { Self(_mm256_permute4x64_epi64::<ORDER>(self.0)) }
        fn blend(self, other: Self, lanes: [bool; 4]) -> Self {
            let [a, b, c, d] = lanes;
            let mask = _mm256_setr_epi64x(-i64::from(a), -i64::from(b), -i64::from(c), -i64::from(d));
            Self(_mm256_blendv_epi8(self.0, other.0, mask))
        }
    }
}

impl Multiply32 for Ymm {
    intrinsics! {
        fn mul(self, other: Self) -> Self { Self(_mm256_mul_epu32(self.0, other.0)) }
    }

    #[inline(always)]
    fn in_memory<T>(value: &T) -> &T {
        let mut address = core::ptr::from_ref(value);
        // SAFETY: the assembly is a comment, so the address is still that of `value`.
        unsafe {
            core::arch::asm!("/* {0} */", inout(reg) address, options(nostack, preserves_flags));
            &*address
        }
    }

    #[inline(always)]
    fn out_of_line<T>(work: impl FnOnce() -> T) -> T {
        #[inline(never)]
        #[target_feature(enable = "avx2")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // The compiler honours `inline(never)` only where the caller has the same features.
        #[inline]
        #[target_feature(enable = "avx2")]
        fn call<T>(work: impl FnOnce() -> T) -> T {
            with_avx2(work)
        }
        // SAFETY: the type is named only by kernels that have AVX2.
        unsafe { call(work) }
    }
}

/// Without this, the compiler computes a product's hundred terms first, and spills most of them.
#[inline]
#[target_feature(enable = "avx2")]
fn pin(mut vector: __m256i) -> __m256i {
    // SAFETY: the assembly is a comment.
    unsafe {
        core::arch::asm!("/* {0} */", inout(ymm_reg) vector, options(nostack, preserves_flags));
    }
    vector
}
