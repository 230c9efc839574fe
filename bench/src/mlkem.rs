//! ML-KEM and ML-KEM-EtM through the calls that users make, against the fastest peer.

use harness::{Case, KEYS, Suite, time};
use kemkit::etm::{self, Poly1305};
use kemkit::mlkem::{DecapsulationKey, EncapsulationKey, MlKem512, MlKem768, MlKem1024, Params};

use crate::floor::Permutations;
use crate::results::{Comparison, OURS, Results, microseconds, print_table};

pub const BATCH: usize = 64;
const FRESH: &str = "system randomness";
const CHECKED: &str = "system randomness; parses and checks the key";

pub fn slots<T>() -> Vec<Option<T>> {
    (0..BATCH).map(|_| None).collect()
}

/// The time of a batch, for each of its members.
pub fn per_member(call: &mut dyn FnMut()) -> f64 {
    time([()], |()| call()) / BATCH as f64
}

fn level<P: Params>(cases: &mut Vec<Case>, scheme: &str) {
    let mut suite = Suite { cases, scheme, implementation: OURS };
    let keys = |count| (0..count).map(|_| DecapsulationKey::<P>::generate().unwrap());
    let encoded = |count| keys(count).map(|key| key.encapsulation_key().as_bytes().to_vec());
    let ciphertext_for =
        |key: &DecapsulationKey<P>| key.encapsulation_key().encapsulate().unwrap().0;

    suite.each("keygen", FRESH, 0..KEYS, |_| DecapsulationKey::<P>::generate());
    suite.each("encaps", CHECKED, encoded(KEYS), |ek| {
        EncapsulationKey::<P>::from_bytes(ek)?.encapsulate()
    });
    let prepared = keys(KEYS).map(|key| key.encapsulation_key().prepare());
    suite.each("encaps, prepared", "system randomness; matrix cached", prepared, |key| {
        key.encapsulate()
    });
    let held = keys(KEYS).map(|key| (ciphertext_for(&key), key));
    suite.each("decaps", "key in memory, matrix cached", held, |(c, key)| {
        key.decapsulate(c.as_ref()).unwrap()
    });

    suite.custom("EtM decaps", "a fresh key in memory, and wiping it", || {
        let fresh = (0..KEYS).map(|_| {
            let key = etm::DecapsulationKey::<P, Poly1305>::generate().unwrap();
            (key.encapsulation_key().encapsulate().unwrap().0, key)
        });
        time(fresh.collect::<Vec<_>>(), |(c, key)| key.decapsulate(c.as_ref()).unwrap())
    });
    suite.each("EtM exchange", CHECKED, 0..KEYS, |_| {
        let key = etm::DecapsulationKey::<P, Poly1305>::generate()?;
        let public =
            etm::EncapsulationKey::<P, Poly1305>::from_bytes(key.encapsulation_key().as_bytes())?;
        let (ciphertext, sent) = public.encapsulate()?;
        Ok::<_, kemkit::Error>((key.decapsulate(ciphertext.as_ref()).unwrap(), sent))
    });

    let mut generated = slots();
    suite.custom("keygen, batch", FRESH, move || {
        per_member(&mut || DecapsulationKey::<P>::generate_batch(&mut generated).unwrap())
    });
    let (encoded, mut parsed, mut results) = (Vec::from_iter(encoded(BATCH)), Vec::new(), slots());
    suite.custom("encaps, batch", CHECKED, move || {
        per_member(&mut || {
            parsed.clear();
            parsed.extend(encoded.iter().map(|ek| EncapsulationKey::<P>::from_bytes(ek).unwrap()));
            EncapsulationKey::encapsulate_batch(&parsed, &mut results).unwrap();
        })
    });
    let key = DecapsulationKey::<P>::generate().unwrap();
    let (ciphertexts, mut secrets) =
        (Vec::from_iter((0..BATCH).map(|_| ciphertext_for(&key))), slots());
    suite.custom("decaps, batch", "one key in memory", move || {
        per_member(&mut || key.decapsulate_batch(&ciphertexts, &mut secrets).unwrap())
    });
}

pub fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    level::<MlKem512>(&mut cases, "ML-KEM-512");
    level::<MlKem768>(&mut cases, "ML-KEM-768");
    level::<MlKem1024>(&mut cases, "ML-KEM-1024");
    cases
}

/// Each of our operations, the peers' operations that it stands against, and its permutations.
fn operations(
    k: u32,
    ciphertext_len: u32,
) -> [(&'static str, &'static [&'static str], Permutations); 9] {
    let (h, j) = ((384 * k + 32) / 136 + 1, (32 + ciphertext_len) / 136 + 1);
    let (matrix, eta1) = (3 * k * k, if k == 2 { 2 } else { 1 });
    let noise = k * eta1 + k + 1;

    let keygen = Permutations { total: 1 + matrix + 2 * k * eta1 + h, chain: 1 + 3 + h };
    let encaps = Permutations { total: h + 1 + matrix + noise, chain: h + 1 + eta1 };
    let decaps = Permutations { total: j + 1 + noise, chain: j };
    let exchange = Permutations { total: keygen.total + encaps.total + 3, chain: keygen.chain + 4 };
    [
        ("keygen", &["keygen"], keygen),
        ("encaps", &["encaps"], encaps),
        (
            "encaps, prepared",
            &["encaps, prepared"],
            Permutations { total: 1 + noise, chain: 1 + eta1 },
        ),
        ("decaps", &["decaps"], decaps),
        ("EtM decaps", &["decaps"], Permutations { total: 2, chain: 2 }),
        (
            "EtM exchange",
            &["keygen", "encaps", "decaps"],
            Permutations { chain: exchange.chain + h, ..exchange },
        ),
        ("keygen, batch", &["keygen"], Permutations { chain: 0, ..keygen }),
        ("encaps, batch", &["encaps"], Permutations { chain: 0, ..encaps }),
        ("decaps, batch", &["decaps"], Permutations { chain: 0, ..decaps }),
    ]
}

pub fn report(results: &Results) -> Vec<Comparison> {
    results.print_rows();
    let (mut comparisons, mut rows) = (Vec::new(), Vec::new());
    for (scheme, k, ciphertext_len) in
        [("ML-KEM-512", 2, 768), ("ML-KEM-768", 3, 1088), ("ML-KEM-1024", 4, 1568)]
    {
        for (operation, theirs, permutations) in operations(k, ciphertext_len) {
            let (comparison, floor) =
                (results.compare(scheme, operation, theirs), permutations.floor(results));
            let against_floor = [microseconds(floor), format!("{:.2}", comparison.ours / floor)];
            rows.push([&comparison.cells()[..], &against_floor].concat());
            comparisons.push(comparison);
        }
    }
    print_table(
        "Set | Operation | kemkit µs | Fastest peer | Peer µs | Ratio | Keccak floor µs | kemkit / floor",
        rows,
    );
    comparisons
}
