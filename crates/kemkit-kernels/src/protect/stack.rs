//! Overwriting the part of the stack that lies below the current frame.

use core::hint::black_box;
use core::mem::MaybeUninit;

use zeroize::optimization_barrier;

/// The stack is wiped in multiples of this many bytes.
const UNIT: usize = 512;

/// An address just below the frame of the calling function. Stacks grow downwards on every target.
#[inline(never)]
pub fn pointer() -> usize {
    let marker = 0u8;
    black_box(&raw const marker).addr()
}

/// Overwrites the stack below the caller's frame: down to `address`, and `allowance` bytes further.
#[inline(never)]
pub fn wipe_down_to(address: usize, allowance: usize) {
    // Miri and AddressSanitizer move variables off the stack, so that a distance between two means
    // nothing. No real frame is this large.
    const MAX_FRAME: usize = 256 << 10;
    if !cfg!(miri) {
        wipe_at_least(pointer().saturating_sub(address).min(MAX_FRAME) + allowance);
    }
}

/// Rust has no arrays of a length chosen at run time, so this takes the next fixed size. Unlike a write
/// through a pointer, a local array gets the compiler's probes of the guard page.
#[inline]
fn wipe_at_least(len: usize) {
    macro_rules! wipe_one_of {
        ($($units:literal)+) => {
            match len.div_ceil(UNIT) {
                $(needed if needed <= $units => wipe::<$units>(0),)+
                _ => wipe::<192>(len - 192 * UNIT),
            }
        };
    }
    wipe_one_of!(3 4 6 8 9 10 11 12 13 14 16 18 20 22 24 26 28 32 36 40 44 48 52 56 60 64 68 72 76 80 88 96 104 112 128 144 160 192);
}

/// Overwrites `N` units, and then `more` bytes below them.
#[inline(never)]
fn wipe<const N: usize>(more: usize) {
    let mut region = [[MaybeUninit::uninit(); UNIT]; N];
    fill_with_zeros(region.as_flattened_mut());
    if more > 0 {
        wipe_down_to(usize::MAX, more);
        optimization_barrier(&region);
    }
}

/// From 2 KiB up, glibc's `memset` uses `rep stosb`, whose fixed cost is 3% of the fastest decapsulation.
/// Shorter pieces get vector stores.
#[inline(never)]
fn fill_with_zeros(mut region: &mut [MaybeUninit<u8>]) {
    while !region.is_empty() {
        let piece;
        (piece, region) = region.split_at_mut(region.len().min(1920));
        piece.fill(MaybeUninit::new(0));
        optimization_barrier(piece);
    }
}
