//! The kernels of the power-of-two rings against their definitions, on each back end.

use std::array::from_fn;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::Zeroed;
use kemkit_kernels::keccak::{Function, Squeeze};
use kemkit_kernels::ring::{NTRU_N, Poly, Toeplitz, WidePoly};
use kemkit_testing::Stream;

fn words<const N: usize>(stream: &mut Stream) -> [u16; N] {
    from_fn(|_| u16::from_le_bytes(stream.array()))
}

#[test]
fn sums_of_products_are_exact_in_13_bits_for_any_words() {
    let stream = &mut Stream::new("products");
    let mut terms = vec![([!0; 512], [!0; 256]), ([0x8000; 512], [0x8000; 256])];
    terms.extend((0..3).map(|_| (words(stream), words(stream))));
    for backend in Backend::supported() {
        let (mut matrices, mut expected) = (Vec::new(), Poly::ZERO);
        for (diagonals, vector) in &terms {
            let mut matrix = Toeplitz::ZERO;
            backend.prepare_toeplitz(diagonals, &mut matrix);
            matrices.push(matrix);
            for (i, sum) in expected.iter_mut().enumerate() {
                for (j, entry) in vector.iter().enumerate() {
                    *sum = sum.wrapping_add(diagonals[256 + i - j].wrapping_mul(*entry)) % 8192;
                }
            }
            let mut sum = [!0; 256];
            backend.sum_of_products(matrices.iter().zip(terms.iter().map(|t| &t.1)), &mut sum);
            assert_eq!(sum, expected, "{backend:?}, {} terms", matrices.len());
        }
    }
}

#[test]
fn packing_is_little_endian_at_every_width_and_length() {
    let poly: Poly = words(&mut Stream::new("packing"));
    for backend in Backend::supported() {
        for (width, missing) in (1..=13).flat_map(|width| [0, 1, 5, 32].map(|n| (width, n))) {
            let bit = |i: usize| poly[i / width] >> (i % width) & 1;
            let mut bytes = vec![0xff; 32 * width - missing];
            backend.pack_bits(width, &poly, &mut bytes);
            for (i, &byte) in bytes.iter().enumerate() {
                let expected: u16 = (0..8).map(|j| bit(8 * i + j) << j).sum();
                assert_eq!(u16::from(byte), expected, "{backend:?}, width {width}");
            }
            let kept = |i: usize| if i < 8 * bytes.len() { bit(i) } else { 0 };
            let expected: Poly = from_fn(|i| (0..width).map(|j| kept(width * i + j) << j).sum());
            let mut unpacked = [!0; 256];
            backend.unpack_bits(width, &bytes, &mut unpacked);
            assert_eq!(unpacked, expected, "{backend:?}, width {width}");
        }
    }
}

#[test]
fn sorting_agrees_with_the_standard_library() {
    let stream = &mut Stream::new("sorting");
    let mut cases: Vec<[i32; 512]> = vec![from_fn(|i| i as i32), from_fn(|i| -(i as i32))];
    for _ in 0..20 {
        cases.push(from_fn(|_| i32::from_le_bytes(stream.array())));
        cases.push(from_fn(|_| [i32::MIN, -1, 0, 1, i32::MAX][stream.below(5)]));
    }
    for case in cases {
        let mut expected = case;
        expected.sort();
        for backend in Backend::supported() {
            let mut sorted = case;
            backend.sort_512(&mut sorted);
            assert_eq!(sorted, expected, "{backend:?}");
        }
    }
}

#[test]
fn an_inverse_times_its_polynomial_is_one() {
    type Invert = fn(Backend, &WidePoly, &mut WidePoly);
    let stream = &mut Stream::new("inverses");
    for (p, invert) in [(2, Backend::invert_mod_2 as Invert), (3, Backend::invert_mod_3)] {
        // The lowest and the highest degrees take the division steps to their extremes.
        let mut cases: Vec<WidePoly> = vec![from_fn(|i| u16::from(i < NTRU_N - 1))];
        for degree in [0, 1, 2, 254, 506, 507, 507, 507] {
            let monomial: WidePoly = from_fn(|i| if i == degree { p - 1 } else { 0 });
            let filled = |i| if i < degree { stream.below(p.into()) as u16 } else { monomial[i] };
            cases.extend([from_fn(filled), monomial]);
        }
        for (a, backend) in cases.iter().flat_map(|a| Backend::supported().map(move |b| (a, b))) {
            let mut inverse = [!0; 512];
            invert(backend, a, &mut inverse);
            assert!(inverse.iter().all(|&c| c < p) && inverse[NTRU_N - 1..] == [0; 4]);
            let mut product: [u16; NTRU_N] = from_fn(|k| {
                (0..NTRU_N).map(|i| a[i] * inverse[(NTRU_N + k - i) % NTRU_N]).sum::<u16>() % p
            });
            // Less one, it must be a multiple of Φₙ.
            product[0] = (product[0] + p - 1) % p;
            assert_eq!(product, [product[1]; NTRU_N], "{backend:?}, modulo {p}");
        }
    }
}

#[test]
fn streams_of_any_lengths_share_lanes() {
    let lengths = [0, 1, 167, 168, 169, 336, 768, 6656, 500, 30];
    for backend in Backend::supported() {
        let mut outputs = lengths.map(|len| (format!("seed {len}"), vec![0; len]));
        let mut jobs = outputs.each_mut().map(|(seed, output)| {
            Some(Squeeze::new(backend, Function::SHAKE128, seed.as_bytes(), output))
        });
        backend.run((None::<Squeeze<'_>>, &mut jobs[..]));
        drop(jobs);
        for (seed, output) in outputs {
            assert_eq!(output, Stream::new(&seed).bytes(output.len()), "{backend:?}, {seed}");
        }
    }
}
