//! The submission's known answers, for all ten sets.

use aes::Aes256;
use aes::cipher::{BlockCipherEncrypt, KeyInit};
use kemkit::mceliece::{DecapsulationKey, EncapsulationKey, Params};
use kemkit_testing::{Case, cases, on_each_backend};
use sha2::{Digest, Sha256};

/// NIST's generator for known-answer tests: AES-256 CTR_DRBG without a derivation function.
struct Drbg {
    key: [u8; 32],
    counter: u128,
}

impl Drbg {
    fn new(seed: &[u8; 48]) -> Self {
        let mut drbg = Self { key: [0; 32], counter: 0 };
        drbg.update(seed);
        drbg
    }

    fn stream(&mut self, out: &mut [u8]) {
        let cipher = Aes256::new(&self.key.into());
        for chunk in out.chunks_mut(16) {
            self.counter = self.counter.wrapping_add(1);
            let mut block = self.counter.to_be_bytes().into();
            cipher.encrypt_block(&mut block);
            chunk.copy_from_slice(&block[..chunk.len()]);
        }
    }

    fn update(&mut self, input: &[u8; 48]) {
        let mut state = [0; 48];
        self.stream(&mut state);
        state.iter_mut().zip(input).for_each(|(state, input)| *state ^= input);
        self.key = state[..32].try_into().unwrap();
        self.counter = u128::from_be_bytes(state[32..].try_into().unwrap());
    }

    fn draw(&mut self, out: &mut [u8]) {
        self.stream(out);
        self.update(&[0; 48]);
    }
}

/// Checks the digest of the first record, and with `all` that of all ten.
fn check<P: Params>(name: &str, cases: &[Case], all: bool) {
    let case = cases.iter().find(|case| case.text("parameterSet") == name).unwrap();
    let mut master = Drbg::new(&std::array::from_fn(|i| i as u8));
    let mut digest = Sha256::new();
    for count in 0..if all { case.0["all_count"].as_u64().unwrap() } else { 1 } {
        let mut seed = [0; 48];
        master.draw(&mut seed);
        let mut drbg = Drbg::new(&seed);
        let mut rng = |bytes: &mut [u8]| drbg.draw(bytes);

        let key = DecapsulationKey::<P>::generate_with_rng(&mut rng).unwrap();
        let (public, expanded) = (key.encapsulation_key().unwrap(), key.to_expanded());
        let public = EncapsulationKey::<P>::from_bytes(public.as_bytes()).unwrap();
        let (ciphertext, secret) = public.encapsulate_with_rng(&mut rng).unwrap();
        let key = DecapsulationKey::<P>::from_expanded(&expanded).unwrap();
        assert_eq!(key.decapsulate(ciphertext.as_ref()).unwrap(), secret, "{name}, count {count}");

        digest.update(format!("{}count = {count}\n", if count == 0 { "" } else { "\n" }));
        let values = [&seed, public.as_bytes(), &expanded, ciphertext.as_ref(), secret.as_bytes()];
        for (label, value) in ["seed", "pk", "sk", "ct", "ss"].into_iter().zip(values) {
            digest.update(format!("{label} = {}\n", hex::encode_upper(value)));
        }
        if count == 0 {
            assert_eq!(Sha256::digest(public.as_bytes())[..], case.bytes("pk_sha256"), "{name}");
            assert!(*expanded == case.bytes("sk"), "{name}: private key");
            assert_eq!(digest.clone().finalize()[..], case.bytes("kat_sha256_single"), "{name}");
        }
    }
    if all {
        assert_eq!(digest.finalize()[..], case.bytes("kat_sha256_all"), "{name}");
    }
}

fn check_every_set(all: bool) {
    on_each_backend(|| {
        let cases = cases("mceliece/kat.json");
        if !cases.is_empty() {
            for_each_set!(|P, name| check::<P>(name, &cases, all));
        }
    });
}

#[test]
fn all_ten_records() {
    check_every_set(true);
}
