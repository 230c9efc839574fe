//! ML-KEM-EtM's two kinds of rejection. `kemkit kat` runs its known answers.

use kemkit::Error;
use kemkit::etm::{Cmac, DecapsulationKey, EncapsulationKey, Gmac, Kmac256, Mac, Poly1305};
use kemkit::mlkem::{MlKem512, Params};
use kemkit_testing::{flipped, on_each_backend, replay, slots};
use shake::{ExtendableOutput, Shake256, Update, XofReader};

use crate::each_set;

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
fn a_batch_needs_room_for_each_result() {
    let key = DecapsulationKey::<MlKem512, Poly1305>::generate().unwrap();
    let result =
        EncapsulationKey::encapsulate_batch(&[key.encapsulation_key().clone()], &mut slots(0));
    assert_eq!(result, Err(Error::BatchLength { expected: 1, actual: 0 }));
}
