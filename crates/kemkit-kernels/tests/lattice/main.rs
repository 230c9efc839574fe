//! Every lattice kernel of every back end against the standard, on random inputs and at its bounds.

mod standard;

use std::array::from_fn;

use kemkit_kernels::Backend;
use kemkit_kernels::ct::Zeroed;
use kemkit_kernels::keccak::State;
use kemkit_kernels::lattice::*;
use kemkit_testing::Stream;
use shake::{ExtendableOutput, Shake128, Shake256, Update, XofReader};
use standard::reduce;

const WIDTHS: [Width; 5] = [Width::D1, Width::D4, Width::D5, Width::D10, Width::D11];

/// Polynomials within `bound`: the patterns of extremes that make a transform's sums grow most,
/// random extremes, and random values.
fn inputs(bound: i16) -> Vec<[i16; 256]> {
    let mut stream = Stream::new("inputs");
    let signed = |negative: bool| if negative { -bound } else { bound };
    let mut inputs = vec![[0; 256], [-bound; 256]];
    inputs.extend(
        (0..128).map(|bits: usize| from_fn(|i| signed((i >> 1 & bits).count_ones() & 1 == 1))),
    );
    inputs.extend((0..60).map(|_| from_fn(|_| signed(stream.below(2) == 1))));
    inputs.extend(
        (0..60).map(|_| {
            from_fn(|_| (stream.below(2 * bound as usize + 1) as i32 - bound as i32) as i16)
        }),
    );
    inputs
}

/// Polynomials that hold every value of `range`, in each of the 16 positions of a vector.
fn every_value(range: std::ops::RangeInclusive<i16>) -> impl Iterator<Item = [i16; 256]> {
    let values: Vec<i16> = range.collect();
    (0..values.len().div_ceil(16))
        .map(move |poly| from_fn(|i| values[(16 * poly + i / 16 + i % 16 * 211) % values.len()]))
}

fn assert_within(f: &[i16; 256], bound: i16) {
    assert!(f.iter().all(|c| (-bound..=bound).contains(c)), "{f:?} exceeds {bound}");
}

#[test]
fn ntt() {
    for f in inputs(Q) {
        let expected = standard::ntt(reduce(&f));
        for backend in Backend::supported() {
            let mut out = NttPoly::ZERO;
            backend.ntt(&Poly(f), &mut out);
            assert_eq!(reduce(&out.0), expected, "{backend:?}");
            assert_within(&out.0, NTT_BOUND);
        }
    }
}

#[test]
fn inverse_ntt() {
    for f in inputs(DOT_BOUND) {
        let expected = standard::inverse_ntt(reduce(&f));
        for backend in Backend::supported() {
            let mut out = Poly::ZERO;
            backend.inverse_ntt(&NttPoly(f), &mut out);
            assert_eq!(reduce(&out.0), expected, "{backend:?}");
            assert_within(&out.0, Q);
        }
    }
}

#[test]
fn dot_of_every_rank_and_stride() {
    let polys: Vec<_> = inputs(NTT_BOUND).into_iter().map(NttPoly).collect();
    for (n, window) in polys.windows(16).enumerate() {
        let rank = 1 + n % MAX_RANK;
        let stride = [1, rank, 0][n % 3];
        // A stride of zero repeats one term, so that extremes add up instead of cancelling.
        let right = |i: usize| &window[15 - i * stride.min(1)];
        let expected = (0..rank).fold([0; 256], |sum, i| {
            let product =
                standard::multiply_ntts(&reduce(&window[i * stride].0), &reduce(&right(i).0));
            from_fn(|j| (sum[j] + product[j]) % standard::Q)
        });
        for backend in Backend::supported() {
            let (mut b, mut out) = (vec![Multiplier::ZERO; rank], NttPoly::ZERO);
            (0..rank).for_each(|i| backend.multiplier(right(i), &mut b[i]));
            backend.dot(window, stride, &b, &mut out);
            assert_eq!(reduce(&out.0), expected, "{backend:?}");
            assert_within(&out.0, DOT_BOUND);
        }
    }
}

#[test]
fn a_range_of_segments_is_computed_as_in_the_whole_and_no_other_is_touched() {
    let polys: Vec<_> = inputs(NTT_BOUND).into_iter().rev().take(7).map(NttPoly).collect();
    for backend in Backend::supported() {
        let mut b = [Multiplier::ZERO; 3];
        (0..3).for_each(|i| backend.multiplier(&polys[3 + i], &mut b[i]));
        let row = |segments: std::ops::Range<usize>| {
            let (mut t, mut bytes) = (NttPoly([-7; 256]), [[0xa5; 48]; SEGMENTS]);
            backend.dot_segments(&polys, 1, &b, segments.clone(), &mut t);
            backend.add_segments(&mut t, &polys[6], segments.clone());
            backend.encode_segments(&mut t, segments.clone(), &mut bytes[segments]);
            (t.0, bytes)
        };
        let (whole, mut product) = (row(0..SEGMENTS), NttPoly::ZERO);
        backend.dot(&polys, 1, &b, &mut product);
        assert_eq!(whole.0.map(i64::from), reduce(&from_fn(|i| product.0[i] + polys[6].0[i])));
        for segments in (0..=SEGMENTS).flat_map(|end| (0..=end).map(move |start| start..end)) {
            let t = from_fn(|i| if segments.contains(&(i / 32)) { whole.0[i] } else { -7 });
            let bytes = from_fn(|i| if segments.contains(&i) { whole.1[i] } else { [0xa5; 48] });
            assert_eq!(row(segments.clone()), (t, bytes), "{backend:?} {segments:?}");
        }
    }
}

#[test]
fn add_and_subtract() {
    for pair in inputs(i16::MAX / 2).windows(2) {
        for backend in Backend::supported() {
            let (mut f, g) = (Poly(pair[0]), Poly(pair[1]));
            backend.add(&mut f, &g);
            assert_eq!(f.0, from_fn(|i| pair[0][i] + pair[1][i]), "{backend:?}");
            backend.subtract(&mut f, &g);
            assert_eq!(f.0, pair[0], "{backend:?}");
        }
    }
}

#[test]
fn compress_every_value() {
    for f in every_value(-COMPRESS_BOUND..=COMPRESS_BOUND) {
        for width in WIDTHS {
            let d = width as usize;
            let expected = standard::byte_encode(d, &reduce(&f).map(|x| standard::compress(d, x)));
            for backend in Backend::supported() {
                let mut out = vec![0xa5; width.bytes()];
                backend.compress(width, &Poly(f), &mut out);
                assert_eq!(out, expected, "{backend:?} {width:?}");
            }
        }
    }
}

#[test]
fn decompress_every_value() {
    let mut stream = Stream::new("decompress");
    for width in WIDTHS {
        let d = width as usize;
        let random: Vec<_> = (0..50).map(|_| from_fn(|_| stream.below(1 << d) as i16)).collect();
        for y in every_value(0..=(1 << d) - 1).chain(random) {
            let bytes = standard::byte_encode(d, &y.map(i64::from));
            for backend in Backend::supported() {
                let mut out = Poly::ZERO;
                backend.decompress(width, &bytes, &mut out);
                assert_eq!(
                    out.0,
                    y.map(|y| standard::decompress(d, y.into()) as i16),
                    "{backend:?} {width:?}"
                );
            }
        }
    }
}

#[test]
fn encode_every_value() {
    for f in every_value(i16::MIN..=i16::MAX) {
        let expected = standard::byte_encode(12, &reduce(&f));
        for backend in Backend::supported() {
            let (mut reduced, mut out) = (NttPoly(f), [0xa5; 384]);
            backend.encode(&mut reduced, &mut out);
            assert_eq!(reduced.0.map(i64::from), reduce(&f), "{backend:?}");
            assert_eq!(out[..], expected, "{backend:?}");
        }
    }
}

fn encoded(f: &[i16; 256]) -> [u8; 384] {
    standard::byte_encode(12, &f.map(i64::from)).try_into().unwrap()
}

#[test]
fn decode_every_value() {
    for f in every_value(0..=4095) {
        for backend in Backend::supported() {
            let mut out = NttPoly::ZERO;
            backend.decode(&encoded(&f), &mut out);
            assert_eq!(out.0, f, "{backend:?}");
        }
    }
}

#[test]
fn one_large_coefficient_anywhere_is_not_canonical() {
    for backend in Backend::supported() {
        for others in [0, 0xcff, Q - 1] {
            for (position, value) in (0..256).flat_map(|i| [Q - 1, Q, 4095].map(|value| (i, value)))
            {
                let mut f = [others; 256];
                f[position] = value;
                assert_eq!(backend.is_canonical(&encoded(&f)), value < Q, "{backend:?} {position}");
            }
        }
    }
}

#[test]
fn uniform_sampling() {
    let mut stream = Stream::new("uniform");
    let mut blocks = vec![[0; 200], [0xff; 200]];
    blocks.extend((0..300).map(|_| stream.array()));
    // Every pattern of eight verdicts, each on the very edge.
    blocks.extend((0..256).map(|set| {
        let edge = encoded(&from_fn(|i| Q - ((set + i / 8) >> (i % 8) & 1) as i16));
        from_fn(|i| edge[i])
    }));
    for block in blocks {
        for backend in Backend::supported() {
            let mut out = [0; 128];
            let count = backend.sample_uniform(&State(block), &mut out);
            assert_eq!(out[..count], standard::sample_ntt(&block[..168]), "{backend:?}");
        }
    }
}

#[test]
fn binomial_sampling() {
    let mut stream = Stream::new("binomial");
    let constant = (0..=255).map(|byte| [byte; 192]);
    for bytes in constant.chain((0..200).map(|_| stream.array())) {
        for backend in Backend::supported() {
            let mut out = Poly::ZERO;
            backend.sample_cbd2(bytes.first_chunk().unwrap(), &mut out);
            assert_eq!(out.0, standard::sample_poly_cbd(2, &bytes), "{backend:?}");
            backend.sample_cbd3(&bytes, &mut out);
            assert_eq!(out.0, standard::sample_poly_cbd(3, &bytes), "{backend:?}");
        }
    }
}

fn xof<X: Default + Update + ExtendableOutput>(seed: &[u8], nonce: &[u8], len: usize) -> Vec<u8> {
    let mut out = vec![0; len];
    X::default().chain(seed).chain(nonce).finalize_xof().read(&mut out);
    out
}

#[test]
fn matrix_and_noise_share_the_lanes() {
    let mut stream = Stream::new("jobs");
    let mut needed_a_fourth_block = 0;
    for round in 0..120 {
        let (rho, sigma) = (stream.array(), stream.array());
        let (rank, eta1, rest) =
            [(2, Eta::Three, 3), (2, Eta::Three, 0), (3, Eta::Two, 4), (4, Eta::Two, 5)][round % 4];
        let first = if rest == 0 { 2 * rank } else { rank };
        let expected: Vec<_> = (0..rank * rank)
            .map(|n| {
                let bytes = xof::<Shake128>(&rho, &[(n % rank) as u8, (n / rank) as u8], 5 * 168);
                needed_a_fourth_block +=
                    usize::from(standard::sample_ntt(&bytes[..3 * 168]).len() < 256);
                standard::sample_ntt(&bytes)
            })
            .collect();

        for backend in Backend::supported() {
            let mut entries = vec![NttPoly::ZERO; rank * rank];
            let mut matrix = MatrixSampler::new(backend, rank, &mut entries);
            matrix.start(&rho);
            let mut noise = NoiseSampler::new(backend);
            noise.start(&sigma, eta1, first, rest);
            let spare_lanes = [SpareLanes::Fill, SpareLanes::Leave][round / 4 % 2];
            for (row, segments) in (0..rank).flat_map(|row| [1, 5, SEGMENTS].map(|n| (row, n))) {
                backend.run((&mut noise, matrix.until(row, segments, spare_lanes)));
                let len = 32 * matrix.ready_segments(row);
                assert!(len >= 32 * segments, "{backend:?}");
                for (entry, expected) in
                    matrix.entries().iter().zip(&expected).skip(row * rank).take(rank)
                {
                    assert_eq!(entry.0[..len], expected[..len], "{backend:?}");
                }
            }
            for n in 0..first + rest {
                let eta = if n < first && eta1 == Eta::Three { 3 } else { 2 };
                let mut out = Poly::ZERO;
                noise.sample(n, &mut out);
                let bytes = xof::<Shake256>(&sigma, &[n as u8], 64 * eta);
                assert_eq!(out.0, standard::sample_poly_cbd(eta, &bytes), "{backend:?}");
            }
        }
    }
    assert!(needed_a_fourth_block > 0, "the seeds no longer reach the rare path");
}
