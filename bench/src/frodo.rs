//! FrodoKEM against its peers.

use harness::{Case, Suite};
use kemkit::frodo::{self, DecapsulationKey, EncapsulationKey, Params};

use crate::results::{OURS, Results, print_table};

/// Calls in one sample, all with one key, as for the peers.
const CALLS: usize = 2;
const TURNS: usize = 41;
const RANDOM: &str = "system randomness";

type AddCases = fn(&mut Suite);

const SETS: [(&str, AddCases); 6] = [
    ("FrodoKEM-640-AES", set::<frodo::Frodo640Aes>),
    ("FrodoKEM-640-SHAKE", set::<frodo::Frodo640Shake>),
    ("FrodoKEM-976-AES", set::<frodo::Frodo976Aes>),
    ("FrodoKEM-976-SHAKE", set::<frodo::Frodo976Shake>),
    ("FrodoKEM-1344-AES", set::<frodo::Frodo1344Aes>),
    ("FrodoKEM-1344-SHAKE", set::<frodo::Frodo1344Shake>),
];

fn set<P: Params>(suite: &mut Suite) {
    let key = DecapsulationKey::<P>::generate().unwrap();
    let public = key.encapsulation_key();
    let (bytes, prepared) = (public.as_bytes().to_vec(), public.prepare());
    let (ciphertext, sent) = public.encapsulate().unwrap();
    assert_eq!(key.decapsulate(&ciphertext), Ok(sent));

    suite.each("keygen", RANDOM, 0..CALLS, |_| DecapsulationKey::<P>::generate());
    suite.each("encaps", "system randomness; parses the key", 0..CALLS, move |_| {
        EncapsulationKey::<P>::from_bytes(&bytes)?.encapsulate()
    });
    suite.each("encaps, prepared", RANDOM, 0..CALLS, move |_| prepared.encapsulate());
    suite.each("decaps", "key in memory", 0..CALLS, move |_| key.decapsulate(&ciphertext));
}

pub fn run(mut cases: Vec<Case>) {
    for (scheme, add) in SETS {
        add(&mut Suite { cases: &mut cases, scheme, implementation: OURS });
    }
    let results = Results::measure(cases, TURNS);
    results.print_rows();

    println!("kemkit's time in µs, and its speed over liboqs's and frodo-kem's:\n");
    let rows = SETS.map(|(set, _)| {
        let cell = |operation: &str| {
            let ours = results.ours(set, operation);
            let theirs = operation.trim_end_matches(", prepared");
            let [c, rust] = ["liboqs", "frodo-kem"].map(|peer| results.of(set, theirs, peer));
            format!("{:.0} ({:.2}×, {:.2}×)", ours / 1e3, c / ours, rust / ours)
        };
        let cells = ["keygen", "encaps", "encaps, prepared", "decaps"].map(cell);
        [&[set.to_owned()], &cells[..]].concat()
    });
    print_table("Set | keygen | encaps | encaps, prepared | decaps", rows);
}
