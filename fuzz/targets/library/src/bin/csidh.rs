//! mKEM-CSIDH-512's ciphertexts, and their curves as keys. Its actions would starve the other schemes of a
//! shared target.

#![no_main]

use std::sync::LazyLock;

use fuzz_support::{check_message, fuzz_target, sow};
use kemkit::SharedSecret;
use kemkit::any::{DecapsulationKey, EncapsulationKey};
use kemkit::mkem::{Ciphertext, Setup};

/// A key, and the one ciphertext and secret that were sent to it.
static CASE: LazyLock<(DecapsulationKey, Vec<u8>, SharedSecret)> = LazyLock::new(|| {
    let setup = Setup::new("mKEM-CSIDH-512".parse().unwrap()).unwrap();
    let key = setup.key_from_seed(&[7; 32]).unwrap();
    let rng = &mut |coins: &mut [u8]| coins.fill(9);
    let (sent, secret) = key.encapsulation_key().encapsulate_with_rng(rng).unwrap();
    (key, sent, secret)
});

/// The real ciphertext, with a stray slot too, and with small curves, of which 6 is valid.
fn seeds() -> Vec<Vec<u8>> {
    let sent = &CASE.1;
    let small = [0, 2, 6].map(|a| [&[a][..], &[0; 63], &sent[64..]].concat());
    [&[sent.clone(), [&sent[..], &[0; 16]].concat()][..], &small].concat()
}

fuzz_target!(init: sow(seeds()), |bytes: &[u8]| {
    let (key, sent, secret) = &*CASE;
    let Ok(ciphertext) = Ciphertext::from_bytes(key.algorithm(), bytes).map_err(check_message) else { return };
    let is_key = EncapsulationKey::from_bytes(key.algorithm(), &bytes[..64]).map_err(check_message).is_ok();
    assert!(is_key || bytes[..64] != sent[..64]);
    if ciphertext.recipient_count() == 1 {
        assert_eq!(key.decapsulate(bytes).unwrap() == *secret, bytes == sent);
    }
    let is_addressed = (0..ciphertext.recipient_count()).any(|index| ciphertext.extract(index).as_ref() == Some(sent));
    assert_eq!(ciphertext.decapsulate(key).ok().as_ref(), is_addressed.then_some(secret));
});
