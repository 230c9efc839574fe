//! X-Wing against the draft's key files and the `x-wing` crate.

use kemkit::keyfile::{self, Form, ReadOptions};
use kemkit::xwing::{DecapsulationKey, EncapsulationKey};
use kemkit::{Error, any};
use kemkit_testing::{Stream, flipped, on_each_backend, replay, vector_path};
use x_wing::{Decapsulate, Decapsulator, KeyExport};

use crate::algorithm;

#[test]
fn we_read_and_write_the_drafts_key_files_exactly() {
    let (Some(private), Some(public)) =
        (vector_path("xwing/xwing.priv"), vector_path("xwing/xwing.pub"))
    else {
        return;
    };
    let [private, public] = [private, public].map(|path| std::fs::read_to_string(path).unwrap());
    let read = |pem: &str| keyfile::read(pem.as_bytes(), &ReadOptions::default()).unwrap();
    let key = read(&private).decapsulation_key().unwrap();
    assert_eq!(
        (key.seed(), key.encapsulation_key()),
        (Some(&Vec::from_iter(0..32)[..]), read(&public).encapsulation_key())
    );
    assert_eq!(keyfile::write_private(&key, Form::Seed).unwrap().trim_end(), private.trim_end());
    assert_eq!(
        keyfile::write_public(&key.encapsulation_key()).unwrap().trim_end(),
        public.trim_end()
    );
}

#[test]
fn there_is_no_expanded_form() {
    let key = any::DecapsulationKey::generate(algorithm("X-Wing")).unwrap();
    assert_eq!(
        keyfile::write_private(&key, Form::Both),
        Err(keyfile::Error::Key(Error::NoExpandedForm))
    );
    assert_eq!(
        any::DecapsulationKey::from_expanded(key.algorithm(), &[0; 2464]).err(),
        Some(Error::NoExpandedForm)
    );
}

#[test]
fn exchanges_with_the_x_wing_crate_in_both_directions() {
    on_each_backend(|| {
        let mut stream = Stream::new("X-Wing");
        for round in 0..500 {
            let (seed, coins) = (stream.array::<32>(), stream.array::<64>());
            let (ours, theirs) =
                (DecapsulationKey::from_seed(&seed).unwrap(), x_wing::DecapsulationKey::from(seed));

            let public =
                x_wing::EncapsulationKey::try_from(ours.encapsulation_key().as_bytes()).unwrap();
            let (ciphertext, sent) = public.encapsulate_deterministic(&coins.into());
            assert_eq!(ours.decapsulate(&ciphertext).unwrap().as_bytes(), &sent[..]);

            let public =
                EncapsulationKey::from_bytes(&theirs.encapsulation_key().to_bytes()).unwrap();
            let (ciphertext, sent) = public.encapsulate_with_rng(&mut stream.rng()).unwrap();
            assert_eq!(&theirs.decapsulate(&ciphertext.into())[..], sent.as_bytes());

            // A point of small order makes X25519 give zeros, which is no error.
            let mut altered = flipped(&ciphertext, stream.below(ciphertext.len()));
            if round % 10 == 0 {
                altered[1088..].fill(0);
            }
            assert_eq!(
                ours.decapsulate(&altered).unwrap().as_bytes(),
                &theirs.decapsulate_slice(&altered).unwrap()[..]
            );
        }
    });
}

/// Any 32 bytes are an X25519 key, so these are on the curve, on its twist, and of small order.
#[test]
fn a_prepared_key_gives_what_the_plain_one_gives_whatever_its_point() {
    on_each_backend(|| {
        let mut stream = Stream::new("prepared");
        let mut bytes =
            DecapsulationKey::generate().unwrap().encapsulation_key().as_bytes().to_vec();
        for round in 0..40 {
            let point = if round < 2 {
                [round, 0].map(u128::to_le_bytes).concat()
            } else {
                stream.bytes(32)
            };
            bytes[1184..].copy_from_slice(&point);
            let coins = stream.bytes(64);
            let plain = EncapsulationKey::from_bytes(&bytes).unwrap();
            let expected = plain.encapsulate_with_rng(&mut replay(&coins)).unwrap();
            assert_eq!(
                plain.prepare().encapsulate_with_rng(&mut replay(&coins)).unwrap(),
                expected
            );
            let by_name =
                any::EncapsulationKey::from_bytes(algorithm("X-Wing"), &bytes).unwrap().prepare();
            let (ciphertext, secret) = by_name.encapsulate_with_rng(&mut replay(&coins)).unwrap();
            assert_eq!((&ciphertext[..], secret), (&expected.0[..], expected.1));
        }
    });
}

#[test]
fn a_batch_with_a_wrong_length_does_nothing() {
    let key = DecapsulationKey::generate().unwrap();
    let good = key.encapsulation_key().encapsulate().unwrap().0;
    let mut secrets = [None, None];
    let error = key.decapsulate_batch(&[&good[..], &good[1..]], &mut secrets).unwrap_err();
    assert_eq!(error, Error::CiphertextLength { expected: 1120, actual: 1119 });
    let error = key.decapsulate_batch(&[good], &mut secrets).unwrap_err();
    assert_eq!((error, secrets), (Error::BatchLength { expected: 1, actual: 2 }, [None, None]));
    let error = EncapsulationKey::encapsulate_batch(&[], &mut [None]).unwrap_err();
    assert_eq!(error, Error::BatchLength { expected: 0, actual: 1 });
}
