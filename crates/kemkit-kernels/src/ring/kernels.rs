//! What a back end supplies for the power-of-two rings.

use super::divsteps::WidePoly;
use super::toeplitz::{Evaluations, Poly, Toeplitz};

/// One back end's kernels. Their contracts are on the methods in `dispatch.rs` that call them.
///
/// They are `unsafe` only because they may use instructions that the CPU lacks.
pub(super) struct Kernels {
    pub prepare: unsafe fn(&[u16; 512], &mut Toeplitz),
    /// Evaluates the vector, and adds the seven small products to the sums.
    pub add_products: unsafe fn(&Toeplitz, &Poly, &mut Evaluations),
    pub recombine: unsafe fn(&Evaluations, &mut Poly),
    pub pack: unsafe fn(usize, &Poly, &mut [u8]),
    pub unpack: unsafe fn(usize, &[u8], &mut Poly),
    pub sort: unsafe fn(&mut [i32; 512]),
    pub invert_mod_2: unsafe fn(&WidePoly, &mut WidePoly),
    pub invert_mod_3: unsafe fn(&WidePoly, &mut WidePoly),
}

/// The most bits that a packed coefficient can have.
pub(super) const MAX_WIDTH: usize = 13;
