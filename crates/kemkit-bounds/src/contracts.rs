//! Sampling and packing, as far as their ranges go. Bytes stand for all bytes, so none is read or written.
//!
//! Each of these kernels treats a coefficient alone, so the kernels' tests can try all its values.
//! `dispatch.rs` checks that `compress` gets only those that they try.

use kemkit_kernels::keccak::State;

use crate::interval::Interval;
use crate::poly::{Candidates, EncodedSegment, NttPoly, Poly, Q, Segment, Width, any_in};

/// The values mod q, as the standard has them. They are also the range of the matrix.
pub const REDUCED: Interval = Interval::new(0, Q as i64 - 1);

pub fn uniform(_: &State, _: &mut Candidates) -> usize {
    unreachable!("the proofs take the matrix as an input")
}

pub fn is_canonical(_: &[u8; 384]) -> bool {
    unreachable!("the proofs do not rely on the modulus check")
}

pub fn cbd2(_: &[u8; 128], out: &mut Poly) {
    out.0 = any_in(Interval::up_to(2));
}

pub fn cbd3(_: &[u8; 192], out: &mut Poly) {
    out.0 = any_in(Interval::up_to(3));
}

pub fn encode(f: &mut [Segment], _: &mut [EncodedSegment]) {
    f.fill_with(|| any_in(REDUCED));
}

pub fn decode(_: &[u8; 384], out: &mut NttPoly) {
    out.0 = any_in(Interval::new(0, 4095));
}

pub fn compress(_: Width, _: &Poly, _: &mut [u8]) {}

pub fn decompress(_: Width, _: &[u8], out: &mut Poly) {
    out.0 = any_in(REDUCED);
}

/// Noise whose coefficients are at most this large.
pub struct NoiseSampler(pub i16);

impl NoiseSampler {
    pub fn sample(&self, _: usize, out: &mut Poly) {
        out.0 = any_in(Interval::up_to(self.0));
    }
}
