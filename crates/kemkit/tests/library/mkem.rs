//! The multi-recipient KEMs. Their known answers run through `kemkit kat`.

use kemkit::Error;
use kemkit::any::{DecapsulationKey, EncapsulationKey};
use kemkit::keyfile::{self, Form, ReadOptions};
use kemkit::mkem::{Ciphertext, Setup};
use kemkit_testing::{Stream, each_flip, flipped, on_each_backend, replay};

use crate::{algorithm, lattice_algorithms};

/// CSIDH would take minutes here, and has tests of its own.
fn setups() -> impl Iterator<Item = Setup> {
    lattice_algorithms().filter_map(|algorithm| Setup::new(algorithm).ok())
}

pub fn members(setup: &Setup, count: usize) -> (Vec<DecapsulationKey>, Vec<EncapsulationKey>) {
    let mut stream = Stream::new("members");
    let keys = (0..count).map(|_| setup.generate_with_rng(&mut stream.rng()).unwrap());
    keys.map(|key| (key.clone(), key.encapsulation_key())).unzip()
}

pub fn joined(setup: &Setup, parts: &[&[u8]]) -> Ciphertext<'static> {
    Ciphertext::from_bytes(setup.algorithm(), parts.concat().leak()).unwrap()
}

#[test]
fn sizes_are_the_papers() {
    for (name, shared, slot) in [
        ("mKEM-512", 640, 128),
        ("mKEM-768", 960, 128),
        ("mKEM-1024", 1408, 160),
        ("mKEM-768-X25519", 960 + 32, 128),
        ("mKEM-CSIDH-512", 64 + 32 + 32, 16),
        ("mKEM-Frodo-640", 9600 + 32, 120),
        ("mKEM-Frodo-976", 15616 + 48, 128),
        ("mKEM-Frodo-1344", 21504 + 64, 128),
        ("mKEM-LightSaber", 640, 96),
        ("mKEM-Saber", 960, 128),
        ("mKEM-FireSaber", 1280, 192),
    ] {
        let setup = Setup::new(algorithm(name)).unwrap();
        let (ciphertext, _) = setup.encapsulate(&members(&setup, 3).1).unwrap();
        assert_eq!((setup.shared_len(), setup.slot_len()), (shared, slot));
        assert_eq!(ciphertext.as_bytes().len(), shared + 3 * slot);
    }
}

#[test]
fn every_recipient_gets_the_secret_with_or_without_its_index() {
    on_each_backend(|| {
        for setup in setups() {
            let (keys, public) = members(&setup, 10);
            // One lane, a full group of lanes, and one more.
            for count in [1, 8, 9] {
                let (ciphertext, sent) = setup.encapsulate(&public[..count]).unwrap();
                assert_eq!(ciphertext.recipient_count(), count);
                for index in [0, count / 2, count - 1] {
                    let own = ciphertext.extract(index).unwrap();
                    assert_eq!(keys[index].decapsulate(&own).unwrap(), sent);
                    assert_ne!(keys[9].decapsulate(&own).unwrap(), sent);
                    assert_eq!(ciphertext.decapsulate(&keys[index]).unwrap(), sent);
                }
                assert_eq!(ciphertext.decapsulate(&keys[9]), Err(Error::NotAddressed));
                assert_eq!((ciphertext.extract(count), ciphertext.slot(usize::MAX)), (None, None));
            }
        }
    });
}

#[test]
fn a_slot_is_the_same_whatever_its_company_preparation_or_thread() {
    for setup in setups() {
        let coins = Stream::new("coins").bytes(setup.coins_len());
        let (_, public) = members(&setup, 5);
        let alone = |key: &EncapsulationKey| key.encapsulate_with_rng(&mut replay(&coins)).unwrap();
        let expected = Vec::from_iter(public.iter().map(alone));
        assert_eq!(setup.secret_of(&coins).unwrap(), expected[0].1);

        let bytes = public.iter().map(EncapsulationKey::as_bytes);
        assert_eq!(
            setup.encapsulate_from_bytes_with_rng(bytes, &mut replay(&coins)),
            setup.encapsulate_with_rng(&public, &mut replay(&coins))
        );

        let prepared = Vec::from_iter(public.iter().map(EncapsulationKey::prepare));
        let mixed =
            || (0..530).map(|i| if i % 13 == 4 { &public[i % 5] } else { &prepared[i % 5] });
        for threads in [0, 3] {
            let setup = setup.clone().with_threads(threads);
            let (ciphertext, sent) =
                setup.encapsulate_with_rng(mixed(), &mut replay(&coins)).unwrap();
            for i in 0..530 {
                assert_eq!((ciphertext.extract(i).unwrap(), sent.clone()), expected[i % 5]);
            }
        }
    }
}

/// If it did, a forger would learn whether the copy still decrypts to M, and from that the key.
#[test]
fn an_altered_copy_of_the_slot_never_changes_the_outcome() {
    on_each_backend(|| {
        for setup in setups() {
            let (keys, public) = members(&setup, 1);
            let (ciphertext, sent) = setup.encapsulate(&public).unwrap();
            let (shared, own) = (ciphertext.shared(), ciphertext.slot(0).unwrap());
            // Low bits leave the message as it was, and high bits change it.
            for bit in 0..16 {
                let mut altered = own.to_vec();
                altered[bit / 8] ^= 1 << (bit % 8);
                let outcome = |parts: &[&[u8]]| joined(&setup, parts).decapsulate(&keys[0]);
                assert_eq!(outcome(&[shared, &altered, own, &altered]).unwrap(), sent);
                assert_eq!(outcome(&[shared, &altered]), Err(Error::NotAddressed));
            }
        }
    });
}

#[test]
fn every_part_of_a_ciphertext_is_checked() {
    for setup in setups() {
        let (keys, public) = members(&setup, 1);
        let (ciphertext, sent) = setup.encapsulate(&public).unwrap();
        let last = setup.shared_len() - 1;
        let bytes = ciphertext.as_bytes();
        let spread = (0..8).map(|eighth| eighth * last / 8).chain([last - 40, last]);
        let ends =
            [last, bytes.len() - 1].into_iter().flat_map(|end| each_flip(bytes, end).step_by(4));
        for altered in spread.map(|position| flipped(bytes, position)).chain(ends) {
            assert_eq!(joined(&setup, &[&altered]).decapsulate(&keys[0]), Err(Error::NotAddressed));
            assert_ne!(keys[0].decapsulate(&altered).unwrap(), sent);
        }
    }
}

#[test]
fn a_slot_from_another_encapsulation_is_no_obstacle() {
    for setup in setups() {
        let (keys, public) = members(&setup, 1);
        let [(first, sent), (second, _)] = [(); 2].map(|()| setup.encapsulate(&public).unwrap());
        let stray = second.slot(0).unwrap();
        let spliced = joined(&setup, &[first.shared(), stray, first.slot(0).unwrap(), stray]);
        assert_eq!(spliced.decapsulate(&keys[0]).unwrap(), sent);
    }
}

#[test]
fn a_key_keeps_its_matrix_in_a_file() {
    for default in setups() {
        let rho = vec![7; default.matrix_seed().len()];
        let setup = Setup::from_matrix_seed(default.algorithm(), &rho).unwrap();
        let key = setup.key_from_seed(&[1; 32]).unwrap();
        let file = keyfile::write_private(&key, Form::Seed).unwrap();
        let public =
            keyfile::read(file.as_bytes(), &ReadOptions::default()).unwrap().encapsulation_key();
        assert_eq!(public, key.encapsulation_key());
        assert_eq!(Setup::of(&public).unwrap(), setup);
        assert_ne!(setup, default);
        assert!(setup.contains(&public) && !default.contains(&public));

        let mut options = ReadOptions::default();
        options.algorithm = Some(setup.algorithm());
        let raw = keyfile::read(hex::encode(key.seed().unwrap()).as_bytes(), &options);
        assert_eq!(raw.unwrap().encapsulation_key(), public);

        let (ciphertext, sent) = public.encapsulate().unwrap();
        assert_eq!(key.decapsulate(&ciphertext).unwrap(), sent);
        assert_eq!(default.key_from_seed(&[1; 32]).unwrap().seed(), Some(&[1; 32][..]));
    }
}

#[test]
fn misuse_gets_its_cause() {
    let setup = Setup::new(algorithm("mKEM-768")).unwrap();
    let (keys, public) = members(&setup, 1);
    let other_matrix = Setup::from_matrix_seed(setup.algorithm(), &[0; 32]).unwrap();
    let stranger = members(&other_matrix, 1).1.remove(0);
    let ml_kem = DecapsulationKey::generate(algorithm("ML-KEM-768")).unwrap();

    let second = |key| setup.encapsulate_from_bytes([public[0].as_bytes(), key]).err();
    assert_eq!(second(stranger.as_bytes()), Some(Error::RecipientMatrix { index: 1 }));
    assert_eq!(second(&[0xff; 1184]), Some(Error::ModulusCheck));
    assert_eq!(second(&[]), Some(Error::PublicKeyLength { expected: 1184, actual: 0 }));
    let second = |key| setup.encapsulate([&public[0], &key]).err();
    assert_eq!(second(stranger.prepare()), Some(Error::RecipientMatrix { index: 1 }));
    assert_eq!(second(stranger), Some(Error::RecipientMatrix { index: 1 }));
    assert_eq!(second(ml_kem.encapsulation_key()), Some(Error::RecipientAlgorithm { index: 1 }));
    let same_bytes = EncapsulationKey::from_bytes(ml_kem.algorithm(), public[0].as_bytes());
    assert!(!setup.contains(&same_bytes.unwrap()));
    assert_eq!(setup.encapsulate([]).err(), Some(Error::NoRecipient));
    assert_eq!(
        Setup::of(&ml_kem.encapsulation_key()),
        Err(Error::NotMultiRecipient { algorithm: "ML-KEM-768" })
    );
    assert_eq!(
        Setup::from_matrix_seed(setup.algorithm(), &[0; 16]),
        Err(Error::MatrixSeedLength { expected: 32, actual: 16 })
    );
    assert_eq!(setup.secret_of(&[]), Err(Error::CoinsLength { expected: 32, actual: 0 }));

    for actual in [0, 960, 1087, 1089] {
        let error = Error::SlotsLength { shared: 960, slot: 128, actual };
        assert_eq!(Ciphertext::from_bytes(setup.algorithm(), &vec![0; actual]), Err(error));
    }
    let (ciphertext, _) = setup.encapsulate(&public).unwrap();
    assert_eq!(ciphertext.decapsulate(&ml_kem), Err(Error::NotAddressed));
    assert!(ciphertext.decapsulate(&keys[0]).is_ok());
}

#[test]
fn the_hybrid_refuses_a_point_of_small_order() {
    let setup = Setup::new(algorithm("mKEM-768-X25519")).unwrap();
    let (keys, public) = members(&setup, 1);
    let mut bytes = public[0].as_bytes().to_vec();
    bytes[1184..].fill(0);
    assert_eq!(
        EncapsulationKey::from_bytes(setup.algorithm(), &bytes),
        Err(Error::SmallOrderPoint)
    );
    bytes[..3].fill(0xff);
    assert_eq!(EncapsulationKey::from_bytes(setup.algorithm(), &bytes), Err(Error::ModulusCheck));

    let (mut ciphertext, sent) = public[0].encapsulate().unwrap();
    ciphertext[960..992].fill(0);
    assert_ne!(keys[0].decapsulate(&ciphertext).unwrap(), sent);
}
