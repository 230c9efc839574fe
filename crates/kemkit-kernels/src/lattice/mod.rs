//! ML-KEM's ring, Z_q\[X\]/(X²⁵⁶ + 1), one whole polynomial per call.
//!
//! Coefficients are signed, reduced lazily, and always in the standard's order. No Montgomery
//! factor shows outside a [`Multiplier`]. Each kernel states the range that it takes and gives,
//! and debug builds check both.

pub(crate) mod field;
mod matrix;
mod noise;

pub use matrix::MatrixSampler;
pub use noise::{Eta, NoiseSampler};

use crate::backend::{Backend, call};
use crate::ct::Zeroed;
use crate::keccak::State;

/// The modulus.
pub const Q: i16 = 3329;
/// Bounds the absolute values that [`Backend::ntt`] gives.
pub const NTT_BOUND: i16 = 5 * Q;
/// Bounds the absolute values that [`Backend::dot`] gives.
pub const DOT_BOUND: i16 = 2 * Q;
/// Bounds the absolute values that [`Backend::compress`] takes.
pub const COMPRESS_BOUND: i16 = 4 * Q;
/// The longest vector that [`Backend::dot`] takes.
pub const MAX_RANK: usize = 4;

pub(crate) type Coefficients = [i16; 256];

/// Room for the 112 candidates in a SHAKE128 block, and for the overshoot of a vector store.
pub type Candidates = [i16; 128];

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
/// inner product of (a₀, a₁) with a pair kept here, in Montgomery form and below 2q/3.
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

fn within(coefficients: &Coefficients, bound: i16) -> bool {
    coefficients.iter().all(|c| (-bound..=bound).contains(c))
}

impl Backend {
    /// NTT (FIPS 203, algorithm 9). In: |c| ≤ q. Out: |c| ≤ [`NTT_BOUND`].
    #[inline]
    pub fn ntt(self, f: &Poly, out: &mut NttPoly) {
        debug_assert!(within(&f.0, Q));
        call!(self.ntt(f, out));
        debug_assert!(within(&out.0, NTT_BOUND));
    }

    /// NTT⁻¹ (algorithm 10). In: |c| ≤ [`DOT_BOUND`]. Out: |c| ≤ q.
    #[inline]
    pub fn inverse_ntt(self, f: &NttPoly, out: &mut Poly) {
        debug_assert!(within(&f.0, DOT_BOUND));
        call!(self.inverse_ntt(f, out));
        debug_assert!(within(&out.0, Q));
    }

    /// Lays `f` out for [`dot`](Self::dot). In: |c| ≤ [`NTT_BOUND`].
    #[inline]
    pub fn multiplier(self, f: &NttPoly, out: &mut Multiplier) {
        debug_assert!(within(&f.0, NTT_BOUND));
        call!(self.multiplier(f, out));
    }

    /// Σ a\[i · stride\] × b\[i\], with × as in algorithm 11. A stride of k walks a column of a
    /// matrix. In: |c| ≤ [`NTT_BOUND`], and one to [`MAX_RANK`] terms. Out: |c| ≤ [`DOT_BOUND`].
    ///
    /// The 32-bit sum is at most 8 · 5q · 2q/3 < 2²⁹, which Montgomery reduction takes below 2q.
    #[inline]
    pub fn dot(self, a: &[NttPoly], stride: usize, b: &[Multiplier], out: &mut NttPoly) {
        debug_assert!((1..=MAX_RANK).contains(&b.len()));
        debug_assert!((0..b.len()).all(|i| within(&a[i * stride].0, NTT_BOUND)));
        call!(self.dot(a, stride, b, out));
        debug_assert!(within(&out.0, DOT_BOUND));
    }

    /// f += g, without reduction.
    #[inline]
    pub fn add(self, f: &mut Poly, g: &Poly) {
        call!(self.add(&mut f.0, &g.0))
    }

    /// f += g in T_q, without reduction.
    #[inline]
    pub fn add_ntt(self, f: &mut NttPoly, g: &NttPoly) {
        call!(self.add(&mut f.0, &g.0))
    }

    /// f -= g, without reduction.
    #[inline]
    pub fn subtract(self, f: &mut Poly, g: &Poly) {
        call!(self.subtract(&mut f.0, &g.0))
    }

    /// The loop of SampleNTT (algorithm 7) over one SHAKE128 block: puts the candidates below q
    /// at the start of `out` and counts them. Not constant time; the matrix is public.
    #[inline]
    pub fn sample_uniform(self, block: &State, out: &mut Candidates) -> usize {
        call!(self.sample_uniform(block, out))
    }

    /// SamplePolyCBD₂ (algorithm 8). Out: |c| ≤ 2.
    #[inline]
    pub fn sample_cbd2(self, bytes: &[u8; 128], out: &mut Poly) {
        call!(self.sample_cbd2(bytes, out))
    }

    /// SamplePolyCBD₃ (algorithm 8). Out: |c| ≤ 3.
    #[inline]
    pub fn sample_cbd3(self, bytes: &[u8; 192], out: &mut Poly) {
        call!(self.sample_cbd3(bytes, out))
    }

    /// ByteEncode₁₂ (algorithm 5) of `f` mod q. In: any coefficients.
    #[inline]
    pub fn encode(self, f: &NttPoly, out: &mut [u8; 384]) {
        call!(self.encode(f, out))
    }

    /// ByteDecode₁₂ (algorithm 6), without its reduction. Out: 0 ≤ c < 4096.
    #[inline]
    pub fn decode(self, bytes: &[u8; 384], out: &mut NttPoly) {
        call!(self.decode(bytes, out))
    }

    /// Whether every 12-bit value in `bytes` is below q.
    #[inline]
    pub fn is_canonical(self, bytes: &[u8; 384]) -> bool {
        call!(self.is_canonical(bytes))
    }

    /// ByteEncode_d ∘ Compress_d, into `width.bytes()` bytes. In: |c| ≤ [`COMPRESS_BOUND`].
    #[inline]
    pub fn compress(self, width: Width, f: &Poly, out: &mut [u8]) {
        debug_assert!(within(&f.0, COMPRESS_BOUND) && out.len() == width.bytes());
        call!(self.compress(width, f, out))
    }

    /// Decompress_d ∘ ByteDecode_d, of `width.bytes()` bytes. Out: 0 ≤ c < q.
    #[inline]
    pub fn decompress(self, width: Width, bytes: &[u8], out: &mut Poly) {
        debug_assert!(bytes.len() == width.bytes());
        call!(self.decompress(width, bytes, out))
    }
}
