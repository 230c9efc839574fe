//! Polynomials modulo a power of two, for Saber and NTRU: products, packing, and the sorting and the
//! inversions that NTRU's keys need.
//!
//! Such a modulus has no roots of unity for an NTT, but 16-bit arithmetic reduces by it for free. So
//! nothing here has a bound to keep: every sum and product wraps.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod dispatch;
mod divsteps;
mod kernels;
mod portable;
mod toeplitz;

pub use divsteps::{NTRU_N, WidePoly};
pub use toeplitz::{Poly, Toeplitz};
