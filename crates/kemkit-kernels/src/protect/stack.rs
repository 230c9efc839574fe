//! Overwriting the part of the stack that lies below the current frame.

use core::hint::black_box;

use zeroize::optimization_barrier;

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
        ($($kib:literal)+) => {
            match len.div_ceil(1024) {
                $(needed if needed <= $kib => wipe::<{ $kib << 10 }>(0),)+
                _ => wipe::<{ 96 << 10 }>(len - (96 << 10)),
            }
        };
    }
    wipe_one_of!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 16 18 20 22 24 26 28 30 32 34 36 38 40 44 48 52 56 64 72 80 96);
}

/// Overwrites `N` bytes, and then `more` below them.
#[inline(never)]
fn wipe<const N: usize>(more: usize) {
    let zeros = [0u8; N];
    optimization_barrier(&zeros);
    if more > 0 {
        wipe_down_to(usize::MAX, more);
        optimization_barrier(&zeros);
    }
}
