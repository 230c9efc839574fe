//! Cutting a part, sealing and opening, each against the ML-DSA-44 call that it is held to.

use std::collections::VecDeque;
use std::hint::black_box;
use std::time::Instant;

use kemkit_group::{Candidate, Commit, Group};
use kemkit_mldsa::{ML_DSA_44, SigningKey};

use super::stage::{DEFAULT_KEM, Stage, candidates};
use crate::results::print_table;

const SIZES: [usize; 5] = [2, 16, 256, 4096, 32_768];
const TEXT: &[u8] = &[0; 1024];
/// A signature's time varies by design, so a sample is a mean over many rounds. A figure is the median
/// of the samples.
const ROUNDS: usize = 64;
const SAMPLES: usize = 31;

#[derive(Clone, Copy)]
enum Call {
    Sign,
    Verify,
    Cut,
    Seal,
    SealFirst,
    Open,
    OpenFirst,
    OpenLate,
}

/// Each column, with the call that it is a multiple of.
const COLUMNS: [(&str, Call, Call); 6] = [
    ("Cut", Call::Cut, Call::Verify),
    ("Seal", Call::Seal, Call::Sign),
    ("Seal the first", Call::SealFirst, Call::Sign),
    ("Open", Call::Open, Call::Verify),
    ("Open the first", Call::OpenFirst, Call::Verify),
    ("Open a late first", Call::OpenLate, Call::Verify),
];

/// The mean microseconds of each [`Call`].
#[derive(Default)]
struct Sample([f64; 8]);

impl Sample {
    fn time<T>(&mut self, call: Call, run: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = black_box(run());
        self.0[call as usize] += start.elapsed().as_secs_f64() * 1e6 / ROUNDS as f64;
        result
    }
}

struct Setting {
    members: usize,
    /// An update in the tree as it was created, where it has the most slots.
    commit: Commit,
    sender: Group,
    reader: Group,
    /// A copy of the reader, which gets each message as late as it may.
    late_reader: Group,
    delayed: VecDeque<Vec<u8>>,
    key: SigningKey,
    rounds: usize,
}

impl Setting {
    fn new(members: &[Candidate]) -> Self {
        let mut first = Stage::new(members, None);
        let commit = Commit::from_bytes(&first.update(0)).unwrap();
        first.fill_copath();
        let [sender, reader] = first.first_and_last();
        let mut setting = Self {
            members: members.len(),
            commit,
            late_reader: Group::load(&reader.save()).unwrap(),
            sender,
            reader,
            delayed: VecDeque::new(),
            key: ML_DSA_44.key_from_seed(&[1; 32]),
            rounds: 0,
        };
        // After this, each round has a late message to open.
        (0..setting.reader.late_epochs()).for_each(|_| setting.round(&mut Sample::default()));
        setting
    }

    /// Starts an epoch, and makes each call once.
    fn round(&mut self, sample: &mut Sample) {
        let Self { sender, reader, late_reader, key, .. } = self;
        let commit = sender.update().unwrap();
        for member in [&mut *sender, reader, late_reader] {
            let _ = member.apply(&commit).unwrap();
        }
        self.rounds += 1;

        // A sender's first message in an epoch takes its keys from the root of the secret tree.
        let first = sample.time(Call::SealFirst, || sender.seal(b"", TEXT).unwrap());
        let second = sample.time(Call::Seal, || sender.seal(b"", TEXT).unwrap());
        let mut digest = [0; 32];
        digest[..8].copy_from_slice(&(self.rounds as u64).to_be_bytes());
        let signature = sample.time(Call::Sign, || key.sign(&digest, b"", &[0; 32]));

        let texts = [(Call::OpenFirst, &first), (Call::Open, &second)]
            .map(|(call, message)| sample.time(call, || reader.open(message).unwrap().text));
        assert!(texts.iter().all(|text| **text == TEXT));
        self.delayed.push_back(first);
        if self.delayed.len() > late_reader.late_epochs() {
            let message = self.delayed.pop_front().unwrap();
            sample.time(Call::OpenLate, || late_reader.open(&message).unwrap());
        }
        let public = key.verifying_key();
        assert!(sample.time(Call::Verify, || ML_DSA_44.verify(public, &digest, b"", &signature)));

        // The leaves are far apart, so that no cut finds its slot in a cache. The author has no slot.
        let leaf = 1 + self.rounds * 7919 % (self.members - 1);
        sample.time(Call::Cut, || self.commit.cut(leaf as u32).unwrap());
    }

    fn row(mut self) -> Vec<String> {
        let samples = [(); SAMPLES].map(|()| {
            let mut sample = Sample::default();
            (0..ROUNDS).for_each(|_| self.round(&mut sample));
            sample.0
        });
        let median = |figure: &dyn Fn(&[f64; 8]) -> f64| {
            let mut figures = samples.each_ref().map(figure);
            figures.sort_by(f64::total_cmp);
            figures[SAMPLES / 2]
        };
        let bare = [Call::Sign, Call::Verify].map(|call| median(&|it| it[call as usize]));
        let ratios =
            COLUMNS.map(|(_, call, unit)| median(&|it| it[call as usize] / it[unit as usize]));
        let cells = bare.map(|time| format!("{time:.1}")).into_iter();
        let cells = cells.chain(ratios.map(|ratio| format!("{ratio:.2}")));
        [self.members.to_string()].into_iter().chain(cells).collect()
    }
}

pub fn run() {
    let members = candidates(DEFAULT_KEM.parse().unwrap(), SIZES[SIZES.len() - 1]);
    let columns = COLUMNS.map(|(name, ..)| name).join(" | ");
    println!("Sealing is in signatures, and the others are in verifications.\n");
    print_table(
        &format!("Members | Sign, µs | Verify, µs | {columns}"),
        SIZES.map(|size| Setting::new(&members[..size]).row()),
    );
}
