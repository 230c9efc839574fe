//! X25519 in vector lanes.
//!
//! | Layer | Files |
//! |---|---|
//! | Sharing out a call's products | `dispatch.rs` |
//! | Kernels for each CPU | `avx2.rs`, `avx512.rs`, `simd128.rs` |
//! | Products, in any radix | `ladder.rs`; `comb.rs`, with `table.rs`; both with `blind.rs` |
//! | The field in lanes, on any vector | `field.rs`, `radix25.rs`, `radix51.rs`, over `vector.rs` |
//! | What has no parallel work | `element.rs`, `edwards.rs`, `inversion.rs` |

#![allow(dead_code)] // Each target uses only some widths and radices, and the tests prove them all.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod blind;
mod comb;
mod dispatch;
mod edwards;
mod element;
mod field;
mod inversion;
mod kernels;
mod ladder;
mod radix25;
mod radix51;
#[cfg(target_feature = "simd128")]
mod simd128;
mod table;
#[cfg(test)]
mod tests;
mod vector;

pub(super) use blind::Blind;
pub(super) use dispatch::{Lanes, Multiplicand};
pub(super) use table::Table;
