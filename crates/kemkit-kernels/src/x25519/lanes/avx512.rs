//! X25519 on AVX-512 IFMA, in radix 2⁵¹. A single ladder has four lanes, and the rest have up to eight.

use core::arch::x86_64::*;

use super::avx2::{Ymm, intrinsics};
use super::blind::Blind;
use super::inversion::Quotient;
use super::kernels::Kernels;
use super::ladder::Operands;
use super::radix51::Radix51;
use super::table::Table;
use super::vector::{Multiply52, Vector};
use crate::simd::avx512::{load, opaque, store};

pub(super) const KERNELS: Kernels = Kernels { lanes: Zmm::LANES, ladders, ladder, comb };

/// A Zen 4 takes half as long over a vector of half the width.
#[target_feature(enable = "avx512ifma,avx512vl")]
fn ladders(products: &[Operands<'_>], blind: &Blind, out: &mut [Quotient]) {
    // A compiler that knows the count reads the operands with masked gathers, which the checks forbid.
    let operands = core::hint::black_box(products);
    if products.len() <= Ymm::LANES {
        super::ladder::side_by_side::<Radix51<Ymm>>(operands, blind, out);
    } else {
        super::ladder::side_by_side::<Radix51<Zmm>>(operands, blind, out);
    }
}

#[target_feature(enable = "avx512ifma,avx512vl")]
fn ladder(operands: Operands<'_>, blind: &Blind) -> Quotient {
    super::ladder::single::<Radix51<Ymm>>(operands, blind)
}

#[target_feature(enable = "avx512ifma")]
fn comb(scalar: &[u8; 32], table: &Table, blind: &Blind) -> Quotient {
    super::comb::multiply::<Radix51<Zmm>>(scalar, table, blind)
}

/// A 512-bit vector. Only kernels that have IFMA may name this type.
#[derive(Clone, Copy)]
struct Zmm(__m512i);

impl Vector for Zmm {
    const LANES: usize = 8;
    type Mask = __m512i;

    intrinsics! {
        fn splat(value: u64) -> Self { Self(_mm512_set1_epi64(value as i64)) }
        fn load(words: &[u64]) -> Self { Self(load(words)) }
        fn store(self, words: &mut [u64]) { store(words, self.0) }
        fn add(self, other: Self) -> Self { Self(_mm512_add_epi64(self.0, other.0)) }
        fn sub(self, other: Self) -> Self { Self(_mm512_sub_epi64(self.0, other.0)) }
        fn low_bits(self, count: u32) -> Self {
            Self(_mm512_and_si512(self.0, Self::splat((1 << count) - 1).0))
        }
        fn shift_left(self, count: u32) -> Self {
            Self(_mm512_sll_epi64(self.0, _mm_cvtsi32_si128(count as i32)))
        }
        fn shift_right(self, count: u32) -> Self {
            Self(_mm512_srl_epi64(self.0, _mm_cvtsi32_si128(count as i32)))
        }
        fn exchange_lanes(self, distance: usize) -> Self {
            let order = _mm512_xor_si512(load(&[0u64, 1, 2, 3, 4, 5, 6, 7]), _mm512_set1_epi64(distance as i64));
            Self(_mm512_permutexvar_epi64(order, self.0))
        }
        fn pin(self) -> Self { Self(opaque(self.0)) }
        fn mask_of_bit(self, bit: u32) -> __m512i {
            opaque(_mm512_srai_epi64::<63>(self.shift_left(63 - bit).0))
        }
        fn masks_differ(a: __m512i, b: __m512i) -> __m512i { _mm512_xor_si512(a, b) }
        // A mask register would let the compiler use masked loads, which need not touch the cache for
        // the lanes that they skip. So the mask is a vector.
        fn select(mask: __m512i, if_set: Self, if_clear: Self) -> Self {
            Self(_mm512_ternarylogic_epi64::<0xca>(mask, if_set.0, if_clear.0))
        }
    }
}

impl Multiply52 for Zmm {
    intrinsics! {
        fn add_low_product(self, a: Self, b: Self) -> Self { Self(_mm512_madd52lo_epu64(self.0, a.0, b.0)) }
        fn add_high_product(self, a: Self, b: Self) -> Self { Self(_mm512_madd52hi_epu64(self.0, a.0, b.0)) }
    }
}

/// Only `Radix51` calls these, and only the kernels above use that with a real vector.
impl Multiply52 for Ymm {
    intrinsics! {
        fn add_low_product(self, a: Self, b: Self) -> Self { Self(_mm256_madd52lo_epu64(self.0, a.0, b.0)) }
        fn add_high_product(self, a: Self, b: Self) -> Self { Self(_mm256_madd52hi_epu64(self.0, a.0, b.0)) }
    }
}
