//! Overwriting the part of the stack that lies below the current frame.

use core::hint::black_box;

use zeroize::optimization_barrier;

/// An address just below the frame of the calling function. Stacks grow downwards on every target.
#[inline(never)]
pub fn pointer() -> usize {
    let marker = 0u8;
    black_box(&raw const marker).addr()
}

/// Overwrites the stack from the caller's frame down to `address`, or a little further.
#[inline(never)]
pub fn wipe_down_to(address: usize) {
    // Miri places each variable wherever it likes, and has no stale bytes to leak.
    if cfg!(miri) {
        return;
    }
    // Rust has no arrays of a length chosen at run time, so this takes the next fixed size. Unlike a
    // write through a pointer, a local array gets the compiler's probes of the guard page.
    macro_rules! wipe_one_of {
        ($($kib:literal)+) => {
            match pointer().saturating_sub(address).div_ceil(1024) {
                0 => {}
                $(needed if needed <= $kib => wipe::<{ $kib << 10 }>(None),)+
                _ => wipe::<{ 128 << 10 }>(Some(address)),
            }
        };
    }
    wipe_one_of!(1 2 3 4 5 6 7 8 9 10 12 14 16 18 20 22 24 28 32 36 40 44 48 52 56 64 72 80 96 112);
}

/// Overwrites `N` bytes, and then goes on down to `further`.
#[inline(never)]
fn wipe<const N: usize>(further: Option<usize>) {
    let zeros = [0u8; N];
    optimization_barrier(&zeros);
    if let Some(address) = further {
        wipe_down_to(address);
        optimization_barrier(&zeros);
    }
}
