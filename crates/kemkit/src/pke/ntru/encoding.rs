//! Polynomials as bytes, and from random bytes.

use kemkit_kernels::Backend;
use kemkit_kernels::ct::Secret;

use super::ring::{N, Poly, Q_BITS, map, mod_3, sum};

/// The length of n − 1 coefficients modulo q.
pub(crate) const POLY_LEN: usize = ((N - 1) * Q_BITS).div_ceil(8);
/// The length of n − 1 trits.
pub(crate) const TRITS_LEN: usize = (N - 1).div_ceil(5);
/// The random bytes for two ternary polynomials: 8 bits for each trit of the first, and 30 for the second.
pub(crate) const COINS_LEN: usize = ((N - 1) * (8 + 30)).div_ceil(8);

/// How many coefficients of g and of m are 1. As many are −1.
const HALF_WEIGHT: usize = 127;

/// The bits of a polynomial's last byte that no coefficient uses.
const PADDING: u8 = !0 << (((N - 1) * Q_BITS) & 7);

/// The unused bits of a public key or a ciphertext, which must be zero.
pub(crate) fn padding(bytes: &[u8]) -> u8 {
    bytes[POLY_LEN - 1] & PADDING
}

/// The specification's pack_Rq0 and pack_Sq: all coefficients but the last.
pub(super) fn pack(backend: Backend, a: &Poly, bytes: &mut [u8]) {
    let (low, high) = bytes.split_at_mut(32 * Q_BITS);
    backend.pack_bits(Q_BITS, &a.as_chunks().0[0], low);
    backend.pack_bits(Q_BITS, &a.as_chunks().0[1], high);
    bytes[POLY_LEN - 1] &= !PADDING;
}

/// unpack_Sq: the last coefficient is zero.
pub(super) fn unpack(backend: Backend, bytes: &[u8], a: &mut Poly) {
    let (low, high) = bytes.split_at(32 * Q_BITS);
    backend.unpack_bits(Q_BITS, low, &mut a.as_chunks_mut().0[0]);
    backend.unpack_bits(Q_BITS, high, &mut a.as_chunks_mut().0[1]);
    a[N - 1] = 0;
}

/// unpack_Rq0: the last coefficient makes their sum zero.
pub(super) fn unpack_with_zero_sum(backend: Backend, bytes: &[u8], a: &mut Poly) {
    unpack(backend, bytes, a);
    a[N - 1] = sum(a).wrapping_neg();
}

/// pack_S3: five trits in each byte, lowest first.
pub(super) fn pack_trits(a: &Poly, bytes: &mut [u8]) {
    for (byte, trits) in bytes.iter_mut().zip(a.as_chunks::<5>().0) {
        *byte = trits.iter().rev().fold(0u16, |sum, &t| sum.wrapping_mul(3).wrapping_add(t)) as u8;
    }
}

/// unpack_S3.
pub(super) fn unpack_trits(bytes: &[u8], a: &mut Poly) {
    for (&byte, trits) in bytes.iter().zip(a.as_chunks_mut::<5>().0) {
        let mut rest = u16::from(byte);
        for trit in trits {
            *trit = mod_3(rest);
            // A multiple of 3 is divided by multiplying with the inverse of 3 modulo 2¹⁶.
            rest = rest.wrapping_sub(*trit).wrapping_mul(0xaaab);
        }
    }
    a[N - 1..].fill(0);
}

/// Sample_fg and Sample_rm, as trits: Ternary for the first polynomial, and Fixed_Type for the second.
#[inline(never)]
pub(super) fn sample(backend: Backend, coins: &[u8; COINS_LEN], [free, fixed]: &mut [Poly; 2]) {
    let (bytes, keys) = coins.split_at(N - 1);
    for (trit, &byte) in free.iter_mut().zip(bytes) {
        *trit = byte.into();
    }
    map(free, mod_3);

    // Each trit goes below a random key of 30 bits, and sorting shuffles them. The padding sorts last.
    let mut words = Secret::<[i32; 512]>::ZERO;
    for (words, bytes) in words.as_chunks_mut::<4>().0.iter_mut().zip(keys.as_chunks::<15>().0) {
        let low = u64::from_le_bytes(bytes.as_chunks().0[0]);
        let high = u64::from_le_bytes(bytes[7..].as_chunks().0[0]);
        *words = [low << 2, low >> 28, high >> 2, high >> 32].map(|key| key as i32 & !3);
    }
    words[..HALF_WEIGHT].iter_mut().for_each(|word| *word |= 1);
    words[HALF_WEIGHT..2 * HALF_WEIGHT].iter_mut().for_each(|word| *word |= 2);
    words[N - 1..].fill(i32::MAX);
    backend.sort_512(&mut words);
    for i in 0..512 {
        fixed[i] = words[i] as u16 & 3;
    }
    fixed[N - 1..].fill(0);
}

/// Zero if Fixed_Type could have given these trits.
pub(super) fn weight_error(a: &Poly) -> u16 {
    let count = |bit: u16| a.iter().fold(0u16, |count, c| count.wrapping_add(c >> bit & 1));
    (count(0) ^ HALF_WEIGHT as u16) | (count(1) ^ HALF_WEIGHT as u16)
}
