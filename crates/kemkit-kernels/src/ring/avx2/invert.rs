//! The division steps, with 256 coefficients in a register. Their decisions stay in registers too.

use core::arch::x86_64::*;
use core::ops::{BitAnd, BitOr, BitXor};

use crate::ring::divsteps::{self, Bits, WidePoly};
use crate::simd::avx2::{load, opaque, store};

#[target_feature(enable = "avx2")]
pub(super) fn mod_2(a: &WidePoly, inverse: &mut WidePoly) {
    divsteps::invert_mod_2::<Ymm>(a, inverse);
}

#[target_feature(enable = "avx2")]
pub(super) fn mod_3(a: &WidePoly, inverse: &mut WidePoly) {
    divsteps::invert_mod_3::<Ymm>(a, inverse);
}

/// Only the two functions above use this type, so its methods run only on a CPU with AVX2.
#[derive(Clone, Copy)]
struct Ymm(__m256i);

/// Defines methods of [`Ymm`] whose bodies use AVX2.
macro_rules! with_avx2 {
    ($(fn $name:ident $parameters:tt -> $result:ty $body:block)+) => {$(
        #[inline(always)]
        fn $name $parameters -> $result {
            // SAFETY: this type is used only on a CPU with AVX2.
            unsafe { $body }
        }
    )+};
}

impl BitAnd for Ymm {
    type Output = Self;
    with_avx2!(
        fn bitand(self, other: Self) -> Self {
            Self(_mm256_and_si256(self.0, other.0))
        }
    );
}

impl BitOr for Ymm {
    type Output = Self;
    with_avx2!(
        fn bitor(self, other: Self) -> Self {
            Self(_mm256_or_si256(self.0, other.0))
        }
    );
}

impl BitXor for Ymm {
    type Output = Self;
    with_avx2!(
        fn bitxor(self, other: Self) -> Self {
            Self(_mm256_xor_si256(self.0, other.0))
        }
    );
}

// The masks are opaque, so that the compiler cannot turn a selection by one into a branch.
impl Bits for Ymm {
    with_avx2! {
        fn from_words(words: [u64; 4]) -> Self {
            Self(load(&words))
        }

        fn words(self) -> [u64; 4] {
            let mut words = [0; 4];
            store(&mut words, self.0);
            words
        }

        fn down(self) -> Self {
            let rotated = _mm256_permute4x64_epi64::<0b00_11_10_01>(self.0);
            Self(_mm256_srlv_epi64(rotated, _mm256_setr_epi64x(0, 0, 0, 1)))
        }

        fn up(self) -> Self {
            let rotated = _mm256_permute4x64_epi64::<0b10_01_00_11>(self.0);
            Self(_mm256_sllv_epi64(rotated, _mm256_setr_epi64x(1, 0, 0, 0)))
        }

        fn first(self) -> Self {
            let word = _mm256_broadcastd_epi32(_mm256_castsi256_si128(self.0));
            Self(opaque(_mm256_srai_epi32::<31>(_mm256_slli_epi32::<31>(word))))
        }

        fn minus(self, other: Self) -> Self {
            Self(_mm256_sub_epi64(self.0, other.0))
        }

        fn is_negative(self) -> Self {
            Self(opaque(_mm256_cmpgt_epi64(_mm256_setzero_si256(), self.0)))
        }
    }
}
