//! ML-KEM's checks and rejection, and exchanges with the `ml-kem` crate.

use kemkit::Error;
use kemkit::mlkem::{DecapsulationKey, EncapsulationKey, Params};
use kemkit_testing::{Stream, each_flip, flipped, on_each_backend, slots};

use crate::{algorithm, each_set};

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

/// ByteDecode₁₂ reduces, and section 7.3 has no modulus check for the secret.
#[test]
fn an_unreduced_secret_is_read_modulo_q() {
    on_each_backend(|| {
        let expanded = key::<kemkit::mlkem::MlKem768>().to_expanded();
        let mut unreduced = *expanded;
        for pair in unreduced[..1152].as_chunks_mut::<3>().0 {
            let bits = u32::from_le_bytes([pair[0], pair[1], pair[2], 0]);
            let raise = |c: u32| if c + 3329 < 4096 { c + 3329 } else { c };
            pair.copy_from_slice(
                &(raise(bits & 0xfff) | raise(bits >> 12) << 12).to_le_bytes()[..3],
            );
        }
        assert_ne!(unreduced, *expanded);
        let key = DecapsulationKey::<kemkit::mlkem::MlKem768>::from_expanded(&unreduced).unwrap();
        assert_eq!(key.to_expanded(), expanded);
    });
}

#[test]
fn a_change_to_any_byte_of_a_ciphertext_changes_the_secret() {
    fn check<P: Params>() {
        let key = key::<P>();
        let (ciphertext, sent) = key.encapsulation_key().encapsulate().unwrap();
        assert_eq!(key.decapsulate(ciphertext.as_ref()).unwrap(), sent);
        let (bytes, len) = (ciphertext.as_ref(), ciphertext.as_ref().len());
        let ends = each_flip(bytes, 0).chain(each_flip(bytes, len - 1));
        for altered in (0..len).map(|position| flipped(bytes, position)).chain(ends) {
            assert_ne!(key.decapsulate(&altered).unwrap(), sent);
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

#[test]
fn exchanges_with_the_ml_kem_crate_in_both_directions() {
    use kemkit::any::{DecapsulationKey, EncapsulationKey};
    use ml_kem::{Decapsulate, KeyExport, TryKeyInit};
    macro_rules! exchanges {
        ($name:literal, $set:ident) => {
            let (mut stream, set) = (Stream::new($name), algorithm($name));
            for _ in 0..1000 {
                let (seed, coins) = (stream.array::<64>(), stream.array::<32>());
                let ours = DecapsulationKey::from_seed(set, &seed).unwrap();
                let theirs = ml_kem::DecapsulationKey::<ml_kem::$set>::from_seed(seed.into());
                let their_secret = |c: &[u8]| theirs.decapsulate(&c.try_into().unwrap());

                let public = ml_kem::EncapsulationKey::<ml_kem::$set>::new_from_slice(
                    ours.encapsulation_key().as_bytes(),
                );
                let (ciphertext, sent) = public.unwrap().encapsulate_deterministic(&coins.into());
                assert_eq!(ours.decapsulate(&ciphertext).unwrap().as_bytes(), &sent[..]);

                let public =
                    EncapsulationKey::from_bytes(set, &theirs.encapsulation_key().to_bytes())
                        .unwrap();
                let (ciphertext, sent) = public.encapsulate_with_rng(&mut stream.rng()).unwrap();
                assert_eq!(&their_secret(&ciphertext)[..], sent.as_bytes());

                let altered = flipped(&ciphertext, stream.below(ciphertext.len()));
                assert_eq!(
                    ours.decapsulate(&altered).unwrap().as_bytes(),
                    &their_secret(&altered)[..]
                );
            }
        };
    }
    on_each_backend(|| {
        exchanges!("ML-KEM-512", MlKem512);
        exchanges!("ML-KEM-768", MlKem768);
        exchanges!("ML-KEM-1024", MlKem1024);
    });
}
