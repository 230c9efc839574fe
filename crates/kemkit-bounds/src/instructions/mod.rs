//! The instructions that the kernels use, under their own names. A vector is an array of 16-bit lanes.
//!
//! A kernel that uses another instruction does not compile until that is added here.

pub mod aarch64;
pub mod memory;
pub mod scalar;
mod vector;
pub mod wasm32;
pub mod x86_64;
