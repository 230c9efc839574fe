//! `kemkit speed`: the median time of each operation, through the calls that users make.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use kemkit::Error;
use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey, EphemeralKey};
use kemkit::mkem::Setup;
use serde_json::{Value, json};

use crate::progress::Progress;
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
/// The recipients of a multi-recipient encapsulation.
const RECIPIENTS: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Keygen,
    Encaps,
    EncapsPrepared,
    Decaps,
    Exchange,
    ToMany,
    ToManyPrepared,
}

/// Operations with their names.
type Columns = [(Operation, &'static str)];

const OPERATIONS: &Columns = &[
    (Operation::Keygen, "keygen"),
    (Operation::Encaps, "encaps"),
    (Operation::EncapsPrepared, "encaps-prepared"),
    (Operation::Decaps, "decaps"),
    (Operation::Exchange, "exchange"),
];
const PER_RECIPIENT: &Columns =
    &[(Operation::ToMany, "encaps"), (Operation::ToManyPrepared, "encaps-prepared")];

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
        let letters = |name: &str| name.to_lowercase().replace(['-', '_'], "");
        let matches = |algorithm: Algorithm, filter: &String| {
            letters(algorithm.name()).contains(&letters(filter))
        };
        if let Some(idle) = self.filters.iter().find(|f| !Algorithm::all().any(|a| matches(a, f))) {
            let advice = crate::algorithms::parse(idle).err().unwrap_or_default();
            return Err(usage(format!("no algorithm's name contains '{idle}': {advice}")));
        }
        let chosen = Algorithm::all()
            .filter(|&a| self.filters.is_empty() || self.filters.iter().any(|f| matches(a, f)));
        let rows = measure(&Vec::from_iter(chosen))?;
        let (all, many) = (Table::of(&rows, OPERATIONS), Table::of(&rows, PER_RECIPIENT));

        if self.json {
            return output::line(
                json!({"backend": backend, "results": all.json(), "per_recipient": many.json()}),
            );
        }
        all.print(&format!("Median microseconds, on the {backend} back end"))?;
        if !many.rows.is_empty() {
            many.print(&format!("\nFor each of {RECIPIENTS} recipients of one secret"))?;
        }
        Ok(())
    }
}

/// The samples of one operation of one algorithm.
struct Cell {
    operation: Operation,
    samples: Vec<Duration>,
    spent: Duration,
}

type Row = (Subject, Vec<Cell>);

/// Median nanoseconds, for the algorithms that have all of some operations.
struct Table {
    columns: &'static Columns,
    rows: Vec<(&'static str, Vec<u64>)>,
}

impl Table {
    fn of(rows: &[Row], columns: &'static Columns) -> Self {
        let median = |cells: &[Cell], operation| {
            let mut samples =
                cells.iter().find(|cell| cell.operation == operation)?.samples.clone();
            samples.sort();
            Some(samples[samples.len() / 2].as_nanos() as u64)
        };
        let rows = rows.iter().filter_map(|(subject, cells)| {
            let medians = columns.iter().map(|&(operation, _)| median(cells, operation));
            Some((subject.algorithm.name(), medians.collect::<Option<_>>()?))
        });
        Self { columns, rows: rows.collect() }
    }

    fn json(&self) -> Value {
        let results = self.rows.iter().flat_map(|(name, medians)| {
            let cells = self.columns.iter().zip(medians);
            cells.map(move |((_, op), ns)| json!({"alg": name, "op": op, "ns": ns}))
        });
        results.collect()
    }

    fn print(&self, title: &str) -> Result<()> {
        let rows = self.rows.iter().map(|(name, medians)| {
            let cells = medians.iter().map(|&ns| format!("{:.2}", ns as f64 / 1000.0));
            [name.to_string()].into_iter().chain(cells).collect()
        });
        let header = ["algorithm"].into_iter().chain(self.columns.iter().map(|&(_, name)| name));
        output::line(format_args!("{title}\n"))?;
        output::table(&Vec::from_iter(header), 1, &Vec::from_iter(rows))
    }
}

fn measure(algorithms: &[Algorithm]) -> Result<Vec<Row>> {
    // Making keys, and a turn that no cell sits out, each count for as much as a pass's other turns.
    let (heavy, passes) = (u64::from(TURNS_PER_PASS - 1), u64::from(TURNS / TURNS_PER_PASS));
    let steps = algorithms.len() as u64 * heavy * (1 + 2 * passes);
    let mut progress = Progress::new(Some(steps), "timing {wide_bar} {percent:>3}% {elapsed}")?;

    let mut rows = Vec::new();
    for &algorithm in algorithms {
        let more = if algorithm.is_multi_recipient() { PER_RECIPIENT } else { &[] };
        let cells = OPERATIONS.iter().chain(more).map(|&(operation, _)| Cell {
            operation,
            samples: Vec::new(),
            spent: Duration::ZERO,
        });
        rows.push((Subject::new(algorithm)?, Vec::from_iter(cells)));
        progress.advance(heavy);
    }
    let share =
        MAX_SHARE.min(BUDGET / rows.iter().map(|(_, cells)| cells.len() as u32).sum::<u32>());
    for turn in 0..TURNS {
        let is_for_all = turn % TURNS_PER_PASS == 0;
        for (subject, cells) in &mut rows {
            for cell in cells {
                if is_for_all || cell.spent < share * turn / TURNS {
                    let start = Instant::now();
                    cell.samples.push(subject.sample(cell.operation)?);
                    cell.spent += start.elapsed();
                }
            }
            progress.advance(if is_for_all { heavy } else { 1 });
        }
    }
    Ok(rows)
}

/// An algorithm, and the inputs to time it on.
struct Subject {
    algorithm: Algorithm,
    prepared: Vec<EncapsulationKey>,
    /// Empty for an algorithm whose keys decapsulate once.
    reusable: Vec<(DecapsulationKey, Vec<u8>)>,
    /// Prepared keys. Empty unless the algorithm is multi-recipient.
    recipients: Vec<EncapsulationKey>,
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
        let count = if algorithm.is_multi_recipient() { RECIPIENTS } else { 0 };
        let recipients = (0..count)
            .map(|_| Ok(DecapsulationKey::generate(algorithm)?.encapsulation_key().prepare()))
            .collect::<Result<_, Error>>()?;
        let mut subject =
            Self { algorithm, prepared: Vec::new(), reusable: Vec::new(), recipients };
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
            Operation::ToMany | Operation::ToManyPrepared => RECIPIENTS,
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
        let setup = || Setup::new(self.algorithm);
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
            Operation::ToMany => timed([&self.recipients], |keys| {
                setup()?.encapsulate_from_bytes(keys.iter().map(EncapsulationKey::as_bytes))
            }),
            Operation::ToManyPrepared => {
                timed([&self.recipients], |keys| setup()?.encapsulate(keys))
            }
        }
    }
}
