//! Tables 1 to 5 and figure 10 of Katsumata, Kwiatkowski, Pintore and Prest, "Scalable Ciphertext
//! Compression Techniques for Post-Quantum KEMs and their Applications".

use std::process::Command;
use std::rc::Rc;

use bench::group::{Stage, candidates, payload};
use bench::mkem::{OPERATIONS, RECIPIENTS, prepared_keys, to_many};
use bench::results::OURS;
use harness::{Case, KEYS, Suite, time};
use kemkit::any::{Algorithm, EncapsulationKey};
use kemkit::mkem::Setup;
use kemkit_group::Candidate;
use report::{Basis, Chart, Panel, Row, Series, Shape, Table, Unit};

use crate::source::{BYTES, COUNT, CYCLES, Experiment, Progress, Source, Times};

pub const SOURCE: Source = Source {
    id: "mkem",
    title: "Scalable Ciphertext Compression Techniques for Post-Quantum KEMs and their Applications",
    authors: "Katsumata, Kwiatkowski, Pintore and Prest",
    platform: "It timed FrodoKEM's and Kyber's reference code and a Go library's CSIDH on a 1.9 GHz Intel \
        Core i7-8665U, and its table 5 on a 1.6 GHz i5-8250U.",
    experiments: &[
        Experiment::new("mkem-1", "Tables 1 and 3: sizes", sizes),
        Experiment::new("mkem-2", "Table 2: lattices", lattices),
        Experiment::new("mkem-4", "Table 4: CSIDH", csidh),
        Experiment::new("mkem-5", "Table 5: FrodoKEM's builds", frodo_builds),
        Experiment::new("mkem-10", "Figure 10: TreeKEM", tree_kem),
    ],
};

const CSIDH: &str = "mKEM-CSIDH-512";
const SPEED: &str = "Gain in time";

/// Tables 1 and 3: each mKEM, the KEM that it stands in for, and the paper's bytes of the shared part, a
/// slot and that KEM's ciphertext.
const SIZES: [(&str, Option<&str>, [u32; 3]); 10] = [
    ("mKEM-Frodo-640", Some("FrodoKEM-640-AES"), [9600, 120, 9720]),
    ("mKEM-Frodo-976", Some("FrodoKEM-976-AES"), [15_616, 128, 15_744]),
    ("mKEM-Frodo-1344", Some("FrodoKEM-1344-AES"), [21_504, 128, 21_632]),
    ("mKEM-512", Some("ML-KEM-512"), [640, 96, 736]),
    ("mKEM-768", Some("ML-KEM-768"), [960, 128, 1088]),
    ("mKEM-1024", Some("ML-KEM-1024"), [1408, 160, 1568]),
    ("mKEM-LightSaber", Some("LightSaber"), [640, 96, 736]),
    ("mKEM-Saber", Some("Saber"), [960, 128, 1088]),
    ("mKEM-FireSaber", Some("FireSaber"), [1280, 192, 1472]),
    (CSIDH, None, [64, 16, 80]),
];

/// An mKEM, the KEM that it stands in for, and the paper's cycles for each recipient with the KEM and
/// with the mKEM.
type Pair = (&'static str, &'static str, Option<[u32; 2]>);

const TABLE_2: [Pair; 10] = [
    ("mKEM-Frodo-640", "FrodoKEM-640-SHAKE", Some([4_948_835, 251_405])),
    ("mKEM-Frodo-976", "FrodoKEM-976-SHAKE", Some([10_413_149, 387_733])),
    ("mKEM-Frodo-1344", "FrodoKEM-1344-SHAKE", Some([18_583_122, 519_973])),
    ("mKEM-512", "ML-KEM-512", Some([181_297, 42_647])),
    ("mKEM-768", "ML-KEM-768", Some([279_210, 52_471])),
    ("mKEM-1024", "ML-KEM-1024", Some([414_774, 61_808])),
    ("mKEM-LightSaber", "LightSaber", None),
    ("mKEM-Saber", "Saber", None),
    ("mKEM-FireSaber", "FireSaber", None),
    ("mKEM-768-X25519", "X-Wing", None),
];

/// Table 4: the cycles of 100 single encryptions, and of one to 100 recipients.
const TABLE_4: [f64; 2] = [37_455_411_429.0, 19_438_021_692.0];

const TABLE_5_FAST: [Pair; 6] = [
    ("mKEM-Frodo-640", "FrodoKEM-640-AES", Some([2_165_086, 280_173])),
    ("mKEM-Frodo-976", "FrodoKEM-976-AES", Some([4_277_417, 428_522])),
    ("mKEM-Frodo-1344", "FrodoKEM-1344-AES", Some([6_979_744, 565_357])),
    ("mKEM-Frodo-640", "FrodoKEM-640-SHAKE", Some([5_052_476, 275_510])),
    ("mKEM-Frodo-976", "FrodoKEM-976-SHAKE", Some([10_671_922, 448_188])),
    ("mKEM-Frodo-1344", "FrodoKEM-1344-SHAKE", Some([18_781_051, 604_893])),
];
const TABLE_5_REFERENCE: [Pair; 3] = [
    ("mKEM-Frodo-640", "FrodoKEM-640-SHAKE", Some([18_896_506, 291_660])),
    ("mKEM-Frodo-976", "FrodoKEM-976-SHAKE", Some([38_617_382, 443_122])),
    ("mKEM-Frodo-1344", "FrodoKEM-1344-SHAKE", Some([73_604_047, 652_053])),
];

fn setup(name: &str) -> Setup {
    Setup::new(name.parse().unwrap()).unwrap()
}

fn sizes(_: &Progress) -> Table {
    const CLAIM: &str = "Gain in bytes";
    let rows = SIZES.map(|(many, one, paper)| {
        let (setup, paper) = (setup(many), paper.map(f64::from));
        let keys = prepared_keys(setup.algorithm(), 2);
        let [to_one, to_two] =
            [1, 2].map(|n| setup.encapsulate(&keys[..n]).unwrap().0.as_bytes().len());
        let slot = to_two - to_one;
        let (single, basis) = match one {
            Some(one) => (
                prepared_keys(one.parse().unwrap(), 1)[0].encapsulate().unwrap().0.len(),
                Basis::Measured,
            ),
            None => (keys[0].as_bytes().len() + slot, Basis::Computed),
        };
        Row::new(many)
            .value("Shared part", BYTES, paper[0], (to_one - slot) as f64)
            .value("Slot", BYTES, paper[1], slot as f64)
            .value("One KEM's ciphertext", BYTES, paper[2], single as f64)
            .basis(basis)
            .claim(CLAIM, Unit::Factor, paper[2] / paper[1], single as f64 / slot as f64)
            .basis(basis)
    });
    let notes = [
        "The gain is the limit for many recipients: one KEM's ciphertext over one slot.",
        "Two schemes changed after the paper: ML-KEM-512's slot grew from 96 bytes, and FrodoKEM gained a salt.",
        "The paper's CSIDH is passively secure. Ours resists chosen ciphertexts, and its shared part adds a hash \
        and a salt. Its baseline is the paper's hashed ElGamal: a curve and a slot.",
    ];
    Table::new(rows, &notes).with_bars(
        "One KEM for each recipient over an mKEM (tables 1 and 3)",
        &[CLAIM],
        |_| true,
    )
}

/// The cases of each scheme in `pairs`, once. Every time is for one recipient.
fn cases(pairs: &[Pair]) -> Vec<Case> {
    let mut cases = Vec::<Case>::new();
    for &(many, one, _) in pairs {
        if cases.iter().all(|case| case.scheme != many) {
            let setup = setup(many);
            to_many(&mut cases, many, &setup, &prepared_keys(setup.algorithm(), RECIPIENTS));
        }
        let algorithm: Algorithm = one.parse().unwrap();
        let keys = prepared_keys(algorithm, KEYS).to_vec();
        let mut suite = Suite { cases: &mut cases, scheme: one, implementation: OURS };
        suite.each(OPERATIONS[0], "", keys.clone(), move |key| {
            EncapsulationKey::from_bytes(algorithm, key.as_bytes())?.encapsulate()
        });
        suite.each(OPERATIONS[1], "", keys, EncapsulationKey::encapsulate);
    }
    cases.retain(|case| OPERATIONS.contains(&&case.operation[..]));
    cases
}

fn speed_row(label: &str, times: &Times, (many, one, cycles): Pair) -> Row {
    let paper = cycles.map(|cycles| cycles.map(f64::from));
    let [ours, prepared] =
        OPERATIONS.map(|operation| [one, many].map(|it| times.micros(it, operation)));
    Row::new(label)
        .value("KEM", CYCLES, paper.map(|[one, _]| one), ours[0])
        .value("mKEM, each", CYCLES, paper.map(|[_, many]| many), ours[1])
        .claim(SPEED, Unit::Factor, paper.map(|[one, many]| one / many), ours[0] / ours[1])
        .claim("With prepared keys", Unit::Factor, None, prepared[0] / prepared[1])
}

const FROM_BYTES: &str = "There are 1,000 recipients, on one thread. Both sides check and hash each key's bytes; \
    in the last column, both have prepared keys instead.";

fn lattices(progress: &Progress) -> Table {
    let times = progress.measure(cases(&TABLE_2), 31);
    let rows = TABLE_2.map(|pair| speed_row(pair.1, &times, pair));
    let notes = [
        FROM_BYTES,
        "The paper does not say which FrodoKEM this is. Its cycles are those of the SHAKE rows in its table 5, so \
        our baseline is FrodoKEM-SHAKE. Table 5 has the smaller gains over FrodoKEM-AES.",
        "Most of our time for a recipient is reading and hashing its key, which a prepared key saves. That holds the \
        gain over ML-KEM down. The gain over FrodoKEM is mostly its matrix, which the mKEM expands only once.",
        "The paper gives only Saber's sizes. The hybrid is kemkit's own, and each recipient costs an X25519 product.",
    ];
    Table::new(rows, &notes).with_bars(
        "1,000 encapsulations over one mKEM's (table 2)",
        &[SPEED],
        |_| true,
    )
}

/// What the child process of [`frodo_builds`] times.
pub fn portable_cases() -> Vec<Case> {
    assert_eq!(kemkit::backend().unwrap(), "portable");
    cases(&TABLE_5_REFERENCE)
}

fn frodo_builds(progress: &Progress) -> Table {
    let fast = progress.measure(cases(&TABLE_5_FAST), 21);
    progress.say("  the portable back end");
    let mut child = Command::new(std::env::current_exe().unwrap());
    let cases =
        harness::remote_cases(child.arg("--serve-portable").env("KEMKIT_BACKEND", "portable"));
    let portable = progress.measure(cases, 5);

    let fast = TABLE_5_FAST.map(|pair| speed_row(pair.1, &fast, pair));
    let portable =
        TABLE_5_REFERENCE.map(|pair| speed_row(&format!("{}, portable", pair.1), &portable, pair));
    let notes = [
        FROM_BYTES,
        "The paper's FAST builds stand beside this CPU's back end, and its REFERENCE build with SHAKE beside our \
        portable one, which the compiler vectorizes. Its last three rows, with gains of 199 to 323, have AES in \
        software. They are left out, because all our back ends use the CPU's AES instructions.",
        "Our mKEM's matrix always comes from AES. It is expanded once for all recipients, so that hardly counts.",
    ];
    let title = "1,000 FrodoKEM encapsulations over one mKEM's (table 5)";
    Table::new(fast.into_iter().chain(portable), &notes).with_bars(title, &[SPEED], |_| true)
}

fn csidh(progress: &Progress) -> Table {
    const WAYS: [&str; 2] = ["100 encapsulations", "One to 100 recipients"];
    let setup = setup(CSIDH);
    let keys = prepared_keys(setup.algorithm(), 100);
    progress.say("  the keys are made");
    // A sample takes seconds, so these cases do without a first pass to warm the caches.
    let case = |operation: &str, sample| Case {
        scheme: CSIDH.into(),
        operation: operation.into(),
        implementation: OURS.into(),
        includes: String::new(),
        sample,
    };
    let singly = Rc::clone(&keys);
    let cases = vec![
        case(WAYS[0], Box::new(move || 100.0 * time(&*singly, |key| key.encapsulate().unwrap()))),
        case(WAYS[1], Box::new(move || time([&*keys], |keys| setup.encapsulate(keys).unwrap()))),
    ];
    let times = progress.measure(cases, 3);

    let ours = WAYS.map(|way| times.micros(CSIDH, way) / 1e3);
    let row = Row::new(CSIDH)
        .value(WAYS[0], ["cycles", "ms"], TABLE_4[0], ours[0])
        .value(WAYS[1], ["cycles", "ms"], TABLE_4[1], ours[1])
        .claim(SPEED, Unit::Factor, TABLE_4[0] / TABLE_4[1], ours[0] / ours[1]);
    let notes = [
        "The paper's caption says that its cycles are for each recipient. They are totals for 100: otherwise one \
        encryption would take 20 seconds.",
        "Sharing the sender's curve turns 200 actions into 101. Any further gain is from running the recipients' \
        actions side by side in vector lanes. Ours are on one thread, with keys that are already validated.",
        "The paper's action takes variable time, and ours is CTIDH's.",
    ];
    Table::new([row], &notes).with_bars(
        "100 CSIDH encapsulations over one mKEM's (table 4)",
        &[SPEED],
        |_| true,
    )
}

/// Figure 10 goes up to 2¹⁵ members.
const LARGEST: u32 = 15;
/// A CSIDH group of this size has real commits. A larger one would take minutes.
const CSIDH_MEMBERS: usize = 64;

/// What a level of the tree adds to an update: a public key and a shared part, and a slot for each sibling.
#[derive(Clone, Copy)]
struct Level {
    fixed: usize,
    slot: usize,
}

impl Level {
    /// The paper's formula (9).
    fn bound(self, arity: usize, members: usize) -> usize {
        (1 + (members - 1).ilog(arity) as usize) * (self.fixed + (arity - 1) * self.slot)
    }

    fn best_arity(self, members: usize) -> usize {
        (2..=members).min_by_key(|&arity| self.bound(arity, members)).unwrap()
    }
}

/// The paper's sizes. FrodoKEM-640 and CSIDH give the two ends of its range, 4.2 and 1.8.
const TREES: [(&str, Level); 3] = [
    ("mKEM-Frodo-640", Level { fixed: 9616 + 9600, slot: 120 }),
    ("mKEM-768", Level { fixed: 1184 + 960, slot: 128 }),
    (CSIDH, Level { fixed: 64 + 64, slot: 16 }),
];

/// An update's bytes in a binary tree, and with the best arity for this many members.
struct Point {
    members: usize,
    arity: usize,
    bytes: [f64; 2],
    basis: Basis,
}

/// The keys and ciphertexts of a real commit in a full tree.
fn commit_len(members: &[Candidate], arity: usize) -> usize {
    let mut stage = Stage::new(members, Some(arity));
    stage.fill_copath();
    payload(&stage.update(0))
}

fn curve(name: &str, progress: &Progress) -> Vec<Point> {
    let setup = setup(name);
    let fixed = setup.algorithm().encapsulation_key_len() + setup.shared_len();
    let level = Level { fixed, slot: setup.slot_len() };
    let all =
        candidates(setup.algorithm(), if name == CSIDH { CSIDH_MEMBERS } else { 1 << LARGEST });
    let point = |members: usize| {
        let (arity, is_real) =
            (level.best_arity(members), name != CSIDH || members == CSIDH_MEMBERS);
        if is_real && members * 4 >= all.len() {
            progress.say(&format!("  {name}, {members} members"));
        }
        let bytes = [2, arity].map(|arity| {
            let bound = level.bound(arity, members);
            let len = if is_real { commit_len(&all[..members], arity) } else { bound };
            let is_complete = arity.pow(members.ilog(arity)) == members;
            assert!(len == bound || len < bound && !is_complete, "formula (9) is wrong for {name}");
            len as f64
        });
        Point {
            members,
            arity,
            bytes,
            basis: if is_real { Basis::Measured } else { Basis::Computed },
        }
    };
    (1..=LARGEST).map(|log| point(1 << log)).collect()
}

fn tree_kem(progress: &Progress) -> Table {
    const TREE: [&str; 2] = ["binary tree", "best arity"];
    // Nothing here is timed.
    let curves = std::thread::scope(|scope| {
        TREES
            .map(|(name, _)| scope.spawn(move || curve(name, progress)))
            .map(|it| it.join().unwrap())
    });

    let (mut rows, mut panels) = (Vec::new(), Vec::new());
    for ((name, level), curve) in TREES.into_iter().zip(&curves) {
        for &Point { members, arity, bytes, basis } in curve {
            let paper =
                [2, level.best_arity(members)].map(|arity| level.bound(arity, members) as f64);
            let row = Row::new(format!("{name}, {members} members"))
                .value("Binary tree", ["bytes, by formula", "bytes"], paper[0], bytes[0])
                .basis(basis)
                .value("Best arity", COUNT, None, arity as f64)
                .basis(Basis::Computed)
                .value("With it", ["bytes, by formula", "bytes"], paper[1], bytes[1])
                .basis(basis);
            rows.push(if members == 1 << LARGEST {
                row.claim(
                    "Gain at 32,768 members",
                    Unit::Factor,
                    paper[0] / paper[1],
                    bytes[0] / bytes[1],
                )
                .basis(basis)
            } else {
                row
            });
        }
        let series = [0, 1].map(|i| Series {
            name: TREE[i].into(),
            values: curve.iter().map(|point| Some(point.bytes[i] / 1e3)).collect(),
        });
        let title = if name == CSIDH { format!("{name} (computed)") } else { name.into() };
        panels.push(Panel { title, unit: Unit::plain("kB", "kB"), series: series.into() });
    }
    let chart = Chart {
        title: "Kilobytes of keys and ciphertexts in an update of a full tree (figure 10)".into(),
        shape: Shape::Lines { axis: "members".into() },
        labels: curves[0].iter().map(|point| point.members.to_string()).collect(),
        panels,
    };
    let notes = [
        "The paper has only a plot, and a gain of 1.8 to 4.2 for large groups. Its numbers here are its formula (9) \
        with its sizes. It does not say which Kyber it plots; these are Kyber-768's.",
        "Ours are real, signed commits, less the signature and the framing. One member under each sibling of the \
        author's path has updated, which gives the commit of a full tree. Where the members do not fill the top \
        level, a commit is smaller than the formula.",
        "The CSIDH curve is formula (9) with our sizes, which real commits at 64 members must equal. Our shared part \
        is larger than the paper's. That makes both trees' updates larger, and the gain too.",
    ];
    Table { chart: Some(chart), ..Table::new(rows, &notes) }
}
