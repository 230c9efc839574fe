//! Classic McEliece by name: its codes, its key files and its place in the key exchange.

use kemkit::Error::{GoppaCheck, HashCheck, PairwiseCheck, SeedCheck};
use kemkit::any::{Algorithm, DecapsulationKey, Status};
use kemkit::kex::{Auth, Client, Server};
use kemkit::keyfile::{self, Error, Form, KeyFile, ReadOptions};
use kemkit_testing::flipped;
use sha2::{Digest, Sha256};

use crate::{algorithm, tlv};

const PLAIN: &str = "mceliece348864f";
const ETM: &str = "mceliece348864f-EtM-Poly1305";

fn key(name: &str, seed: u8) -> DecapsulationKey {
    DecapsulationKey::from_seed(algorithm(name), &[seed; 32]).unwrap()
}

fn read(bytes: &[u8]) -> Result<KeyFile, Error> {
    keyfile::read(bytes, &ReadOptions::default())
}

/// A stored pair, built as `docs/formats.md` describes it.
fn pair(name: &str, public: &[u8], seed: &[u8], expanded: &[u8]) -> Vec<u8> {
    let checksum = Sha256::digest([name.as_bytes(), public, seed, expanded].concat());
    let fields: [(u8, &[u8]); 6] = [
        (0x02, &[1]),
        (0x0c, name.as_bytes()),
        (0x80, public),
        (0x81, seed),
        (0x82, expanded),
        (0x83, &checksum),
    ];
    let present = fields.into_iter().filter(|(_, value)| !value.is_empty());
    tlv(0x30, &Vec::from_iter(present.flat_map(|(tag, value)| tlv(tag, value))))
}

#[test]
fn codes_and_standing_are_as_documented() {
    let sizes = ["348864", "460896", "6688128", "6960119", "8192128"];
    let sets = sizes.iter().flat_map(|size| ["", "f"].map(|f| format!("mceliece{size}{f}")));
    for (set, name) in (0..).zip(sets) {
        let plain = algorithm(&name);
        assert_eq!((plain.code(), plain.status()), (0x40 + set, Status::Specification));
        for (index, mac) in (0..).zip(["Poly1305", "GMAC", "CMAC", "KMAC256"]) {
            let etm = Algorithm::from_code(0x50 + 4 * set + index).unwrap();
            assert_eq!(
                (etm.name(), etm.status()),
                (&*format!("{name}-EtM-{mac}"), Status::Research)
            );
            assert_eq!(etm.ciphertext_len(), plain.ciphertext_len() + 16);
        }
    }
}

#[test]
fn every_form_keeps_the_key() {
    // Without `f`, the seed is seldom that of the attempt that succeeded.
    let retried = key("mceliece348864", 1);
    assert_ne!(retried.seed().unwrap(), &retried.to_expanded().unwrap()[..32]);
    for key in [retried, key(ETM, 1)] {
        let (ciphertext, sent) = key.encapsulation_key().encapsulate().unwrap();
        for form in [Form::Seed, Form::Expanded, Form::Both] {
            let file = read(keyfile::write_private(&key, form).unwrap().as_bytes()).unwrap();
            let opened = file.decapsulation_key().unwrap();
            assert_eq!(
                (file.form(), file.encapsulation_key()),
                (Some(form), key.encapsulation_key())
            );
            assert_eq!(opened.seed(), key.seed().filter(|_| form != Form::Expanded));
            assert_eq!(opened.decapsulate(&ciphertext).unwrap(), sent);
        }
    }
}

#[test]
fn a_bare_expanded_key_gets_its_public_key_back_or_is_refused() {
    let key = key(PLAIN, 1);
    let open = |bytes: &[u8]| {
        DecapsulationKey::from_expanded(key.algorithm(), bytes).map(|key| key.encapsulation_key())
    };
    let expanded = key.to_expanded().unwrap();
    assert_eq!(open(&expanded), Ok(key.encapsulation_key()));
    assert_eq!(open(&flipped(&expanded, 3000)), Err(SeedCheck));
}

#[test]
fn parts_of_different_keys_are_refused_with_their_causes() {
    for (name, wrong_public) in [(PLAIN, PairwiseCheck), (ETM, HashCheck)] {
        let (key, other) = (key(name, 1), key(name, 2).encapsulation_key());
        let (public, expanded) = (key.encapsulation_key(), key.to_expanded().unwrap());
        let open = |public: &[u8], seed: &[u8], expanded: &[u8]| {
            read(&pair(name, public, seed, expanded)).map(|file| file.encapsulation_key())
        };
        let bytes = public.as_bytes();
        assert_eq!(open(bytes, &[1; 32], &expanded), Ok(public.clone()));
        assert_eq!(open(other.as_bytes(), &[], &expanded), Err(Error::Key(wrong_public)));
        assert_eq!(open(bytes, &[2; 32], &expanded), Err(Error::Key(SeedCheck)));
        // Both ends of δ, of s and of h.
        for position in [0, 31, 6056, 6491] {
            let altered = flipped(&expanded, position);
            assert_eq!(open(bytes, &[], &altered), Err(Error::Key(SeedCheck)));
            assert_eq!(open(bytes, &[1; 32], &altered), Err(Error::Key(SeedCheck)));
        }
        for position in [6492, 6523].into_iter().filter(|_| name == ETM) {
            assert_eq!(open(bytes, &[], &flipped(&expanded, position)), Err(Error::Key(HashCheck)));
        }
        // A coefficient of g outside the field, and a g with the root 0.
        let (mut outside, mut with_root) = (expanded.to_vec(), expanded.to_vec());
        outside[41] |= 0x10;
        with_root[40..42].fill(0);
        for expanded in [outside, with_root] {
            assert_eq!(open(bytes, &[], &expanded), Err(Error::Key(GoppaCheck)));
        }
        for short in [
            open(&bytes[1..], &[], &expanded),
            open(bytes, &[1; 31], &expanded),
            open(bytes, &[], &expanded[..20]),
        ] {
            assert!(short.unwrap_err().to_string().contains("expected"));
        }
    }
}

#[test]
fn a_wrong_bit_anywhere_in_a_pair_is_refused() {
    let key = key(PLAIN, 1);
    let der =
        pair(PLAIN, key.encapsulation_key().as_bytes(), &[1; 32], &key.to_expanded().unwrap());
    let ends = (0..40).chain(der.len() - 40..der.len());
    for position in ends.chain((40..der.len()).step_by(2003)) {
        assert!(read(&flipped(&der, position)).is_err(), "{position}");
    }
    assert!(read(&flipped(&der, 1000)).unwrap_err().to_string().contains("checksum is wrong"));
}

#[test]
fn a_padding_bit_in_a_hello_gets_an_alert() {
    let (kem, long_term) = (algorithm("mceliece6960119f"), key("mceliece6960119f", 1));
    let client = Client::new(kem, Auth::Server, None, Some(long_term.encapsulation_key())).unwrap();
    let server = Server::new(&[kem], Auth::Server, Some(long_term), None).unwrap();
    let hello = client.start().unwrap().1;
    assert!(server.respond(&hello).is_ok());
    // The last byte of the ephemeral key, and of the ciphertext.
    for (position, reason) in [(11 + kem.encapsulation_key_len(), 5), (hello.len() - 1, 1)] {
        let mut hello = hello.clone();
        hello[position] |= 0x80;
        assert_eq!(server.respond(&hello).unwrap_err().alert().unwrap()[5], reason);
    }
}
