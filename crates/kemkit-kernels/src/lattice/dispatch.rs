//! The table of the ring's kernels, and the safe calls to them.

use core::ops::Range;

use super::kernels::Kernels;
use super::poly::{
    COMPRESS_BOUND, Candidates, DOT_BOUND, EncodedSegment, MAX_RANK, Multiplier, NTT_BOUND,
    NttPoly, Poly, Q, SEGMENTS, Width, within,
};
use crate::backend::Backend;
use crate::cpu::Level;
use crate::keccak::State;
use crate::table::{Table, call};

// SAFETY: the kernels of each row enable only features that its level has.
static KERNELS: Table<Kernels> = unsafe {
    Table::new(&[
        (Level::Portable, &super::portable::KERNELS),
        #[cfg(target_arch = "x86_64")]
        (Level::Avx2, &super::avx2::KERNELS),
        #[cfg(target_arch = "x86_64")]
        (Level::Avx512, &super::avx512::KERNELS),
        #[cfg(all(target_arch = "aarch64", target_endian = "little", target_feature = "neon"))]
        (Level::Neon, &super::neon::KERNELS),
        #[cfg(target_feature = "simd128")]
        (Level::Simd128, &super::simd128::KERNELS),
    ])
};

impl Backend {
    /// NTT (FIPS 203, algorithm 9). In: |c| ≤ q. Out: |c| ≤ [`NTT_BOUND`].
    #[inline]
    pub fn ntt(self, f: &Poly, out: &mut NttPoly) {
        debug_assert!(within(&f.0, Q));
        call!(KERNELS[self].ntt(f, out));
        debug_assert!(within(&out.0, NTT_BOUND));
    }

    /// NTT⁻¹ (algorithm 10). In: |c| ≤ [`DOT_BOUND`]. Out: |c| ≤ q.
    #[inline]
    pub fn inverse_ntt(self, f: &NttPoly, out: &mut Poly) {
        debug_assert!(within(&f.0, DOT_BOUND));
        call!(KERNELS[self].inverse_ntt(f, out));
        debug_assert!(within(&out.0, Q));
    }

    /// Lays `f` out for [`dot`](Self::dot). In: |c| ≤ [`NTT_BOUND`].
    #[inline]
    pub fn multiplier(self, f: &NttPoly, out: &mut Multiplier) {
        debug_assert!(within(&f.0, NTT_BOUND));
        call!(KERNELS[self].multiplier(f, out));
    }

    /// Σ a\[i · stride\] × b\[i\], with × as in algorithm 11. A stride of k walks a column of a
    /// matrix. In: |c| ≤ [`NTT_BOUND`], and one to [`MAX_RANK`] terms. Out: |c| ≤ [`DOT_BOUND`].
    ///
    /// The 32-bit sum is at most 8 · 5q · 4q/5 < 2²⁹, and Montgomery reduction ends the kernel.
    #[inline]
    pub fn dot(self, a: &[NttPoly], stride: usize, b: &[Multiplier], out: &mut NttPoly) {
        self.dot_segments(a, stride, b, 0..SEGMENTS, out);
    }

    /// Some `segments` of [`dot`](Self::dot). They depend only on the same segments of `a`.
    #[inline]
    pub fn dot_segments(
        self,
        a: &[NttPoly],
        stride: usize,
        b: &[Multiplier],
        segments: Range<usize>,
        out: &mut NttPoly,
    ) {
        debug_assert!((1..=MAX_RANK).contains(&b.len()));
        let is_within =
            |f: &NttPoly, bound| within(f.segments()[segments.clone()].as_flattened(), bound);
        debug_assert!((0..b.len()).all(|i| is_within(&a[i * stride], NTT_BOUND)));
        call!(KERNELS[self].dot(a, stride, b, segments.clone(), out));
        debug_assert!(is_within(out, DOT_BOUND));
    }

    /// f += g, without reduction.
    #[inline]
    pub fn add(self, f: &mut Poly, g: &Poly) {
        call!(KERNELS[self].add(&mut f.0, &g.0))
    }

    /// f += g on some `segments` in T_q, without reduction.
    #[inline]
    pub fn add_segments(self, f: &mut NttPoly, g: &NttPoly, segments: Range<usize>) {
        let (f, g) = (&mut f.segments_mut()[segments.clone()], &g.segments()[segments]);
        call!(KERNELS[self].add_segments(f, g))
    }

    /// f -= g, without reduction.
    #[inline]
    pub fn subtract(self, f: &mut Poly, g: &Poly) {
        call!(KERNELS[self].subtract(&mut f.0, &g.0))
    }

    /// The loop of SampleNTT (algorithm 7) over one SHAKE128 block: puts the candidates below q
    /// at the start of `out` and counts them. Not constant time; the matrix is public.
    #[inline]
    pub fn sample_uniform(self, block: &State, out: &mut Candidates) -> usize {
        call!(KERNELS[self].sample_uniform(block, out))
    }

    /// SamplePolyCBD₂ (algorithm 8). Out: |c| ≤ 2.
    #[inline]
    pub fn sample_cbd2(self, bytes: &[u8; 128], out: &mut Poly) {
        call!(KERNELS[self].sample_cbd2(bytes, out))
    }

    /// SamplePolyCBD₃ (algorithm 8). Out: |c| ≤ 3.
    #[inline]
    pub fn sample_cbd3(self, bytes: &[u8; 192], out: &mut Poly) {
        call!(KERNELS[self].sample_cbd3(bytes, out))
    }

    /// Reduces `f`, and writes its ByteEncode₁₂ (algorithm 5). In: any coefficients. Out: 0 ≤ c < q.
    #[inline]
    pub fn encode(self, f: &mut NttPoly, out: &mut [u8; 384]) {
        self.encode_segments(f, 0..SEGMENTS, out.as_chunks_mut().0);
    }

    /// Some `segments` of [`encode`](Self::encode). `out` has room for just those.
    #[inline]
    pub fn encode_segments(
        self,
        f: &mut NttPoly,
        segments: Range<usize>,
        out: &mut [EncodedSegment],
    ) {
        debug_assert!(out.len() == segments.len());
        call!(KERNELS[self].encode(&mut f.segments_mut()[segments], out))
    }

    /// ByteDecode₁₂ (algorithm 6), without its reduction. Out: 0 ≤ c < 4096.
    #[inline]
    pub fn decode(self, bytes: &[u8; 384], out: &mut NttPoly) {
        call!(KERNELS[self].decode(bytes, out))
    }

    /// Whether every 12-bit value in `bytes` is below q.
    #[inline]
    pub fn is_canonical(self, bytes: &[u8; 384]) -> bool {
        call!(KERNELS[self].is_canonical(bytes))
    }

    /// ByteEncode_d ∘ Compress_d, into `width.bytes()` bytes. In: |c| ≤ [`COMPRESS_BOUND`].
    #[inline]
    pub fn compress(self, width: Width, f: &Poly, out: &mut [u8]) {
        debug_assert!(within(&f.0, COMPRESS_BOUND) && out.len() == width.bytes());
        call!(KERNELS[self].compress(width, f, out))
    }

    /// Decompress_d ∘ ByteDecode_d, of `width.bytes()` bytes. Out: 0 ≤ c < q.
    #[inline]
    pub fn decompress(self, width: Width, bytes: &[u8], out: &mut Poly) {
        debug_assert!(bytes.len() == width.bytes());
        call!(KERNELS[self].decompress(width, bytes, out))
    }
}
