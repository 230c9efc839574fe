//! K-PKE's steps give each kernel only what it accepts, and none of their additions overflows.
//!
//! ML-KEM, ML-KEM-EtM and the lattice mKEMs do all their arithmetic through these steps.

use std::fs;
use std::path::Path;

use kemkit_kernels::ct::Zeroed;

use crate::backend::Backend;
use crate::contracts::{NoiseSampler, REDUCED};
use crate::control::fails;
use crate::interval::Interval;
use crate::kpke::params::{MlKem512, MlKem768, MlKem1024, Params};
use crate::kpke::steps::{DecryptionKey, Decryptor, Encryptor, KeyMaker};
use crate::poly::*;

/// The ranges of what the steps are given. Keys and ciphertexts that come as bytes are any bytes.
#[derive(Clone, Copy)]
struct Inputs {
    matrix: Interval,
    /// The bound on s, e, y and e₁.
    noise: i16,
    e2: i16,
}

/// η is never more than 3.
const REAL: Inputs = Inputs { matrix: REDUCED, noise: 3, e2: 3 };

/// Runs each step, on each kind of key that it can meet.
fn all_steps<P: Params>(backend: Backend, inputs: Inputs) {
    let (noise, bytes) = (NoiseSampler(inputs.noise), &mut [0; 384 * MAX_RANK]);
    let mut a = P::Matrix::ZERO;
    a.as_mut().fill_with(|| NttPoly(any_in(inputs.matrix)));

    let (mut generated_s, mut generated_t) = (DecryptionKey::<P>::ZERO, P::Vector::ZERO);
    let mut maker = KeyMaker::new(backend, &noise);
    maker.private_key(&mut generated_s);
    for (i, t) in generated_t.as_mut().iter_mut().enumerate() {
        for segments in [0..2, 2..5, 5..SEGMENTS] {
            let encoded = &mut bytes[..segments.len() * size_of::<EncodedSegment>()];
            maker.public_row(a.as_ref(), &generated_s, i, segments, t, encoded);
        }
    }

    let (mut imported_s, mut imported_t) = (DecryptionKey::<P>::ZERO, P::Vector::ZERO);
    imported_s.decode(backend, bytes);
    imported_t.as_mut().iter_mut().for_each(|t| backend.decode(&[0; 384], t));

    // An mKEM runs each second part once for each recipient, after one first part.
    let (m, c1, c2) =
        (&mut [0; 32], &mut vec![0; P::K * P::DU.bytes()], &mut vec![0; P::DV.bytes()]);
    let mut encryptor = Encryptor::<P>::ZERO;
    encryptor.first_part(backend, &a, &noise, c1);
    for t in [&generated_t, &imported_t].repeat(2) {
        encryptor.second_part(backend, t, m, |e2| NoiseSampler(inputs.e2).sample(0, e2), c2);
    }
    for s in [&generated_s, &imported_s] {
        s.encode(backend, bytes);
        s.decrypt(backend, &[&c1[..], c2].concat(), m);
        let mut decryptor = Decryptor::ZERO;
        decryptor.first_part(backend, s, c1);
        (0..4).for_each(|_| decryptor.second_part::<P>(backend, c2, m));
    }
}

const SETS: [fn(Backend, Inputs); 3] =
    [all_steps::<MlKem512>, all_steps::<MlKem768>, all_steps::<MlKem1024>];

/// A polynomial of intervals takes 12 KiB, and a test's own stack would not hold a matrix and its copies.
fn on_a_large_stack(test: fn()) {
    std::thread::Builder::new().stack_size(32 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn every_step_of_every_set_is_within_its_bounds() {
    on_a_large_stack(|| {
        for backend in Backend::ALL {
            SETS.iter().for_each(|proof| proof(backend, REAL));
        }
    });
}

#[test]
fn wider_inputs_are_caught() {
    on_a_large_stack(|| {
        // These reach a product, an NTT, the compression, and an overflow in the addition before it.
        let controls = [
            Inputs { matrix: Interval::up_to(NTT_BOUND + 1), ..REAL },
            Inputs { noise: Q + 1, ..REAL },
            Inputs { e2: COMPRESS_BOUND - Q, ..REAL },
            Inputs { e2: i16::MAX, ..REAL },
        ];
        for (backend, proof) in Backend::ALL.into_iter().flat_map(|b| SETS.map(|set| (b, set))) {
            for (i, inputs) in controls.into_iter().enumerate() {
                assert!(fails(|| proof(backend, inputs)), "control {i} on {backend:?}");
            }
        }
    });
}

/// The files under `path` that call a kernel which has a bound on its input.
fn callers_of_kernels(path: &Path) -> Vec<String> {
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap();
        return entries.flat_map(|entry| callers_of_kernels(&entry.unwrap().path())).collect();
    }
    let source = fs::read_to_string(path).unwrap();
    let calls = [
        ".ntt(",
        ".inverse_ntt(",
        ".multiplier(",
        ".dot",
        "backend.add(",
        ".add_segments(",
        "backend.subtract(",
        "backend.compress(",
    ];
    let is_caller = calls.iter().any(|call| source.contains(call));
    Vec::from_iter(is_caller.then(|| path.file_name().unwrap().display().to_string()))
}

#[test]
fn no_scheme_has_lattice_arithmetic_of_its_own() {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("../kemkit/src");
    assert_eq!(callers_of_kernels(&sources), ["steps.rs"]);
}
