//! A stack of the provider's own, for each thread that calls it.
//!
//! OpenSSL runs an asynchronous handshake (`SSL_MODE_ASYNC`) on 32 KiB of heap memory with no guard page.
//! Its own ML-KEM fits there, because it works in the heap. kemkit works on the stack, and would run into
//! whatever lies below.

use crate::error::Result;

/// Runs `work` on this thread's stack for kemkit, and wipes what it used there. The result must hold its
/// secrets in the heap.
#[cfg(all(unix, any(target_arch = "x86_64", target_arch = "aarch64")))]
pub fn run<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    use std::cell::Cell;

    use corosensei::stack::DefaultStack;

    /// No call needs half of this, and only the pages that are touched take memory.
    const LEN: usize = 256 << 10;

    thread_local!(static IDLE: Cell<Option<DefaultStack>> = const { Cell::new(None) });

    // A thread that is exiting may have lost its stack already, and then gets one for this call.
    let idle = IDLE.try_with(Cell::take).ok().flatten();
    let mut stack = idle.map_or_else(|| DefaultStack::new(LEN), Ok)?;
    let result = corosensei::on_stack(&mut stack, || kemkit_handles::protect(work));
    _ = IDLE.try_with(|idle| idle.set(Some(stack)));
    result
}

/// On other platforms the work stays on the caller's stack.
#[cfg(not(all(unix, any(target_arch = "x86_64", target_arch = "aarch64"))))]
pub fn run<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    kemkit_handles::protect(work)
}
