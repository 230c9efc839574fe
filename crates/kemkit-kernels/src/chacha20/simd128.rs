//! ChaCha20 on four blocks at once, in WebAssembly's vectors. Each holds the same word of all four.

use core::arch::wasm32::*;

use super::kernels::Kernels;
use super::portable;
use crate::simd::simd128::{constant, load, store, transpose};
use crate::simd::{table, unrolled};

pub(super) const KERNELS: Kernels = Kernels { apply };

type State = [v128; 16];

/// The index of the block counter in the state.
const COUNTER: usize = 12;

/// The swizzle that rotates each word left by a byte.
static BY_8: [u8; 16] = table!(|i in 16| (i & 12 | (i + 3) & 3) as u8);

/// RFC 8439, section 2.1.
#[inline(always)]
fn quarter_round(x: &mut State, [a, b, c, d]: [usize; 4], by_8: v128) {
    let rotate = |words, count| v128_or(u32x4_shl(words, count), u32x4_shr(words, 32 - count));
    let swap_halves = |words| i16x8_shuffle::<1, 0, 3, 2, 5, 4, 7, 6>(words, words);
    x[a] = u32x4_add(x[a], x[b]);
    x[d] = swap_halves(v128_xor(x[d], x[a]));
    x[c] = u32x4_add(x[c], x[d]);
    x[b] = rotate(v128_xor(x[b], x[c]), 12);
    x[a] = u32x4_add(x[a], x[b]);
    x[d] = u8x16_swizzle(v128_xor(x[d], x[a]), by_8);
    x[c] = u32x4_add(x[c], x[d]);
    x[b] = rotate(v128_xor(x[b], x[c]), 7);
}

/// XORs four blocks with the block function of section 2.3.
#[inline(always)]
fn xor_into(group: &mut [u8; 256], initial: &State, by_8: v128) {
    let mut x = *initial;
    for _ in 0..10 {
        // A round on the columns, and one on the diagonals.
        unrolled!(for slant in [0, 1] {
            unrolled!(for i in [0, 1, 2, 3] {
                let word = |row: usize| 4 * row + ((i + slant * row) & 3);
                quarter_round(&mut x, [word(0), word(1), word(2), word(3)], by_8);
            });
        });
    }
    unrolled!(for row in [0, 1, 2, 3] {
        let words = core::array::from_fn(|i| u32x4_add(x[4 * row + i], initial[4 * row + i]));
        for (block, stream) in transpose(words).into_iter().enumerate() {
            let bytes = &mut group[64 * block + 16 * row..];
            store(bytes, v128_xor(load(bytes), stream));
        }
    });
}

fn apply(key: &[u8; 32], nonce: &[u8; 12], mut counter: u32, message: &mut [u8]) {
    let mut state = [u32x4_splat(0); 16];
    let parts: [&[u8]; 4] = [b"expand 32-byte k", key, &[0; 4], nonce];
    for (word, bytes) in state.iter_mut().zip(parts.iter().flat_map(|part| part.as_chunks().0)) {
        *word = u32x4_splat(u32::from_le_bytes(*bytes));
    }
    let (by_8, (groups, tail)) = (constant(&BY_8), message.as_chunks_mut());
    for group in groups {
        state[COUNTER] = u32x4_add(u32x4_splat(counter), u32x4(0, 1, 2, 3));
        xor_into(group, &state, by_8);
        counter += 4;
    }
    portable::apply(key, nonce, counter, tail);
}
