//! Packing at any width. Each half of a register has eight coefficients, which fill `width` bytes.

use core::arch::x86_64::*;

use crate::ring::kernels::MAX_WIDTH;
use crate::ring::toeplitz::Poly;
use crate::simd::avx2::{load, load_half, splat, store, store_half};

/// Room for a packed polynomial, and for the last load or store to run past its end.
type Padded = [u8; 32 * MAX_WIDTH + 16];

#[target_feature(enable = "avx2")]
pub(super) fn pack(width: usize, poly: &Poly, bytes: &mut [u8]) {
    let mut packed: Padded = [0; _];
    let (mask, weights) = (splat((1 << width) - 1), _mm256_set1_epi32(1 | 1 << (16 + width)));
    let bits = width as i64;
    let (two, four) = (_mm256_set1_epi64x(2 * bits), _mm256_set1_epi64x(4 * bits));
    // A shift by 64 clears the word.
    let rest = _mm256_setr_epi64x(64, 64 - 4 * bits, 64, 64 - 4 * bits);
    let zero = _mm256_setzero_si256();
    for (i, coefficients) in poly.as_chunks::<16>().0.iter().enumerate() {
        // Neighbours are joined three times: in 32 bits, in 64 and in 128.
        let x = _mm256_madd_epi16(_mm256_and_si256(load(coefficients), mask), weights);
        let upper = _mm256_sllv_epi64(_mm256_srli_epi64::<32>(x), two);
        let x = _mm256_or_si256(_mm256_blend_epi32::<0xaa>(x, zero), upper);
        let upper = _mm256_sllv_epi64(_mm256_unpackhi_epi64(x, zero), four);
        let x = _mm256_blend_epi32::<0xcc>(_mm256_or_si256(x, upper), _mm256_srlv_epi64(x, rest));
        store_half(&mut packed[2 * i * width..], _mm256_castsi256_si128(x));
        store_half(&mut packed[(2 * i + 1) * width..], _mm256_extracti128_si256::<1>(x));
    }
    bytes.copy_from_slice(&packed[..bytes.len()]);
}

/// For each width, and each of eight coefficients: the shuffle that fetches the byte in which it starts,
/// the shuffle that fetches the next two, and 2⁸ over the weight of its first bit.
static LAYOUTS: [[[u16; 8]; 3]; MAX_WIDTH + 1] = {
    let mut layouts = [[[0; 8]; 3]; MAX_WIDTH + 1];
    let mut index = 0;
    while index < 8 * layouts.len() {
        let (width, i) = (index >> 3, index & 7);
        let (byte, bit) = (((width * i) >> 3) as u16, (width * i) & 7);
        layouts[width][0][i] = byte | 0x80 << 8;
        layouts[width][1][i] = (byte + 1) | (byte + 2) << 8;
        layouts[width][2][i] = 1 << (8 - bit);
        index += 1;
    }
    layouts
};

#[target_feature(enable = "avx2")]
pub(super) fn unpack(width: usize, bytes: &[u8], poly: &mut Poly) {
    let mut packed: Padded = [0; _];
    packed[..bytes.len()].copy_from_slice(bytes);
    let layout = |row: usize| _mm256_broadcastsi128_si256(load_half(&LAYOUTS[width][row]));
    let (first, next, weights, mask) = (layout(0), layout(1), layout(2), splat((1 << width) - 1));
    for (i, coefficients) in poly.as_chunks_mut::<16>().0.iter_mut().enumerate() {
        let halves = &packed[2 * i * width..];
        let x = _mm256_setr_m128i(load_half(halves), load_half(&halves[width..]));
        let low = _mm256_mullo_epi16(_mm256_shuffle_epi8(x, first), weights);
        let high = _mm256_mullo_epi16(_mm256_shuffle_epi8(x, next), weights);
        let x = _mm256_or_si256(_mm256_srli_epi16::<8>(low), high);
        store(coefficients, _mm256_and_si256(x, mask));
    }
}
