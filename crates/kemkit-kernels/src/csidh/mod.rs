//! CSIDH-512's group action, in constant time, and the proof that a curve is supersingular.
//!
//! The action is that of Banegas, Bernstein, Campos, Chou, Lange, Meyer, Smith and Sotáková, "CTIDH:
//! faster constant-time CSIDH". It is written once, over the trait in `field.rs`. An element of that trait
//! has one lane in `scalar.rs`, and four or eight in `wide.rs`. Each lane holds a curve of its own.

mod action;
#[cfg(target_arch = "x86_64")]
mod adx;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod choice;
mod curve;
mod dispatch;
mod exponents;
mod field;
mod integer;
mod isogeny;
mod kernels;
mod portable;
mod primes;
mod scalar;
mod supersingular;
#[cfg(target_arch = "x86_64")]
mod wide;

pub use exponents::Exponents;
pub use field::MAX_LANES;
pub use integer::Encoded;
pub use kernels::FieldResults;
