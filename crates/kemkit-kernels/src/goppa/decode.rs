//! The specification's Decode, as the alternant code of g².
//!
//! It needs no re-encoding. Let the 2t power sums have a shortest recurrence of length t, with t
//! roots αᵢ in the support. Then the received word's S = Σ 1/(x − α) is congruent modulo g² to some
//! E = Σ eᵢ/(x − αᵢ) with nonzero eᵢ. As S′ = S², g² divides E′ + E² = (Σ √(eᵢ² + eᵢ)/(x − αᵢ))².
//! That sum's numerator has degree below t, so it is zero, and every eᵢ is 1.

use super::bits::{Bits256, is_zero};
use super::code::{Code, ErrorVector};
use super::fft::Fft;
use super::field::{self, Elements};
use super::network::Plane;
use super::vector::{Vector, vectorized};
use super::{benes, recurrence};
use crate::ct::{Mask, Secret, SecretSlice, Zeroed};

/// A private key, laid out for decoding. It is wiped on drop.
#[derive(Clone)]
pub struct Decoder {
    pub(super) code: Code,
    /// The planes of the Beneš network's controls.
    controls: SecretSlice<Bits256>,
    /// 1/g(α)² for every element, in the FFT's order.
    weights: SecretSlice<Bits256>,
}

/// How a decoder confirms its result. The two always agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    /// There are t errors, and the recurrence has length t.
    Length,
    /// There are t errors, and they encode to the given syndrome. This check is slower.
    Reencode,
}

pub(super) fn prepare<V: Vector, const M: usize, const B: usize>(
    code: &Code,
    trapdoor: &[u8],
) -> (Decoder, Mask) {
    let (coefficients, control_bits) = trapdoor[8..].split_at(2 * code.t);
    let mut controls = SecretSlice::zeroed((2 * M - 1) * B);
    benes::unpack::<B>(control_bits, controls.as_chunks_mut().0);

    let (mut g, mut invalid) = (Secret::<Elements<M>>::ZERO, 0);
    for (i, &bytes) in coefficients.as_chunks().0.iter().enumerate() {
        field::set(&mut g, i, u16::from_le_bytes(bytes));
        invalid |= u64::from(u16::from_le_bytes(bytes) >> M);
    }
    field::set(&mut g, code.t, 1);

    let mut weights = SecretSlice::zeroed(M * B);
    let values = &mut weights.as_chunks_mut::<M>().0.as_chunks_mut::<B>().0[0];
    Fft::<M, B>::TABLES.evaluate::<V>(&mut g, values);
    for value in values {
        invalid = field::nonzero_lanes::<Bits256, M>(value)
            .0
            .iter()
            .fold(invalid, |all, word| all | !word);
        field::invert::<V, M>(value);
        field::square::<V, M>(value);
    }
    (Decoder { code: *code, controls, weights }, is_zero(invalid))
}

pub(super) fn decode<V: Vector, const M: usize, const B: usize>(
    key: &Decoder,
    syndrome: &[u8],
    check: Check,
    e: &mut ErrorVector,
) -> Mask {
    let (code, controls) = (&key.code, key.controls.as_chunks::<B>().0);
    let mut word = Secret::<Plane<B>>::ZERO;
    let mut values = Secret::<[Elements<M>; B]>::ZERO;
    let (mut sums, mut locator) = (Secret::<Elements<M>>::ZERO, Secret::<Elements<M>>::ZERO);

    // The parity-check matrix is (I | T), so the syndrome followed by zeros is a word that has it.
    e.fill(0);
    e[..syndrome.len()].copy_from_slice(syndrome);
    for (block, bytes) in word.iter_mut().zip(e.as_chunks().0) {
        *block = Bits256::read(bytes);
    }
    benes::unpermute::<V, B>(&mut word, controls);
    power_sums::<V, M, B>(key, &word, &mut values, &mut sums);

    let mut invalid = recurrence::shortest::<V, M>(code.t, &sums, &mut locator);
    Fft::<M, B>::TABLES.evaluate::<V>(&mut locator, &mut values);
    vectorized!(V, {
        for i in 0..B {
            word[i] = (!field::nonzero_lanes::<V, M>(&values[i])).bits();
        }
    });

    if check == Check::Reencode {
        let mut again = Secret::<Elements<M>>::ZERO;
        power_sums::<V, M, B>(key, &word, &mut values, &mut again);
        let differences = (0..M).fold(Bits256::ZERO, |all, i| all | (sums[i] ^ again[i]));
        invalid =
            (differences & Bits256::below(2 * code.t)).0.iter().fold(0, |all, word| all | word);
    }

    // Roots outside the support land past position n, and do not count.
    benes::permute::<V, B>(&mut word, controls);
    for (block, bytes) in word.iter().zip(e.as_chunks_mut().0) {
        block.write(bytes);
    }
    e[code.error_len()..].fill(0);
    let weight = vectorized!(V, {
        let mut weight = 0u64;
        for &bytes in &e.as_chunks().0[..4 * B] {
            weight = weight.wrapping_add(u64::from_ne_bytes(bytes).count_ones().into());
        }
        weight
    });
    is_zero(invalid | (weight ^ code.t as u64))
}

/// Σ α^i/g(α)² over the elements α in `word`, in lane i.
fn power_sums<V: Vector, const M: usize, const B: usize>(
    key: &Decoder,
    word: &Plane<B>,
    values: &mut [Elements<M>; B],
    sums: &mut Elements<M>,
) {
    let weights = &key.weights.as_chunks::<M>().0[..B];
    vectorized!(V, {
        for i in 0..B {
            let present = V::load(&word[i]);
            for (value, weight) in values[i].iter_mut().zip(&weights[i]) {
                *value = (V::load(weight) & present).bits();
            }
        }
    });
    Fft::<M, B>::TABLES.power_sums::<V>(values, sums);
}
