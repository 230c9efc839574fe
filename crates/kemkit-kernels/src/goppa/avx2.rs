//! A block in one AVX2 register.

use core::arch::x86_64::*;
use core::mem::transmute;
use core::ops::{BitAnd, BitOr, BitXor, Not};

use super::bits::Bits256;
use super::kernels::Kernels;
use super::vector::Vector;
use crate::ct::Zeroed;
use crate::simd::avx2::opaque;

pub(super) const KERNELS: Kernels = Kernels::over::<Ymm>();

/// Only [`KERNELS`] uses this type, and it is called only on a CPU with AVX2, BMI and `popcnt`. So
/// the methods may use those instructions.
#[derive(Clone, Copy)]
struct Ymm(__m256i);

impl Zeroed for Ymm {
    // SAFETY: both types are 32 bytes of which any bits are a value.
    const ZERO: Self = Self(unsafe { transmute::<Bits256, __m256i>(Bits256::ZERO) });
}

macro_rules! operators {
    ($($trait:ident::$method:ident = $intrinsic:ident),+) => {$(
        impl $trait for Ymm {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: this type is used only on a CPU with AVX2.
                Self(unsafe { $intrinsic(self.0, other.0) })
            }
        }
    )+};
}
operators!(
    BitXor::bitxor = _mm256_xor_si256,
    BitAnd::bitand = _mm256_and_si256,
    BitOr::bitor = _mm256_or_si256
);

impl Not for Ymm {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::splat(!0)
    }
}

impl Vector for Ymm {
    const IS_ONE_REGISTER: bool = true;

    #[inline(always)]
    fn run<R>(body: impl FnOnce() -> R) -> R {
        #[inline(never)]
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn shell<R>(body: impl FnOnce() -> R) -> R {
            body()
        }
        // SAFETY: this type is used only on a CPU with AVX2.
        unsafe { shell(body) }
    }

    #[inline(always)]
    fn load(block: &Bits256) -> Self {
        // SAFETY: both types are 32 bytes of which any bits are a value.
        Self(unsafe { transmute::<Bits256, __m256i>(*block) })
    }

    #[inline(always)]
    fn read(bytes: &[u8; 32]) -> Self {
        // SAFETY: as in `load`.
        Self(unsafe { transmute::<[u8; 32], __m256i>(*bytes) })
    }

    #[inline(always)]
    fn bits(self) -> Bits256 {
        // SAFETY: as in `load`.
        unsafe { transmute::<__m256i, Bits256>(self.0) }
    }

    #[inline(always)]
    fn splat(word: u64) -> Self {
        // SAFETY: this type is used only on a CPU with AVX2.
        Self(unsafe { _mm256_set1_epi64x(word as i64) })
    }

    #[inline(always)]
    fn left(self, count: usize) -> Self {
        // SAFETY: this type is used only on a CPU with AVX2.
        Self(unsafe { _mm256_sllv_epi64(self.0, Self::splat(count as u64).0) })
    }

    #[inline(always)]
    fn right(self, count: usize) -> Self {
        // SAFETY: this type is used only on a CPU with AVX2.
        Self(unsafe { _mm256_srlv_epi64(self.0, Self::splat(count as u64).0) })
    }

    #[inline(always)]
    fn rotate(self, count: usize) -> Self {
        // SAFETY: this type is used only on a CPU with AVX2.
        Self(unsafe {
            match count {
                1 => _mm256_permute4x64_epi64::<0b00_11_10_01>(self.0),
                2 => _mm256_permute4x64_epi64::<0b01_00_11_10>(self.0),
                _ => _mm256_permute4x64_epi64::<0b10_01_00_11>(self.0),
            }
        })
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // SAFETY: this type is used only on a CPU with AVX2.
        Self(unsafe { _mm256_add_epi64(self.0, other.0) })
    }

    /// This replaces the default, half of which the compiler would do in general-purpose registers.
    #[inline(always)]
    fn broadcast(block: &Bits256, lane: usize) -> Self {
        // SAFETY: this type is used only on a CPU with AVX2.
        Self(unsafe { opaque(Self::splat(block.0[lane >> 6]).0) }).left(63 - (lane & 63)).sign()
    }

    #[inline(always)]
    fn sign(self) -> Self {
        // The inner barrier keeps a shift before this from becoming a slower mask and comparison.
        // SAFETY: this type is used only on a CPU with AVX2.
        Self(unsafe { opaque(_mm256_cmpgt_epi64(Self::ZERO.0, opaque(self.0))) })
    }
}
