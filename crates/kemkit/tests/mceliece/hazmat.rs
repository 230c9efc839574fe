//! The benchmark's calls compute what the ordinary ones do.

use kemkit::etm::Poly1305;
use kemkit::mceliece::{DecapsulationKey, McEliece348864f, etm, hazmat};
use kemkit_testing::Stream;

#[test]
fn the_bare_scheme_and_reencoding_agree_with_the_kem() {
    let key = DecapsulationKey::<McEliece348864f>::from_seed(&[5; 32]).unwrap();
    let public = key.encapsulation_key();
    let (mut c, secret) = public.encapsulate_with_rng(&mut Stream::new("bare").rng()).unwrap();
    let e = hazmat::fixed_weight(public, &mut Stream::new("bare").rng()).unwrap();
    assert_eq!(hazmat::encode(public, &e), c);
    assert_eq!(hazmat::decode(&key, &c), Some(e));
    assert_eq!(hazmat::decapsulate_reencoding(&key, &c), Ok(secret));

    c[0] ^= 1;
    assert_eq!(hazmat::decode(&key, &c), None);
    assert_eq!(hazmat::decapsulate_reencoding(&key, &c), key.decapsulate(&c));
}

#[test]
fn hashing_the_key_again_changes_nothing() {
    let key = etm::DecapsulationKey::<McEliece348864f, Poly1305>::from_seed(&[5; 32]).unwrap();
    let public = key.encapsulation_key();
    let sent = public.encapsulate_with_rng(&mut Stream::new("again").rng()).unwrap();
    let again = hazmat::encapsulate_rehashing(public, &mut Stream::new("again").rng()).unwrap();
    assert_eq!(again, sent);
    assert_eq!(hazmat::decapsulate_rehashing(&key, &sent.0), Ok(sent.1));
}
