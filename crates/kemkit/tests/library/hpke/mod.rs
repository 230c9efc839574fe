//! HPKE. This file tests `seal` and `open`.

mod contexts;
mod vectors;

use kemkit::any::{Algorithm, DecapsulationKey, EphemeralKey};
use kemkit::hpke::{Error, Suite, derive_key, open, open_batch, seal};
use kemkit_testing::flipped;

use crate::algorithm;

const SUITES: [Suite; 4] = [
    Suite::Sha256Aes128Gcm,
    Suite::Sha256Aes256Gcm,
    Suite::Sha256ChaCha20Poly1305,
    Suite::Sha384Aes256Gcm,
];

fn kems() -> impl Iterator<Item = Algorithm> {
    Algorithm::all().filter(|algorithm| algorithm.hpke_id().is_some())
}

fn all_suites() -> impl Iterator<Item = Suite> {
    let aeads = [0, 1, 2, 3, 4, 0xffff];
    (0..32)
        .flat_map(move |kdf| aeads.into_iter().filter_map(move |aead| Suite::from_ids(kdf, aead)))
}

#[test]
fn a_message_opens_only_with_all_that_it_was_sealed_with() {
    assert!(kems().count() >= 4);
    for algorithm in kems() {
        let [key, other_key] = [(); 2].map(|()| DecapsulationKey::generate(algorithm).unwrap());
        for (suite, plaintext) in SUITES.into_iter().zip([&b""[..], b"a", b"hello", &[7; 100_000]])
        {
            let sealed = seal(&key.encapsulation_key(), suite, b"info", b"aad", plaintext).unwrap();
            for other in SUITES {
                let expected =
                    if other == suite { Ok(plaintext.to_vec()) } else { Err(Error::Rejected) };
                assert_eq!(open(&key, other, b"info", b"aad", &sealed), expected);
            }
            assert_eq!(open(&other_key, suite, b"info", b"aad", &sealed), Err(Error::Rejected));
            assert_eq!(open(&key, suite, b"", b"aad", &sealed), Err(Error::Rejected));
            assert_eq!(open(&key, suite, b"info", b"", &sealed), Err(Error::Rejected));
        }
    }
}

#[test]
fn a_batch_opens_what_single_calls_open() {
    for algorithm in kems() {
        let keys = [(); 2].map(|()| DecapsulationKey::generate(algorithm).unwrap());
        let mut sealed = Vec::from_iter((0..19).map(|i: usize| {
            let public = keys[i % 2].encapsulation_key();
            let sealed = seal(&public, SUITES[0], b"info", b"aad", &[i as u8; 20][..i]).unwrap();
            // The last byte of a hybrid's `enc` is its point's, which then leaves a NIST curve.
            if i % 3 == 1 { flipped(&sealed, algorithm.ciphertext_len() - 1) } else { sealed }
        }));
        let singly = Vec::from_iter(
            sealed.iter().map(|s| open(&keys[0], SUITES[0], b"info", b"aad", s).ok()),
        );
        assert_eq!(singly.iter().flatten().count(), 7);
        assert_eq!(open_batch(&keys[0], SUITES[0], b"info", b"aad", &sealed), Ok(singly));

        sealed[18].truncate(5);
        let minimum = algorithm.ciphertext_len() + 16;
        let result = open_batch(&keys[0], SUITES[0], b"info", b"aad", &sealed);
        assert_eq!(result, Err(Error::Truncated { minimum, actual: 5 }));
    }
}

#[test]
fn a_change_to_any_byte_or_to_the_length_is_refused() {
    let key = DecapsulationKey::generate(algorithm("X-Wing")).unwrap();
    let sealed = seal(&key.encapsulation_key(), SUITES[0], b"", b"", b"hello").unwrap();
    for at in 0..sealed.len() {
        assert_eq!(open(&key, SUITES[0], b"", b"", &flipped(&sealed, at)), Err(Error::Rejected));
        let expected = if at < 1136 {
            Error::Truncated { minimum: 1136, actual: at }
        } else {
            Error::Rejected
        };
        assert_eq!(open(&key, SUITES[0], b"", b"", &sealed[..at]), Err(expected));
    }
}

/// The last byte of a hybrid's `enc` is part of a curve point.
#[test]
fn an_altered_enc_is_rejected_alike_by_every_kem() {
    for algorithm in kems() {
        let key = DecapsulationKey::generate(algorithm).unwrap();
        let sealed = seal(&key.encapsulation_key(), SUITES[0], b"", b"", b"").unwrap();
        for at in [0, algorithm.ciphertext_len() - 1] {
            assert_eq!(
                open(&key, SUITES[0], b"", b"", &flipped(&sealed, at)),
                Err(Error::Rejected)
            );
        }
    }
}

#[test]
fn a_long_info_is_no_problem() {
    let (key, info) =
        (DecapsulationKey::generate(algorithm("ML-KEM-768")).unwrap(), vec![1; 70_000]);
    let sealed = seal(&key.encapsulation_key(), SUITES[0], &info, b"", b"hello").unwrap();
    assert_eq!(open(&key, SUITES[0], &info, b"", &sealed).unwrap(), b"hello");
}

#[test]
fn a_research_kem_has_no_identifier() {
    let algorithm = algorithm("ML-KEM-EtM-768-Poly1305");
    let key = EphemeralKey::generate(algorithm).unwrap().encapsulation_key();
    assert_eq!(seal(&key, SUITES[0], b"", b"", b""), Err(Error::Unsupported { algorithm }));
    let message = derive_key(algorithm, &[1; 32]).unwrap_err().to_string();
    assert!(
        message
            .contains("not defined for ML-KEM-EtM-768-Poly1305; use one of ML-KEM-512, ML-KEM-768")
    );
}

/// The fixture stands for what users have stored, and never changes.
#[test]
fn a_stored_message_keeps_opening() {
    let key = DecapsulationKey::from_seed(algorithm("X-Wing"), &Vec::from_iter(0..32)).unwrap();
    let sealed = include_bytes!("../../fixtures/x-wing.sealed");
    assert_eq!(open(&key, Suite::Sha256Aes256Gcm, b"info", b"aad", sealed).unwrap(), b"hello");
}
