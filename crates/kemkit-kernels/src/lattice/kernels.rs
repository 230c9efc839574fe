//! What a back end supplies for the ring.

use core::ops::Range;

use super::poly::{
    Candidates, Coefficients, EncodedSegment, Multiplier, NttPoly, Poly, Segment, Width,
};
use crate::keccak::State;

/// One back end's kernels. Their contracts are on the methods in `dispatch.rs` that call them.
///
/// They are `unsafe` only because they may use instructions that the CPU lacks.
pub(super) struct Kernels {
    pub ntt: unsafe fn(&Poly, &mut NttPoly),
    pub inverse_ntt: unsafe fn(&NttPoly, &mut Poly),
    pub multiplier: unsafe fn(&NttPoly, &mut Multiplier),
    pub dot: unsafe fn(&[NttPoly], usize, &[Multiplier], Range<usize>, &mut NttPoly),
    pub add: unsafe fn(&mut Coefficients, &Coefficients),
    pub add_segments: unsafe fn(&mut [Segment], &[Segment]),
    pub subtract: unsafe fn(&mut Coefficients, &Coefficients),

    pub sample_uniform: unsafe fn(&State, &mut Candidates) -> usize,
    pub sample_cbd2: unsafe fn(&[u8; 128], &mut Poly),
    pub sample_cbd3: unsafe fn(&[u8; 192], &mut Poly),

    pub encode: unsafe fn(&mut [Segment], &mut [EncodedSegment]),
    pub decode: unsafe fn(&[u8; 384], &mut NttPoly),
    pub is_canonical: unsafe fn(&[u8; 384]) -> bool,
    pub compress: unsafe fn(Width, &Poly, &mut [u8]),
    pub decompress: unsafe fn(Width, &[u8], &mut Poly),
}
