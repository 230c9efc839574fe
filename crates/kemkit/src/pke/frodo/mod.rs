//! FrodoPKE. A ciphertext is B′, which depends on no recipient, and then C, which does.

mod noise;
pub(crate) mod params;

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::{Mask, Secret, SecretSlice, Zeroed};
use kemkit_kernels::frodo::{PublicMatrix, Square, Tile, pack, unpack};
use kemkit_kernels::keccak::{Background, Hash, Job};

use self::noise::{FOR_ENCRYPTION, FOR_KEY, Noise, set_row};
use self::params::{MAX_N, SEED_A_LEN, Set};

/// Hashing that runs in the lanes beside the noise, and may absorb the output as it is written.
pub(crate) trait BackgroundHash<'a>: Job {
    fn absorb_output(&mut self, _output: &'a [u8]) {}
}

impl BackgroundHash<'_> for () {}

impl<J: Job> BackgroundHash<'_> for Background<J> {}

impl<'a> BackgroundHash<'a> for Hash<'a> {
    fn absorb_output(&mut self, output: &'a [u8]) {
        self.absorb(output);
    }
}

impl Set {
    /// A, from the seed at the start of a public key.
    fn matrix(&self, backend: Backend, seed_a: &[u8]) -> PublicMatrix {
        PublicMatrix::new(backend, self.generator, &seed_a.as_chunks().0[0])
    }

    /// Adds Frodo.Encode(u): B bits in the top of each entry, so B bytes in each row.
    fn add_encoded(&self, u: &[u8], c: &mut Square) {
        for (i, row) in c.iter_mut().enumerate() {
            let bytes = u[i * self.b..][..self.b].iter();
            let bits = bytes.rfold(0, |bits, &byte| bits << 8 | u32::from(byte));
            for (j, entry) in row.iter_mut().enumerate() {
                // Packing drops the later bits, which land above q.
                let encoded = bits >> (j * self.b) << (self.q as usize - self.b);
                *entry = entry.wrapping_add(encoded as u16);
            }
        }
    }

    /// Frodo.Decode: rounds each entry to its top B bits.
    fn decode(&self, m: &Square, u: &mut [u8]) {
        let dropped = self.q as usize - self.b;
        let round = |entry| (u32::from(entry) + (1 << (dropped - 1))) >> dropped & !(!0 << self.b);
        for (i, row) in m.iter().enumerate() {
            let bits = row.iter().rfold(0, |bits, &entry| bits << self.b | round(entry));
            u[i * self.b..][..self.b].copy_from_slice(&bits.to_le_bytes()[..self.b]);
        }
    }
}

/// Bᵀ.
#[derive(Clone)]
pub(crate) struct EncryptionKey(Box<[Tile]>);

impl EncryptionKey {
    pub fn blank(set: &Set) -> Self {
        Self(vec![Tile::ZERO; set.n >> 4].into())
    }

    /// Takes B from seed_A ‖ Pack(B).
    pub fn decode(&mut self, set: &Set, public: &[u8]) {
        let (mut rows, len) = ([[0; 8]; 16], set.packed_len(16));
        for (t, tile) in self.0.iter_mut().enumerate() {
            unpack(set.q, &public[SEED_A_LEN + t * len..][..len], rows.as_flattened_mut());
            for (j, column) in tile.0.iter_mut().enumerate() {
                column.iter_mut().zip(&rows).for_each(|(entry, row)| *entry = row[j]);
            }
        }
    }
}

/// Sᵀ.
#[derive(Clone)]
pub(crate) struct DecryptionKey {
    set: &'static Set,
    s: SecretSlice<Tile>,
}

impl DecryptionKey {
    /// Samples S and E, and writes seed_A ‖ Pack(A·S + E).
    pub fn generate<'a>(
        set: &'static Set,
        backend: Backend,
        seed_a: &[u8],
        seed_se: &[u8],
        mut public: &'a mut [u8],
        background: &mut impl BackgroundHash<'a>,
    ) -> Self {
        let mut noise = Noise::new(set, backend, FOR_KEY, seed_se);
        let s = noise.matrix(&mut *background);
        append(&mut public, SEED_A_LEN, background, |bytes| bytes.copy_from_slice(seed_a));
        set.matrix(backend, seed_a).times(&s, |b| {
            let b = b.as_flattened_mut();
            add(b, noise.next(64, &mut *background));
            append(&mut public, set.packed_len(8), background, |bytes| pack(set.q, b, bytes));
        });
        Self { set, s }
    }

    /// Reads Sᵀ as little-endian words, if both S and B − A·S are within the bound of χ.
    pub fn parse(set: &'static Set, backend: Backend, bytes: &[u8], public: &[u8]) -> Option<Self> {
        let (mut s, mut words) = (set.zero_matrix(), bytes.as_chunks().0.iter());
        for i in 0..8 {
            let row = s.iter_mut().flat_map(|tile| &mut tile.0[i]);
            row.zip(&mut words).for_each(|(entry, word)| *entry = u16::from_le_bytes(*word));
        }
        let mut fits = s.iter().fold(Mask::TRUE, |fits, s| fits & set.is_noise(s.0.as_flattened()));

        let (mut packed, mut b) = (&public[SEED_A_LEN..], [0; 64]);
        set.matrix(backend, public).times(&s, |product| {
            let rows;
            (rows, packed) = packed.split_at(set.packed_len(8));
            unpack(set.q, rows, &mut b);
            subtract(product.as_flattened_mut(), &b);
            fits = fits & set.is_noise(product.as_flattened());
        });
        // Whether a key is accepted is public.
        fits.declassify().then_some(Self { set, s })
    }

    /// Appends the bytes that [`parse`](Self::parse) reads.
    pub fn write(&self, bytes: &mut Vec<u8>) {
        // Plain loops: an iterator of values would test an `Option` in one register with the secret.
        for i in 0..8 {
            for tile in &*self.s {
                for entry in &tile.0[i] {
                    bytes.extend_from_slice(&entry.to_le_bytes());
                }
            }
        }
    }

    /// The part of decryption that needs only c₁ = Pack(B′).
    pub fn receive(&self, backend: Backend, c1: &[u8]) -> Receiver {
        let (set, len) = (self.set, self.set.packed_len(self.set.n) >> 3);
        let (mut b, mut row) = (vec![Tile::ZERO; self.s.len()], [0; MAX_N]);
        for i in 0..8 {
            unpack(set.q, &c1[i * len..][..len], &mut row[..set.n]);
            set_row(&mut b, i, &row);
        }
        let mut receiver = Receiver { set, product: Secret::ZERO, m: Secret::ZERO };
        backend.add_inner_products(&b, &self.s, &mut receiver.product);
        receiver
    }
}

/// B′·S, with scratch space.
pub(crate) struct Receiver {
    set: &'static Set,
    product: Secret<Square>,
    m: Secret<Square>,
}

impl Receiver {
    /// u = Decode(C − B′·S), from c₂ = Pack(C).
    pub fn decrypt(&mut self, c2: &[u8], u: &mut [u8]) {
        unpack(self.set.q, c2, self.m.as_flattened_mut());
        subtract(self.m.as_flattened_mut(), self.product.as_flattened());
        self.set.decode(&self.m, u);
    }
}

/// S′, with scratch space.
#[derive(Clone)]
pub(crate) struct Sender {
    set: &'static Set,
    s: SecretSlice<Tile>,
    c: Secret<Square>,
}

impl Sender {
    /// Samples S′ and E′, and writes c₁ = Pack(S′·A + E′). Also returns the rest of the noise.
    pub fn begin<'a>(
        set: &'static Set,
        backend: Backend,
        seed_a: &[u8],
        seed_se: &[u8],
        mut c1: &'a mut [u8],
        background: &mut impl BackgroundHash<'a>,
    ) -> (Self, Noise) {
        let mut noise = Noise::new(set, backend, FOR_ENCRYPTION, seed_se);
        let (s, mut product) = (noise.matrix(&mut *background), set.zero_matrix());
        set.matrix(backend, seed_a).add_left_product(&s, &mut product);

        // E′ comes last, so that each row can be hashed beside the noise of the next.
        let len = c1.len() >> 3;
        for i in 0..8 {
            let b = noise.next(set.n, &mut *background);
            for (b, tile) in b.as_chunks_mut::<16>().0.iter_mut().zip(&*product) {
                add(b, &tile.0[i]);
            }
            append(&mut c1, len, background, |bytes| pack(set.q, b, bytes));
        }
        (Self { set, s, c: Secret::ZERO }, noise)
    }

    /// Writes c₂ = Pack(S′·B + E″ + Encode(u)). `sample` fills in E″.
    pub fn encrypt(
        &mut self,
        backend: Backend,
        key: &EncryptionKey,
        u: &[u8],
        sample: impl FnOnce(&mut [u16]),
        c2: &mut [u8],
    ) {
        sample(self.c.as_flattened_mut());
        backend.add_inner_products(&self.s, &key.0, &mut self.c);
        self.set.add_encoded(u, &mut self.c);
        pack(self.set.q, self.c.as_flattened(), c2);
    }
}

/// For each of up to eight values of seed_SE, whether it may have made c₁: whether the first 64
/// entries of B′ − S′·A are within the bound of χ. They need only the first row of S′.
///
/// Two seeds pass together only if their rows' products with A differ by at most twice that bound
/// in each entry. The chance is below 2⁻⁶⁰⁰ for a pair, so finding one takes 2³⁰⁰ tries.
#[cfg(feature = "mkem")]
pub(crate) fn screen<'a>(
    set: &Set,
    backend: Backend,
    seed_a: &[u8],
    seeds: impl Iterator<Item = &'a [u8]>,
    c1: &[u8],
) -> [Mask; 8] {
    // The seeds' first rows make one matrix.
    let mut s = set.zero_matrix();
    backend.squeeze_rows(set.shake, seeds.map(|seed| (FOR_ENCRYPTION, seed)), &mut s);
    s.iter_mut().for_each(|tile| backend.sample_table(set.table, tile.0.as_flattened_mut()));
    let mut product = Secret::<[Tile; 4]>::ZERO;
    set.matrix(backend, seed_a).add_left_product(&s, &mut *product);

    let mut b = [[0; 16]; 4];
    unpack(set.q, &c1[..set.packed_len(8)], b.as_flattened_mut());
    core::array::from_fn(|i| {
        product.iter_mut().zip(&b).fold(Mask::TRUE, |fits, (tile, b)| {
            subtract(&mut tile.0[i], b);
            fits & set.is_noise(&tile.0[i])
        })
    })
}

/// Has `write` fill the next `len` bytes of `output`, and shows them to `background`.
fn append<'a>(
    output: &mut &'a mut [u8],
    len: usize,
    background: &mut impl BackgroundHash<'a>,
    write: impl FnOnce(&mut [u8]),
) {
    let bytes;
    (bytes, *output) = core::mem::take(output).split_at_mut(len);
    write(bytes);
    background.absorb_output(bytes);
}

#[inline]
fn add(x: &mut [u16], y: &[u16]) {
    x.iter_mut().zip(y).for_each(|(x, &y)| *x = x.wrapping_add(y));
}

#[inline]
fn subtract(x: &mut [u16], y: &[u16]) {
    x.iter_mut().zip(y).for_each(|(x, &y)| *x = x.wrapping_sub(y));
}
