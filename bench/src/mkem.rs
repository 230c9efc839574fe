//! The multi-recipient KEMs: against one KEM for each recipient, and as the recipients grow.

use std::rc::Rc;

use harness::{Case, KEYS, Suite, time};
use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey};
use kemkit::mkem::Setup;

use crate::results::{OURS, Results, microseconds, print_table};

const RECIPIENTS: usize = 1000;
const OPERATIONS: [&str; 2] = ["encaps", "encaps, prepared"];
const FIND: &str = "finding one's slot";

/// Each mKEM, the KEM that it stands in for, and the gain in the paper's table 2.
const SETS: [(&str, &str, &str); 7] = [
    ("mKEM-512", "ML-KEM-512", "4.25×"),
    ("mKEM-768", "ML-KEM-768", "5.32×"),
    ("mKEM-1024", "ML-KEM-1024", "6.71×"),
    ("mKEM-Frodo-640", "FrodoKEM-640-AES", "19.68×"),
    ("mKEM-Frodo-976", "FrodoKEM-976-AES", "26.86×"),
    ("mKEM-Frodo-1344", "FrodoKEM-1344-AES", "35.74×"),
    ("mKEM-768-X25519", "X-Wing", ""),
];

pub fn prepared_keys(algorithm: Algorithm, count: usize) -> Rc<[EncapsulationKey]> {
    let keys = (0..count).map(|_| DecapsulationKey::generate(algorithm).unwrap());
    keys.map(|key| key.encapsulation_key().prepare()).collect()
}

fn parsed(key: &EncapsulationKey) -> EncapsulationKey {
    EncapsulationKey::from_bytes(key.algorithm(), key.as_bytes()).unwrap()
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
    for (many, one, _) in SETS {
        let setup = Setup::new(many.parse().unwrap()).unwrap();
        to_many(&mut cases, many, &setup, &prepared_keys(setup.algorithm(), RECIPIENTS));

        let keys = prepared_keys(one.parse().unwrap(), KEYS).to_vec();
        let mut suite = Suite { cases: &mut cases, scheme: one, implementation: OURS };
        suite.each(OPERATIONS[0], "", keys.clone(), |key| parsed(key).encapsulate());
        suite.each(OPERATIONS[1], "", keys, EncapsulationKey::encapsulate);
    }
    let results = Results::measure(cases, 31);

    let gain = |slow: f64, fast: f64| format!("**{:.1}×**", slow / fast);
    let rows = SETS.map(|(many, one, paper)| {
        let cells = OPERATIONS.into_iter().flat_map(|operation| {
            let [one, many] = [one, many].map(|scheme| results.ours(scheme, operation));
            [microseconds(one), microseconds(many), gain(one, many)]
        });
        let rest = [paper.to_owned(), microseconds(results.ours(many, FIND))];
        [many.to_owned(), one.to_owned()].into_iter().chain(cells).chain(rest).collect()
    });
    print_table(
        "mKEM | KEM | KEM, from bytes | mKEM | Gain | KEM, prepared | mKEM | Gain | The paper's gain | Finding one's slot",
        rows,
    );

    let rows = SETS[..3].iter().flat_map(|&(many, one, _)| {
        OPERATIONS.map(|operation| {
            let mut comparison = results.compare(one, operation, &[operation]);
            (comparison.scheme, comparison.ours) = (many.to_owned(), results.ours(many, operation));
            comparison.cells()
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
    let results = Results::measure(cases, 11);
    let rows = counts.map(|count| {
        let times = OPERATIONS.into_iter().chain([FIND]);
        let times =
            times.map(|operation| microseconds(results.ours(&count.to_string(), operation)));
        [count.to_string()].into_iter().chain(times).collect()
    });
    print_table("Recipients | From bytes | Prepared | Finding one's slot", rows);
}
