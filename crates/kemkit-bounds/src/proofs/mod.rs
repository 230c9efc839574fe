//! The proofs, each with its controls.

mod fidelity;
mod kernels;
mod schemes;
