//! The error distribution χ, and the stream of samples that a seed_SE expands to.

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Mask, Secret, SecretSlice};
use kemkit_kernels::frodo::Tile;
use kemkit_kernels::keccak::{Hash, Job};

use super::params::{MAX_N, Set};

/// The bytes before seed_SE that separate its two uses.
pub(super) const FOR_KEY: &[u8] = &[0x5f];
pub(super) const FOR_ENCRYPTION: &[u8] = &[0x96];

pub(crate) struct Noise {
    set: &'static Set,
    backend: Backend,
    stream: Hash<'static>,
    bytes: Secret<[u8; 2 * MAX_N]>,
    samples: Secret<[u16; MAX_N]>,
}

impl Noise {
    pub(super) fn new(set: &'static Set, backend: Backend, domain: &[u8], seed_se: &[u8]) -> Self {
        let stream = Hash::new(backend, set.shake);
        let mut noise = Self { set, backend, stream, bytes: Secret::ZERO, samples: Secret::ZERO };
        noise.stream.absorb_now(domain).absorb_now(seed_se);
        noise
    }

    /// The next `count` samples, at most n. The stream is a sequential hash, so `background` can use
    /// the other lanes.
    pub(crate) fn next(&mut self, count: usize, background: impl Job) -> &mut [u16] {
        let (bytes, samples) = (&mut self.bytes[..2 * count], &mut self.samples[..count]);
        self.stream.stream_with_background(background, bytes);
        self.set.sample(self.backend, bytes, samples);
        samples
    }

    /// The next 8 × n matrix.
    pub(super) fn matrix(&mut self, mut background: impl Job) -> SecretSlice<Tile> {
        let mut matrix = self.set.zero_matrix();
        for i in 0..8 {
            set_row(&mut matrix, i, self.next(self.set.n, &mut background));
        }
        matrix
    }
}

/// Overwrites row `i` of an 8 × n matrix.
pub(super) fn set_row(matrix: &mut [Tile], i: usize, row: &[u16]) {
    matrix.iter_mut().zip(row.as_chunks().0).for_each(|(tile, part)| tile.0[i] = *part);
}

impl Set {
    /// An 8 × n matrix of zeros.
    pub(super) fn zero_matrix(&self) -> SecretSlice<Tile> {
        SecretSlice::zeroed(self.n >> 4)
    }

    /// Frodo.Sample on each two bytes.
    pub(crate) fn sample(&self, backend: Backend, bytes: &[u8], samples: &mut [u16]) {
        for (sample, word) in samples.iter_mut().zip(bytes.as_chunks().0) {
            *sample = u16::from_le_bytes(*word);
        }
        backend.sample_table(self.table, samples);
    }

    /// Whether χ can give each of `entries`, modulo q.
    pub(super) fn is_noise(&self, entries: &[u16]) -> Mask {
        let (bound, q) = (self.table.len() as u32, 1 << self.q as u32);
        let borrows = entries.iter().fold(0, |borrows, &entry| {
            borrows | (2 * bound).wrapping_sub((u32::from(entry) + bound) & (q - 1))
        });
        Mask::equal(&[(borrows >> 24) as u8], &[0])
    }
}
