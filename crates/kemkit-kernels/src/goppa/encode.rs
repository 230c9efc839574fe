//! FixedWeight and Encode (specification, sections 5.4 and 4.3).

use super::block::{Block, UPPER, Vector, vectorized};
use super::{Code, ErrorVector, is_zero};
use crate::ct::{Secret, declassify};

/// The largest t.
const MAX_WEIGHT: usize = 128;

pub(super) fn fixed_weight<V: Vector>(code: &Code, coins: &[u8], e: &mut ErrorVector) -> bool {
    // Room for one candidate too many, and for a comparison that runs past the last.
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
    // An attempt with a repeat is thrown away whole.
    if count < code.t || !is_zero(repeats::<V>(&positions, code.t)).declassify() {
        return false;
    }

    let mut blocks = Secret::<[Block; 32]>::ZERO;
    let used = &mut blocks[..(code.n + 255) >> 8];
    vectorized!(V, {
        for &bytes in &positions[..code.t] {
            let position = u16::from_le_bytes(bytes);
            let (bits, mut lane) = (V::splat(position.into()), !V::ZERO);
            for (s, upper) in UPPER.iter().enumerate() {
                lane = lane & !(V::load(upper) ^ bits.left(63 - s).sign());
            }
            let mut choice = V::splat(u64::from((1u32 << 31) >> (position >> 8)) << 32);
            for block in used.iter_mut() {
                *block = (V::load(block) | (lane & choice.sign())).block();
                choice = choice.left(1);
            }
        }
    });
    for (block, bytes) in blocks.iter().zip(e.as_chunks_mut().0) {
        block.write(bytes);
    }
    true
}

/// Zero if each of the first t positions differs from all that follow it. All are below 2¹⁵.
fn repeats<V: Vector>(positions: &[[u8; 2]; 2 * MAX_WEIGHT], t: usize) -> u64 {
    vectorized!(V, {
        let mut borrows = [0u16; 16];
        for i in 0..t {
            let position = u16::from_le_bytes(positions[i]);
            for others in positions[i + 1..t + 15].as_chunks::<16>().0 {
                for (borrow, &other) in borrows.iter_mut().zip(others) {
                    *borrow |= (position ^ u16::from_le_bytes(other)).wrapping_sub(1);
                }
            }
        }
        u64::from(borrows.iter().fold(0, |all, borrow| all | borrow) >> 15)
    })
}

/// syndrome ← (I | T)·e
pub(super) fn encode<V: Vector>(code: &Code, public: &[u8], e: &ErrorVector, syndrome: &mut [u8]) {
    let (rows, row_len) = (code.rows(), code.row_len());
    let mut tail = Secret::<ErrorVector>::ZERO;
    for (i, byte) in tail[..row_len].iter_mut().enumerate() {
        let at = (rows >> 3) + i;
        let pair = u16::from_le_bytes([e[at], *e.get(at + 1).unwrap_or(&0)]);
        *byte = (pair >> (rows & 7)) as u8;
    }

    // A row ends within a block. Its last 32 bytes are read too, against what is left of `tail`.
    let (whole, rest) = tail[..row_len].as_chunks::<32>();
    let mut end = Secret::<[u8; 32]>::ZERO;
    end[32 - rest.len()..].copy_from_slice(rest);

    vectorized!(V, {
        for (i, byte) in syndrome.iter_mut().enumerate() {
            *byte = 0;
            for bit in 0..(rows - 8 * i).min(8) {
                let row = &public[(8 * i + bit) * row_len..][..row_len];
                let mut sum = V::read(&row[row_len - 32..].as_chunks().0[0]) & V::read(&end);
                for (entries, errors) in row.as_chunks().0.iter().zip(whole) {
                    sum = sum ^ (V::read(entries) & V::read(errors));
                }
                let [a, b, c, d] = sum.block().0;
                *byte |= (((a ^ b ^ c ^ d).count_ones() as u8 ^ (e[i] >> bit)) & 1) << bit;
            }
        }
    })
}
