//! `kemkit speed`: the median time of each operation, through the calls that users make.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use kemkit::Error;
use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey, EphemeralKey};
use serde_json::{Value, json};

use crate::algorithms::letters;
use crate::{output, usage};

/// All cells take turns this often, so that a busy moment slows them alike.
const TURNS: u32 = 201;
/// A cell sits a turn out if it is ahead of its share of the time, except once in this many.
const TURNS_PER_PASS: u32 = 67;
/// The time that the cells share, and the most that one gets.
const BUDGET: Duration = Duration::from_secs(20);
const MAX_SHARE: Duration = Duration::from_secs(1);
/// Calls in one turn, each with another key unless the keys are large.
const CALLS: usize = 16;
/// A public key of more bytes than this takes milliseconds to make.
const LARGE_KEY: usize = 100_000;
/// A run that is over sooner shows no progress.
const QUIET: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
enum Operation {
    Keygen,
    Encaps,
    EncapsPrepared,
    Decaps,
    Exchange,
}

const OPERATIONS: [(Operation, &str); 5] = [
    (Operation::Keygen, "keygen"),
    (Operation::Encaps, "encaps"),
    (Operation::EncapsPrepared, "encaps-prepared"),
    (Operation::Decaps, "decaps"),
    (Operation::Exchange, "exchange"),
];

#[derive(Args)]
pub struct Speed {
    /// Time only the algorithms whose names contain one of these
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Speed {
    pub fn run(self, backend: &str) -> Result<()> {
        let matches = |algorithm: Algorithm, filter: &String| {
            letters(algorithm.name()).contains(&letters(filter))
        };
        if let Some(idle) = self.filters.iter().find(|f| !Algorithm::all().any(|a| matches(a, f))) {
            let advice = crate::algorithms::parse(idle).err().unwrap_or_default();
            return Err(usage(format!("no algorithm's name contains '{idle}': {advice}")));
        }
        let chosen = Algorithm::all()
            .filter(|&a| self.filters.is_empty() || self.filters.iter().any(|f| matches(a, f)));
        let chosen = Vec::from_iter(chosen);
        let rows =
            chosen.iter().map(|algorithm| algorithm.name()).zip(median_nanoseconds(&chosen)?);

        if self.json {
            let results = rows.flat_map(|(name, medians)| {
                let cells = OPERATIONS.iter().zip(medians);
                cells.map(move |((_, op), ns)| json!({"alg": name, "op": op, "ns": ns}))
            });
            return output::line(
                json!({"backend": backend, "results": results.collect::<Value>()}),
            );
        }
        let rows = rows.map(|(name, medians)| {
            let cells = medians.map(|ns| format!("{:.2}", ns as f64 / 1000.0));
            [name.to_owned()].into_iter().chain(cells).collect()
        });
        output::line(format_args!("Median microseconds, on the {backend} back end\n"))?;
        let header: Vec<_> =
            ["algorithm"].into_iter().chain(OPERATIONS.map(|(_, name)| name)).collect();
        output::table(&header, 1, &rows.collect::<Vec<_>>())
    }
}

/// The samples of one operation of one algorithm.
#[derive(Default)]
struct Cell {
    samples: Vec<Duration>,
    spent: Duration,
}

fn median_nanoseconds(algorithms: &[Algorithm]) -> Result<Vec<[u64; 5]>> {
    // Making keys, and a turn that no cell sits out, each count for as much as a pass's other turns.
    let (heavy, passes) = (TURNS_PER_PASS - 1, TURNS / TURNS_PER_PASS);
    let steps = algorithms.len() as u64 * u64::from(heavy * (1 + 2 * passes));
    let bar = ProgressBar::with_draw_target(Some(steps), ProgressDrawTarget::hidden())
        .with_style(ProgressStyle::with_template("timing {wide_bar} {percent:>3}% {elapsed}")?)
        .with_finish(ProgressFinish::AndClear);
    let advance = |steps: u32| {
        if bar.is_hidden() && bar.elapsed() > QUIET {
            // This target draws only on a terminal.
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.inc(steps.into());
    };

    let mut rows = Vec::new();
    for &algorithm in algorithms {
        rows.push((Subject::new(algorithm)?, <[Cell; 5]>::default()));
        advance(heavy);
    }
    let share = MAX_SHARE.min(BUDGET / (rows.len() * OPERATIONS.len()) as u32);
    for turn in 0..TURNS {
        let is_for_all = turn % TURNS_PER_PASS == 0;
        for (subject, cells) in &mut rows {
            for (&(operation, _), cell) in OPERATIONS.iter().zip(cells) {
                if is_for_all || cell.spent < share * turn / TURNS {
                    let start = Instant::now();
                    cell.samples.push(subject.sample(operation)?);
                    cell.spent += start.elapsed();
                }
            }
            advance(if is_for_all { heavy } else { 1 });
        }
    }
    let median = |Cell { mut samples, .. }| {
        samples.sort();
        samples[samples.len() / 2].as_nanos() as u64
    };
    Ok(rows.into_iter().map(|(_, cells)| cells.map(median)).collect())
}

/// An algorithm, and the inputs to time it on.
struct Subject {
    algorithm: Algorithm,
    prepared: Vec<EncapsulationKey>,
    /// Empty for an algorithm whose keys decapsulate once.
    reusable: Vec<(DecapsulationKey, Vec<u8>)>,
}

fn timed<T, R>(
    inputs: impl IntoIterator<Item = T>,
    mut call: impl FnMut(T) -> Result<R, Error>,
) -> Result<Duration, Error> {
    let start = Instant::now();
    for input in inputs {
        black_box(&call(input)?);
    }
    Ok(start.elapsed())
}

impl Subject {
    fn new(algorithm: Algorithm) -> Result<Self, Error> {
        let mut subject = Self { algorithm, prepared: Vec::new(), reusable: Vec::new() };
        for _ in 0..if subject.has_large_keys() { 1 } else { CALLS } {
            if algorithm.is_single_use() {
                subject
                    .prepared
                    .push(EphemeralKey::generate(algorithm)?.encapsulation_key().prepare());
            } else {
                let key = DecapsulationKey::generate(algorithm)?;
                let public = key.encapsulation_key().prepare();
                subject.reusable.push((key, public.encapsulate()?.0));
                subject.prepared.push(public);
            }
        }
        Ok(subject)
    }

    fn has_large_keys(&self) -> bool {
        self.algorithm.encapsulation_key_len() > LARGE_KEY
    }

    /// The time of one call.
    fn sample(&self, operation: Operation) -> Result<Duration, Error> {
        let calls = match operation {
            // One call is long enough to time, and too long for the caches to matter.
            Operation::Keygen | Operation::Exchange if self.has_large_keys() => {
                return self.time(operation, 1);
            }
            Operation::Encaps if self.has_large_keys() => 2,
            _ => CALLS,
        };
        // The first pass brings the code and the keys back into the caches.
        self.time(operation, calls)?;
        Ok(self.time(operation, calls)? / calls as u32)
    }

    fn time(&self, operation: Operation, calls: usize) -> Result<Duration, Error> {
        let prepared = self.prepared.iter().cycle().take(calls);
        let keygen = || {
            let key = EphemeralKey::generate(self.algorithm)?;
            Ok((key.encapsulation_key(), key))
        };
        let encaps = |key: &EncapsulationKey| {
            EncapsulationKey::from_bytes(self.algorithm, key.as_bytes())?.encapsulate()
        };
        let keygen_and_encaps = || keygen().and_then(|(public, key)| Ok((key, encaps(&public)?.0)));
        let decaps_once = |(key, ciphertext): (EphemeralKey, Vec<u8>)| key.decapsulate(&ciphertext);

        match operation {
            Operation::Keygen => timed(0..calls, |_| keygen()),
            Operation::Encaps => timed(prepared, encaps),
            Operation::EncapsPrepared => timed(prepared, EncapsulationKey::encapsulate),
            Operation::Decaps if self.algorithm.is_single_use() => {
                let fresh: Result<Vec<_>, _> = (0..calls).map(|_| keygen_and_encaps()).collect();
                timed(fresh?, decaps_once)
            }
            Operation::Decaps => {
                timed(self.reusable.iter().cycle().take(calls), |(key, ciphertext)| {
                    key.decapsulate(ciphertext)
                })
            }
            Operation::Exchange => timed(0..calls, |_| decaps_once(keygen_and_encaps()?)),
        }
    }
}
