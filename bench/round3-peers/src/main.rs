//! Saber and NTRU from `pqcrypto`, which runs its AVX2 code if the CPU has that. `bench` builds and starts this.

use harness::{KEYS, Suite};

const RANDOM: &str = "system randomness";

fn main() {
    let mut cases = Vec::new();
    macro_rules! each {
        ($($scheme:literal: $peer:path),+) => {$({
            use $peer as peer;
            let mut suite = Suite { cases: &mut cases, scheme: $scheme, implementation: "pqcrypto" };
            let pairs = Vec::from_iter((0..KEYS).map(|_| peer::keypair()));
            let sent = pairs.iter().map(|(public, key)| {
                let (secret, ciphertext) = peer::encapsulate(public);
                assert!(peer::decapsulate(&ciphertext, key) == secret);
                (ciphertext, *key)
            });
            suite.each("keygen", RANDOM, 0..KEYS, |_| peer::keypair());
            suite.each("decaps", "key in memory", sent, |(c, key)| peer::decapsulate(c, key));
            suite.each("encaps", RANDOM, pairs, |(public, _)| peer::encapsulate(public));
        })+};
    }
    each!(
        "LightSaber": pqcrypto_saber::lightsaber,
        "Saber": pqcrypto_saber::saber,
        "FireSaber": pqcrypto_saber::firesaber,
        "NTRU-HPS-2048-509": pqcrypto_ntru::ntruhps2048509
    );
    harness::serve(cases);
}
