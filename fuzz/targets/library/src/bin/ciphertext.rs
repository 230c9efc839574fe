//! Ciphertexts for one recipient or many, and sealed messages. The first byte chooses the key.

#![no_main]

use std::sync::LazyLock;

use fuzz_support::{check_message, fuzz_target, sow};
use kemkit::SharedSecret;
use kemkit::any::DecapsulationKey;
use kemkit::hpke::{self, Suite};
use kemkit::mkem::{Ciphertext, Setup};

const SUITE: Suite = Suite::Sha256ChaCha20Poly1305;
const NAMES: [&str; 12] = [
    "mKEM-512",
    "mKEM-768-X25519",
    "mKEM-Frodo-640",
    "ML-KEM-512",
    "X-Wing",
    "LightSaber",
    "Saber",
    "FireSaber",
    "NTRU-HPS-2048-509",
    "mKEM-LightSaber",
    "mKEM-Saber",
    "mKEM-FireSaber",
];

/// A key, and the one thing that was sent to it.
struct Case {
    key: DecapsulationKey,
    sent: Vec<u8>,
    secret: Option<SharedSecret>,
}

static CASES: LazyLock<[Case; NAMES.len()]> = LazyLock::new(|| {
    NAMES.map(|name| {
        let mut stream = kemkit_testing::Stream::new(name);
        let rng = &mut stream.rng();
        let [key, other] = [(); 2]
            .map(|()| DecapsulationKey::generate_with_rng(name.parse().unwrap(), rng).unwrap());
        let keys = [other.encapsulation_key(), key.encapsulation_key()];
        let Ok(setup) = Setup::of(&keys[1]) else {
            if key.algorithm().hpke_id().is_none() {
                let (sent, secret) = keys[1].encapsulate_with_rng(rng).unwrap();
                return Case { key, sent, secret: Some(secret) };
            }
            let sent = hpke::seal_with_rng(&keys[1], SUITE, b"", b"", b"hello", rng).unwrap();
            return Case { key, sent, secret: None };
        };
        let (ciphertext, secret) = setup.encapsulate_with_rng(&keys, rng).unwrap();
        Case { key, sent: ciphertext.as_bytes().to_vec(), secret: Some(secret) }
    })
});

fn seeds() -> impl Iterator<Item = Vec<u8>> {
    (0..).zip(&*CASES).map(|(index, case)| [&[index], &case.sent[..]].concat())
}

fuzz_target!(init: sow(seeds()), |input: &[u8]| {
    let Some((&choice, bytes)) = input.split_first() else { return };
    let Case { key, sent, secret } = &CASES[usize::from(choice) % CASES.len()];
    let Some(secret) = secret else {
        let opened = hpke::open(key, SUITE, b"", b"", bytes).map_err(check_message);
        return assert_eq!(opened.is_ok(), bytes == sent);
    };
    if !key.algorithm().is_multi_recipient() {
        let received = key.decapsulate(bytes).map_err(check_message);
        assert_eq!(received.is_ok(), bytes.len() == sent.len());
        return assert_eq!(received.ok().as_ref() == Some(secret), bytes == sent);
    }
    let Ok(ciphertext) = Ciphertext::from_bytes(key.algorithm(), bytes).map_err(check_message) else { return };
    let own = Ciphertext::from_bytes(key.algorithm(), sent).unwrap().extract(1);
    let is_addressed = (0..ciphertext.recipient_count()).any(|index| ciphertext.extract(index) == own);
    assert_eq!(ciphertext.decapsulate(key).ok().as_ref(), is_addressed.then_some(secret));
});
