//! K-PKE (FIPS 203, section 5): the encryption scheme under ML-KEM, ML-KEM-EtM and mKEM.
//!
//! Hashing is handed to the caller as jobs, so that a transform can run its own hashes in the same
//! permutations. Line numbers are those of the standard's algorithms.

mod params;
mod steps;

#[cfg(feature = "mceliece")]
pub(crate) use params::Array;
pub use params::{MlKem512, MlKem768, MlKem1024, Params};
#[cfg(feature = "mkem")]
pub(crate) use steps::Decryptor;
pub(crate) use steps::{DecryptionKey, Encryptor, KeyMaker};

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Secret, Zeroed, declassify};
use kemkit_kernels::keccak::{Function, Hash};
use kemkit_kernels::lattice::{
    EncodedSegment, MatrixSampler, NoiseSampler, NttPoly, SEGMENTS, SpareLanes,
};

use crate::Error;
use crate::error::ensure_length;
use crate::secret::halves;

// The hash functions of section 4.1.
pub(crate) const G: Function = Function::SHA3_512;
pub(crate) const H: Function = Function::SHA3_256;
pub(crate) const J: Function = Function::SHAKE256;

/// G(a ‖ b).
#[inline(always)]
pub(crate) fn hash_g<'a>(backend: Backend, a: &[u8; 32], b: &'a [u8]) -> Hash<'a> {
    Hash::of(backend, G, a, b)
}

/// J(a ‖ b).
#[inline(always)]
pub(crate) fn hash_j<'a>(backend: Backend, a: &[u8; 32], b: &'a [u8]) -> Hash<'a> {
    Hash::of(backend, J, a, b)
}

/// The modulus check of section 7.2, on a key that begins with ByteEncode₁₂(t̂).
#[inline]
pub(crate) fn check_modulus(backend: Backend, key: &[u8]) -> Result<(), Error> {
    let is_canonical = key.as_chunks().0.iter().all(|row| backend.is_canonical(row));
    if is_canonical { Ok(()) } else { Err(Error::ModulusCheck) }
}

/// Algorithm 14, line 2: t̂ ← ByteDecode₁₂(ek).
#[inline]
pub(crate) fn decode_vector(backend: Backend, key: &[u8], t: &mut [NttPoly]) {
    for (row, t) in key.as_chunks().0.iter().zip(t) {
        backend.decode(row, t);
    }
}

/// ByteEncode₁₂(t̂) ‖ ρ, known to pass the modulus check.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct EncodedKey<P: Params>(P::KeyBytes);

impl<P: Params> EncodedKey<P> {
    pub const ZERO: Self = Self(Zeroed::ZERO);

    /// The checks of section 7.2.
    #[inline]
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        ensure_length!(PublicKeyLength, bytes.len(), size_of::<P::KeyBytes>());
        check_modulus(Backend::current(), bytes)?;
        let mut key = Self::ZERO;
        key.0.as_mut().copy_from_slice(bytes);
        Ok(key)
    }

    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_ref()
    }

    /// H(ek).
    #[inline]
    pub fn hash(&self, backend: Backend) -> Hash<'_> {
        Hash::of(backend, H, &[], self.as_bytes())
    }
}

/// A public key in the form that encryption computes with.
#[derive(Clone)]
pub(crate) struct EncryptionKey<P: Params> {
    /// Â, row by row.
    a: P::Matrix,
    t: P::Vector,
}

/// The k in algorithm 13's G(d ‖ k).
pub(crate) const fn rank_byte<P: Params>() -> &'static [u8] {
    const { &[P::K as u8] }
}

/// How many segments of t̂ key generation waits for before it hashes them.
#[derive(Clone, Copy)]
pub(crate) enum Pace {
    /// Whatever is ready, which leaves the least of H(ek) for the end. This suits a single key.
    Segment = 1,
    /// Whole rows, which takes fewer calls. This suits a batch, which finishes its hashes side by side.
    Row = SEGMENTS as isize,
}

/// Algorithm 13, K-PKE.KeyGen, from line 3 on, given (ρ, σ) = G(d ‖ k).
///
/// It also feeds the key to `h`. That hash is sequential, so it should start early and never wait. Products
/// in T_q are pointwise, so each segment of t̂ is computed as soon as its row of Â has been sampled that
/// far, and `h` absorbs it in the permutation that samples the next.
#[inline(always)]
pub(crate) fn generate<'a, P: Params>(
    backend: Backend,
    rho_sigma: &[u8; 64],
    EncryptionKey { a, t }: &mut EncryptionKey<P>,
    s: &mut DecryptionKey<P>,
    encoded: &'a mut EncodedKey<P>,
    h: &mut Hash<'a>,
    pace: Pace,
) {
    let (&(mut rho), sigma) = halves(rho_sigma);
    declassify(&mut rho); // It is part of the public key.
    let mut unwritten = encoded.0.as_mut();
    unwritten[384 * P::K..].copy_from_slice(&rho);

    // 3–15: Â from ρ; s and e from σ. Half of the first row is enough for the first block of `h`.
    let mut matrix = MatrixSampler::new(backend, P::K, a.as_mut());
    let mut noise = NoiseSampler::new(backend);
    backend.run_sequential((
        matrix.start(&rho).until(0, SEGMENTS >> 1, SpareLanes::Leave),
        noise.start(sigma, P::ETA1, 2 * P::K, 0),
    ));

    // 16–19: ek ← ByteEncode₁₂(Â ∘ ŝ + ê) ‖ ρ
    let mut maker = KeyMaker::new(backend, &noise);
    maker.private_key(s);
    for (i, t) in t.as_mut().iter_mut().enumerate() {
        let mut done = 0;
        while done < SEGMENTS {
            backend
                .run_sequential((&mut *h, matrix.until(i, done + pace as usize, SpareLanes::Fill)));
            let ready = matrix.ready_segments(i);
            let len = (ready - done) * size_of::<EncodedSegment>();
            maker.public_row(matrix.entries(), s, i, done..ready, t, &mut unwritten[..len]);
            // ρ goes with the last segments, because a separate call would run their permutations now.
            let piece;
            (piece, unwritten) =
                unwritten.split_at_mut(if unwritten.len() == len + 32 { len + 32 } else { len });
            h.absorb(piece);
            done = ready;
        }
    }
    h.close();
}

/// Algorithm 13, line 1: (ρ, σ) ← G(d ‖ k), from the seed d ‖ z.
#[inline(always)]
pub(crate) fn expand_seed<P: Params>(backend: Backend, seed: &[u8; 64]) -> Secret<[u8; 64]> {
    let mut rho_sigma = Secret::<[u8; 64]>::ZERO;
    hash_g(backend, halves(seed).0, rank_byte::<P>()).read(&mut *rho_sigma);
    rho_sigma
}

/// Algorithm 14, lines 9 to 17: y, e₁ and e₂ from the coins r.
#[inline]
pub(crate) fn start_noise<'a, P: Params>(
    noise: &'a mut NoiseSampler,
    r: &[u8; 32],
) -> &'a mut NoiseSampler {
    noise.start(r, P::ETA1, P::K, P::K + 1)
}

impl<P: Params> EncryptionKey<P> {
    pub const ZERO: Self = Self { a: Zeroed::ZERO, t: Zeroed::ZERO };

    /// Algorithm 14, lines 2 to 8. `with_matrix_job` gets the job that samples Â, to run beside its own;
    /// what it leaves undone is finished afterwards.
    #[inline(always)]
    pub fn expand<T>(
        &mut self,
        backend: Backend,
        encoded: &EncodedKey<P>,
        with_matrix_job: impl FnOnce(&mut MatrixSampler<'_>) -> T,
    ) -> T {
        let (rows, rho) = encoded.as_bytes().split_at(384 * P::K);
        decode_vector(backend, rows, self.t.as_mut());
        let mut matrix = MatrixSampler::new(backend, P::K, self.a.as_mut());
        let result = with_matrix_job(matrix.start(&rho.as_chunks().0[0]));
        backend.run(&mut matrix);
        result
    }

    /// Algorithm 14, lines 18 to 24, with the noise from [`start_noise`].
    #[inline(always)]
    pub fn encrypt(&self, backend: Backend, m: &[u8; 32], noise: &NoiseSampler, c: &mut [u8]) {
        let (c1, c2) = c.split_at_mut(P::K * P::DU.bytes());
        let mut encryptor = Encryptor::<P>::ZERO;
        encryptor.first_part(backend, &self.a, noise, c1);
        encryptor.second_part(backend, &self.t, m, |e2| noise.sample(2 * P::K, e2), c2);
    }
}

/// A public key with all that can be computed before the message is known.
#[derive(Clone)]
pub(crate) struct ExpandedKey<P: Params> {
    pub pke: EncryptionKey<P>,
    /// H(ek).
    pub h: [u8; 32],
}

impl<P: Params> ExpandedKey<P> {
    pub const ZERO: Self = Self { pke: EncryptionKey::ZERO, h: [0; 32] };

    #[inline(always)]
    pub fn expand(&mut self, backend: Backend, encoded: &EncodedKey<P>) {
        let Self { pke, h } = self;
        pke.expand(backend, encoded, |matrix| {
            encoded.hash(backend).read_with_background(matrix, h)
        });
    }
}
