//! Figures 13 and 14 of Barbosa et al., "X-Wing: The Hybrid KEM You've Been Looking For".

use bench::results::OURS;
use harness::{KEYS, Suite};
use kemkit::kem::{DecapsulationKey, EncapsulationKey};
use kemkit::mlkem::{self, MlKem, MlKem768};
use kemkit::transform::hybrid::{Combiner, Group, Hybrid, Scheme, X25519};
use kemkit_kernels::Backend;
use kemkit_kernels::keccak::{Function, Hash};
use report::{Basis, Row, Table, Unit};

use crate::source::{CYCLES, Experiment, Progress, Source};

pub const SOURCE: Source = Source {
    id: "xwing",
    title: "X-Wing: The Hybrid KEM You've Been Looking For",
    authors: "Barbosa, Connolly, Duarte, Kaiser, Schwabe, Varner and Westerbaan",
    platform: "It timed the Kyber team's AVX2 code with lib25519, on a 3.5 GHz Intel Core i7-11700K.",
    experiments: &[Experiment::new(
        "xwing-14",
        "Figures 13 and 14: hashing the ciphertext",
        figure,
    )],
};

const NAMES: [&str; 2] = ["X-Wing", "X-Wing-Hash-CT"];
const HASH: &str = "SHA3-256 alone";

/// The medians of figures 14a and 14b in cycles, for each of the [`NAMES`].
const PAPER: [(&str, [u32; 2]); 4] = [
    ("Keygen", [70_942, 70_976]),
    ("Encaps", [139_374, 150_708]),
    ("Decaps", [116_930, 128_336]),
    (HASH, [1774, 12_586]),
];

/// Both variants go through the same generic transform, so that only the hash's input differs.
struct XWing<const HASHES_CIPHERTEXT: bool>;

impl<const HASHES_CIPHERTEXT: bool> Scheme for XWing<HASHES_CIPHERTEXT> {
    type Kem = MlKem<MlKem768>;
    type Group = X25519;
    const LABEL: &[u8] = br"\.//^\";
    const COMBINER: Combiner<Self::Kem> =
        if HASHES_CIPHERTEXT { Combiner::HASH_CIPHERTEXT } else { Combiner::FAST };
}

fn hash<const N: usize>(function: Function, input: &[u8]) -> [u8; N] {
    let mut digest = [0; N];
    Hash::of(Backend::current(), function, &[], input).read(&mut digest);
    digest
}

/// Builds the input of a variant's final hash from its two halves, and checks that it gives the
/// variant's secret.
fn combiner_input<const HASHES_CIPHERTEXT: bool>() -> Vec<u8> {
    let key = DecapsulationKey::<Hybrid<XWing<HASHES_CIPHERTEXT>>>::generate().unwrap();
    let public = key.encapsulation_key();
    let (ciphertext, sent) = public.encapsulate().unwrap();
    let (lattice, element) = ciphertext.split_at(ciphertext.len() - 32);

    let seeds = hash::<96>(Function::SHAKE256, key.seed());
    let lattice_key = mlkem::DecapsulationKey::<MlKem768>::from_seed(&seeds[..64]).unwrap();
    let mut agreed = [0; 32];
    X25519::agree(&seeds[64..], element, &mut agreed);
    let input = [
        lattice_key.decapsulate(lattice).unwrap().as_bytes(),
        &agreed,
        if HASHES_CIPHERTEXT { lattice } else { &[] },
        element,
        public.as_bytes().last_chunk::<32>().unwrap(),
        XWing::<HASHES_CIPHERTEXT>::LABEL,
    ]
    .concat();
    assert_eq!(hash::<32>(Function::SHA3_256, &input), sent.as_bytes());
    assert_eq!(input.len(), if HASHES_CIPHERTEXT { 1222 } else { 134 });
    input
}

fn add<const HASHES_CIPHERTEXT: bool>(suite: &mut Suite) {
    let generate = || DecapsulationKey::<Hybrid<XWing<HASHES_CIPHERTEXT>>>::generate().unwrap();
    let keys = || (0..KEYS).map(|_| generate());
    suite.each("Keygen", "", 0..KEYS, move |_| generate());
    let encoded = keys().map(|key| key.encapsulation_key().as_bytes().to_vec());
    suite.each("Encaps", "", encoded, |key| {
        EncapsulationKey::<Hybrid<XWing<HASHES_CIPHERTEXT>>>::from_bytes(key)?.encapsulate()
    });
    let held = keys().map(|key| (key.encapsulation_key().encapsulate().unwrap().0, key));
    suite.each("Decaps", "", held, |(ciphertext, key)| key.decapsulate(ciphertext).unwrap());
    let inputs = vec![combiner_input::<HASHES_CIPHERTEXT>(); KEYS];
    suite.each(HASH, "", inputs, |input| hash::<32>(Function::SHA3_256, input));
}

fn figure(progress: &Progress) -> Table {
    const CLAIMS: [&str; 3] =
        ["Hash-CT over X-Wing", "1,222 bytes over 134", "What the hash leaves unexplained"];
    let mut cases = Vec::new();
    for (scheme, add) in NAMES.into_iter().zip([add::<false>, add::<true>]) {
        add(&mut Suite { cases: &mut cases, scheme, implementation: OURS });
    }
    let times = progress.measure(cases, 501);
    let both = |(operation, cycles): (&str, [u32; 2])| {
        (cycles.map(f64::from), NAMES.map(|name| times.micros(name, operation)))
    };
    let row = |label: &str, basis, (paper, ours): ([f64; 2], [f64; 2])| {
        let add = |row: Row, i: usize| row.value(NAMES[i], CYCLES, paper[i], ours[i]).basis(basis);
        (0..2).fold(Row::new(label), add)
    };

    let measured = PAPER.map(|entry| {
        let ((paper, ours), claim) = (both(entry), CLAIMS[usize::from(entry.0 == HASH)]);
        let row = row(entry.0, Basis::Measured, (paper, ours));
        match entry.0 {
            "Keygen" => row,
            _ => row.claim(claim, Unit::Factor, paper[1] / paper[0], ours[1] / ours[0]),
        }
    });
    let less = |times: [f64; 2], hash: [f64; 2]| [times[0] - hash[0], times[1] - hash[1]];
    let computed = [PAPER[1], PAPER[2]].map(|entry| {
        let (whole, hash) = (both(entry), both(PAPER[3]));
        let (paper, ours) = (less(whole.0, hash.0), less(whole.1, hash.1));
        row(&format!("{} less the hash", entry.0), Basis::Computed, (paper, ours))
            .claim(CLAIMS[2], Unit::Change, paper[0] / paper[1], ours[0] / ours[1])
            .basis(Basis::Computed)
    });
    let notes = [
        "X-Wing-Hash-CT is a working KEM, which also hashes ML-KEM's ciphertext. Both variants are instances of \
        kemkit's generic hybrid, with the IETF draft's bytes: the label comes last, and a key is a seed.",
        "The saving is eight Keccak permutations, so its share depends on how fast they are beside X25519.",
    ];
    let title = "The time of X-Wing-Hash-CT over X-Wing's (figure 14a)";
    Table::new(measured.into_iter().chain(computed), &notes)
        .with_bars(title, &CLAIMS[..1], |_| true)
}
