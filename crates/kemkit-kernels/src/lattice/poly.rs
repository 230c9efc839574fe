//! The ring's elements, and the bounds on their coefficients.

use crate::ct::Zeroed;

/// The modulus.
pub const Q: i16 = 3329;
/// Bounds the absolute values that [`ntt`](crate::Backend::ntt) gives.
pub const NTT_BOUND: i16 = 5 * Q;
/// Bounds the absolute values that [`dot`](crate::Backend::dot) gives.
pub const DOT_BOUND: i16 = 2 * Q;
/// Bounds the absolute values that [`compress`](crate::Backend::compress) takes.
pub const COMPRESS_BOUND: i16 = 4 * Q;
/// The longest vector that [`dot`](crate::Backend::dot) takes.
pub const MAX_RANK: usize = 4;

pub(crate) type Coefficient = i16;
pub(crate) type Coefficients = [Coefficient; 256];

/// Key generation works on segments of 32 coefficients, which fill whole vectors on every back end.
pub(crate) type Segment = [Coefficient; 32];
/// The number of segments in a polynomial.
pub const SEGMENTS: usize = 8;
/// ByteEncode₁₂ of one segment.
pub type EncodedSegment = [u8; 48];

/// Room for the 112 candidates in a SHAKE128 block, and for the overshoot of a vector store.
pub type Candidates = [i16; 128];

/// Whether no coefficient is larger in size than `bound`.
pub(crate) fn within(coefficients: &[Coefficient], bound: i16) -> bool {
    coefficients.iter().all(|c| (-bound..=bound).contains(c))
}

/// An element of R_q.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Poly(pub Coefficients);

/// An element of T_q: 128 polynomials of degree one.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct NttPoly(pub Coefficients);

/// An element of T_q laid out to be multiplied by, many times.
///
/// (a₀ + a₁X)(b₀ + b₁X) = (a₀b₀ + a₁b₁γ) + (a₀b₁ + a₁b₀)X, so each half of the product is the
/// inner product of (a₀, a₁) with a pair kept here, in Montgomery form and below 4q/5.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Multiplier {
    /// The pairs (b₀, b₁γ).
    pub(crate) constant: Coefficients,
    /// The pairs (b₁, b₀).
    pub(crate) linear: Coefficients,
}

impl Zeroed for Poly {
    const ZERO: Self = Self([0; 256]);
}

impl Zeroed for NttPoly {
    const ZERO: Self = Self([0; 256]);
}

impl Zeroed for Multiplier {
    const ZERO: Self = Self { constant: [0; 256], linear: [0; 256] };
}

impl NttPoly {
    /// The neutral element of multiplication.
    pub const ONE: Self = {
        let mut one = Self::ZERO;
        let mut i = 0;
        while i < 256 {
            one.0[i] = 1;
            i += 2;
        }
        one
    };

    #[inline]
    pub(crate) fn segments(&self) -> &[Segment] {
        self.0.as_chunks().0
    }

    #[inline]
    pub(crate) fn segments_mut(&mut self) -> &mut [Segment] {
        self.0.as_chunks_mut().0
    }
}

/// The number of bits, d, that a coefficient is compressed to.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Width {
    D1 = 1,
    D4 = 4,
    D5 = 5,
    D10 = 10,
    D11 = 11,
}

impl Width {
    /// The size of a polynomial at this width.
    pub const fn bytes(self) -> usize {
        32 * self as usize
    }
}

/// Calls `function::<D>` for the `D` of a [`Width`].
macro_rules! for_width {
    ($width:expr, $function:ident($($argument:expr),*)) => {
        match $width {
            Width::D1 => $function::<1>($($argument),*),
            Width::D4 => $function::<4>($($argument),*),
            Width::D5 => $function::<5>($($argument),*),
            Width::D10 => $function::<10>($($argument),*),
            Width::D11 => $function::<11>($($argument),*),
        }
    };
}
pub(crate) use for_width;
