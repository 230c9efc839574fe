//! Saber.PKE, from D'Anvers and others, "SABER: Mod-LWR based KEM" (round 3).
//!
//! The ring is Z[x]/(x²⁵⁶ + 1), modulo q = 2¹³ or p = 2¹⁰. Rounding from q to p takes the place of noise.

use alloc::boxed::Box;
use alloc::vec;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Mask, Secret, SecretSlice, Zeroed};
use kemkit_kernels::keccak::{Function, Squeeze};
use kemkit_kernels::protect::allowance;
use kemkit_kernels::ring::{Poly, Toeplitz};

const Q_BITS: usize = 13;
const P_BITS: usize = 10;
const MAX_RANK: usize = 4;

/// The length of a polynomial modulo p.
pub(crate) const ROUNDED_LEN: usize = 32 * P_BITS;
/// The length of a polynomial modulo q.
const POLY_LEN: usize = 32 * Q_BITS;

/// The constant that makes a shift from q to p round to the nearest.
const H1: u16 = 1 << (Q_BITS - P_BITS - 1);

/// The stack that the kernels and this module's functions use, below their caller's frame.
pub(crate) const STACK_LEN: usize = allowance(8);

/// The XOF's output for a matrix of any rank.
pub(crate) type MatrixBytes = [u8; MAX_RANK * MAX_RANK * POLY_LEN];
/// The XOF's output for a secret of any set.
pub(crate) type SecretBytes = [u8; 768];
/// Room for a vector of any rank.
pub(crate) type Vector = [Poly; MAX_RANK];

/// A parameter set.
#[derive(Clone, Copy)]
pub(crate) struct Set {
    /// l.
    pub rank: usize,
    /// μ: the random bits in each coefficient of a secret.
    mu: usize,
    /// ε_T: the bits that a ciphertext keeps of each coefficient that carries the message.
    t_bits: usize,
}

impl Set {
    /// LightSaber, Saber and FireSaber have the ranks 2, 3 and 4.
    pub const fn of_rank(rank: usize) -> Self {
        let (mu, t_bits) = [(10, 3), (8, 4), (6, 6)][rank - 2];
        Self { rank, mu, t_bits }
    }

    /// The length of b, and of b′.
    pub const fn vector_len(self) -> usize {
        self.rank * ROUNDED_LEN
    }

    /// The length of b ‖ seed_A.
    pub const fn public_len(self) -> usize {
        self.vector_len() + 32
    }

    /// The length of s.
    pub const fn private_len(self) -> usize {
        self.rank * POLY_LEN
    }

    /// The length of c_m.
    pub const fn message_part_len(self) -> usize {
        32 * self.t_bits
    }

    /// The hashing of GenMatrix.
    #[inline(always)]
    pub fn matrix_job<'a>(
        self,
        backend: Backend,
        seed: &[u8],
        bytes: &'a mut MatrixBytes,
    ) -> Squeeze<'a> {
        let len = self.rank * self.rank * POLY_LEN;
        Squeeze::new(backend, Function::SHAKE128, &seed[..32], &mut bytes[..len])
    }

    /// The hashing of GenSecret.
    #[inline(always)]
    pub fn secret_job<'a>(
        self,
        backend: Backend,
        seed: &[u8],
        bytes: &'a mut SecretBytes,
    ) -> Squeeze<'a> {
        let len = self.rank * 32 * self.mu;
        Squeeze::new(backend, Function::SHAKE128, &seed[..32], &mut bytes[..len])
    }

    /// The rest of GenSecret: each coefficient is the weight of μ/2 bits, less that of the next μ/2.
    fn sample(self, backend: Backend, bytes: &SecretBytes, i: usize, s: &mut Poly) {
        backend.unpack_bits(self.mu, &bytes[32 * self.mu * i..][..32 * self.mu], s);
        let half = self.mu as u16 >> 1;
        let upper = ((1 << half) - 1) << half;
        for c in s {
            *c = ((*c ^ upper).count_ones() as u16).wrapping_sub(half);
        }
    }

    /// Writes s as a private key has it.
    pub fn encode_secret(self, backend: Backend, bytes: &SecretBytes, private: &mut [u8]) {
        let mut s = Secret::<Poly>::ZERO;
        for (i, encoded) in private.as_chunks_mut::<POLY_LEN>().0.iter_mut().enumerate() {
            self.sample(backend, bytes, i, &mut s);
            backend.pack_bits(Q_BITS, &s, encoded);
        }
    }
}

/// Reads b or b′. Any seed after it is ignored.
pub(crate) fn decode_vector(backend: Backend, bytes: &[u8], vector: &mut [Poly]) {
    for (poly, bytes) in vector.iter_mut().zip(bytes.as_chunks::<ROUNDED_LEN>().0) {
        backend.unpack_bits(P_BITS, bytes, poly);
    }
}

/// A, row by row.
pub(crate) struct Matrix(Box<[Poly]>);

impl Matrix {
    /// The rest of GenMatrix, after [`Set::matrix_job`].
    pub fn new(set: Set, backend: Backend, bytes: &MatrixBytes) -> Self {
        let mut entries = vec![Poly::ZERO; set.rank * set.rank].into_boxed_slice();
        for (entry, bytes) in entries.iter_mut().zip(bytes.as_chunks::<POLY_LEN>().0) {
            backend.unpack_bits(Q_BITS, bytes, entry);
        }
        Self(entries)
    }
}

/// A recipient's s or a sender's s′, prepared for products.
#[derive(Clone)]
pub(crate) struct SecretVector {
    set: Set,
    entries: SecretSlice<Toeplitz>,
}

impl SecretVector {
    /// The rest of GenSecret, after [`Set::secret_job`].
    pub fn new(set: Set, backend: Backend, bytes: &SecretBytes) -> Self {
        Self::from_fn(set, backend, |i, s| set.sample(backend, bytes, i, s))
    }

    /// Reads s from a private key. The mask says whether GenSecret could have given it.
    pub fn decode(set: Set, backend: Backend, private: &[u8]) -> (Self, Mask) {
        let (half, mut excess) = (set.mu as u16 >> 1, 0);
        let vector = Self::from_fn(set, backend, |i, s| {
            backend.unpack_bits(Q_BITS, &private[POLY_LEN * i..][..POLY_LEN], s);
            for c in s {
                excess |= (2 * half).wrapping_sub(c.wrapping_add(half) & ((1 << Q_BITS) - 1));
            }
        });
        (vector, !Mask::from_bit((excess >> 15) as u8))
    }

    fn from_fn(set: Set, backend: Backend, mut entry: impl FnMut(usize, &mut Poly)) -> Self {
        let mut entries = SecretSlice::zeroed(set.rank);
        let mut diagonals = Secret::<[Poly; 2]>::ZERO;
        for (i, matrix) in entries.iter_mut().enumerate() {
            // What a product carries past x²⁵⁵ comes back negated.
            let [above, below] = &mut *diagonals;
            entry(i, below);
            for j in 0..256 {
                above[j] = below[j].wrapping_neg();
            }
            backend.prepare_toeplitz(&diagonals.as_flattened().as_chunks().0[0], matrix);
        }
        Self { set, entries }
    }

    /// Writes b: Aᵀ·s, rounded.
    pub fn public_vector(&self, backend: Backend, a: &Matrix, b: &mut [u8]) {
        self.round_products(backend, a, (1, self.set.rank), b);
    }

    /// Writes b′: A·s′, rounded. With less room, it writes only the first polynomials.
    pub fn encrypt_shared(&self, backend: Backend, a: &Matrix, b: &mut [u8]) {
        self.round_products(backend, a, (self.set.rank, 1), b);
    }

    /// Entry (i, j) of the matrix is at i · `down` + j · `across`.
    fn round_products(
        &self,
        backend: Backend,
        a: &Matrix,
        (down, across): (usize, usize),
        bytes: &mut [u8],
    ) {
        let mut b = Secret::<Poly>::ZERO;
        for (i, bytes) in bytes.as_chunks_mut::<ROUNDED_LEN>().0.iter_mut().enumerate() {
            let terms = self.entries.iter().enumerate();
            backend.sum_of_products(terms.map(|(j, s)| (s, &a.0[i * down + j * across])), &mut b);
            for c in &mut *b {
                *c = c.wrapping_add(H1) >> (Q_BITS - P_BITS);
            }
            backend.pack_bits(P_BITS, &b, bytes);
        }
    }

    fn inner_product(&self, backend: Backend, b: &[Poly], v: &mut Poly) {
        backend.sum_of_products(self.entries.iter().enumerate().map(|(j, s)| (s, &b[j])), v);
    }

    /// Writes c_m: the top bits of bᵀ·s′ + h₁ − (p/2)·m modulo p.
    pub fn encrypt_message(&self, backend: Backend, b: &[Poly], m: &[u8], c_m: &mut [u8]) {
        let mut polys = Secret::<[Poly; 2]>::ZERO;
        let [v, bits] = &mut *polys;
        self.inner_product(backend, b, v);
        backend.unpack_bits(1, m, bits);
        let dropped = P_BITS - self.set.t_bits;
        for i in 0..256 {
            v[i] = v[i].wrapping_add(H1).wrapping_sub(bits[i] << (P_BITS - 1)) >> dropped;
        }
        backend.pack_bits(self.set.t_bits, v, c_m);
    }

    /// The part of decryption that needs only b′.
    pub fn receive(&self, backend: Backend, b: &[u8]) -> Receiver {
        let (mut vector, mut receiver) =
            (Vector::ZERO, Receiver { set: self.set, v: Secret::ZERO });
        decode_vector(backend, b, &mut vector);
        self.inner_product(backend, &vector, &mut receiver.v);
        receiver
    }
}

/// v = b′ᵀ·s.
pub(crate) struct Receiver {
    set: Set,
    v: Secret<Poly>,
}

impl Receiver {
    /// Writes m: the top bit of v + h₂ − (p/T)·c_m modulo p.
    pub fn decrypt(&self, backend: Backend, c_m: &[u8], m: &mut [u8]) {
        let dropped = P_BITS - self.set.t_bits;
        let h2 = (1 << (P_BITS - 2)) - (1 << (dropped - 1)) + H1;
        let mut bits = Secret::<Poly>::ZERO;
        backend.unpack_bits(self.set.t_bits, c_m, &mut bits);
        for i in 0..256 {
            bits[i] = self.v[i].wrapping_add(h2).wrapping_sub(bits[i] << dropped) >> (P_BITS - 1);
        }
        backend.pack_bits(1, &bits, m);
    }
}
