//! Linux's `getrandom` without a system call, which came with version 6.11.
//!
//! The generator is the kernel's own. Its code is in the vDSO, and the process only lends it memory for
//! its states. The kernel reseeds those along with its other generators, also when a virtual machine is
//! cloned. It erases them in the child of a `fork`, and leaves them out of swap and core dumps.
//!
//! A state serves one call at a time. Each call borrows one from a fixed pool, so a thread owns nothing
//! that its exit would have to release. Nothing here waits: a call that finds the pool exhausted, or
//! still being set up, makes the system call instead. So a signal handler may interrupt a call with
//! another, and a `fork` can at worst leave the child with fewer states.

use core::ffi::{CStr, c_int, c_uint, c_void};
use core::ptr;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};

use super::symbols::find_function;

/// The function's name on x86-64 and 64-bit Arm, where it has C's calling convention.
const NAME: Option<&CStr> = if cfg!(target_arch = "x86_64") {
    Some(c"__vdso_getrandom")
} else if cfg!(target_arch = "aarch64") {
    Some(c"__kernel_getrandom")
} else {
    None
};

type Getrandom = unsafe extern "C" fn(
    bytes: *mut c_void,
    len: usize,
    flags: c_uint,
    state: *mut c_void,
    state_len: usize,
) -> isize;

/// The kernel's `vgetrandom_opaque_params`: how to allocate its states.
#[derive(Default)]
#[repr(C)]
struct Allocation {
    state_len: u32,
    mmap_protection: c_int,
    mmap_flags: c_int,
    reserved: [u32; 13],
}

const STATES: usize = 64;
/// The distance between states, which today take 144 bytes. With this, no two share a cache line and
/// none straddles two pages.
const STRIDE: usize = 256;

/// Whether a state is lent. It cannot be kept with the state, whose page the kernel may erase at any time.
#[repr(align(64))]
struct IsLent(AtomicBool);

struct Pool {
    is_set_up_started: AtomicBool,
    /// A [`Getrandom`], or null. The next two fields are written before it.
    function: AtomicPtr<c_void>,
    states: AtomicPtr<c_void>,
    state_len: AtomicUsize,
    is_lent: [IsLent; STATES],
}

static POOL: Pool = Pool::new();

/// Fills `bytes`, or returns false if the caller must do that in another way.
pub fn fill(bytes: &mut [u8]) -> bool {
    POOL.fill(bytes)
}

impl Pool {
    const fn new() -> Self {
        Self {
            is_set_up_started: AtomicBool::new(false),
            function: AtomicPtr::new(ptr::null_mut()),
            states: AtomicPtr::new(ptr::null_mut()),
            state_len: AtomicUsize::new(0),
            is_lent: [const { IsLent(AtomicBool::new(false)) }; STATES],
        }
    }

    fn fill(&self, bytes: &mut [u8]) -> bool {
        if !self.is_set_up_started.load(Relaxed) && !self.is_set_up_started.swap(true, Relaxed) {
            self.set_up();
        }
        // SAFETY: `set_up` stores only the address of a `Getrandom`, and null is `None`.
        let function: Option<Getrandom> =
            unsafe { core::mem::transmute(self.function.load(Acquire)) };
        let Some(getrandom) = function else { return false };
        let Some(index) = self.borrow_state() else { return false };
        let state = self.states.load(Relaxed).wrapping_byte_add(index * STRIDE);
        let (len, state_len) = (bytes.len(), self.state_len.load(Relaxed));
        // SAFETY: it writes no more than the slice's length. The state was allocated as the kernel
        // asked, and no other call has it.
        let filled = unsafe { getrandom(bytes.as_mut_ptr().cast(), len, 0, state, state_len) };
        self.is_lent[index].0.store(false, Release);
        usize::try_from(filled) == Ok(len)
    }

    /// Marks a free state as lent. The search starts from a hash of the stack's address, so that each
    /// thread tends to keep to a state of its own, which stays in its core's cache.
    fn borrow_state(&self) -> Option<usize> {
        let on_the_stack = 0u8;
        let region = (&raw const on_the_stack).addr() >> 16;
        let first = region.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (usize::BITS - STATES.ilog2());
        (first..STATES).chain(0..first).find(|&i| !self.is_lent[i].0.swap(true, Acquire))
    }

    /// Finds the function and maps its states, or leaves the function null. It runs once.
    #[cold]
    fn set_up(&self) {
        let Some(address) = NAME.and_then(find_function) else { return };
        let mut allocation = Allocation::default();
        // SAFETY: the function has this type. Given these arguments, it only fills in `allocation`.
        let status = unsafe {
            let getrandom = core::mem::transmute::<*const c_void, Getrandom>(address);
            getrandom(ptr::null_mut(), 0, 0, (&raw mut allocation).cast(), usize::MAX)
        };
        let Allocation { state_len, mmap_protection, mmap_flags, .. } = allocation;
        if status != 0 || state_len as usize > STRIDE {
            return;
        }
        // SAFETY: this asks for new memory, wherever there is room.
        let states = unsafe {
            libc::mmap(ptr::null_mut(), STATES * STRIDE, mmap_protection, mmap_flags, -1, 0)
        };
        if states != libc::MAP_FAILED {
            self.states.store(states, Relaxed);
            self.state_len.store(state_len as usize, Relaxed);
            self.function.store(address.cast_mut(), Release);
        }
    }
}

#[cfg(test)]
mod tests {
    use kemkit_testing::announce;

    use super::*;

    /// A pool that is set up, unless this kernel lacks the function.
    fn pool() -> Option<Pool> {
        let pool = Pool::new();
        let is_working = pool.fill(&mut [0; 32]);
        assert_eq!(is_working, NAME.and_then(find_function).is_some());
        if !is_working {
            announce("SKIPPED: this kernel's vDSO has no getrandom");
        }
        is_working.then_some(pool)
    }

    #[test]
    fn a_call_takes_any_free_state_and_never_a_lent_one() {
        let Some(pool) = pool() else { return };
        pool.is_lent.iter().for_each(|is_lent| assert!(!is_lent.0.swap(true, Relaxed)));
        for is_lent in &pool.is_lent {
            let mut bytes = [0; 32];
            assert!(!pool.fill(&mut bytes) && bytes == [0; 32]);
            is_lent.0.store(false, Relaxed);
            assert!(pool.fill(&mut bytes) && bytes != [0; 32]);
            assert!(!is_lent.0.swap(true, Relaxed), "the state was not given back");
        }
    }

    #[test]
    fn a_call_does_not_wait_for_a_set_up_that_never_ends() {
        let pool = Pool::new();
        pool.is_set_up_started.store(true, Relaxed);
        assert!(!pool.fill(&mut [0; 32]));
    }
}
