//! X-Wing and the hybrid mKEM against the floor: the fastest other ML-KEM plus the fastest X25519, which
//! is what anyone could put together from today's crates. Then X-Wing against its own peers.

use harness::{Case, KEYS, Suite};
use kemkit::mkem::Setup;
use kemkit::xwing::{DecapsulationKey, EncapsulationKey};

use crate::mlkem::{BATCH, per_member, slots};
use crate::results::{OURS, Results, microseconds, print_table};

const SCHEME: &str = "X-Wing";
const HYBRID_MKEM: &str = "mKEM-768-X25519";
const BOTH: &[&str] = &["fixed base", "variable base"];

/// Each of our operations, with the floor's ML-KEM operation and its X25519 products.
const FLOORS: [(&str, &str, &str, &[&str]); 11] = [
    (SCHEME, "keygen", "keygen", &["fixed base"]),
    (SCHEME, "encaps", "encaps", BOTH),
    (SCHEME, "encaps, prepared", "encaps, prepared", BOTH),
    (SCHEME, "decaps", "decaps", &["variable base"]),
    (SCHEME, "keygen, batch", "keygen", &["fixed base"]),
    (SCHEME, "encaps, batch", "encaps", BOTH),
    (SCHEME, "decaps, batch", "decaps", &["variable base"]),
    (HYBRID_MKEM, "encaps, one recipient", "encaps", BOTH),
    (HYBRID_MKEM, "decaps", "decaps", &["variable base"]),
    (HYBRID_MKEM, "encaps", "encaps", BOTH),
    (HYBRID_MKEM, "encaps, prepared", "encaps, prepared", BOTH),
];

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    let mut suite = Suite { cases: &mut cases, scheme: SCHEME, implementation: OURS };
    let keys = || (0..KEYS).map(|_| DecapsulationKey::generate().unwrap());

    suite.each("keygen", "system randomness", 0..KEYS, |_| DecapsulationKey::generate());
    let encoded = keys().map(|key| key.encapsulation_key().as_bytes().to_vec());
    suite.each("encaps", "system randomness; parses and checks the key", encoded, |ek| {
        EncapsulationKey::from_bytes(ek)?.encapsulate()
    });
    let prepared = keys().map(|key| key.encapsulation_key().prepare());
    suite.each("encaps, prepared", "system randomness; matrix and table cached", prepared, |key| {
        key.encapsulate()
    });
    let held = keys().map(|key| (key.encapsulation_key().encapsulate().unwrap().0, key));
    suite.each("decaps", "key in memory, expanded", held, |(c, key)| key.decapsulate(c).unwrap());

    let public = keys().map(|key| key.encapsulation_key().clone());
    suite.each("prepare", "the matrix and the table", public, EncapsulationKey::prepare);

    let mut generated = slots();
    suite.custom("keygen, batch", "system randomness", move || {
        per_member(&mut || DecapsulationKey::generate_batch(&mut generated).unwrap())
    });
    let batch = Vec::from_iter((0..BATCH).map(|_| DecapsulationKey::generate().unwrap()));
    let encoded =
        Vec::from_iter(batch.iter().map(|key| key.encapsulation_key().as_bytes().to_vec()));
    let (mut parsed, mut results) = (Vec::new(), slots());
    suite.custom("encaps, batch", "system randomness; parses and checks each key", move || {
        per_member(&mut || {
            parsed.clear();
            parsed.extend(encoded.iter().map(|ek| EncapsulationKey::from_bytes(ek).unwrap()));
            EncapsulationKey::encapsulate_batch(&parsed, &mut results).unwrap();
        })
    });
    let ciphertext = |_| batch[0].encapsulation_key().encapsulate().unwrap().0;
    let (ciphertexts, mut secrets) = (Vec::from_iter((0..BATCH).map(ciphertext)), slots());
    suite.custom("decaps, batch", "one key in memory", move || {
        per_member(&mut || batch[0].decapsulate_batch(&ciphertexts, &mut secrets).unwrap())
    });
    cases
}

fn hybrid_mkem_cases() -> Vec<Case> {
    let (mut cases, setup) = (Vec::new(), Setup::new(HYBRID_MKEM.parse().unwrap()).unwrap());
    let recipients = crate::mkem::prepared_keys(setup.algorithm(), 1000);
    crate::mkem::to_many(&mut cases, HYBRID_MKEM, &setup, &recipients);
    cases.retain(|case| case.operation.starts_with("encaps"));

    let mut suite = Suite { cases: &mut cases, scheme: HYBRID_MKEM, implementation: OURS };
    let keys = Vec::from_iter((0..KEYS).map(|_| setup.generate().unwrap()));
    let encoded = keys.iter().map(|key| key.encapsulation_key().as_bytes().to_vec());
    suite.each(
        "encaps, one recipient",
        "system randomness; parses and checks the key",
        encoded,
        move |ek| setup.encapsulate_from_bytes([&ek[..]]).unwrap(),
    );
    let held = keys.into_iter().map(|key| (key.encapsulation_key().encapsulate().unwrap().0, key));
    suite.each("decaps", "key in memory", held, |(c, key)| key.decapsulate(c).unwrap());
    cases
}

pub fn run(mut peers: Vec<Case>) {
    peers.retain(|case| ["ML-KEM-768", "X25519", SCHEME].contains(&&case.scheme[..]));
    let results =
        Results::measure(peers.into_iter().chain(cases()).chain(hybrid_mkem_cases()), 101);
    results.print_rows();

    let rows = FLOORS.map(|(scheme, operation, lattice, products)| {
        let best = |scheme, operation| results.fastest(scheme, operation, false).1;
        let curve: f64 = products.iter().map(|product| best("X25519", product)).sum();
        let (ours, floor) = (results.ours(scheme, operation), best("ML-KEM-768", lattice) + curve);
        let ratio = format!("**{:.2}×**", floor / ours);
        vec![scheme.into(), operation.into(), microseconds(ours), microseconds(floor), ratio]
    });
    print_table("KEM | Operation | kemkit µs | Floor µs | Ratio", rows);

    let rows = ["keygen", "encaps", "encaps, prepared", "decaps"]
        .map(|operation| results.compare(SCHEME, operation, &[operation]).cells());
    print_table("KEM | Operation | kemkit µs | Fastest peer | Peer µs | Ratio", rows);
}
