//! Keccak in safe Rust, on one state at a time.

#![forbid(unsafe_code)]

use super::kernels::Kernels;
use super::permutation::permute_scalar;
use super::state::State;

pub(super) const KERNELS: Kernels =
    Kernels { lanes: 1, permute, permute_lanes: |lanes| lanes.states().for_each(permute) };

#[inline(never)]
fn permute(state: &mut State) {
    permute_scalar(state);
}
