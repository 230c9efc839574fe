//! X-Wing from the `x-wing` and `libcrux-kem` crates. Both expand the seed in every decapsulation.

use harness::{Case, KEYS, Suite, seed};
use libcrux_kem::Algorithm::XWingKemDraft06;
use x_wing::{Decapsulate, Decapsulator, KeyExport};

const COINS: &str = "handed its coins";
const CHECKED: &str = "handed its coins; parses the key";
const HELD: &str = "key in memory";

pub fn cases(cases: &mut Vec<Case>) {
    let keys = || (0..KEYS).map(|i| x_wing::DecapsulationKey::from(seed::<32>(i)));
    let encoded = || keys().map(|key| key.encapsulation_key().to_bytes());
    let encaps = |key: &x_wing::EncapsulationKey| key.encapsulate_deterministic(&[1; 64].into());

    let mut suite = Suite { cases, scheme: "X-Wing", implementation: "x-wing" };
    suite.each("keygen", COINS, (0..KEYS).map(seed::<32>), |seed| {
        let key = x_wing::DecapsulationKey::from(*seed);
        (key.encapsulation_key().to_bytes(), key)
    });
    suite.each("encaps", CHECKED, encoded(), move |ek| encaps(&ek[..].try_into().unwrap()));
    suite.each(
        "encaps, prepared",
        COINS,
        keys().map(|key| key.encapsulation_key().clone()),
        encaps,
    );
    let held = keys().map(|key| (encaps(key.encapsulation_key()).0, key));
    suite.each("decaps", HELD, held, |(ciphertext, key)| key.decapsulate(ciphertext));

    suite.implementation = "libcrux-kem";
    let keygen = |seed: &[u8; 32]| libcrux_kem::key_gen_derand(XWingKemDraft06, seed).unwrap();
    suite.each("keygen", COINS, (0..KEYS).map(seed), move |seed| {
        let (key, public) = keygen(seed);
        (public.encode(), key)
    });
    suite.each("encaps", CHECKED, encoded(), |ek| {
        libcrux_kem::PublicKey::decode(XWingKemDraft06, ek)
            .unwrap()
            .encapsulate_derand(&[1; 64])
            .unwrap()
    });
    let held = keys().enumerate().map(|(i, other)| {
        let ((key, _), (ciphertext, sent)) = (keygen(&seed(i)), encaps(other.encapsulation_key()));
        let ciphertext = libcrux_kem::Ct::decode(XWingKemDraft06, &ciphertext).unwrap();
        assert_eq!(ciphertext.decapsulate(&key).unwrap().encode(), sent[..]);
        (ciphertext, key)
    });
    suite.each("decaps", HELD, held, |(ciphertext, key)| ciphertext.decapsulate(key).unwrap());
}
