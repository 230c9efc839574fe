//! A batch gives what single calls give, however many lanes the back end has.

use kemkit::mlkem::{MlKem512, MlKem768, MlKem1024, Params};
use kemkit_testing::{Stream, flipped, is_emulated, on_each_backend, slots};

/// Sizes around a group of lanes and around one request for randomness.
const BATCH_SIZES: [usize; 10] = [0, 1, 2, 3, 5, 8, 9, 32, 33, 70];

#[test]
fn ml_kem() {
    use kemkit::mlkem::{DecapsulationKey, EncapsulationKey};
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

            let key = DecapsulationKey::<P>::from_seed(&[7; 64]).unwrap();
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
    on_each_backend(|| {
        check::<MlKem512>();
        check::<MlKem768>();
        check::<MlKem1024>();
    });
}

#[test]
fn ml_kem_etm() {
    use kemkit::etm::{DecapsulationKey, EncapsulationKey, Mac, Poly1305};
    fn check<P: Params, M: Mac>() {
        for size in BATCH_SIZES {
            let (mut batch_coins, mut single_coins) = (Stream::new("batch"), Stream::new("batch"));
            let mut keys = slots(size);
            DecapsulationKey::<P, M>::generate_batch_with_rng(&mut keys, &mut batch_coins.rng())
                .unwrap();
            let singles = Vec::from_iter(
                (0..size)
                    .map(|_| DecapsulationKey::<P, M>::generate_with_rng(&mut single_coins.rng())),
            );
            let publics =
                Vec::from_iter(keys.iter().flatten().map(|key| key.encapsulation_key().clone()));
            let mut results = slots(size);
            EncapsulationKey::encapsulate_batch_with_rng(
                &publics,
                &mut results,
                &mut batch_coins.rng(),
            )
            .unwrap();

            for (i, ((key, single), result)) in
                keys.into_iter().zip(singles).zip(results).enumerate()
            {
                let (key, single, result) = (key.unwrap(), single.unwrap(), result.unwrap());
                assert_eq!(
                    result,
                    single
                        .encapsulation_key()
                        .encapsulate_with_rng(&mut single_coins.rng())
                        .unwrap()
                );
                let ciphertext = if i % 2 == 0 {
                    result.0.as_ref().to_vec()
                } else {
                    flipped(result.0.as_ref(), i)
                };
                assert_eq!(
                    key.decapsulate_implicit(&ciphertext),
                    single.decapsulate_implicit(&ciphertext)
                );
            }
        }
    }
    on_each_backend(|| {
        check::<MlKem512, Poly1305>();
        check::<MlKem768, Poly1305>();
        check::<MlKem1024, Poly1305>();
    });
}

#[test]
fn x_wing() {
    use kemkit::xwing::{DecapsulationKey, EncapsulationKey};
    on_each_backend(|| {
        for size in BATCH_SIZES.into_iter().filter(|&size| size < 32 || !is_emulated()) {
            let (mut batch_coins, mut single_coins) = (Stream::new("batch"), Stream::new("batch"));
            let mut keys = slots(size);
            DecapsulationKey::generate_batch_with_rng(&mut keys, &mut batch_coins.rng()).unwrap();
            let keys = Vec::from_iter(keys.into_iter().map(Option::unwrap));
            for key in &keys {
                let single = DecapsulationKey::generate_with_rng(&mut single_coins.rng()).unwrap();
                assert_eq!(key.seed(), single.seed());
                assert_eq!(key.encapsulation_key(), single.encapsulation_key());
            }

            let publics = Vec::from_iter(keys.iter().map(|key| key.encapsulation_key().clone()));
            let mut results = slots(size);
            EncapsulationKey::encapsulate_batch_with_rng(
                &publics,
                &mut results,
                &mut batch_coins.rng(),
            )
            .unwrap();
            let results = Vec::from_iter(results.into_iter().map(Option::unwrap));
            for (key, result) in keys.iter().zip(&results) {
                let single = key.encapsulation_key().encapsulate_with_rng(&mut single_coins.rng());
                assert_eq!(*result, single.unwrap());
                assert_eq!(key.decapsulate(&result.0).unwrap(), result.1);
            }

            // The first ciphertext is for this key. The others are not, and some have a point of small order.
            let Some(key) = keys.first() else { continue };
            let mut ciphertexts = Vec::from_iter(results.into_iter().map(|(c, _)| c));
            ciphertexts.iter_mut().skip(2).step_by(3).for_each(|c| c[1088..].fill(0));
            let mut secrets = slots(size);
            key.decapsulate_batch(&ciphertexts, &mut secrets).unwrap();
            assert_eq!(
                secrets,
                Vec::from_iter(ciphertexts.iter().map(|c| key.decapsulate(c).ok()))
            );
        }
    });
}
