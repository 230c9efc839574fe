//! ChaCha20 on eight blocks at once. Each vector holds the same word of all eight, so the rounds
//! need no shuffles between columns and diagonals.

use core::arch::x86_64::*;

use super::kernels::Kernels;
use super::portable;
use crate::simd::avx2::{load, opaque, store};
use crate::simd::{table, unrolled};

pub(super) const KERNELS: Kernels = Kernels { apply };

type State = [__m256i; 16];

/// The index of the block counter in the state.
const COUNTER: usize = 12;

/// Byte shuffles that rotate each word to the left. They are hidden from the optimizer, which would
/// replace one shuffle with two.
#[derive(Clone, Copy)]
struct Rotations {
    by_8: __m256i,
    by_16: __m256i,
}

const BY_8: [u8; 32] = table!(|i in 32| (i & 12 | (i + 3) & 3) as u8);
const BY_16: [u8; 32] = table!(|i in 32| (i & 12 | (i + 2) & 3) as u8);

/// RFC 8439, section 2.1.
#[inline]
#[target_feature(enable = "avx2")]
fn quarter_round(x: &mut State, [a, b, c, d]: [usize; 4], rotations: Rotations) {
    x[a] = _mm256_add_epi32(x[a], x[b]);
    x[d] = _mm256_shuffle_epi8(_mm256_xor_si256(x[d], x[a]), rotations.by_16);
    x[c] = _mm256_add_epi32(x[c], x[d]);
    x[b] = _mm256_xor_si256(x[b], x[c]);
    x[b] = _mm256_or_si256(_mm256_slli_epi32::<12>(x[b]), _mm256_srli_epi32::<20>(x[b]));
    x[a] = _mm256_add_epi32(x[a], x[b]);
    x[d] = _mm256_shuffle_epi8(_mm256_xor_si256(x[d], x[a]), rotations.by_8);
    x[c] = _mm256_add_epi32(x[c], x[d]);
    x[b] = _mm256_xor_si256(x[b], x[c]);
    x[b] = _mm256_or_si256(_mm256_slli_epi32::<7>(x[b]), _mm256_srli_epi32::<25>(x[b]));
}

/// The block function of section 2.3.
#[inline]
#[target_feature(enable = "avx2")]
fn blocks(initial: &State, rotations: Rotations) -> State {
    let mut x = *initial;
    for _ in 0..10 {
        // A round on the columns, and one on the diagonals.
        unrolled!(for slant in [0, 1] {
            unrolled!(for i in [0, 1, 2, 3] {
                let word = |row: usize| 4 * row + ((i + slant * row) & 3);
                quarter_round(&mut x, [word(0), word(1), word(2), word(3)], rotations);
            });
        });
    }
    for (word, initial) in x.iter_mut().zip(initial) {
        *word = _mm256_add_epi32(*word, *initial);
    }
    x
}

/// Transposes four words. Vector i of the result has those of block i, and then those of block i + 4.
#[inline]
#[target_feature(enable = "avx2")]
fn transpose([a, b, c, d]: [__m256i; 4]) -> [__m256i; 4] {
    let (ab_low, ab_high) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
    let (cd_low, cd_high) = (_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
    [
        _mm256_unpacklo_epi64(ab_low, cd_low),
        _mm256_unpackhi_epi64(ab_low, cd_low),
        _mm256_unpacklo_epi64(ab_high, cd_high),
        _mm256_unpackhi_epi64(ab_high, cd_high),
    ]
}

#[inline]
#[target_feature(enable = "avx2")]
fn xor_into(group: &mut [u8; 512], stream: &State) {
    let (rows, halves) = (stream.as_chunks::<4>().0, group.as_chunks_mut::<32>().0);
    let mut xor = |at: usize, stream| {
        let sum = _mm256_xor_si256(load(&halves[at]), stream);
        store(&mut halves[at], sum);
    };
    unrolled!(for half in [0, 1] {
        let (first, second) = (transpose(rows[2 * half]), transpose(rows[2 * half + 1]));
        unrolled!(for i in [0, 1, 2, 3] {
            xor(2 * i + half, _mm256_permute2x128_si256::<0x20>(first[i], second[i]));
            xor(2 * (i + 4) + half, _mm256_permute2x128_si256::<0x31>(first[i], second[i]));
        });
    });
}

#[target_feature(enable = "avx2")]
fn apply(key: &[u8; 32], nonce: &[u8; 12], mut counter: u32, message: &mut [u8]) {
    let mut state = [_mm256_setzero_si256(); 16];
    let parts: [&[u8]; 4] = [b"expand 32-byte k", key, &[0; 4], nonce];
    for (word, bytes) in state.iter_mut().zip(parts.iter().flat_map(|part| part.as_chunks().0)) {
        *word = _mm256_set1_epi32(i32::from_le_bytes(*bytes));
    }
    let rotations = Rotations { by_8: opaque(load(&BY_8)), by_16: opaque(load(&BY_16)) };
    let lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);

    let (groups, tail) = message.as_chunks_mut();
    for group in groups {
        state[COUNTER] = _mm256_add_epi32(_mm256_set1_epi32(counter as i32), lanes);
        xor_into(group, &blocks(&state, rotations));
        counter += 8;
    }
    portable::apply(key, nonce, counter, tail);
}
