//! Saber and NTRU against `pqcrypto`, and mKEM-Saber's recipients against Saber.

use harness::{Case, KEYS, Suite};
use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey};
use kemkit::mkem::Setup;

use crate::mkem::{prepared_keys, to_many};
use crate::results::{OURS, Results, microseconds, print_table};

const SETS: [&str; 4] = ["LightSaber", "Saber", "FireSaber", "NTRU-HPS-2048-509"];
const SABERS: &[&str] = SETS.split_at(3).0;
const RECIPIENTS: usize = 1000;
const RANDOM: &str = "system randomness";

fn single(cases: &mut Vec<Case>, scheme: &str) {
    let algorithm: Algorithm = scheme.parse().unwrap();
    let mut suite = Suite { cases, scheme, implementation: OURS };
    let keys = Vec::from_iter((0..KEYS).map(|_| DecapsulationKey::generate(algorithm).unwrap()));
    let publics = || keys.iter().map(DecapsulationKey::encapsulation_key);
    let sent = keys.iter().zip(publics()).map(|(key, public)| {
        let (ciphertext, secret) = public.encapsulate().unwrap();
        assert_eq!(key.decapsulate(&ciphertext), Ok(secret));
        (key.clone(), ciphertext)
    });

    suite.each("keygen", RANDOM, 0..KEYS, move |_| DecapsulationKey::generate(algorithm));
    suite.each("encaps", "system randomness; parses the key", publics(), move |public| {
        EncapsulationKey::from_bytes(algorithm, public.as_bytes())?.encapsulate()
    });
    let prepared = publics().map(|public| public.prepare());
    suite.each("encaps, prepared", RANDOM, prepared, EncapsulationKey::encapsulate);
    suite.each("decaps", "key in memory", sent, |(key, ciphertext)| key.decapsulate(ciphertext));
}

pub fn run(mut cases: Vec<Case>) {
    SETS.iter().for_each(|scheme| single(&mut cases, scheme));
    for scheme in SABERS.iter().map(|set| format!("mKEM-{set}")) {
        let setup = Setup::new(scheme.parse().unwrap()).unwrap();
        to_many(&mut cases, &scheme, &setup, &prepared_keys(setup.algorithm(), RECIPIENTS));
    }
    let results = Results::measure(cases, 101);
    results.print_rows();

    println!("kemkit's time in µs, and its speed over pqcrypto's:\n");
    let rows = SETS.map(|set| {
        let cells = ["keygen", "encaps", "encaps, prepared", "decaps"].map(|operation| {
            let both = results.compare(set, operation, &[operation.trim_end_matches(", prepared")]);
            format!("{:.1} ({:.2}×)", both.ours / 1e3, both.ratio())
        });
        [&[set.to_owned()], &cells[..]].concat()
    });
    print_table("Set | keygen | encaps | encaps, prepared | decaps", rows);

    println!("µs for each of {RECIPIENTS} recipients, and its share of the same call to Saber:\n");
    let rows = SABERS.iter().map(|set| {
        let many = format!("mKEM-{set}");
        let [encoded, prepared] = ["encaps", "encaps, prepared"].map(|operation| {
            let each = results.ours(&many, operation);
            format!("{} (1/{:.1})", microseconds(each), results.ours(set, operation) / each)
        });
        let find = microseconds(results.ours(&many, "finding one's slot"));
        vec![many, encoded, prepared, find]
    });
    print_table("Set | encaps | encaps, prepared | finding one's slot", rows);
}
