//! Binary Goppa codes, for Classic McEliece (round 4).
//!
//! Everything is bitsliced into blocks of 256 lanes and written once, over the few operations of
//! the `Vector` trait. A back end supplies those and nothing else.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod benes;
mod bits;
mod code;
mod decode;
mod dispatch;
mod encode;
mod fft;
mod field;
mod kernels;
mod keygen;
mod network;
mod portable;
mod recurrence;
mod systematic;
mod vector;

pub use code::{Code, ErrorVector};
pub use decode::{Check, Decoder};
