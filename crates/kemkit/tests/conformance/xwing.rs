//! X-Wing against its draft.

use kemkit::xwing::DecapsulationKey;
use kemkit_testing::{cases, on_each_backend, replay};

#[test]
fn the_drafts_vectors() {
    on_each_backend(|| {
        for case in cases("xwing/xwing.json") {
            let key = DecapsulationKey::from_seed(&case.bytes("seed")).unwrap();
            assert_eq!(
                (key.seed(), key.encapsulation_key().as_bytes()),
                (Some(&case.bytes("sk")[..]), &case.bytes("pk")[..])
            );
            let (ciphertext, secret) = key
                .encapsulation_key()
                .encapsulate_with_rng(&mut replay(&case.bytes("eseed")))
                .unwrap();
            assert_eq!(
                (&ciphertext[..], secret.as_bytes()),
                (&case.bytes("ct")[..], &case.bytes("ss")[..])
            );
            assert_eq!(key.decapsulate(&ciphertext), Ok(secret));
        }
    });
}
