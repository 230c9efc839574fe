//! How long an update takes in a full tree.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Instant;

use harness::{Case, Suite};
use kemkit_group::{Candidate, Group};

use super::stage::{DEFAULT_KEM, Stage, candidates, key, payload};
use crate::results::{OURS, Results, print_table};

/// Updates in one sample: the time of a signature varies by design.
const ROUNDS: usize = 8;
/// The bytes of an ML-DSA-44 signature.
const SIGNATURE: usize = 2420;

fn timed<T>(total: &mut f64, call: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = call();
    *total += start.elapsed().as_nanos() as f64 / ROUNDS as f64;
    result
}

/// The first and the last member of a full tree.
fn first_and_last(members: &[Candidate]) -> [Group; 2] {
    let mut stage = Stage::new(members, None);
    stage.fill();
    stage.first_and_last()
}

/// The first member updates, and the last applies that. Returns the cases and one commit.
fn cases([mut first, mut last]: [Group; 2], scheme: &str) -> (Vec<Case>, Vec<u8>) {
    let (mut cases, example) = (Vec::new(), first.update().unwrap());
    let mut suite = Suite { cases: &mut cases, scheme, implementation: OURS };
    // The cases take turns in this order, so the same rounds serve them all.
    let shared = Rc::new(RefCell::new([0.0; 2]));
    let others = Rc::clone(&shared);
    suite.custom("make", "system randomness", move || {
        let [mut make, mut process, mut own] = [0.0; 3];
        for _ in 0..ROUNDS {
            let commit = timed(&mut make, || first.update().unwrap());
            let _ = timed(&mut process, || last.apply(&commit).unwrap());
            let _ = timed(&mut own, || first.apply(&commit).unwrap());
        }
        assert_eq!(key(&first), key(&last));
        *others.borrow_mut() = [process, own];
        make
    });
    for (index, operation) in ["process", "apply one's own"].into_iter().enumerate() {
        let others = Rc::clone(&shared);
        suite.custom(operation, "checking and applying", move || others.borrow()[index]);
    }
    (cases, example)
}

fn milliseconds(nanoseconds: f64) -> String {
    format!("{:.2}", nanoseconds / 1e6)
}

pub fn beside_openmls(peer: Vec<Case>) {
    const SIZE: &str = "1024";
    let members = first_and_last(&candidates(DEFAULT_KEM.parse().unwrap(), 1024));
    let (saved, arity) = (Group::load(&members[0].save()).unwrap(), members[0].arity());
    let (mut ours, commit) = cases(members, SIZE);
    let mut suite = Suite { cases: &mut ours, scheme: SIZE, implementation: OURS };
    suite.each("save", "the whole state", [saved], Group::save);
    let results = Results::measure(peer.into_iter().chain(ours), 21);

    let theirs = |operation| results.of(SIZE, operation, "openmls");
    let ours = |operation| results.ours(SIZE, operation);
    let (our_len, their_len, signature) = (commit.len() as f64, theirs("bytes"), SIGNATURE as f64);
    let sizes = [
        ("whole commit, bytes", our_len, their_len),
        ("without its signatures, bytes", our_len - signature, their_len - 2.0 * signature),
    ];
    let times = [
        ("making it, ms", ours("make"), theirs("make")),
        ("processing it, ms", ours("process"), theirs("process")),
        ("processing it, against `process_message` alone, ms", ours("process"), theirs("check")),
        ("making it and saving our whole state, ms", ours("make") + ours("save"), theirs("make")),
        (
            "processing it and saving our whole state, ms",
            ours("process") + ours("save"),
            theirs("process"),
        ),
    ];
    let row = |(name, ours, theirs): (&str, f64, f64), show: fn(f64) -> String| {
        vec![name.to_owned(), show(ours), show(theirs), format!("**{:.2}×**", theirs / ours)]
    };
    let rows = sizes.map(|size| row(size, |bytes| bytes.to_string()));
    let rows = rows.into_iter().chain(times.map(|time| row(time, milliseconds)));
    print_table(
        &format!("An update at 1,024 members | kemkit, arity {arity} | openmls | Ratio"),
        rows,
    );
}

pub fn by_size() {
    const SIZES: [usize; 5] = [8, 64, 512, 4096, 32_768];
    let members = candidates("mKEM-768".parse().unwrap(), 32_768);
    let groups = SIZES.map(|size| cases(first_and_last(&members[..size]), &size.to_string()));
    let (cases, commits): (Vec<_>, Vec<_>) = groups.into_iter().unzip();
    eprintln!("the trees are full");
    let results = Results::measure(cases.into_iter().flatten(), 101);
    let rows = SIZES.iter().zip(commits).map(|(size, commit)| {
        let time = |operation| milliseconds(results.ours(&size.to_string(), operation));
        let sizes = [*size, payload(&commit), commit.len()].map(|number| number.to_string());
        [sizes, ["make", "process", "apply one's own"].map(time)].concat()
    });
    print_table(
        "Members | Keys and ciphertexts | Whole commit | Make, ms | Process, ms | Apply one's own, ms",
        rows,
    );
}
