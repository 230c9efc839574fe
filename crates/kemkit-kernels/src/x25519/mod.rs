//! X25519 (RFC 7748).
//!
//! A call takes any number of products, because they are cheaper together: their ladders run side by
//! side in vector lanes, and they share one inversion. `dispatch.rs` chooses between those kernels and
//! the sequential code of other crates.

mod dispatch;
#[cfg(any(target_arch = "x86_64", target_feature = "simd128"))]
mod lanes;
mod point;
mod sequential;
mod small_order;

pub use dispatch::STACK;
pub use point::{Multiples, Point, Product};
pub use small_order::has_small_order;
