//! Layers of conditional swaps on bitsliced arrays, and the sorting network made of them.

use super::bits::{Bits256, lower_index};
use super::vector::{Vector, vectorized};
use crate::ct::{Secret, Zeroed};

/// One bit for each of 256B positions. An array of numbers is a slice of these, lowest bit first.
pub(super) type Plane<const B: usize> = [Bits256; B];

/// Bit `s` of each position.
pub(super) fn index_plane<const B: usize>(s: usize) -> Plane<B> {
    core::array::from_fn(|block| Bits256::index_bit(block, s))
}

/// Runs `$body` with `$s` as a constant where that selects another instruction.
macro_rules! for_lane_bit {
    ($s:ident, $body:block) => {
        match $s {
            6 => {
                let $s = 6;
                $body
            }
            7 => {
                let $s = 7;
                $body
            }
            _ => $body,
        }
    };
}

/// Swaps positions p and p + 2^s of each plane, for each p in `control`. No such p has bit s.
pub(super) fn swap<V: Vector, const B: usize>(
    planes: &mut [Plane<B>],
    s: usize,
    control: &Plane<B>,
) {
    vectorized!(V, {
        if s < 8 {
            for_lane_bit!(s, {
                for plane in planes {
                    for i in 0..B {
                        let x = V::load(&plane[i]);
                        let change = (x ^ x.down(s)) & V::load(&control[i]);
                        plane[i] = (x ^ change ^ change.up(s)).bits();
                    }
                }
            })
        } else {
            for pair in 0..B >> 1 {
                let low = lower_index(pair, s - 8);
                let (high, control) = (low + (1 << (s - 8)), V::load(&control[low]));
                for plane in planes.iter_mut() {
                    let (x, y) = (V::load(&plane[low]), V::load(&plane[high]));
                    let change = (x ^ y) & control;
                    (plane[low], plane[high]) = ((x ^ change).bits(), (y ^ change).bits());
                }
            }
        }
    })
}

/// Sets `control` to the positions p without bit s whose key is above that at p + 2^s, or is not
/// above it if p has bit `reversed`.
fn compare<V: Vector, const B: usize>(
    keys: &[Plane<B>],
    s: usize,
    reversed: usize,
    control: &mut Plane<B>,
) {
    vectorized!(V, {
        // The highest bit that differs decides the comparison, so it comes last.
        if s < 8 {
            control.fill(Bits256::ZERO);
            for_lane_bit!(s, {
                for key in keys {
                    for i in 0..B {
                        let x = V::load(&key[i]);
                        control[i] = V::load(&control[i]).replace(x ^ x.down(s), x).bits();
                    }
                }
            })
        } else {
            for pair in 0..B >> 1 {
                let low = lower_index(pair, s - 8);
                let (high, mut above) = (low + (1 << (s - 8)), V::ZERO);
                for key in keys {
                    let x = V::load(&key[low]);
                    above = above.replace(x ^ V::load(&key[high]), x);
                }
                control[low] = above.bits();
            }
        }
        for (i, control) in control.iter_mut().enumerate() {
            let wanted = V::load(control) ^ V::load(&Bits256::index_bit(i, reversed));
            *control = (wanted & !V::load(&Bits256::index_bit(i, s))).bits();
        }
    })
}

/// Sorts 2^`depth` interleaved arrays with Batcher's bitonic network. The first `key_bits` planes
/// are the keys, and the others move with them.
pub(super) fn sort<V: Vector, const B: usize>(
    planes: &mut [Plane<B>],
    key_bits: usize,
    depth: usize,
) {
    let mut control = Secret::<Plane<B>>::ZERO;
    for top in depth..8 + B.ilog2() as usize {
        for s in (depth..=top).rev() {
            compare::<V, B>(&planes[..key_bits], s, top + 1, &mut control);
            swap::<V, B>(planes, s, &control);
        }
    }
}

/// Whether two neighbours in a sorted array are equal: zero if none are.
pub(super) fn repeats<const B: usize>(keys: &[Plane<B>]) -> u64 {
    let mut repeats = 0;
    for word in 0..4 * B {
        // The first position has no predecessor to equal.
        let mut differs = u64::from(word == 0);
        for key in keys {
            let at = |word: usize| key[word >> 2].0[word & 3];
            differs |= at(word) ^ ((at(word) << 1) | (at(word.saturating_sub(1)) >> 63));
        }
        repeats |= !differs;
    }
    repeats
}
