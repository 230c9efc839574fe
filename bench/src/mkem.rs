//! The multi-recipient KEMs: against the peers, and as the recipients grow.

use std::rc::Rc;

use harness::{Case, Suite, time};
use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey};
use kemkit::mkem::Setup;

use crate::results::{Comparison, OURS, Results, microseconds, print_table};

pub const RECIPIENTS: usize = 1000;
pub const OPERATIONS: [&str; 2] = ["encaps", "encaps, prepared"];
const FIND: &str = "finding one's slot";

/// The first three are compared with the peers' ML-KEM.
const SETS: [&str; 7] = [
    "mKEM-512",
    "mKEM-768",
    "mKEM-1024",
    "mKEM-Frodo-640",
    "mKEM-Frodo-976",
    "mKEM-Frodo-1344",
    "mKEM-768-X25519",
];

pub fn prepared_keys(algorithm: Algorithm, count: usize) -> Rc<[EncapsulationKey]> {
    let keys = (0..count).map(|_| DecapsulationKey::generate(algorithm).unwrap());
    keys.map(|key| key.encapsulation_key().prepare()).collect()
}

/// Every time is for one recipient.
pub fn to_many(cases: &mut Vec<Case>, scheme: &str, setup: &Setup, keys: &Rc<[EncapsulationKey]>) {
    let mut suite = Suite { cases, scheme, implementation: OURS };
    type Call = Box<dyn Fn(&Setup, &[EncapsulationKey])>;
    let mut add = |operation, includes, call: Call| {
        let (setup, keys) = (setup.clone(), keys.clone());
        suite.custom(operation, includes, move || {
            time([&keys], |keys| call(&setup, keys)) / keys.len() as f64
        });
    };
    add(
        OPERATIONS[0],
        "system randomness; parses and checks each key",
        Box::new(|setup, keys| {
            _ = setup.encapsulate_from_bytes(keys.iter().map(EncapsulationKey::as_bytes)).unwrap()
        }),
    );
    add(
        OPERATIONS[1],
        "system randomness",
        Box::new(|setup, keys| _ = setup.encapsulate(keys).unwrap()),
    );

    let own = setup.generate().unwrap();
    let (ciphertext, _) =
        setup.encapsulate(keys[1..].iter().chain([&own.encapsulation_key()])).unwrap();
    add(FIND, "every slot", Box::new(move |_, _| _ = ciphertext.decapsulate(&own).unwrap()));
}

pub fn run(peers: Vec<Case>) {
    let is_rival = |case: &Case| OPERATIONS.contains(&case.operation.as_str());
    let mut cases = Vec::from_iter(peers.into_iter().filter(is_rival));
    for set in SETS {
        let setup = Setup::new(set.parse().unwrap()).unwrap();
        to_many(&mut cases, set, &setup, &prepared_keys(setup.algorithm(), RECIPIENTS));
    }
    let results = Results::measure(cases, 31);
    print_times("mKEM", &results, &SETS.map(str::to_owned));

    let rows = SETS[..3].iter().flat_map(|&many| {
        let one = many.replace("mKEM", "ML-KEM");
        OPERATIONS.map(|operation| {
            let (peer, theirs) = results.fastest(&one, operation, false);
            let ours = results.ours(many, operation);
            let [scheme, operation, peer] = [many, operation, peer].map(str::to_owned);
            Comparison { scheme, operation, ours, peer, theirs }.cells()
        })
    });
    print_table("Set | Operation | kemkit µs | Fastest ML-KEM peer | Peer µs | Ratio", rows);
    growth();
}

fn growth() {
    let setup = Setup::new("mKEM-768".parse().unwrap()).unwrap();
    let all = prepared_keys(setup.algorithm(), 100_000);
    let counts = [10, 100, 1000, 10_000, 100_000];
    let mut cases = Vec::new();
    counts.iter().for_each(|&n| to_many(&mut cases, &n.to_string(), &setup, &all[..n].into()));
    print_times("Recipients", &Results::measure(cases, 11), &counts.map(|count| count.to_string()));
}

fn print_times(heading: &str, results: &Results, schemes: &[String]) {
    let rows = schemes.iter().map(|scheme| {
        let operations = OPERATIONS.into_iter().chain([FIND]);
        let times = operations.map(|operation| microseconds(results.ours(scheme, operation)));
        [scheme.clone()].into_iter().chain(times).collect()
    });
    print_table(&format!("{heading} | From bytes | Prepared | Finding one's slot"), rows);
}
