//! The specification's FixedWeight and Encode.

use super::bits::{Bits256, UPPER, is_zero};
use super::code::{Code, ErrorVector, padding};
use super::vector::{Vector, vectorized};
use crate::ct::{Secret, declassify};

/// The largest t.
const MAX_WEIGHT: usize = 128;

pub(super) fn fixed_weight<V: Vector>(code: &Code, coins: &[u8], e: &mut ErrorVector) -> bool {
    // There is room for one extra candidate, and for a vector comparison that reads past the last
    // one.
    let mut positions = Secret::<[[u8; 2]; 2 * MAX_WEIGHT]>::ZERO;
    let mut count = 0;
    for &bytes in coins.as_chunks().0 {
        let candidate = u16::from_le_bytes(bytes) & ((1 << code.m) - 1);
        let mut in_range = [(candidate.wrapping_sub(code.n as u16) >> 15) as u8];
        // Which candidates are thrown away says nothing about those that are kept.
        declassify(&mut in_range);
        positions[count] = candidate.to_le_bytes();
        count += usize::from(in_range[0]);
        if count == code.t {
            break;
        }
    }
    positions[count..].fill(0x7fff_u16.to_le_bytes());
    // An attempt with a repeated position is discarded, so this verdict is public.
    if count < code.t || !is_zero(repeats::<V>(&positions, code.t)).declassify() {
        return false;
    }

    e.fill(0);
    place::<V>(&positions[..code.t], &mut e.as_chunks_mut().0[..code.n.div_ceil(1024)]);
    true
}

/// Zero if each of the first t positions differs from all that follow it. All are below 2¹⁵.
fn repeats<V: Vector>(positions: &[[u8; 2]; 2 * MAX_WEIGHT], t: usize) -> u64 {
    const EACH: u64 = 0x0001_0001_0001_0001;
    vectorized!(V, {
        // Adding 2¹⁵ − 1 carries into the top bit of each 16-bit difference that is not zero.
        let mut distinct = !V::ZERO;
        for i in 0..t {
            let position = V::splat(u64::from(u16::from_le_bytes(positions[i])).wrapping_mul(EACH));
            for others in positions[i + 1..t + 15].as_flattened().as_chunks().0 {
                distinct = distinct & (position ^ V::read(others)).add(V::splat(0x7fff * EACH));
            }
        }
        let [a, b, c, d] = distinct.bits().0;
        !(a & b & c & d) & (0x8000 * EACH)
    })
}

/// Writes the vector that has ones at `positions`, four blocks at a time.
fn place<V: Vector>(positions: &[[u8; 2]], e: &mut [[u8; 128]]) {
    // Each position's lane and block, in unary. Blocks count down from the top bit.
    let mut lanes = Secret::<[Bits256; MAX_WEIGHT]>::ZERO;
    let mut blocks = Secret::<[[u8; 8]; MAX_WEIGHT]>::ZERO;
    vectorized!(V, {
        for (i, &bytes) in positions.iter().enumerate() {
            let position = u16::from_le_bytes(bytes);
            let (bits, mut others) = (V::splat(position.into()), V::ZERO);
            for (s, upper) in UPPER.iter().enumerate() {
                others = others | (V::load(upper) ^ bits.left(63 - s).sign());
            }
            lanes[i] = (!others).bits();
            blocks[i] = (u64::from((1u32 << 31) >> (position >> 8)) << 32).to_le_bytes();
        }
        for (group, bytes) in e.iter_mut().enumerate() {
            let mut sums = [V::ZERO; 4];
            for (lane, &block) in lanes[..positions.len()].iter().zip(&*blocks) {
                let choice = V::splat(u64::from_le_bytes(block)).left(4 * group);
                for (i, sum) in sums.iter_mut().enumerate() {
                    *sum = *sum | (V::load(lane) & choice.left(i).sign());
                }
            }
            for (sum, bytes) in sums.iter().zip(bytes.as_chunks_mut().0) {
                sum.bits().write(bytes);
            }
        }
    })
}

/// syndrome ← (I | T)·e
pub(super) fn encode<V: Vector>(code: &Code, public: &[u8], e: &ErrorVector, syndrome: &mut [u8]) {
    let (rows, row_len) = (code.rows(), code.row_len());
    let mut tail = Secret::<ErrorVector>::ZERO;
    let (bytes, shift) = (&e[rows >> 3..], rows & 7);
    tail[..row_len].copy_from_slice(&bytes[..row_len]);
    if shift != 0 {
        for (byte, &next) in tail[..row_len].iter_mut().zip(&bytes[1..]) {
            *byte = (*byte >> shift) | (next << (8 - shift));
        }
    }

    // A row does not end on a block boundary, so its last 32 bytes are read as one more block, and
    // matched against the rest of `tail`.
    let (whole, rest) = tail[..row_len].as_chunks::<32>();
    let mut end = Secret::<[u8; 32]>::ZERO;
    end[32 - rest.len()..].copy_from_slice(rest);

    vectorized!(V, {
        for (i, byte) in syndrome.iter_mut().enumerate() {
            // Eight rows at once share each load of the errors. If fewer than eight are left, the
            // last row is repeated.
            let (mut group, mut sums) = ([&[[0; 32]][..]; 8], [V::ZERO; 8]);
            for bit in 0..8 {
                let row = &public[(8 * i + bit).min(rows - 1) * row_len..][..row_len];
                group[bit] = &row.as_chunks().0[..whole.len()];
                sums[bit] = V::read(&row[row_len - 32..].as_chunks().0[0]) & V::read(&end);
            }
            for (j, errors) in whole.iter().enumerate() {
                for bit in 0..8 {
                    sums[bit] = sums[bit] ^ (V::read(&group[bit][j]) & V::read(errors));
                }
            }
            *byte = e[i];
            for (bit, sum) in sums.iter().enumerate() {
                let [a, b, c, d] = sum.bits().0;
                *byte ^= ((a ^ b ^ c ^ d).count_ones() as u8 & 1) << bit;
            }
        }
    });
    syndrome[syndrome.len() - 1] &= !padding(rows);
}
