//! Poly1305 in safe Rust, one block at a time.

#![forbid(unsafe_code)]

use super::accumulator::Accumulator;
use super::kernels::Kernels;

pub(super) const KERNELS: Kernels = Kernels { tag };

fn tag(key: &[u8; 32], message: &[u8]) -> [u8; 16] {
    Accumulator::default().finish(key, message)
}
