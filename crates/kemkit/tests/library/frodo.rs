//! FrodoKEM: what it does with bad input.

use kemkit::Error;
use kemkit::any::{Algorithm, DecapsulationKey};
use kemkit::frodo::{self, Frodo640Aes, Frodo1344Aes, Frodo1344Shake, Params};
use kemkit_testing::{Stream, each_flip, flipped, on_each_backend};
use shake::{ExtendableOutput, Shake128, Shake256, Update};

use crate::algorithm;

/// The three sizes. The generator of the matrix is covered by the known answers.
fn keys() -> impl Iterator<Item = DecapsulationKey> {
    let key = |set| DecapsulationKey::generate_with_rng(set, &mut Stream::new("key").rng());
    let sets = Vec::from_iter(Algorithm::all().filter(|set| set.name().starts_with("FrodoKEM")));
    assert!(!sets.is_empty(), "no algorithm is named FrodoKEM");
    sets.into_iter().step_by(2).map(move |set| key(set).unwrap())
}

#[test]
fn an_altered_ciphertext_gives_the_hash_of_itself_and_s() {
    on_each_backend(|| {
        for key in keys() {
            let (ciphertext, sent) = key.encapsulation_key().encapsulate().unwrap();
            let (len, end) = (sent.as_bytes().len(), ciphertext.len());
            let salt = end - 2 * len;
            // Both ends of c₁ and c₂, of which the last bytes leave u as it is, and of the salt.
            let c2 = salt - if len == 16 { 120 } else { 128 };
            let ends =
                [0, c2 - 1, c2, salt, end - 1].map(|position| flipped(&ciphertext, position));
            for altered in ends.into_iter().chain(each_flip(&ciphertext, salt - 1).take(2)) {
                let input = [&altered, &key.seed().unwrap()[..len]].concat();
                let mut expected = vec![0; len];
                match len {
                    16 => Shake128::default().chain(input).finalize_xof_into(&mut expected),
                    _ => Shake256::default().chain(input).finalize_xof_into(&mut expected),
                }
                assert_eq!(key.decapsulate(&altered).unwrap().as_bytes(), expected);
            }
        }
    });
}

#[test]
fn an_expanded_key_is_checked() {
    for key in keys() {
        let (set, expanded) = (key.algorithm(), key.to_expanded().unwrap());
        let import = |bytes: &[u8]| DecapsulationKey::from_expanded(set, bytes);
        let (ciphertext, sent) = key.encapsulation_key().encapsulate().unwrap();
        let imported = import(&expanded).unwrap();
        assert_eq!(imported.decapsulate(&ciphertext).unwrap(), sent);
        assert!(imported.seed().is_none() && imported.to_expanded().unwrap() == expanded);

        let (public, end) = (set.shared_secret_len(), expanded.len());
        let (matrix, pkh) = (public + set.encapsulation_key_len(), end - public);
        let error = |position| import(&flipped(&expanded, position)).err();
        for position in [public, matrix - 1, pkh, end - 1] {
            assert_eq!(error(position), Some(Error::HashCheck), "{set}, {position}");
        }
        for position in [matrix, matrix + 1, pkh - 2] {
            assert_eq!(error(position), Some(Error::PairwiseCheck), "{set}, {position}");
        }
        let too_short = Error::PrivateKeyLength { expected: end, actual: end - 1 };
        assert_eq!(import(&expanded[1..]).err(), Some(too_short));
    }
}

#[test]
fn a_secret_beyond_the_noise_is_refused_though_its_public_key_fits() {
    use kemkit_kernels::Backend;
    use kemkit_kernels::frodo::{Generator, Modulus, PublicMatrix, Tile, pack};
    let import = |entry: u16| {
        // B = A·S, with every entry of S the same.
        let (mut public, s) = (vec![0; 16], vec![Tile([[entry; 16]; 8]); 40]);
        PublicMatrix::new(Backend::current(), Generator::Aes128, &[0; 16]).times(&s, |rows| {
            let mut packed = [0; 120];
            pack(Modulus::Bits15, rows.as_flattened(), &mut packed);
            public.extend(packed);
        });
        let mut pkh = [0; 16];
        Shake128::default().chain(&public).finalize_xof_into(&mut pkh);
        let bytes = [&[0; 16], &public[..], &entry.to_le_bytes().repeat(8 * 640), &pkh].concat();
        frodo::DecapsulationKey::<Frodo640Aes>::from_expanded(&bytes).err()
    };
    assert_eq!([12, 12u16.wrapping_neg()].map(import), [None; 2]);
    assert_eq!([13, 13u16.wrapping_neg()].map(import), [Some(Error::PairwiseCheck); 2]);
}

#[test]
fn a_seed_gives_its_key_back_and_debug_shows_neither() {
    let key = frodo::DecapsulationKey::<Frodo640Aes>::generate().unwrap();
    let seed = key.seed().unwrap();
    let named = DecapsulationKey::from_seed(algorithm("frodokem640aes"), seed).unwrap();
    assert_eq!(named.to_expanded().unwrap(), key.to_expanded());
    let too_short = Error::PrivateKeyLength { expected: 64, actual: 16 };
    assert_eq!(
        frodo::DecapsulationKey::<Frodo640Aes>::from_seed(&seed[..16]).err(),
        Some(too_short)
    );
    assert_eq!(format!("{key:?}"), "frodo::DecapsulationKey(..)");
}

#[test]
fn the_largest_sets_fit_a_small_stack() {
    fn exchange<P: Params>() {
        let key = frodo::DecapsulationKey::<P>::generate().unwrap();
        let (ciphertext, sent) = key.encapsulation_key().encapsulate().unwrap();
        let key = frodo::DecapsulationKey::<P>::from_expanded(&key.to_expanded()).unwrap();
        assert_eq!(key.decapsulate(&ciphertext).unwrap(), sent);
    }
    on_each_backend(|| {
        for exchange in [exchange::<Frodo1344Aes>, exchange::<Frodo1344Shake>] {
            let thread = std::thread::Builder::new().stack_size(128 << 10);
            thread.spawn(exchange).unwrap().join().unwrap();
        }
    });
}
