//! MLKEM768-P256 and MLKEM1024-P384, beyond what their vectors cover.

use kemkit::Error;
use kemkit::any::{DecapsulationKey, EncapsulationKey};
use kemkit_testing::{flipped, replay};

use crate::algorithm;

/// Each name, with the length of a coordinate.
const HYBRIDS: [(&str, usize); 2] = [("MLKEM768-P256", 32), ("MLKEM1024-P384", 48)];

/// `bytes`, with the point at their end replaced by each kind of invalid one.
fn invalid_points(bytes: &[u8], len: usize) -> Vec<Vec<u8>> {
    let (lattice, point) = bytes.split_at(bytes.len() - 1 - 2 * len);
    let with_tag = |tag: u8| [&[tag], &point[1..]].concat();
    let zeros = [&[4][..], &vec![0; 2 * len]].concat();
    let unreduced = [&[4][..], &vec![0xff; 2 * len]].concat();
    let points = [
        flipped(point, 1),
        flipped(point, 2 * len),
        with_tag(0),
        with_tag(2),
        with_tag(6),
        zeros,
        unreduced,
    ];
    points.map(|point| [lattice, &point].concat()).into()
}

#[test]
fn a_point_off_the_curve_is_refused() {
    for (name, len) in HYBRIDS {
        let key = DecapsulationKey::generate(algorithm(name)).unwrap();
        let (ciphertext, sent) = key.encapsulation_key().encapsulate().unwrap();
        for public in invalid_points(key.encapsulation_key().as_bytes(), len) {
            assert_eq!(
                EncapsulationKey::from_bytes(key.algorithm(), &public),
                Err(Error::PublicKeyElement)
            );
        }
        for ciphertext in invalid_points(&ciphertext, len) {
            assert_eq!(key.decapsulate(&ciphertext), Err(Error::CiphertextElement));
        }
        assert_ne!(key.decapsulate(&flipped(&ciphertext, 0)).unwrap(), sent);
    }
}

#[test]
fn a_candidate_that_is_no_scalar_is_replaced() {
    for (name, len) in HYBRIDS {
        let public = DecapsulationKey::generate(algorithm(name)).unwrap().encapsulation_key();
        let encapsulate = |candidates: &[u8]| {
            let scalars = candidates.iter().flat_map(|&byte| vec![byte; len]);
            let coins = Vec::from_iter([7; 32].into_iter().chain(scalars));
            public.encapsulate_with_rng(&mut replay(&coins))
        };
        assert_eq!(encapsulate(&[0, 0xff, 0, 9]).unwrap(), encapsulate(&[9]).unwrap());
        assert_eq!(encapsulate(&[0xff; 5]), Err(Error::Randomness));
    }
}
