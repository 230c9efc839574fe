//! Stacks of the provider's own, one for each call that is under way.
//!
//! OpenSSL runs an asynchronous handshake (`SSL_MODE_ASYNC`) on 32 KiB of heap memory with no guard page.
//! Its own ML-KEM fits there, because it works in the heap. kemkit works on the stack, and would run into
//! whatever lies below.

use crate::error::Result;

/// Runs `work` on one of kemkit's stacks, and wipes what it used there. The result must hold its
/// secrets in the heap.
#[cfg(all(unix, any(target_arch = "x86_64", target_arch = "aarch64")))]
pub fn run<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    use std::cell::Cell;
    use std::sync::Mutex;

    use corosensei::stack::DefaultStack;

    /// No call needs half of this, and only the pages that are touched take memory.
    const LEN: usize = 256 << 10;
    const SHARED: usize = 256;

    /// No thread owns a stack, because a thread's destructors can run before its last call. Nothing waits
    /// for one of these locks, so a `fork` can at worst leave the child with fewer stacks.
    static STACKS: [Mutex<Option<DefaultStack>>; SHARED] = [const { Mutex::new(None) }; SHARED];
    // A thread tries its last stack first, which is still in its core's cache.
    thread_local!(static LAST: Cell<usize> = const { Cell::new(0) });

    let mut places = (LAST.get()..SHARED).chain(0..LAST.get());
    let mut shared = places.find_map(|i| STACKS[i].try_lock().ok().inspect(|_| LAST.set(i)));
    let mut spare = None;
    let stack = match shared.as_deref_mut().unwrap_or(&mut spare) {
        Some(stack) => stack,
        empty => empty.insert(DefaultStack::new(LEN)?),
    };
    corosensei::on_stack(stack, || kemkit_handles::protect(work))
}

/// On other platforms the work stays on the caller's stack.
#[cfg(not(all(unix, any(target_arch = "x86_64", target_arch = "aarch64"))))]
pub fn run<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    kemkit_handles::protect(work)
}
