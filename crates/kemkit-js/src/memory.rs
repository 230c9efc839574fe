//! The module's heap, which never shrinks and would otherwise keep whatever has passed through it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::slice;

use crate::error::{Failure, Result};

/// What a call may allocate besides its arguments and results, with no way to report a failure.
const WORKING_LEN: usize = 1 << 20;

/// The system's allocator, which here wipes every block as it is freed. The default `realloc` moves a
/// block and frees the old one, so that is wiped too.
struct Wiping;

#[global_allocator]
static ALLOCATOR: Wiping = Wiping;

// SAFETY: Every block comes from `System`, and goes back to it with the caller's layout.
unsafe impl GlobalAlloc for Wiping {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: The caller's duties are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: The caller owns the block, which has this layout.
        unsafe {
            block.write_bytes(0, layout.size());
            zeroize::optimization_barrier(slice::from_raw_parts(block, layout.size()));
            System.dealloc(block, layout);
        }
    }
}

/// Fails unless `len` bytes and a call's working memory could be allocated now.
pub fn ensure_room(len: usize) -> Result<()> {
    let layout = Layout::array::<u8>(len.saturating_add(WORKING_LEN));
    let layout = layout.map_err(|_| Failure::out_of_memory())?;
    // SAFETY: The layout is not empty. An allocation that is never used may be optimized away.
    let trial = black_box(unsafe { System.alloc(layout) });
    if trial.is_null() {
        return Err(Failure::out_of_memory());
    }
    // SAFETY: It was just allocated with this layout. Nothing was written, so it needs no wiping.
    unsafe { System.dealloc(trial, layout) };
    Ok(())
}
