//! What a back end supplies for ChaCha20.

/// One back end's kernels. Their contracts are on the methods in `dispatch.rs` that call them.
///
/// They are `unsafe` only because they may use instructions that the CPU lacks.
pub(super) struct Kernels {
    pub apply: unsafe fn(&[u8; 32], &[u8; 12], u32, &mut [u8]),
}
