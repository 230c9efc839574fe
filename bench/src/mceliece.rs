//! Classic McEliece against its peers.

use std::hint::black_box;

use harness::{Case, Suite};
use kemkit::etm::Poly1305;
use kemkit::mceliece::{self, DecapsulationKey, Params, etm};

use crate::results::{OURS, Results, print_table};

/// Calls in one sample, all with one key, as for the peers.
const CALLS: usize = 32;
const TURNS: usize = 31;
/// One key of each set from each implementation takes seconds.
const KEYGEN_TURNS: usize = 7;
const RANDOM: &str = "system randomness";
const HELD: &str = "key in memory";

type AddCases = fn(&mut Suite);

const SETS: [(&str, AddCases); 10] = [
    ("mceliece348864", set::<mceliece::McEliece348864>),
    ("mceliece348864f", set::<mceliece::McEliece348864f>),
    ("mceliece460896", set::<mceliece::McEliece460896>),
    ("mceliece460896f", set::<mceliece::McEliece460896f>),
    ("mceliece6688128", set::<mceliece::McEliece6688128>),
    ("mceliece6688128f", set::<mceliece::McEliece6688128f>),
    ("mceliece6960119", set::<mceliece::McEliece6960119>),
    ("mceliece6960119f", set::<mceliece::McEliece6960119f>),
    ("mceliece8192128", set::<mceliece::McEliece8192128>),
    ("mceliece8192128f", set::<mceliece::McEliece8192128f>),
];

fn set<P: Params>(suite: &mut Suite) {
    let key = DecapsulationKey::<P>::generate().unwrap();
    let public = key.encapsulation_key().clone();
    let (ciphertext, sent) = public.encapsulate().unwrap();
    assert_eq!(key.decapsulate(ciphertext.as_ref()), Ok(sent));

    suite.each("keygen", RANDOM, 0..1, |_| DecapsulationKey::<P>::generate());
    suite.each("encaps", RANDOM, 0..CALLS, move |_| public.encapsulate());
    suite.each("decaps", HELD, 0..CALLS, move |_| key.decapsulate(black_box(ciphertext.as_ref())));

    let key = etm::DecapsulationKey::<P, Poly1305>::generate().unwrap();
    let (ciphertext, sent) = key.encapsulation_key().encapsulate().unwrap();
    assert_eq!(key.decapsulate(ciphertext.as_ref()), Ok(sent));
    suite.each("decaps, Poly1305", HELD, 0..CALLS, move |_| {
        key.decapsulate(black_box(ciphertext.as_ref()))
    });
}

pub fn run(mut cases: Vec<Case>) {
    for (scheme, add) in SETS {
        add(&mut Suite { cases: &mut cases, scheme, implementation: OURS });
    }
    let (slow, quick): (Vec<_>, _) = cases.into_iter().partition(|case| case.operation == "keygen");
    let (keygen, results) = (Results::measure(slow, KEYGEN_TURNS), Results::measure(quick, TURNS));
    keygen.print_rows();
    results.print_rows();
    println!("kemkit's time, and its speed over pqcrypto's and pq-mceliece's:\n");
    let rows = SETS.map(|(set, _)| {
        let cell = |results: &Results, ours: &str, theirs: &str, unit: f64| {
            let ours = results.ours(set, ours);
            let [c, rust] = ["pqcrypto", "pq-mceliece"].map(|peer| results.of(set, theirs, peer));
            format!("{:.1} ({:.2}×, {:.2}×)", ours / unit, c / ours, rust / ours)
        };
        vec![
            set.to_owned(),
            cell(&keygen, "keygen", "keygen", 1e6),
            cell(&results, "encaps", "encaps", 1e3),
            cell(&results, "decaps", "decaps", 1e3),
            cell(&results, "decaps, Poly1305", "decaps", 1e3),
        ]
    });
    print_table("Set | keygen ms | encaps µs | decaps µs | EtM-Poly1305 decaps µs", rows);
}
