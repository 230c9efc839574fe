//! What a back end supplies for Poly1305.

/// One back end's kernels. Their contracts are on the methods in `dispatch.rs` that call them.
///
/// They are `unsafe` only because they may use instructions that the CPU lacks.
pub(super) struct Kernels {
    pub tag: unsafe fn(&[u8; 32], &[u8]) -> [u8; 16],
}
