//! ML-KEM-EtM's two kinds of rejection, and its batches. `kemkit kat` runs its known answers.

use kemkit::Error;
use kemkit::etm::{Cmac, DecapsulationKey, EncapsulationKey, Gmac, Kmac256, Mac, Poly1305};
use kemkit::mlkem::{MlKem512, Params};
use kemkit_testing::{Stream, on_each_backend, replay};
use shake::{ExtendableOutput, Shake256, Update, XofReader};

use crate::{BATCH_SIZES, each_set, flipped, slots};

#[test]
fn a_change_to_any_byte_is_rejected() {
    fn check<P: Params, M: Mac>() {
        let seed = [7; 64];
        let key = || DecapsulationKey::<P, M>::generate_with_rng(&mut replay(&seed)).unwrap();
        let (ciphertext, sent) = key().encapsulation_key().encapsulate().unwrap();
        let ciphertext = ciphertext.as_ref();
        assert_eq!(key().decapsulate(ciphertext).unwrap(), sent);
        assert_eq!(key().decapsulate_implicit(ciphertext).unwrap(), sent);

        for altered in (0..ciphertext.len()).map(|position| flipped(ciphertext, position)) {
            assert_eq!(key().decapsulate(&altered), Err(Error::Rejected));
            let mut expected = [0; 32];
            Shake256::default()
                .chain(&seed[32..])
                .chain(&altered)
                .finalize_xof()
                .read(&mut expected);
            assert_eq!(key().decapsulate_implicit(&altered).unwrap().as_bytes(), expected);
        }
    }
    on_each_backend(|| {
        each_set!(check, Poly1305);
        check::<MlKem512, Gmac>();
        check::<MlKem512, Cmac>();
        check::<MlKem512, Kmac256>();
    });
}

#[test]
fn batches_equal_single_calls() {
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
    on_each_backend(|| each_set!(check, Poly1305));
}
