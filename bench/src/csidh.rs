//! mKEM-CSIDH-512: its action beside highctidh's, and what many recipients cost.
//!
//! An action's time varies with its coins, so each sample is the mean of several with fresh coins.

use std::process::Command;
use std::slice::from_mut;

use harness::{Case, Suite, time};
use kemkit::any::EncapsulationKey;
use kemkit::mkem::{Ciphertext, Setup};
use kemkit::{OsRandom, RandomSource};
use kemkit_kernels::Backend;
use kemkit_kernels::csidh::{Encoded, Exponents};
use kemkit_kernels::keccak::{Function, Hash};

use crate::mkem::prepared_keys;
use crate::results::{OURS, Results, print_table};

const SCHEME: &str = "CSIDH-512";
const CALLS: usize = 8;
const RECIPIENTS: usize = 100;
const SLOTS: usize = 1000;

const ACTION: &str = "action with validation";
const VALIDATION: &str = "validation";
const SINGLES: &str = "100 single encapsulations";
const MANY: &str = "one encapsulation to 100";
const DECAPS: &str = "decapsulation";
const FIND: &str = "finding one's slot among 1,000";

fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    OsRandom.fill(&mut bytes).unwrap();
    bytes
}

fn kernels(suite: &mut Suite, keys: &[EncapsulationKey]) {
    let backend = Backend::current();
    let curves = keys[..CALLS].iter().map(|key| Encoded::try_from(key.as_bytes()).unwrap());
    suite.each(VALIDATION, "", curves.clone(), move |curve| backend.is_supersingular(curve));
    let inputs = curves.map(|curve| (curve, Exponents::sample(&random())));
    suite.each(ACTION, "", inputs, move |(curve, exponents)| {
        let (mut image, seed) = (*curve, random::<32>());
        assert!(backend.is_supersingular(curve));
        let mut coins = Hash::of(backend, Function::SHAKE256, &seed, &[]);
        backend.csidh_act(exponents, from_mut(&mut image), from_mut(&mut coins));
        image
    });
}

/// A decapsulation's coins derive from its ciphertext, so each call has a fresh one.
fn decapsulations(suite: &mut Suite, setup: &Setup) {
    for (operation, slots) in [(DECAPS, 1), (FIND, SLOTS)] {
        let (key, algorithm) = (setup.generate().unwrap(), setup.algorithm());
        suite.custom(operation, "", move || {
            let ciphertexts = [(); CALLS].map(|()| {
                // To one key, the other recipients' slots are random bytes.
                let (mut bytes, secret) = key.encapsulation_key().encapsulate().unwrap();
                bytes.extend((1..slots).flat_map(|_| random::<16>()));
                (bytes, secret)
            });
            time(&ciphertexts, |(bytes, sent)| {
                let received = match slots {
                    1 => key.decapsulate(bytes),
                    _ => Ciphertext::from_bytes(algorithm, bytes).unwrap().decapsulate(&key),
                };
                assert!(received.unwrap() == *sent);
            })
        });
    }
}

pub fn run() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/highctidh_peer.py");
    let mut quick: Vec<Case> = harness::remote_cases(Command::new("python3").arg(script));
    let setup = Setup::new("mKEM-CSIDH-512".parse().unwrap()).unwrap();
    let keys = prepared_keys(setup.algorithm(), RECIPIENTS);
    let mut suite = Suite { cases: &mut quick, scheme: SCHEME, implementation: OURS };
    kernels(&mut suite, &keys);
    decapsulations(&mut suite, &setup);
    let quick = Results::measure(quick, 9);

    let mut slow = Vec::new();
    let mut suite = Suite { cases: &mut slow, scheme: SCHEME, implementation: OURS };
    suite.each(SINGLES, "", [keys.clone()], |keys| {
        Vec::from_iter(keys.iter().map(|key| key.encapsulate().unwrap()))
    });
    suite.each(MANY, "", [keys], move |keys| setup.encapsulate(&**keys).unwrap());
    let slow = Results::measure(slow, 3);

    let milliseconds = |time: f64| format!("{:.1}", time / 1e6);
    let row = |name: &str, time: f64, other: &str, its_time: f64| {
        let ratio = format!("**{:.2}**", time / its_time);
        vec![name.to_owned(), milliseconds(time), other.to_owned(), milliseconds(its_time), ratio]
    };
    let [action, validation, decaps, find] =
        [ACTION, VALIDATION, DECAPS, FIND].map(|operation| quick.ours(SCHEME, operation));
    let rows = [
        row(
            "highctidh's action with validation",
            quick.of(SCHEME, ACTION, "highctidh"),
            "kemkit's",
            action,
        ),
        row(VALIDATION, validation, ACTION, action),
        row(SINGLES, slow.ours(SCHEME, SINGLES), MANY, slow.ours(SCHEME, MANY)),
        row(FIND, find, DECAPS, decaps),
    ];
    print_table("Operation | ms | Against | ms | Ratio", rows);
}
