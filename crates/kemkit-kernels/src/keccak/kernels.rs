//! What a back end supplies for Keccak.

use super::lanes::Lanes;
use super::state::State;

/// One back end's kernels. Their contracts are on the methods in `dispatch.rs` that call them.
///
/// They are `unsafe` only because they may use instructions that the CPU lacks.
pub(super) struct Kernels {
    /// How many states `permute_lanes` takes.
    pub lanes: usize,
    pub permute: unsafe fn(&mut State),
    pub permute_lanes: unsafe fn(&mut Lanes<'_>),
}
