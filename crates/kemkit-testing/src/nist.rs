//! The known-answer files of NIST's competition: their generator, and their digests.

use aes::Aes256;
use aes::cipher::{BlockCipherEncrypt, KeyInit};
use sha2::{Digest, Sha256};

use crate::Case;

/// How many records a file has, unless its case says otherwise.
const NIST_COUNT: u64 = 100;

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

/// Checks a set's digest of the first record, and with `all` that of all its records.
///
/// `exchange` draws a key and a ciphertext from its argument, and returns pk, sk, ct and ss.
pub fn check_records(
    case: &Case,
    all: bool,
    mut exchange: impl FnMut(&mut dyn FnMut(&mut [u8])) -> [Vec<u8>; 4],
) {
    let name = case.text("parameterSet");
    let mut master = Drbg::new(&std::array::from_fn(|i| i as u8));
    let mut digest = Sha256::new();
    for count in 0..if all { case.0["all_count"].as_u64().unwrap_or(NIST_COUNT) } else { 1 } {
        let mut seed = [0; 48];
        master.draw(&mut seed);
        let mut drbg = Drbg::new(&seed);
        let [pk, sk, ct, ss] = &exchange(&mut |bytes| drbg.draw(bytes));

        digest.update(format!("{}count = {count}\n", if count == 0 { "" } else { "\n" }));
        for (label, value) in [("seed", &seed[..]), ("pk", pk), ("sk", sk), ("ct", ct), ("ss", ss)]
        {
            digest.update(format!("{label} = {}\n", hex::encode_upper(value)));
        }
        if count == 0 {
            // The parts first, if the file has them, to show where a difference lies.
            for (field, key) in [("pk_sha256", pk), ("sk_sha256", sk)] {
                if case.0.get(field).is_some() {
                    assert_eq!(Sha256::digest(key)[..], case.bytes(field), "{name}: {field}");
                }
            }
            assert_eq!(digest.clone().finalize()[..], case.bytes("kat_sha256_single"), "{name}");
        }
    }
    if all {
        assert_eq!(digest.finalize()[..], case.bytes("kat_sha256_all"), "{name}");
    }
}
