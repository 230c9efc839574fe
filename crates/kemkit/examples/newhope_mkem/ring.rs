//! NewHope-512's ring, Z_q[X]/(X⁵¹² + 1), written to be read. It neither branches on a coefficient nor
//! divides one.

use std::array::from_fn;

use kemkit::kem::Coins;

const N: usize = 512;
const Q: u32 = 12289;
/// A root of unity of order 2N.
const GAMMA: u32 = 10968;

/// Each coefficient is below q.
#[derive(Clone)]
pub struct Poly([u32; N]);

/// ⌊x / q⌋, for x below 2²⁸.
const fn quotient(x: u32) -> u32 {
    ((x as u64 * (1u64 << 42).div_ceil(Q as u64)) >> 42) as u32
}

const fn reduce(x: u32) -> u32 {
    x - quotient(x) * Q
}

const fn power(base: u32, exponent: u32) -> u32 {
    let (mut result, mut bit) = (1, u16::BITS);
    while bit > 0 {
        bit -= 1;
        result = reduce(result * result);
        if exponent >> bit & 1 == 1 {
            result = reduce(result * base);
        }
    }
    result
}

/// The powers of `root`, with their exponents' nine bits reversed.
const fn twiddles(root: u32) -> [u32; N] {
    let (mut table, mut i) = ([0; N], 0);
    while i < N {
        table[i] = power(root, (i as u32).reverse_bits() >> 23);
        i += 1;
    }
    table
}

const FORWARD: [u32; N] = twiddles(GAMMA);
const BACKWARD: [u32; N] = twiddles(power(GAMMA, Q - 2));

/// The `i`-th number of `width` bits in `bytes`, which are little-endian.
fn unpack(bytes: &[u8], width: usize, i: usize) -> u32 {
    (0..width).fold(0, |value, bit| {
        let position = i * width + bit;
        value | u32::from(bytes[position >> 3] >> (position & 7) & 1) << bit
    })
}

/// Undoes [`unpack`], into zeros.
fn pack(values: [u32; N], width: usize, bytes: &mut [u8]) {
    for (i, value) in values.into_iter().enumerate() {
        for bit in 0..width {
            let position = i * width + bit;
            bytes[position >> 3] |= ((value >> bit & 1) as u8) << (position & 7);
        }
    }
}

impl Poly {
    pub const LEN: usize = N * 14 / 8;
    pub const COMPRESSED_LEN: usize = N * 3 / 8;

    /// Uniform coefficients, by rejection from public coins.
    pub fn uniform(coins: &mut Coins) -> Self {
        Self(from_fn(|_| {
            loop {
                let candidate = u32::from(u16::from_le_bytes(coins.array()));
                if candidate < 5 * Q {
                    break reduce(candidate);
                }
            }
        }))
    }

    /// The centred binomial distribution ψ₈.
    pub fn noise(coins: &mut Coins) -> Self {
        Self(from_fn(|_| {
            let [a, b] = coins.array();
            reduce(Q + a.count_ones() - b.count_ones())
        }))
    }

    pub fn ntt(mut self) -> Self {
        for len in (0..9).rev().map(|level| 1 << level) {
            let twiddles = &FORWARD[N / (2 * len)..];
            for (block, twiddle) in self.0.chunks_exact_mut(2 * len).zip(twiddles) {
                let (low, high) = block.split_at_mut(len);
                for (x, y) in low.iter_mut().zip(high) {
                    let product = reduce(*y * twiddle);
                    (*x, *y) = (reduce(*x + product), reduce(*x + Q - product));
                }
            }
        }
        self
    }

    pub fn inverse_ntt(mut self) -> Self {
        for len in (0..9).map(|level| 1 << level) {
            let twiddles = &BACKWARD[N / (2 * len)..];
            for (block, twiddle) in self.0.chunks_exact_mut(2 * len).zip(twiddles) {
                let (low, high) = block.split_at_mut(len);
                for (x, y) in low.iter_mut().zip(high) {
                    (*x, *y) = (reduce(*x + *y), reduce(reduce(*x + Q - *y) * twiddle));
                }
            }
        }
        Self(self.0.map(|x| reduce(x * const { power(N as u32, Q - 2) })))
    }

    /// The product, in the NTT domain.
    pub fn multiply(&self, other: &Self) -> Self {
        Self(from_fn(|i| reduce(self.0[i] * other.0[i])))
    }

    pub fn add(&self, other: &Self) -> Self {
        Self(from_fn(|i| reduce(self.0[i] + other.0[i])))
    }

    pub fn subtract(&self, other: &Self) -> Self {
        Self(from_fn(|i| reduce(self.0[i] + Q - other.0[i])))
    }

    pub fn encode(&self, bytes: &mut [u8]) {
        pack(self.0, 14, bytes);
    }

    pub fn decode(bytes: &[u8]) -> Self {
        Self(from_fn(|i| reduce(unpack(bytes, 14, i))))
    }

    pub fn is_canonical(bytes: &[u8]) -> bool {
        (0..N).all(|i| unpack(bytes, 14, i) < Q)
    }

    /// Rounds each coefficient to three bits.
    pub fn compress(&self, bytes: &mut [u8]) {
        pack(self.0.map(|x| quotient(8 * x + Q / 2) & 7), 3, bytes);
    }

    pub fn decompress(bytes: &[u8]) -> Self {
        Self(from_fn(|i| (unpack(bytes, 3, i) * Q + 4) >> 3))
    }

    /// Each of the message's 256 bits sets two coefficients to 0 or to q/2.
    pub fn from_message(message: &[u8]) -> Self {
        // An optimizer that knew a bit to have two values could turn the product into a branch.
        Self(from_fn(|i| std::hint::black_box(unpack(message, 1, i & 255)) * (Q / 2)))
    }

    /// A bit is 1 if its two coefficients are, together, nearer to q/2 than to 0.
    pub fn to_message(&self, message: &mut [u8]) {
        let distance = |x: u32| {
            let difference = x.wrapping_sub(Q / 2);
            let sign = (difference >> 31).wrapping_neg();
            (difference ^ sign).wrapping_sub(sign)
        };
        for i in 0..256 {
            let sum = distance(self.0[i]) + distance(self.0[i + 256]);
            message[i >> 3] |= ((sum.wrapping_sub(Q / 2) >> 31) as u8) << (i & 7);
        }
    }
}
