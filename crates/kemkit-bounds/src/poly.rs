//! The ring's elements, with a [`Lane`] for each coefficient. The bounds are the kernels' own constants.

use std::array::from_fn;

use kemkit_kernels::ct::Zeroed;
pub use kemkit_kernels::lattice::{
    COMPRESS_BOUND, Candidates, DOT_BOUND, EncodedSegment, MAX_RANK, NTT_BOUND, Q, SEGMENTS, Width,
};

use crate::interval::Interval;
use crate::lane::Lane;

pub type Coefficient = Lane;
pub type Coefficients = [Lane; 256];
pub type Segment = [Lane; 32];

/// Coefficients that each take any value in `range`, independently of the others.
pub fn any_in<const N: usize>(range: Interval) -> [Lane; N] {
    from_fn(|_| Lane::any_in(range))
}

/// Whether no coefficient can be larger in size than `bound`.
pub fn within(coefficients: &[Lane], bound: i16) -> bool {
    coefficients.iter().all(|c| Interval::up_to(bound).contains(c.range()))
}

#[derive(Clone, Copy)]
pub struct Poly(pub Coefficients);

#[derive(Clone, Copy)]
pub struct NttPoly(pub Coefficients);

#[derive(Clone, Copy)]
pub struct Multiplier {
    pub constant: Coefficients,
    pub linear: Coefficients,
}

const ZERO: Coefficients = [Lane::constant(0); 256];

impl Zeroed for Poly {
    const ZERO: Self = Self(ZERO);
}

impl Zeroed for NttPoly {
    const ZERO: Self = Self(ZERO);
}

impl Zeroed for Multiplier {
    const ZERO: Self = Self { constant: ZERO, linear: ZERO };
}

impl NttPoly {
    pub const ONE: Self = Self::of(&kemkit_kernels::lattice::NttPoly::ONE.0);

    /// The one polynomial that has these coefficients.
    pub const fn of(values: &[i16; 256]) -> Self {
        let (mut lanes, mut i) = (ZERO, 0);
        while i < 256 {
            lanes[i] = Lane::constant(values[i]);
            i += 1;
        }
        Self(lanes)
    }

    pub fn segments(&self) -> &[Segment] {
        self.0.as_chunks().0
    }

    pub fn segments_mut(&mut self) -> &mut [Segment] {
        self.0.as_chunks_mut().0
    }
}
