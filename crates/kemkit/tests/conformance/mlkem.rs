//! ML-KEM against NIST's vectors and Go's accumulated digests.

use kemkit::Error;
use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey};
use kemkit_testing::{Case, Stream, cases, cases_where, on_each_backend, replay};
use shake::{ExtendableOutput, Shake128, Update, XofReader};

fn set(case: &Case) -> Algorithm {
    case.text("parameterSet").parse().unwrap()
}

#[test]
fn key_generation() {
    on_each_backend(|| {
        for case in cases("mlkem/keygen.json") {
            let key = DecapsulationKey::from_seed(
                set(&case),
                &[case.bytes("d"), case.bytes("z")].concat(),
            )
            .unwrap();
            assert_eq!(key.encapsulation_key().as_bytes(), case.bytes("ek"));
            assert_eq!(*key.to_expanded().unwrap(), case.bytes("dk"));
        }
    });
}

#[test]
fn encapsulation() {
    on_each_backend(|| {
        for case in cases("mlkem/encaps.json") {
            let key = EncapsulationKey::from_bytes(set(&case), &case.bytes("ek")).unwrap();
            for key in [key.prepare(), key] {
                let (ciphertext, secret) =
                    key.encapsulate_with_rng(&mut replay(&case.bytes("m"))).unwrap();
                assert_eq!(
                    (ciphertext, secret.as_bytes()),
                    (case.bytes("c"), &case.bytes("k")[..])
                );
            }
        }
    });
}

#[test]
fn decapsulation() {
    on_each_backend(|| {
        for case in ["mlkem/decaps.json", "mlkem/encaps.json"].into_iter().flat_map(cases) {
            let key = DecapsulationKey::from_expanded(set(&case), &case.bytes("dk")).unwrap();
            assert_eq!(key.decapsulate(&case.bytes("c")).unwrap().as_bytes(), case.bytes("k"));
        }
    });
}

#[test]
fn key_checks() {
    on_each_backend(|| {
        for case in cases("mlkem/ek_check.json") {
            let key = EncapsulationKey::from_bytes(set(&case), &case.bytes("ek"));
            assert_eq!(key.is_ok(), case.0["valid"], "{}", case.0["tcId"]);
        }
        for case in cases("mlkem/dk_check.json") {
            let error = DecapsulationKey::from_expanded(set(&case), &case.bytes("dk")).err();
            assert_eq!(error, (case.0["valid"] == false).then_some(Error::HashCheck));
        }
    });
}

#[test]
fn a_hundred_accumulated_cases() {
    accumulate(100);
}

#[test]
fn ten_thousand_accumulated_cases() {
    accumulate(10_000);
}

fn accumulate(iterations: u64) {
    on_each_backend(|| {
        for case in
            &cases_where("mlkem/accumulated.json", |case| case.0["iterations"] == iterations)
        {
            let (mut inputs, mut outputs) = (Stream::new(""), Shake128::default());
            for _ in 0..iterations {
                let key =
                    DecapsulationKey::generate_with_rng(set(case), &mut inputs.rng()).unwrap();
                let public = key.encapsulation_key();
                let (ciphertext, secret) = public.encapsulate_with_rng(&mut inputs.rng()).unwrap();
                let rejected = key.decapsulate(&inputs.bytes(ciphertext.len())).unwrap();
                for output in
                    [public.as_bytes(), &ciphertext, secret.as_bytes(), rejected.as_bytes()]
                {
                    outputs.update(output);
                }
            }
            let mut digest = [0; 32];
            outputs.finalize_xof().read(&mut digest);
            assert_eq!(digest[..], case.bytes("digest"));
        }
    });
}
