//! K-PKE's arithmetic, divided where a multi-recipient scheme shares the work: c₁ does not depend on
//! the recipient, and c₂ does.
//!
//! Each struct holds the secret scratch space of its steps. They live on the stack, inside a `protect!`
//! that wipes them, so they do not wipe themselves as well.

use core::ops::Range;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Secret, Zeroed, declassify};
use kemkit_kernels::lattice::{NoiseSampler, NttPoly, Poly, Width};

use super::params::Params;

/// ŝ.
#[derive(Clone)]
pub(crate) struct DecryptionKey<P: Params>(Secret<P::Multipliers>);

impl<P: Params> DecryptionKey<P> {
    pub const ZERO: Self = Self(Secret::ZERO);

    /// Algorithm 15, line 5: ŝ ← ByteDecode₁₂(dk).
    pub fn decode(&mut self, backend: Backend, bytes: &[u8]) {
        let mut poly = Secret::<NttPoly>::ZERO;
        for (bytes, s) in bytes.as_chunks().0.iter().zip(self.0.as_mut()) {
            backend.decode(bytes, &mut poly);
            backend.multiplier(&poly, s);
        }
    }

    /// Algorithm 13, line 20: dk ← ByteEncode₁₂(ŝ).
    pub fn encode(&self, backend: Backend, bytes: &mut [u8]) {
        let mut poly = Secret::<NttPoly>::ZERO;
        for (bytes, s) in bytes.as_chunks_mut().0.iter_mut().zip(self.0.as_ref()) {
            backend.dot(&[NttPoly::ONE], 1, core::slice::from_ref(s), &mut poly);
            backend.encode(&mut poly, bytes);
        }
    }

    /// Algorithm 15, K-PKE.Decrypt.
    #[inline(always)]
    pub fn decrypt(&self, backend: Backend, c: &[u8], m: &mut [u8; 32]) {
        let (c1, c2) = c.split_at(P::K * P::DU.bytes());
        let mut decryptor = Decryptor::ZERO;
        decryptor.first_part(backend, self, c1);
        decryptor.second_part::<P>(backend, c2, m);
    }
}

/// One secret polynomial in each domain.
#[derive(Clone)]
struct Scratch {
    poly: Poly,
    ntt: NttPoly,
}

impl Scratch {
    const ZERO: Self = Self { poly: Poly::ZERO, ntt: NttPoly::ZERO };

    /// The NTT of noise polynomial `n`.
    #[inline]
    fn noise(&mut self, backend: Backend, noise: &NoiseSampler, n: usize) -> &NttPoly {
        noise.sample(n, &mut self.poly);
        backend.ntt(&self.poly, &mut self.ntt);
        &self.ntt
    }
}

/// Where polynomial `i` lies in c₁. Slice chunking would bring in a division instruction.
fn piece<P: Params>(i: usize) -> Range<usize> {
    i * P::DU.bytes()..(i + 1) * P::DU.bytes()
}

/// Algorithm 13, lines 16 to 19, given the noise s and e.
pub(crate) struct KeyMaker<'a> {
    scratch: Scratch,
    backend: Backend,
    noise: &'a NoiseSampler,
}

impl<'a> KeyMaker<'a> {
    #[inline]
    pub fn new(backend: Backend, noise: &'a NoiseSampler) -> Self {
        Self { scratch: Scratch::ZERO, backend, noise }
    }

    /// 16: ŝ ← NTT(s)
    #[inline]
    pub fn private_key<P: Params>(&mut self, DecryptionKey(s): &mut DecryptionKey<P>) {
        for (i, s) in s.as_mut().iter_mut().enumerate() {
            self.backend.multiplier(self.scratch.noise(self.backend, self.noise, i), s);
        }
    }

    /// 17–19, for some `segments` of row `i`: t̂ ← Â ∘ ŝ + NTT(e), and its encoding. The segments of a row
    /// must come in order.
    #[inline]
    pub fn public_row<P: Params>(
        &mut self,
        a: &[NttPoly],
        DecryptionKey(s): &DecryptionKey<P>,
        i: usize,
        segments: Range<usize>,
        t: &mut NttPoly,
        encoded: &mut [u8],
    ) {
        let backend = self.backend;
        if segments.start == 0 {
            self.scratch.noise(backend, self.noise, P::K + i);
        }
        let e = &self.scratch.ntt;
        backend.dot_segments(&a[i * P::K..], 1, s.as_ref(), segments.clone(), t);
        backend.add_segments(t, e, segments.clone());
        // This also reduces t̂, which would otherwise be out of range and say more than the key does.
        backend.encode_segments(t, segments, encoded.as_chunks_mut().0);
        declassify(encoded); // It is part of the public key.
    }
}

/// Algorithm 14, lines 18 to 24.
#[derive(Clone)]
pub(crate) struct Encryptor<P: Params> {
    y: P::Multipliers,
    scratch: Scratch,
    term: Poly,
}

impl<P: Params> Encryptor<P> {
    pub const ZERO: Self = Self { y: Zeroed::ZERO, scratch: Scratch::ZERO, term: Poly::ZERO };

    /// Takes y and e₁ from `noise`, and writes as many polynomials of c₁ as `c1` has room for.
    #[inline]
    pub fn first_part(
        &mut self,
        backend: Backend,
        a: &P::Matrix,
        noise: &NoiseSampler,
        c1: &mut [u8],
    ) {
        // 18: ŷ ← NTT(y)
        for (i, y) in self.y.as_mut().iter_mut().enumerate() {
            backend.multiplier(self.scratch.noise(backend, noise, i), y);
        }

        // 19, 22: u ← NTT⁻¹(Âᵀ ∘ ŷ) + e₁;  c₁ ← ByteEncode(Compress(u))
        let Scratch { poly: u, ntt: product } = &mut self.scratch;
        for i in 0..P::K {
            let Some(encoded) = c1.get_mut(piece::<P>(i)) else { break };
            backend.dot(&a.as_ref()[i..], P::K, self.y.as_ref(), product);
            backend.inverse_ntt(product, u);
            noise.sample(P::K + i, &mut self.term);
            backend.add(u, &self.term);
            backend.compress(P::DU, u, encoded);
        }
    }

    /// 20, 21, 23: v ← NTT⁻¹(t̂ᵀ ∘ ŷ) + e₂ + Decompress₁(m);  c₂ ← ByteEncode(Compress(v))
    #[inline]
    pub fn second_part(
        &mut self,
        backend: Backend,
        t: &P::Vector,
        m: &[u8],
        sample_e2: impl FnOnce(&mut Poly),
        c2: &mut [u8],
    ) {
        let Scratch { poly: v, ntt: product } = &mut self.scratch;
        backend.dot(t.as_ref(), 1, self.y.as_ref(), product);
        backend.inverse_ntt(product, v);
        sample_e2(&mut self.term);
        backend.add(v, &self.term);
        backend.decompress(Width::D1, m, &mut self.term);
        backend.add(v, &self.term);
        backend.compress(P::DV, v, c2);
    }
}

/// Algorithm 15.
pub(crate) struct Decryptor {
    /// NTT⁻¹(ŝᵀ ∘ û).
    mask: Poly,
    scratch: Scratch,
}

impl Decryptor {
    pub const ZERO: Self = Self { mask: Poly::ZERO, scratch: Scratch::ZERO };

    /// 3: û ← NTT(Decompress(ByteDecode(c₁))), and the part of line 6 that needs the key.
    #[inline(always)]
    pub fn first_part<P: Params>(&mut self, backend: Backend, key: &DecryptionKey<P>, c1: &[u8]) {
        let Scratch { poly, ntt: product } = &mut self.scratch;
        let mut u = P::Vector::ZERO;
        for (i, u) in u.as_mut().iter_mut().enumerate() {
            backend.decompress(P::DU, &c1[piece::<P>(i)], poly);
            backend.ntt(poly, u);
        }
        backend.dot(u.as_ref(), 1, key.0.as_ref(), product);
        backend.inverse_ntt(product, &mut self.mask);
    }

    /// 4, 6, 7: w ← v − NTT⁻¹(ŝᵀ ∘ û);  m ← ByteEncode₁(Compress₁(w))
    #[inline]
    pub fn second_part<P: Params>(&mut self, backend: Backend, c2: &[u8], m: &mut [u8]) {
        let w = &mut self.scratch.poly;
        backend.decompress(P::DV, c2, w);
        backend.subtract(w, &self.mask);
        backend.compress(Width::D1, w, m);
    }
}
