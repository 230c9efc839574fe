//! Searching the memory that a call frees.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError};

/// The first bytes of the secret that is looked for, or zero while there is none.
static WANTED: AtomicU64 = AtomicU64::new(0);
static FOUND: AtomicBool = AtomicBool::new(false);

/// The global allocator of a test that calls [`frees_a_copy_of`]. A block that grows always moves.
pub struct Watched;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the contract is the same. Zeroing keeps an earlier owner's bytes out of the search.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let wanted = WANTED.load(SeqCst);
        if wanted != 0 {
            // SAFETY: the block is still allocated, and nothing else uses it.
            let bytes = unsafe { std::slice::from_raw_parts(block, layout.size()) };
            FOUND.fetch_or(bytes.windows(8).any(|part| part == wanted.to_ne_bytes()), SeqCst);
        }
        // SAFETY: the contract is the same.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Whether any thread, during `call`, frees a block that holds the first eight bytes of `secret`.
pub fn frees_a_copy_of(secret: &[u8], call: impl FnOnce()) -> bool {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    FOUND.store(false, SeqCst);
    WANTED.store(u64::from_ne_bytes(*secret.first_chunk().unwrap()), SeqCst);
    call();
    WANTED.store(0, SeqCst);
    FOUND.load(SeqCst)
}
