//! X-Wing against the fastest peer, and what hashing ML-KEM's ciphertext too would add.

use harness::{Case, KEYS, Suite};
use kemkit::xwing::{DecapsulationKey, EncapsulationKey};
use kemkit_kernels::Backend;
use kemkit_kernels::keccak::{Function, Hash};

use crate::results::{OURS, Results, microseconds, print_table};

const SCHEME: &str = "X-Wing";
const COMBINERS: [(&str, usize); 2] =
    [("combiner", 134), ("combiner with the ciphertext", 134 + 1088)];

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    let mut suite = Suite { cases: &mut cases, scheme: SCHEME, implementation: OURS };
    let keys = || (0..KEYS).map(|_| DecapsulationKey::generate().unwrap());

    suite.each("keygen", "system randomness", 0..KEYS, |_| DecapsulationKey::generate());
    let encoded = keys().map(|key| key.encapsulation_key().as_bytes().to_vec());
    suite.each("encaps", "system randomness; parses and checks the key", encoded, |ek| {
        EncapsulationKey::from_bytes(ek)?.encapsulate()
    });
    let prepared = keys().map(|key| key.encapsulation_key().prepare());
    suite.each("encaps, prepared", "system randomness; matrix cached", prepared, |key| {
        key.encapsulate()
    });
    let held = keys().map(|key| (key.encapsulation_key().encapsulate().unwrap().0, key));
    suite.each("decaps", "key in memory, expanded", held, |(c, key)| key.decapsulate(c).unwrap());

    for (name, len) in COMBINERS {
        suite.each(name, "SHA3-256 alone", vec![vec![1; len]; KEYS], |input| {
            let mut digest = [0; 32];
            Hash::of(Backend::current(), Function::SHA3_256, &[], input).read(&mut digest);
            digest
        });
    }
    cases
}

pub fn report(results: &Results) {
    results.print_rows();
    let [short, long] = COMBINERS.map(|(name, _)| results.ours(SCHEME, name));
    let rows = ["keygen", "encaps", "encaps, prepared", "decaps"].map(|operation| {
        let comparison = results.compare(SCHEME, operation, &[operation]);
        let extra = if operation == "keygen" { 0.0 } else { long - short };
        let variant = format!("+{} ({:.0}%)", microseconds(extra), 100.0 * extra / comparison.ours);
        [comparison.cells(), vec![variant]].concat()
    });
    print_table(
        "KEM | Operation | kemkit µs | Fastest peer | Peer µs | Ratio | Hashing the ciphertext, µs",
        rows,
    );
}
