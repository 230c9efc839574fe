//! Classic McEliece against its peers, and encrypt-then-MAC against the plain KEM.

use harness::{Case, Suite};
use kemkit::OsRandom;
use kemkit::etm::{Cmac, Gmac, Kmac256, Mac, Poly1305};
use kemkit::mceliece::{self, DecapsulationKey, EncapsulationKey, Params, etm, hazmat};

use crate::results::{OURS, Results, microseconds, print_table};

/// Calls in one sample, all with one key, as for the peers.
const CALLS: usize = 32;
const TURNS: usize = 31;
/// One key of each set from each implementation takes seconds.
const KEYGEN_TURNS: usize = 7;
const RANDOM: &str = "system randomness";
const HELD: &str = "key in memory";
const MACS: [&str; 4] = ["Poly1305", "GMAC", "CMAC", "KMAC256"];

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
    // One key serves every row: encrypt-then-MAC only appends the public key's hash to it.
    let etm_key = etm::DecapsulationKey::<P, Poly1305>::generate().unwrap();
    let (etm_public, expanded) = (etm_key.encapsulation_key().clone(), etm_key.to_expanded());
    let key = DecapsulationKey::<P>::from_expanded(&expanded[..expanded.len() - 32]).unwrap();
    let public = EncapsulationKey::<P>::from_bytes(etm_public.as_bytes()).unwrap();
    let (ciphertext, sent) = public.encapsulate().unwrap();
    assert_eq!(key.decapsulate(ciphertext.as_ref()), Ok(sent));

    suite.each("keygen", RANDOM, 0..1, |_| DecapsulationKey::<P>::generate());
    repeat(suite, "encaps", RANDOM, public.clone(), EncapsulationKey::encapsulate);
    repeat(suite, "PKE encrypt", RANDOM, public, |key| {
        hazmat::encode(key, &hazmat::fixed_weight(key, &mut OsRandom).unwrap())
    });
    let held = (key, ciphertext);
    repeat(suite, "decaps", HELD, held.clone(), |(key, c)| key.decapsulate(c.as_ref()));
    repeat(suite, "decaps, re-encoding", HELD, held.clone(), |(key, c)| {
        hazmat::decapsulate_reencoding(key, c.as_ref())
    });
    repeat(suite, "PKE decrypt", HELD, held, |(key, c)| hazmat::decode(key, c));

    let with_macs =
        [with_mac::<P, Poly1305>, with_mac::<P, Gmac>, with_mac::<P, Cmac>, with_mac::<P, Kmac256>];
    for (add, mac) in with_macs.into_iter().zip(MACS) {
        add(suite, mac, etm_public.as_bytes(), &expanded);
    }
    let held = (etm_key, etm_public.encapsulate().unwrap().0);
    suite.each("encaps, rehashing", "Poly1305; hashes the key", [etm_public], |key| {
        hazmat::encapsulate_rehashing(key, &mut OsRandom)
    });
    suite.each("decaps, rehashing", "Poly1305; hashes the key", [held], |(key, c)| {
        hazmat::decapsulate_rehashing(key, c.as_ref())
    });
}

fn with_mac<P: Params, M: Mac>(suite: &mut Suite, mac: &str, public: &[u8], expanded: &[u8]) {
    let public = etm::EncapsulationKey::<P, M>::from_bytes(public).unwrap();
    let key = etm::DecapsulationKey::<P, M>::from_expanded(expanded).unwrap();
    let (ciphertext, sent) = public.encapsulate().unwrap();
    assert_eq!(key.decapsulate(ciphertext.as_ref()), Ok(sent));
    repeat(suite, &format!("encaps, {mac}"), RANDOM, public, |key| key.encapsulate());
    repeat(suite, &format!("decaps, {mac}"), HELD, key, move |key| {
        key.decapsulate(ciphertext.as_ref())
    });
}

fn repeat<T: 'static, R>(
    suite: &mut Suite,
    operation: &str,
    includes: &str,
    input: T,
    call: impl Fn(&T) -> R + 'static,
) {
    suite.each(operation, includes, 0..CALLS, move |_| call(std::hint::black_box(&input)));
}

pub fn run(mut cases: Vec<Case>) {
    for (scheme, add) in SETS {
        add(&mut Suite { cases: &mut cases, scheme, implementation: OURS });
    }
    let (slow, quick): (Vec<_>, _) = cases.into_iter().partition(|case| case.operation == "keygen");
    let (keygen, results) = (Results::measure(slow, KEYGEN_TURNS), Results::measure(quick, TURNS));
    keygen.print_rows();
    results.print_rows();
    let table = |header: &str, cells: &dyn Fn(&str) -> Vec<String>| {
        print_table(header, SETS.map(|(set, _)| [vec![set.to_owned()], cells(set)].concat()));
    };

    println!("kemkit's time, and its speed over pqcrypto's and pq-mceliece's:\n");
    table("Set | keygen ms | encaps µs | decaps µs | EtM-Poly1305 decaps µs", &|set| {
        let cell = |results: &Results, ours: &str, theirs: &str, unit: f64| {
            let ours = results.ours(set, ours);
            let [c, rust] = ["pqcrypto", "pq-mceliece"].map(|peer| results.of(set, theirs, peer));
            format!("{:.1} ({:.2}×, {:.2}×)", ours / unit, c / ours, rust / ours)
        };
        vec![
            cell(&keygen, "keygen", "keygen", 1e6),
            cell(&results, "encaps", "encaps", 1e3),
            cell(&results, "decaps", "decaps", 1e3),
            cell(&results, "decaps, Poly1305", "decaps", 1e3),
        ]
    });

    let times = |set: &str, bare: &str, operation: &str, others: &[&str]| {
        let variants = others.iter().chain(&MACS).chain(&["rehashing"]);
        let names = [bare.to_owned(), operation.to_owned()].into_iter();
        let names = names.chain(variants.map(|variant| format!("{operation}, {variant}")));
        Vec::from_iter(names.map(|name| microseconds(results.ours(set, &name))))
    };
    let etm = format!("{} | Poly1305, rehashing", MACS.join(" | "));
    println!("Encapsulation, µs:\n");
    table(&format!("Set | PKE | Plain | {etm}"), &|set| times(set, "PKE encrypt", "encaps", &[]));
    println!("Decapsulation, µs, and what EtM-Poly1305 saves over re-encoding and over plain:\n");
    table(&format!("Set | PKE | Plain | Re-encoding | {etm} | Saving"), &|set| {
        let [reencoding, plain] = ["decaps, re-encoding", "decaps"].map(|base| {
            100.0 * (1.0 - results.ours(set, "decaps, Poly1305") / results.ours(set, base))
        });
        let saving = format!("{reencoding:.1}%, {plain:.1}%");
        [times(set, "PKE decrypt", "decaps", &["re-encoding"]), vec![saving]].concat()
    });
}
