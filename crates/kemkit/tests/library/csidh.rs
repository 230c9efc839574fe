//! mKEM-CSIDH-512. Its known answers run through `kemkit kat`.

use std::sync::{Arc, Mutex};

use kemkit::Error;
use kemkit::any::EncapsulationKey;
use kemkit::keyfile::{self, Form, ReadOptions};
use kemkit::mkem::Setup;
use kemkit_testing::{Stream, flipped, replay};
use serde_json::Value;

use crate::algorithm;
use crate::mkem::{joined, members};

pub const NAME: &str = "mKEM-CSIDH-512";

fn setup() -> Setup {
    Setup::new(algorithm(NAME)).unwrap()
}

fn known_answers() -> impl Iterator<Item = Value> {
    let lines = include_str!("../../../../vectors/mkem-csidh.jsonl").lines();
    lines.map(|line| serde_json::from_str(line).unwrap())
}

#[test]
fn a_slot_is_the_same_whatever_its_company_or_thread_and_progress_counts_each() {
    let (setup, coins) = (setup(), Stream::new("coins").bytes(48));
    let (keys, public) = members(&setup, 3);
    let alone = |key: &EncapsulationKey| key.encapsulate_with_rng(&mut replay(&coins)).unwrap();
    let expected = Vec::from_iter(public.iter().map(alone));
    assert_eq!(setup.secret_of(&coins).unwrap(), expected[0].1);

    // Eleven recipients are a full set of lanes and a partial one.
    let reports = Arc::new(Mutex::new(Vec::new()));
    let log = reports.clone();
    let watched = setup.with_threads(3).with_progress(move |count, total| {
        log.lock().unwrap().push((count, total));
    });
    let listed = (0..11).map(|i| &public[i % 3]);
    let (ciphertext, sent) = watched.encapsulate_with_rng(listed, &mut replay(&coins)).unwrap();
    for i in 0..11 {
        assert_eq!((ciphertext.extract(i).unwrap(), sent.clone()), expected[i % 3]);
    }
    assert_eq!(ciphertext.decapsulate(&keys[2]).unwrap(), sent);

    let reports = reports.lock().unwrap();
    assert!(reports.len() > 1 && reports.iter().all(|&(_, total)| total == 11));
    assert_eq!(reports.iter().map(|(count, _)| count).sum::<usize>(), 11);
}

#[test]
fn only_the_whole_shared_part_with_an_intact_slot_addresses_a_key() {
    let setup = setup();
    let (keys, public) = members(&setup, 2);
    let (ciphertext, sent) = setup.encapsulate(&public[..1]).unwrap();
    let (shared, own) = (ciphertext.shared(), ciphertext.slot(0).unwrap());
    let outcome = |parts: &[&[u8]]| joined(&setup, parts).decapsulate(&keys[0]);

    let altered = flipped(own, 3);
    assert_eq!(outcome(&[shared, &altered, own, &altered]).unwrap(), sent);
    assert_eq!(outcome(&[shared, &altered]), Err(Error::NotAddressed));
    assert_eq!(ciphertext.decapsulate(&keys[1]), Err(Error::NotAddressed));
    // The curve, the commitment and the salt.
    for position in [0, 64, 127] {
        assert_eq!(outcome(&[&flipped(shared, position), own]), Err(Error::NotAddressed));
    }
    assert_eq!(outcome(&[public[1].as_bytes(), &shared[64..], own]), Err(Error::NotAddressed));
}

/// The search starts from M = 0, and re-encrypts that if no slot passes.
#[test]
fn a_shared_part_made_from_a_zero_message_addresses_nobody_without_a_slot() {
    let setup = setup();
    let (keys, public) = members(&setup, 2);
    let coins = [&[0; 16][..], &[7; 32]].concat();
    let (ciphertext, sent) = setup.encapsulate_with_rng(&public[..1], &mut replay(&coins)).unwrap();
    assert_eq!(ciphertext.decapsulate(&keys[0]).unwrap(), sent);
    assert_eq!(ciphertext.decapsulate(&keys[1]), Err(Error::NotAddressed));
    let blank = joined(&setup, &[ciphertext.shared(), &[0; 16]]);
    assert_eq!(blank.decapsulate(&keys[0]), Err(Error::NotAddressed));
}

#[test]
fn each_invalid_curve_of_the_known_answers_is_refused_as_a_key_and_addresses_nobody() {
    let setup = setup();
    let (keys, public) = members(&setup, 1);
    let (ciphertext, _) = setup.encapsulate(&public).unwrap();
    let curves = known_answers().filter(|case| case["expect"]["error"] == true);
    let curves = Vec::from_iter(
        curves.filter_map(|case| hex::decode(case["request"]["eks"][1].as_str()?).ok()),
    );
    assert_eq!(curves.len(), 7);
    for curve in curves {
        let refusal = Some(Error::PublicKeyCurve);
        assert_eq!(EncapsulationKey::from_bytes(setup.algorithm(), &curve).err(), refusal);
        assert_eq!(setup.encapsulate_from_bytes([public[0].as_bytes(), &curve]).err(), refusal);
        let forged = joined(&setup, &[&curve, &ciphertext.as_bytes()[64..]]);
        assert_eq!(forged.decapsulate(&keys[0]), Err(Error::NotAddressed));
    }
}

/// Its slot passes the screen, so only computing R again can refuse it.
#[test]
fn the_right_message_and_commitment_under_another_curve_address_nobody() {
    let note = "the right message and hash under another curve";
    let case = known_answers().find(|case| case["note"] == note).unwrap();
    let [seed, ciphertext] =
        ["seed", "ct"].map(|name| hex::decode(case["request"][name].as_str().unwrap()).unwrap());
    let key = setup().key_from_seed(&seed).unwrap();
    assert_eq!(joined(&setup(), &[&ciphertext]).decapsulate(&key), Err(Error::NotAddressed));
}

#[test]
fn there_is_one_setup_and_a_key_file_needs_no_matrix() {
    let setup = setup();
    assert_eq!(setup.matrix_seed(), b"");
    assert_eq!(Setup::from_matrix_seed(setup.algorithm(), &[]).unwrap(), setup);
    let error = Error::MatrixSeedLength { expected: 0, actual: 32 };
    assert_eq!(Setup::from_matrix_seed(setup.algorithm(), &[0; 32]), Err(error));

    let key = setup.key_from_seed(&[1; 32]).unwrap();
    assert_eq!(key.seed(), Some(&[1; 32][..]));
    let file = keyfile::write_private(&key, Form::Seed).unwrap();
    let public =
        keyfile::read(file.as_bytes(), &ReadOptions::default()).unwrap().encapsulation_key();
    assert_eq!(public, key.encapsulation_key());
    assert!(setup.contains(&public) && Setup::of(&public).unwrap() == setup);
}
