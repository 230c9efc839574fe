//! The calls that are traced, and their secrets.

use std::hint::black_box;

use kemkit_kernels::Backend;
use kemkit_kernels::csidh::MAX_LANES;
use kemkit_kernels::ct::Zeroed;
use kemkit_kernels::keccak::{Function, Hash, PrefixedHashes};
use kemkit_kernels::lattice::{MAX_RANK, Multiplier, NttPoly, Poly, Width};
use kemkit_kernels::x25519::Point;

use crate::stepper::trace;

/// As long as the longest ciphertext that Poly1305 gets.
type Secret = [u8; 1568];
type Case = fn(Backend, &Secret);

fn first<const N: usize>(secret: &Secret) -> &[u8; N] {
    secret.first_chunk().unwrap()
}

/// One state, and the narrow and the wide permutation of several.
fn keccak(backend: Backend, secret: &Secret) {
    for count in [1, 4, 8] {
        let tails = &secret.as_chunks().0[..count];
        black_box(PrefixedHashes::new(Function::SHAKE256, &[]).hash(backend, tails));
    }
}

fn arithmetic(backend: Backend, secret: &Secret) {
    let (mut f, mut g, mut transformed) = (Poly::ZERO, Poly::ZERO, [NttPoly::ZERO; MAX_RANK]);
    let (mut multiplier, mut product) = (Multiplier::ZERO, NttPoly::ZERO);
    backend.sample_cbd2(first(secret), &mut f);
    backend.sample_cbd3(first(secret), &mut g);
    backend.add(&mut f, &g);
    transformed.iter_mut().for_each(|out| backend.ntt(&f, out));
    backend.multiplier(&transformed[0], &mut multiplier);
    for rank in 1..=MAX_RANK {
        backend.dot(&transformed, 1, &[multiplier; MAX_RANK][..rank], &mut product);
    }
    backend.inverse_ntt(&product, &mut f);
    backend.subtract(&mut f, &g);
}

fn packing(backend: Backend, secret: &Secret) {
    let (mut f, mut transformed, mut bytes) = (Poly::ZERO, NttPoly::ZERO, [0; 384]);
    black_box(backend.is_canonical(first(secret)));
    backend.decode(first(secret), &mut transformed);
    backend.encode(&mut transformed, &mut bytes);
    for width in [Width::D1, Width::D4, Width::D5, Width::D10, Width::D11] {
        backend.decompress(Width::D11, first::<352>(secret), &mut f);
        backend.compress(width, &f, &mut bytes[..width.bytes()]);
        backend.decompress(width, &bytes[..width.bytes()], &mut f);
    }
}

fn poly1305(backend: Backend, secret: &Secret) {
    for len in [96, 194, 768, 1088, 1568] {
        black_box(backend.poly1305(first(secret), &secret[..len]));
    }
}

fn x25519(backend: Backend, secret: &Secret) {
    let (mut public, scalar) = ([[0; 32]], first(secret));
    backend.x25519_sequentially(&[(scalar, Point::Base)], &mut public);
    backend.x25519_sequentially(&[(scalar, Point::Encoded(&public[0]))], &mut [[0; 32]]);
}

/// The points and the blind are secret too, so one point has small order. The division is part of each case.
fn in_lanes<const LADDERS: usize>(backend: Backend, secret: &Secret) {
    let inputs = secret.as_chunks().0;
    let products: [_; LADDERS] =
        std::array::from_fn(|i| (&inputs[i], Point::Encoded(&inputs[8 + i])));
    assert!(backend.x25519_blinded(&products, &inputs[16], &mut [[0; 32]; LADDERS]));
}

fn comb(backend: Backend, secret: &Secret) {
    let inputs = secret.as_chunks().0;
    assert!(backend.x25519_blinded(&[(&inputs[0], Point::Base)], &inputs[1], &mut [[0; 32]]));
}

/// Each operation of CSIDH's field, with one lane or with all. The first secret gives zeros.
fn csidh_field<const IS_WIDE: bool>(backend: Backend, secret: &Secret) {
    let count = if IS_WIDE { backend.csidh_lanes() } else { 1 };
    let mut integers: [_; 2 * MAX_LANES] = *secret.as_chunks::<64>().0.first_chunk().unwrap();
    integers.iter_mut().for_each(|integer| integer[63] &= 0x3f);
    let mut results = [[[0; _]; _]; MAX_LANES];
    backend.csidh_field(&integers.as_chunks().0[..count], &mut results[..count]);
    black_box(results);
}

fn leaky_branch(_: Backend, secret: &Secret) {
    if secret[0] & 1 == 0 {
        black_box(secret);
    }
}

fn leaky_index(_: Backend, secret: &Secret) {
    black_box(black_box(&[0u8; 256])[usize::from(secret[0])]);
}

/// How many instructions it takes, or the first at which two secrets differ.
fn compare(backend: Backend, case: Case) -> Result<usize, u64> {
    let mut secrets = [[0; _], [0xff; _], [0; _], [0; _]];
    Hash::of(backend, Function::SHAKE128, b"trace", &[]).read(secrets[2..].as_flattened_mut());
    // The first call detects the CPU's features.
    case(backend, &secrets[0]);

    let (mut expected, mut secret) = (None, [0; _]);
    for next in black_box(&secrets[..]) {
        secret.copy_from_slice(next);
        let steps = trace(&|| black_box(case)(backend, &secret));
        let Some(expected) = &expected else {
            expected = Some(steps);
            continue;
        };
        // Both end in the same instruction, so neither can be a prefix of the other.
        if let Some((step, _)) = steps.iter().zip(expected).find(|(a, b)| a != b) {
            return Err(step.instruction);
        }
    }
    Ok(expected.unwrap().len())
}

pub fn check(backend: Backend) {
    assert!(compare(backend, leaky_branch).is_err(), "the control's branch was not caught");
    assert!(compare(backend, leaky_index).is_err(), "the control's look-up was not caught");

    let mut cases: Vec<(_, Case)> = vec![
        ("Keccak", keccak),
        ("arithmetic", arithmetic),
        ("packing", packing),
        ("Poly1305", poly1305),
        ("CSIDH's field", csidh_field::<false>),
        ("CSIDH's field in lanes", csidh_field::<true>),
    ];
    if backend.has_x25519_lanes() {
        cases.push(("a single ladder", in_lanes::<1>));
        cases.push(("ladders side by side", in_lanes::<4>));
        cases.push(("the comb", comb));
    }
    // Only this back end has a second, wider kernel for more than four ladders.
    if backend.name() == "avx512" {
        cases.push(("eight ladders side by side", in_lanes::<8>));
    }
    if backend.runs_graviola() {
        cases.push(("graviola's X25519", x25519));
    }
    for (name, case) in cases {
        match compare(backend, case) {
            Ok(steps) => println!("{backend:?}, {name}: the same {steps} steps for each secret"),
            Err(address) => panic!("{backend:?}, {name}: a secret shows at {address:#x}"),
        }
    }
}
