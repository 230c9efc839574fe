//! One attempt at a key: the specification's Irreducible, FieldOrdering and MatGen.
//!
//! An attempt that fails is thrown away with its coins, so where it fails is public.

use super::bits::{Bits256, is_zero, lower_index};
use super::code::{Code, MOVABLE_PIVOTS};
use super::field::{self, Elements};
use super::network::{self, Plane};
use super::systematic::{Elimination, Row, STRIP};
use super::vector::{Vector, vectorized};
use super::{benes, recurrence};
use crate::ct::{Secret, SecretSlice, Zeroed};

pub(super) fn generate<V: Vector, const M: usize, const B: usize>(
    code: &Code,
    coins: &[u8],
    public: &mut [u8],
    trapdoor: &mut [u8],
) -> Option<()> {
    let (ordering_coins, polynomial_coins) = coins.split_at(4 << M);
    let mut g = Secret::<Elements<M>>::ZERO;
    irreducible::<V, M>(code, polynomial_coins, &mut g)?;
    let mut pi = field_ordering::<V, M, B>(ordering_coins)?;

    // The matrix is made, reduced and written out one strip of columns at a time.
    let mut elimination = Elimination::new(code);
    let mut strip = SecretSlice::<Row>::zeroed(code.rows());
    for index in 0..code.n.div_ceil(256 * STRIP) {
        for i in 0..STRIP {
            parity_checks::<V, M, B>(code, &g, &pi, STRIP * index + i, &mut strip);
        }
        elimination.reduce::<V>(index, &mut strip)?;
        write_strip(code, index, &strip, public);
    }
    for plane in pi.iter_mut() {
        elimination.move_pivots(plane, code.rows() - MOVABLE_PIVOTS);
    }

    let (selection, rest) = trapdoor.split_at_mut(8);
    let (coefficients, control_bits) = rest.split_at_mut(2 * code.t);
    selection.copy_from_slice(&elimination.selection().to_le_bytes());
    for (i, bytes) in coefficients.as_chunks_mut().0.iter_mut().enumerate() {
        *bytes = field::get(&g, i).to_le_bytes();
    }
    benes::control_bits::<V, B>(&mut pi, control_bits);
    Some(())
}

/// The minimal polynomial of the element β of GF(2^mt) that `coins` give, if it has degree t.
///
/// It is irreducible, so any coordinate of 1, β, β², … that is not always zero has it as its
/// shortest recurrence.
fn irreducible<V: Vector, const M: usize>(
    code: &Code,
    coins: &[u8],
    g: &mut Elements<M>,
) -> Option<()> {
    let t = code.t;
    let mut state = Secret::<[Elements<M>; 4]>::ZERO;
    let [power, next, scalar, sequence] = &mut *state;

    // The coefficient of y^i is in lane t − 1 − i, so that multiplying by y moves the lanes down.
    let mut overflow = Elements::<M>::ZERO;
    for &(exponent, coefficient) in code.extension {
        field::set(&mut overflow, t - 1 - exponent, coefficient);
    }
    for (i, &bytes) in coins.as_chunks().0.iter().enumerate() {
        field::set(next, t - 1 - i, u16::from_le_bytes(bytes));
    }

    // Multiplication by β, as a matrix: what each lane contributes.
    let mut columns = SecretSlice::<Elements<M>>::zeroed(t);
    for column in columns.iter_mut().rev() {
        *column = *next;
        field::broadcast::<Bits256, M>(scalar, next, 0);
        *next = next.map(Bits256::down_one);
        field::add_product::<V, M>(next, scalar, &overflow);
    }

    field::set(power, t - 1, 1);
    for i in 0..2 * t {
        field::set(sequence, i, field::get(power, 0));
        *next = Elements::ZERO;
        for (lane, column) in columns.iter().enumerate() {
            vectorized!(V, { field::broadcast::<V, M>(scalar, power, lane) });
            field::add_product::<V, M>(next, scalar, column);
        }
        *power = *next;
    }

    let invalid = recurrence::shortest::<V, M>(t, sequence, g);
    field::broadcast::<Bits256, M>(scalar, g, t);
    field::invert::<V, M>(scalar);
    field::multiply::<V, M>(g, scalar);
    is_zero(invalid).declassify().then_some(()) // A failed attempt is thrown away.
}

/// The permutation π that sorts the 32-bit numbers in `coins`, if they are distinct.
fn field_ordering<V: Vector, const M: usize, const B: usize>(
    coins: &[u8],
) -> Option<SecretSlice<Plane<B>>> {
    let mut table = SecretSlice::<Plane<B>>::zeroed(32 + M);
    let (keys, indices) = table.split_at_mut(32);

    // The order before sorting does not matter, so the numbers stay where bitslicing most easily
    // puts them: 32 blocks of 8 numbers are transposed, which swaps bits 0 to 4 of the lane with
    // the block.
    for (i, numbers) in coins.as_chunks::<1024>().0.iter().enumerate() {
        for (key, bytes) in keys.iter_mut().zip(numbers.as_chunks().0) {
            key[i] = Bits256::read(bytes);
        }
        for s in 0..5 {
            for pair in 0..16 {
                let low = lower_index(pair, s);
                let high = low + (1 << s);
                (keys[low][i], keys[high][i]) = keys[low][i].transpose(keys[high][i], s);
            }
        }
    }
    for (bit, plane) in indices.iter_mut().enumerate() {
        *plane = network::index_plane(if bit < 8 { (bit + 5) & 7 } else { bit });
    }

    network::sort::<V, B>(&mut table, 32, 0);
    let mut pi = SecretSlice::zeroed(M);
    pi.copy_from_slice(&table[32..]);
    let repeats = network::repeats(&table[..32]);
    is_zero(repeats).declassify().then_some(pi) // A failed attempt is thrown away.
}

/// Puts one block of columns of the matrix (α^i/g(α)) in its place in `strip`.
fn parity_checks<V: Vector, const M: usize, const B: usize>(
    code: &Code,
    g: &Elements<M>,
    pi: &[Plane<B>],
    block: usize,
    strip: &mut [Row],
) {
    let mut state = Secret::<[Elements<M>; 3]>::ZERO;
    let [alpha, entry, next] = &mut *state;
    for (bit, plane) in alpha.iter_mut().zip(pi.iter().rev()) {
        *bit = plane[block];
    }

    *entry = field::one(Bits256::ONES);
    for i in (0..code.t).rev() {
        vectorized!(V, { field::broadcast::<V, M>(next, g, i) });
        field::add_product::<V, M>(next, entry, alpha);
        *entry = *next;
    }
    field::invert::<V, M>(entry);
    // Columns past the support are zero, as the public key's padding must be.
    field::multiply::<V, M>(entry, &field::one(Bits256::below(code.n.saturating_sub(256 * block))));

    for rows in strip.as_chunks_mut::<M>().0 {
        for (row, bits) in rows.iter_mut().zip(&*entry) {
            row[block & (STRIP - 1)] = *bits;
        }
        field::multiply::<V, M>(entry, alpha);
    }
}

/// Writes the part of T that is in a strip of (I | T). Strips come in order.
fn write_strip(code: &Code, index: usize, strip: &[Row], public: &mut [u8]) {
    const LEN: usize = 32 * STRIP;
    // T starts `shift` bits into byte `identity` of a row.
    let (identity, shift, row_len) = (code.rows() >> 3, code.rows() & 7, code.row_len());
    let skipped = identity.saturating_sub(LEN * index);
    if skipped >= LEN {
        return;
    }
    let start = LEN * index + skipped - identity;

    let mut bytes = [0; LEN];
    for (i, row) in strip.iter().enumerate() {
        for (block, bytes) in row.iter().zip(bytes.as_chunks_mut().0) {
            block.write(bytes);
        }
        let (bytes, out) = (&bytes[skipped..], &mut public[i * row_len..][..row_len]);
        for (out, byte) in out[start..].iter_mut().zip(bytes) {
            *out = byte >> shift;
        }
        if shift != 0 {
            let (out, bytes) =
                if start == 0 { (out, &bytes[1..]) } else { (&mut out[start - 1..], bytes) };
            for (out, byte) in out.iter_mut().zip(bytes) {
                *out |= byte << (8 - shift);
            }
        }
    }
}
