//! Allocations whose size a caller chooses.

use std::hint::black_box;

/// Whether `len` more bytes could be allocated now. It comes before work whose own allocations would end
/// the process if they failed.
pub fn is_available(len: usize) -> bool {
    let mut trial = Vec::<u8>::new();
    let is_reserved = trial.try_reserve_exact(len).is_ok();
    // An allocation that is never used may be optimized away, and then never fails.
    black_box(trial);
    is_reserved
}
