//! What holds for every algorithm.

use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey, EphemeralKey};
use kemkit::{Error, RandomSource};
use kemkit_testing::{Stream, on_each_backend};

use crate::{algorithm, lattice_algorithms, quick_algorithms};

#[test]
fn exchanges_agree_and_have_the_listed_sizes() {
    check_exchanges(&Vec::from_iter(lattice_algorithms().filter(|set| !is_frodo(set))));
}

#[test]
fn frodo_exchanges_agree() {
    check_exchanges(&Vec::from_iter(lattice_algorithms().filter(is_frodo)));
}

fn is_frodo(algorithm: &Algorithm) -> bool {
    algorithm.name().contains("Frodo")
}

#[test]
fn mceliece_exchanges_agree() {
    check_exchanges(&["mceliece348864f", "mceliece460896f-EtM-CMAC"].map(algorithm));
}

#[test]
fn csidh_exchanges_agree() {
    check_exchanges(&[algorithm(crate::csidh::NAME)]);
}

fn check_exchanges(algorithms: &[Algorithm]) {
    assert!(!algorithms.is_empty(), "the filter matches no algorithm");
    on_each_backend(|| {
        for &algorithm in algorithms {
            let key = EphemeralKey::generate(algorithm).unwrap();
            let public =
                EncapsulationKey::from_bytes(algorithm, key.encapsulation_key().as_bytes())
                    .unwrap();
            let encapsulate = |key: &EncapsulationKey| {
                key.encapsulate_with_rng(&mut Stream::new("coins").rng()).unwrap()
            };
            let (ciphertext, sent) = encapsulate(&public);
            assert_eq!(
                encapsulate(&public.prepare()),
                (ciphertext.clone(), sent.clone()),
                "{algorithm}"
            );
            assert_ne!(public.encapsulate().unwrap().1, public.encapsulate().unwrap().1);
            assert_eq!(key.decapsulate(&ciphertext).unwrap(), sent, "{algorithm}");

            let listed = [
                algorithm.encapsulation_key_len(),
                algorithm.ciphertext_len(),
                algorithm.shared_secret_len(),
            ];
            assert_eq!([public.as_bytes().len(), ciphertext.len(), sent.as_bytes().len()], listed);
        }
    });
}

#[test]
fn wrong_lengths_are_errors_with_both_sizes() {
    for algorithm in quick_algorithms() {
        let expected = algorithm.encapsulation_key_len();
        for actual in [0, expected - 1, expected + 1] {
            let key = EncapsulationKey::from_bytes(algorithm, &vec![0; actual]);
            assert_eq!(key, Err(Error::PublicKeyLength { expected, actual }));
        }
        let (expected, key) =
            (algorithm.ciphertext_len(), || EphemeralKey::generate(algorithm).unwrap());
        let error = |actual| Err(Error::CiphertextLength { expected, actual });
        assert_eq!(key().decapsulate(&vec![0; expected - 1]), error(expected - 1));
        assert_eq!(key().decapsulate_implicit(&vec![0; expected + 1]), error(expected + 1));
    }
    for algorithm in Algorithm::all() {
        let Some(expected) = algorithm.seed_len() else { continue };
        for actual in [0, expected - 1, expected + 1] {
            let error = DecapsulationKey::from_seed(algorithm, &vec![0; actual]).err();
            assert_eq!(error, Some(Error::PrivateKeyLength { expected, actual }), "{algorithm}");
        }
    }
    let error = DecapsulationKey::from_expanded(algorithm("ML-KEM-512"), b"abc").err();
    assert_eq!(error, Some(Error::PrivateKeyLength { expected: 1632, actual: 3 }));
}

#[test]
fn a_single_use_algorithm_has_no_long_term_keys() {
    let single_use = Vec::from_iter(Algorithm::all().filter(|algorithm| algorithm.is_single_use()));
    assert_eq!(single_use.len(), 12);
    for algorithm in single_use {
        assert_eq!(DecapsulationKey::generate(algorithm).err(), Some(Error::SingleUse));
        assert_eq!(DecapsulationKey::from_seed(algorithm, &[0; 64]).err(), Some(Error::SingleUse));
        assert_eq!(DecapsulationKey::from_expanded(algorithm, &[]).err(), Some(Error::SingleUse));
    }
}

#[test]
fn names_ignore_case_and_separators_and_are_distinct() {
    for algorithm in Algorithm::all() {
        assert_eq!(algorithm.name().to_uppercase().replace('-', "_").parse(), Ok(algorithm));
        assert_eq!(Algorithm::all().filter(|other| *other == algorithm).count(), 1);
    }
    assert_eq!(algorithm("mlkem768").name(), "ML-KEM-768");
    assert!(
        ["", "ML-KEM", "kyber768", "ML-KEM-7680"]
            .iter()
            .all(|name| name.parse::<Algorithm>().is_err())
    );
}

/// Stored files and peers rely on each line. The fingerprint is that of the key whose seed is zeros.
#[test]
fn names_codes_and_seeds_keep_their_meaning() {
    let mut listed = Vec::new();
    let fixtures = [
        include_str!("../fixtures/algorithms.txt"),
        include_str!("../fixtures/algorithms-csidh.txt"),
        include_str!("../fixtures/algorithms-nist-curves.txt"),
        include_str!("../fixtures/algorithms-saber-ntru.txt"),
    ];
    for line in fixtures.into_iter().flat_map(str::lines) {
        let [code, name, fingerprint @ ..] = &line.split(' ').collect::<Vec<_>>()[..] else {
            panic!()
        };
        let algorithm = Algorithm::from_code(u8::from_str_radix(code, 16).unwrap()).unwrap();
        assert_eq!(algorithm.name(), *name);
        // ML-KEM-EtM has no stored keys, and Classic McEliece's are slow to make.
        if let [fingerprint] = fingerprint {
            let key =
                EphemeralKey::generate_with_rng(algorithm, &mut |seed: &mut [u8]| seed.fill(0));
            assert_eq!(hex::encode(key.unwrap().encapsulation_key().fingerprint()), *fingerprint);
        }
        listed.push(algorithm);
    }
    assert!(Algorithm::all().all(|algorithm| listed.contains(&algorithm)));
}

#[test]
fn a_failure_of_the_generator_is_passed_on() {
    struct Broken;
    impl RandomSource for Broken {
        fn fill(&mut self, _: &mut [u8]) -> Result<(), Error> {
            Err(Error::Randomness)
        }
    }
    for algorithm in quick_algorithms() {
        assert_eq!(
            EphemeralKey::generate_with_rng(algorithm, &mut Broken).err(),
            Some(Error::Randomness)
        );
        let public = EphemeralKey::generate(algorithm).unwrap().encapsulation_key();
        assert_eq!(public.encapsulate_with_rng(&mut Broken), Err(Error::Randomness));
    }
}

#[test]
fn debug_shows_no_secret() {
    use kemkit::{etm, mlkem};
    let typed = mlkem::DecapsulationKey::<mlkem::MlKem768>::generate().unwrap();
    let once = etm::DecapsulationKey::<mlkem::MlKem768, etm::Gmac>::generate().unwrap();
    let named = DecapsulationKey::generate(algorithm("ML-KEM-768")).unwrap();
    let secret = typed.encapsulation_key().encapsulate().unwrap().1;
    assert_eq!(
        format!("{typed:?} {once:?} {named:?} {secret:?}"),
        "mlkem::DecapsulationKey(..) etm::DecapsulationKey(..) DecapsulationKey(ML-KEM-768) SharedSecret(..)"
    );
}
