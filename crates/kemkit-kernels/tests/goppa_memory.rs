//! The heap that Classic McEliece's key generation needs. It counts allocations, so it runs alone.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use kemkit_kernels::Backend;
use kemkit_kernels::goppa::Code;
use kemkit_testing::Stream;

static IN_USE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(IN_USE.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        IN_USE.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promises are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn the_largest_code_needs_under_three_megabytes() {
    let code = Code::N8192_T128.semi_systematic();
    let coins = Stream::new("goppa memory").bytes(code.key_coins_len());
    let (mut public, mut trapdoor) = (vec![0; code.public_len()], vec![0; code.trapdoor_len()]);
    for backend in Backend::supported() {
        assert!(backend.goppa_generate(&code, &coins, &mut public, &mut trapdoor));
    }
    let peak = PEAK.load(Relaxed);
    assert!((code.public_len()..3_000_000).contains(&peak), "{peak} bytes");
}
