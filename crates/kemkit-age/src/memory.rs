//! Finding out about a lack of memory while it can still be handled.

/// Whether `len` bytes can be allocated. This comes before code that aborts the process if it cannot
/// allocate.
pub(crate) fn is_available(len: usize) -> bool {
    let mut trial = Vec::<u8>::new();
    let reserved = trial.try_reserve_exact(len);
    // The optimizer would remove an allocation that is never used.
    std::hint::black_box(&trial);
    reserved.is_ok()
}
