//! Eight SHAKE streams, side by side in the Keccak lanes, as the rows of a matrix.

use super::tile::Tile;
use crate::backend::Backend;
use crate::ct::Secret;
use crate::keccak::{Function, State};

impl Backend {
    /// Fills row i with `function`(head ‖ tail) of input i, as little-endian words.
    ///
    /// Each input must be shorter than a block. Rows that have no input become zero.
    pub fn squeeze_rows<'a>(
        self,
        function: Function,
        inputs: impl IntoIterator<Item = (&'a [u8], &'a [u8])>,
        tiles: &mut [Tile],
    ) {
        let (mut states, mut count) = (Secret::<[State; 8]>::ZERO, 0);
        for (state, (head, tail)) in states.iter_mut().zip(inputs) {
            let len = head.len() + tail.len();
            assert!(len < function.rate);
            state.0[..head.len()].copy_from_slice(head);
            state.0[head.len()..len].copy_from_slice(tail);
            state.pad(function, len);
            count += 1;
        }

        // Every rate is a multiple of 8 bytes, so four entries never straddle two blocks.
        let mut position = function.rate;
        for tile in tiles {
            for column in [0, 4, 8, 12] {
                if position == function.rate {
                    self.permute_each(&mut states[..count]);
                    position = 0;
                }
                for (row, state) in tile.0.iter_mut().zip(&*states) {
                    let words = state.0[position..position + 8].as_chunks().0;
                    for (entry, word) in row[column..column + 4].iter_mut().zip(words) {
                        *entry = u16::from_le_bytes(*word);
                    }
                }
                position += 8;
            }
        }
    }
}
