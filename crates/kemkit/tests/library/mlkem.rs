//! ML-KEM's checks, rejection and batches.

use kemkit::Error;
use kemkit::mlkem::{DecapsulationKey, EncapsulationKey, Params};
use kemkit_testing::{Stream, on_each_backend};

use crate::{BATCH_SIZES, each_set, flipped, slots};

fn key<P: Params>() -> DecapsulationKey<P> {
    DecapsulationKey::from_seed(&[7; 64]).unwrap()
}

#[test]
fn a_coefficient_of_q_or_more_fails_the_modulus_check() {
    fn check<P: Params>() {
        let good = key::<P>().encapsulation_key().as_bytes().to_vec();
        for at in (0..good.len() - 32).step_by(3) {
            for (pair, is_valid) in [
                ([3328, 3328], true),
                ([3329, 0], false),
                ([0, 3329], false),
                ([0, 4095u32], false),
            ] {
                let mut bytes = good.clone();
                bytes[at..at + 3].copy_from_slice(&(pair[0] | pair[1] << 12).to_le_bytes()[..3]);
                assert_eq!(
                    EncapsulationKey::<P>::from_bytes(&bytes).err(),
                    (!is_valid).then_some(Error::ModulusCheck)
                );
            }
        }
    }
    on_each_backend(|| each_set!(check));
}

#[test]
fn each_part_of_an_expanded_key_has_its_check() {
    fn check<P: Params>() {
        let expanded = (*key::<P>().to_expanded()).as_ref().to_vec();
        let (ek, h) = ((expanded.len() - 96) / 2, expanded.len() - 64);
        let error = |bytes: &[u8]| DecapsulationKey::<P>::from_expanded(bytes).err();
        assert_eq!(error(&flipped(&expanded, 0)), Some(Error::PairwiseCheck));
        assert_eq!(error(&flipped(&expanded, h - 1)), Some(Error::HashCheck));
        assert_eq!(error(&flipped(&expanded, h)), Some(Error::HashCheck));
        let mut unreduced = expanded.clone();
        unreduced[ek..ek + 2].fill(0xff);
        assert_eq!(error(&unreduced), Some(Error::ModulusCheck));

        let imported = DecapsulationKey::<P>::from_expanded(&expanded).unwrap();
        assert_eq!(((*imported.to_expanded()).as_ref(), imported.seed()), (&expanded[..], None));
    }
    on_each_backend(|| each_set!(check));
}

#[test]
fn a_change_to_any_byte_of_a_ciphertext_changes_the_secret() {
    fn check<P: Params>() {
        let key = key::<P>();
        let (ciphertext, sent) = key.encapsulation_key().encapsulate().unwrap();
        assert_eq!(key.decapsulate(ciphertext.as_ref()).unwrap(), sent);
        for position in 0..ciphertext.as_ref().len() {
            assert_ne!(key.decapsulate(&flipped(ciphertext.as_ref(), position)).unwrap(), sent);
        }
    }
    on_each_backend(|| each_set!(check));
}

#[test]
fn batches_equal_single_calls() {
    fn check<P: Params>() {
        for size in BATCH_SIZES {
            let (mut batch_coins, mut single_coins) = (Stream::new("batch"), Stream::new("batch"));
            let mut keys = slots(size);
            DecapsulationKey::<P>::generate_batch_with_rng(&mut keys, &mut batch_coins.rng())
                .unwrap();
            let mut publics = Vec::new();
            for key in keys.into_iter().map(Option::unwrap) {
                let single =
                    DecapsulationKey::<P>::generate_with_rng(&mut single_coins.rng()).unwrap();
                assert_eq!(
                    ((*key.to_expanded()).as_ref(), key.seed()),
                    ((*single.to_expanded()).as_ref(), single.seed())
                );
                publics.push(key.encapsulation_key().clone());
            }

            let mut results = slots(size);
            EncapsulationKey::encapsulate_batch_with_rng(
                &publics,
                &mut results,
                &mut batch_coins.rng(),
            )
            .unwrap();
            for (public, result) in publics.iter().zip(results) {
                assert_eq!(result, public.encapsulate_with_rng(&mut single_coins.rng()).ok());
            }

            let key = key::<P>();
            let ciphertexts = Vec::from_iter((0..size).map(|i| {
                let good = key.encapsulation_key().encapsulate().unwrap().0;
                if i % 3 == 1 { flipped(good.as_ref(), i) } else { good.as_ref().to_vec() }
            }));
            let mut secrets = slots(size);
            key.decapsulate_batch(&ciphertexts, &mut secrets).unwrap();
            assert_eq!(
                secrets,
                Vec::from_iter(ciphertexts.iter().map(|c| key.decapsulate(c).ok()))
            );
        }
    }
    on_each_backend(|| each_set!(check));
}

#[test]
fn a_batch_with_a_wrong_length_does_nothing() {
    let key = key::<kemkit::mlkem::MlKem512>();
    let mut secrets = slots(2);
    let error = key.decapsulate_batch(&[vec![0; 768], vec![0; 5]], &mut secrets);
    assert_eq!(error, Err(Error::CiphertextLength { expected: 768, actual: 5 }));
    let too_roomy = Err(Error::BatchLength { expected: 1, actual: 2 });
    assert_eq!(key.decapsulate_batch(&[[0; 768]], &mut secrets), too_roomy);
    assert_eq!(
        EncapsulationKey::encapsulate_batch(&[key.encapsulation_key().clone()], &mut slots(2)),
        too_roomy
    );
    assert_eq!(secrets, [None, None]);
}
