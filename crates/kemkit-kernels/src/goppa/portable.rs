//! The Goppa kernels in safe Rust, with four 64-bit words as the vector.

use super::bits::Bits256;
use super::kernels::Kernels;

pub(super) const KERNELS: Kernels = Kernels::over::<Bits256>();
