//! FrodoKEM's kernels on each back end, against a literal reading of its specification.

use aes::Aes128;
use aes::cipher::{BlockCipherEncrypt, KeyInit};
use kemkit_kernels::Backend;
use kemkit_kernels::frodo::{Generator, Modulus, PublicMatrix, Tile, pack, unpack};
use kemkit_kernels::keccak::Function;
use kemkit_testing::Stream;
use shake::{ExtendableOutput, Shake128, Shake256, Update};

type Matrix = Vec<Vec<u16>>;

/// An odd number of tiles, and rows that take more than two blocks of SHAKE128.
const N: usize = 176;

fn words(bytes: &[u8]) -> Vec<u16> {
    bytes.as_chunks().0.iter().map(|word| u16::from_le_bytes(*word)).collect()
}

fn random(stream: &mut Stream) -> Matrix {
    (0..8).map(|_| words(&stream.bytes(2 * N))).collect()
}

fn tiles(matrix: &Matrix) -> Vec<Tile> {
    let tile = |t| Tile(std::array::from_fn(|i| matrix[i].as_chunks().0[t]));
    (0..matrix[0].len() / 16).map(tile).collect()
}

fn transpose(x: &Matrix) -> Matrix {
    (0..x[0].len()).map(|j| x.iter().map(|row| row[j]).collect()).collect()
}

/// X·Y + Z
fn multiply_add(x: &Matrix, y: &Matrix, mut z: Matrix) -> Matrix {
    for (i, row) in z.iter_mut().enumerate() {
        for (j, entry) in row.iter_mut().enumerate() {
            let terms = (0..y.len()).map(|k| x[i][k].wrapping_mul(y[k][j]));
            *entry = terms.fold(*entry, u16::wrapping_add);
        }
    }
    z
}

/// Frodo.Gen
fn generate(generator: Generator, seed: &[u8; 16]) -> Matrix {
    let row = |i: u16| {
        let mut bytes = vec![0; 2 * N];
        if generator == Generator::Shake128 {
            Shake128::default().chain(i.to_le_bytes()).chain(seed).finalize_xof_into(&mut bytes);
        } else {
            for (block, j) in bytes.as_chunks_mut::<16>().0.iter_mut().zip((0u16..).step_by(8)) {
                block[..4].copy_from_slice([i, j].map(u16::to_le_bytes).as_flattened());
                Aes128::new(seed.into()).encrypt_block(block.into());
            }
        }
        words(&bytes)
    };
    (0..N as u16).map(row).collect()
}

#[test]
fn products_with_the_public_matrix() {
    let mut stream = Stream::new("products");
    for generator in [Generator::Aes128, Generator::Shake128] {
        let (seed, s, e) = (stream.array(), random(&mut stream), random(&mut stream));
        let a = generate(generator, &seed);
        let left = tiles(&multiply_add(&s, &a, e.clone()));
        let right = multiply_add(&a, &transpose(&s), vec![vec![0; 8]; N]);
        for backend in Backend::supported() {
            let matrix = PublicMatrix::new(backend, generator, &seed);
            for width in [4, N / 16] {
                let mut sum = tiles(&e)[..width].to_vec();
                matrix.add_left_product(&tiles(&s), &mut sum);
                assert_eq!(sum, left[..width], "{generator:?} on {backend:?}");
            }
            let mut rows = Matrix::new();
            matrix.times(&tiles(&s), |square| rows.extend(square.map(Vec::from)));
            assert_eq!(rows, right, "{generator:?} on {backend:?}");
        }
    }
}

#[test]
fn inner_products_add_to_what_is_there() {
    let mut stream = Stream::new("inner products");
    let (x, y) = (random(&mut stream), random(&mut stream));
    let expected = multiply_add(&x, &transpose(&y), vec![vec![0xfedc; 8]; 8]);
    for backend in Backend::supported() {
        let mut sum = [[0xfedc; 8]; 8];
        backend.add_inner_products(&tiles(&x), &tiles(&y), &mut sum);
        assert_eq!(expected, sum, "{backend:?}");
    }
}

#[test]
fn every_word_is_sampled_as_specified() {
    let table = [0, 9142, 23462, 30338, 32361, 32725, 32766];
    let expected = Vec::from_iter((0..=u16::MAX).map(|r| {
        let e = table.iter().filter(|&&threshold| r >> 1 > threshold).count() as i16;
        (if r & 1 == 1 { -e } else { e }) as u16
    }));
    for backend in Backend::supported() {
        let mut samples = Vec::from_iter(0..=u16::MAX);
        backend.sample_table(&table, &mut samples);
        assert!(samples == expected, "{backend:?}");
    }
}

#[test]
fn packing_is_bit_by_bit() {
    let entries = words(&Stream::new("packing").bytes(2 * N));
    for (q, d) in [(Modulus::Bits15, 15), (Modulus::Bits16, 16)] {
        let bits = entries.iter().flat_map(|entry| (0..d).rev().map(move |l| entry >> l & 1));
        let byte = |bits: &[u16]| bits.iter().fold(0, |byte, &bit| byte << 1 | bit as u8);
        let expected = Vec::from_iter(Vec::from_iter(bits).chunks(8).map(byte));

        let (mut packed, mut unpacked) = (vec![0xff; d * N / 8], vec![0xffff; N]);
        pack(q, &entries, &mut packed);
        assert_eq!(packed, expected);
        unpack(q, &packed, &mut unpacked);
        assert!(unpacked.into_iter().eq(entries.iter().map(|entry| entry & u16::MAX >> (16 - d))));
    }
}

#[test]
fn rows_that_leave_lanes_empty() {
    let inputs: [[u8; 65]; 8] = std::array::from_fn(|i| [i as u8; 65]);
    for (backend, count) in Backend::supported().flat_map(|b| (0..=8).map(move |count| (b, count)))
    {
        let mut expected = vec![vec![0; N]; 8];
        for (row, input) in expected.iter_mut().zip(&inputs[..count]) {
            *row = words(&Shake256::default().chain(input).finalize_boxed(2 * N));
        }
        let mut rows = vec![Tile([[1; 16]; 8]); N / 16];
        let inputs = inputs[..count].iter().map(|input| input.split_at(1));
        backend.squeeze_rows(Function::SHAKE256, inputs, &mut rows);
        assert_eq!(rows, tiles(&expected), "{count} on {backend:?}");
    }
}
