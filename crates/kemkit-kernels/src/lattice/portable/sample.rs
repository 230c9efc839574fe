//! Turning random bytes into coefficients.

use super::pack::unpack;
use crate::keccak::State;
use crate::lattice::poly::{Candidates, Poly, Q};

pub(super) fn uniform(block: &State, out: &mut Candidates) -> usize {
    let mut count = 0;
    for at in (0..168).step_by(6) {
        let bits = u64::from_le_bytes(block.0[at..].as_chunks().0[0]);
        for i in 0..4 {
            // Always storing is faster than a branch that is mispredicted one time in five.
            let candidate = (bits >> (12 * i)) as i16 & 0xfff;
            out[count & 127] = candidate;
            count += usize::from(candidate < Q);
        }
    }
    count
}

pub(super) fn cbd2(bytes: &[u8; 128], Poly(out): &mut Poly) {
    for (pair, byte) in out.as_chunks_mut().0.iter_mut().zip(bytes) {
        let sums = i16::from((byte & 0x55) + (byte >> 1 & 0x55));
        *pair = [(sums & 3) - (sums >> 2 & 3), (sums >> 4 & 3) - (sums >> 6)];
    }
}

pub(super) fn cbd3(bytes: &[u8; 192], Poly(out): &mut Poly) {
    unpack::<6>(bytes, out);
    for bits in out {
        let sums = (*bits & 0o11) + (*bits >> 1 & 0o11) + (*bits >> 2 & 0o11);
        *bits = (sums & 7) - (sums >> 3);
    }
}
