//! Reading, writing and checking keys, and the stack that they need.

use kemkit::Error;
use kemkit::etm::Poly1305;
use kemkit::mceliece::{
    DecapsulationKey, EncapsulationKey, McEliece348864, McEliece348864f, McEliece6960119f, Params,
    etm,
};
use kemkit_testing::{Stream, on_each_backend};

type Key = DecapsulationKey<McEliece348864f>;
type EtmKey = etm::DecapsulationKey<McEliece348864f, Poly1305>;

fn use_keys<P: Params>() {
    let mut stream = Stream::new("mceliece stack");
    let key = etm::DecapsulationKey::<P, Poly1305>::generate_with_rng(&mut stream.rng()).unwrap();
    let (public, expanded) = (key.encapsulation_key(), key.to_expanded());
    let (ciphertext, secret) = public.encapsulate_with_rng(&mut stream.rng()).unwrap();
    assert_eq!(key.clone().decapsulate(ciphertext.as_ref()).unwrap(), secret);

    let key = DecapsulationKey::<P>::from_expanded(&expanded[..expanded.len() - 32]).unwrap();
    let public = EncapsulationKey::<P>::from_bytes(public.as_bytes()).unwrap();
    let (ciphertext, secret) = public.clone().encapsulate_with_rng(&mut stream.rng()).unwrap();
    assert_eq!(key.decapsulate(ciphertext.as_ref()).unwrap(), secret);
    assert_eq!(key.encapsulation_key(), &public);
}

#[test]
fn every_set_works_on_a_small_stack() {
    on_each_backend(|| {
        for_each_set!(|P, name| {
            let thread = std::thread::Builder::new().name(name.clone()).stack_size(128 << 10);
            thread.spawn(use_keys::<P>).unwrap().join().unwrap()
        });
    });
}

#[test]
fn a_key_keeps_the_seed_that_it_was_given() {
    // Most seeds fail at first in systematic form, and the expanded key has the one that did not.
    let seeds = (0..).map(|i| [i; 32]);
    let keys =
        seeds.map(|seed| (seed, DecapsulationKey::<McEliece348864>::from_seed(&seed).unwrap()));
    let (seed, key) = keys.take(20).find(|(seed, key)| key.to_expanded()[..32] != *seed).unwrap();
    assert_eq!(key.seed(), Some(&seed[..]));

    let read = DecapsulationKey::<McEliece348864>::from_expanded(&key.to_expanded()).unwrap();
    assert_eq!(read.seed(), None);
    assert_eq!(read.to_expanded(), key.to_expanded());
    assert_eq!(read.encapsulation_key(), key.encapsulation_key());
}

#[test]
fn public_keys_are_shared_not_copied() {
    let key = Key::from_seed(&[1; 32]).unwrap();
    let bytes = |key: &Key| key.encapsulation_key().as_bytes().as_ptr();
    assert_eq!(bytes(&key), bytes(&key.clone()));
}

#[test]
fn wrong_lengths_are_named() {
    let private = |expected, actual| Some(Error::PrivateKeyLength { expected, actual });
    assert_eq!(Key::from_seed(&[0; 64]).err(), private(32, 64));
    assert_eq!(Key::from_expanded(&[]).err(), private(6492, 0));
    assert_eq!(EtmKey::from_expanded(&[0; 6492]).err(), private(6524, 6492));
    assert_eq!(
        EncapsulationKey::<McEliece348864>::from_bytes(&[0; 5]),
        Err(Error::PublicKeyLength { expected: 261_120, actual: 5 })
    );

    let ciphertext = |expected, actual| Err(Error::CiphertextLength { expected, actual });
    assert_eq!(Key::from_seed(&[1; 32]).unwrap().decapsulate(&[0; 112]), ciphertext(96, 112));
    assert_eq!(EtmKey::from_seed(&[1; 32]).unwrap().decapsulate(&[0; 96]), ciphertext(112, 96));
}

#[test]
fn padding_bits_are_refused() {
    type P = McEliece6960119f;
    let etm_key = etm::DecapsulationKey::<P, Poly1305>::from_seed(&[2; 32]).unwrap();
    let key = DecapsulationKey::<P>::from_expanded(&etm_key.to_expanded()[..13_948]).unwrap();
    let public = etm_key.encapsulation_key();

    // A syndrome has 1,547 bits, and a row of the public key 5,413.
    for bit in 0..8 {
        let mut ciphertext = [0; 194 + 16];
        ciphertext[193] = 1 << bit;
        let expected = (bit >= 3).then_some(Error::CiphertextPadding);
        assert_eq!(key.decapsulate(&ciphertext[..194]).err(), expected);
        assert_eq!(etm_key.decapsulate(&ciphertext).err(), expected);

        for row in [0, 700, 1546] {
            let mut bytes = public.as_bytes().to_vec();
            bytes[677 * row + 676] ^= 1 << bit;
            let expected = (bit >= 5).then_some(Error::PublicKeyPadding);
            assert_eq!(EncapsulationKey::<P>::from_bytes(&bytes).err(), expected);
            assert_eq!(etm::EncapsulationKey::<P, Poly1305>::from_bytes(&bytes).err(), expected);
        }
    }
}

#[test]
fn a_damaged_private_key_is_found_out() {
    let good = EtmKey::from_seed(&[3; 32]).unwrap().to_expanded();
    let damaged = |at: usize, bits: u8| {
        let mut bytes = good.clone();
        bytes[at] ^= bits;
        EtmKey::from_expanded(&bytes)
    };
    // δ, c, g, the control bits, s and h.
    for at in [0, 32, 41, 168, 6491, 6523] {
        assert_eq!(damaged(at, 1).err(), Some(Error::SeedCheck));
    }
}

#[test]
fn a_stuck_generator_is_an_error() {
    let public = EncapsulationKey::<McEliece348864>::from_bytes(&vec![0; 261_120]).unwrap();
    let result = public.encapsulate_with_rng(&mut |bytes: &mut [u8]| bytes.fill(0));
    assert_eq!(result, Err(Error::Randomness));
}

#[test]
fn debug_shows_no_key() {
    let key = EtmKey::from_seed(&[4; 32]).unwrap();
    assert_eq!(format!("{key:?}"), "mceliece::etm::DecapsulationKey(..)");
    assert_eq!(
        format!("{:?}", Key::from_seed(&[4; 32]).unwrap()),
        "mceliece::DecapsulationKey(..)"
    );
}
