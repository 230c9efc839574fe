//! The Beneš network that holds the secret order of the field: using it, and finding its controls.
//!
//! It has 2m − 1 layers of [`swap`], at distances 1, 2, …, 2^(m−1), …, 2, 1.

use core::slice::from_mut;

use super::bits::{Bits256, lower_index};
use super::network::{Plane, index_plane, sort, swap};
use super::vector::Vector;
use crate::ct::{Secret, SecretSlice, Zeroed};

/// The bit of the position that a layer acts on.
fn layer_bit(layer: usize, layers: usize) -> usize {
    layer.min(layers - 1 - layer)
}

/// Moves the bit at position π(i) to position i.
pub(super) fn permute<V: Vector, const B: usize>(plane: &mut Plane<B>, controls: &[Plane<B>]) {
    for (layer, control) in controls.iter().enumerate() {
        swap::<V, B>(from_mut(plane), layer_bit(layer, controls.len()), control);
    }
}

/// Moves the bit at position i to position π(i).
pub(super) fn unpermute<V: Vector, const B: usize>(plane: &mut Plane<B>, controls: &[Plane<B>]) {
    for (layer, control) in controls.iter().enumerate().rev() {
        swap::<V, B>(from_mut(plane), layer_bit(layer, controls.len()), control);
    }
}

/// Reads the private key's control bits, one for each pair of positions, into zeroed planes.
pub(super) fn unpack<const B: usize>(bytes: &[u8], controls: &mut [Plane<B>]) {
    let layers = controls.len();
    for (layer, control) in controls.iter_mut().enumerate() {
        let (bytes, s) = (&bytes[16 * B * layer..][..16 * B], layer_bit(layer, layers));
        for pair in 0..128 * B {
            let position = lower_index(pair, s);
            control[position >> 8].set(position & 255, u64::from(bytes[pair >> 3] >> (pair & 7)));
        }
    }
}

/// Writes layer `layer` of the private key's control bits.
fn pack<const B: usize>(control: &Plane<B>, s: usize, layer: usize, bytes: &mut [u8]) {
    for (i, byte) in bytes[16 * B * layer..][..16 * B].iter_mut().enumerate() {
        *byte = (0..8).fold(0, |byte, bit| {
            let position = lower_index(8 * i + bit, s);
            byte | (control[position >> 8].get(position & 255) as u8) << bit
        });
    }
}

/// Writes the control bits for `pi`, and overwrites `pi`.
///
/// The formulas are those of Bernstein, "Verified fast formulas for control bits for permutation
/// networks". Each depth of their recursion settles the two outermost layers that remain, and
/// leaves twice as many interleaved permutations of one bit less, which are handled together.
/// Sorting by a permutation composes with its inverse, with no secret index.
pub(super) fn control_bits<V: Vector, const B: usize>(pi: &mut [Plane<B>], bytes: &mut [u8]) {
    let m = pi.len();
    let (mut table, mut kept) = (SecretSlice::zeroed(3 * m), SecretSlice::zeroed(2 * m + 1));
    let mut control = Secret::<Plane<B>>::ZERO;

    for depth in 0..m - 1 {
        let (pi, w) = (&mut pi[depth..], m - depth);
        let (table, (least, inverse)) = (&mut table[..3 * w], kept[..2 * w + 1].split_at_mut(w));
        let odd = index_plane::<B>(depth);
        let even = odd.map(|block| !block);
        // Composes with X: x ↦ x ⊕ 1, on the right and on the left.
        let x_first = |planes: &mut [Plane<B>]| swap::<V, B>(planes, depth, &even);
        let x_last = |planes: &mut [Plane<B>]| planes[0] = planes[0].map(|block| !block);

        // One sort gives both p = πXπ⁻¹X and π⁻¹.
        for (bit, plane) in least.iter_mut().enumerate() {
            *plane = index_plane(depth + bit);
        }
        table[..w].copy_from_slice(pi);
        table[w..2 * w].copy_from_slice(pi);
        x_first(&mut table[w..2 * w]);
        table[2 * w..].copy_from_slice(least);
        sort::<V, B>(table, w, depth);
        x_first(&mut table[w..2 * w]);
        inverse[..w].copy_from_slice(&table[2 * w..]);

        // The least member of each cycle of p, by repeated squaring. The inverse of p is XpX.
        for _ in 1..w {
            table.copy_within(w..2 * w, 0);
            x_first(&mut table[..w]);
            x_last(&mut table[..w]);
            table[2 * w..].copy_from_slice(least);
            sort::<V, B>(table, w, depth);
            minimum(least, &table[2 * w..]);
        }

        // The first layer, F, swaps the pairs whose even member's least is odd.
        *control = and(&least[0], &even);
        pack(&control, depth, depth, bytes);

        // The last layer puts the even values of Fπ in the even positions.
        inverse[w] = odd;
        swap::<V, B>(&mut inverse[w..], depth, &control);
        sort::<V, B>(inverse, w, depth);
        *control = and(&inverse[w], &even);
        pack(&control, depth, 2 * m - 2 - depth, bytes);
        swap::<V, B>(&mut pi[1..], depth, &control);
    }
    pack(&pi[m - 1], m - 1, m - 1, bytes);
}

fn and<const B: usize>(a: &Plane<B>, b: &Plane<B>) -> Plane<B> {
    core::array::from_fn(|i| a[i] & b[i])
}

/// a ← min(a, b), at each position.
fn minimum<const B: usize>(a: &mut [Plane<B>], b: &[Plane<B>]) {
    for i in 0..B {
        let mut above = Bits256::ZERO;
        for (a, b) in a.iter().zip(b) {
            above = above.replace(a[i] ^ b[i], a[i]);
        }
        for (a, b) in a.iter_mut().zip(b) {
            a[i] = a[i].replace(above, b[i]);
        }
    }
}
