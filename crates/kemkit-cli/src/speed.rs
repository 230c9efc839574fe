//! `kemkit speed`: the median time of each operation, through the calls that users make.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::Args;
use kemkit::Error;
use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey, EphemeralKey};
use serde_json::{Value, json};

use crate::algorithms::letters;
use crate::{output, usage};

/// All rows take turns this often, so that a busy moment slows them alike.
const TURNS: usize = 201;
/// Calls in one turn, each with another key.
const CALLS: usize = 16;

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
        let subjects = chosen.map(Subject::new).collect::<Result<Vec<_>, _>>()?;
        let medians = median_nanoseconds(&subjects)?;
        let rows = subjects.iter().map(|subject| subject.algorithm.name()).zip(medians);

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

fn median_nanoseconds(subjects: &[Subject]) -> Result<Vec<[u64; 5]>, Error> {
    let mut samples = vec![[const { Vec::new() }; 5]; subjects.len()];
    for _ in 0..TURNS {
        for (subject, samples) in subjects.iter().zip(&mut samples) {
            for (&(operation, _), samples) in OPERATIONS.iter().zip(samples) {
                // The first pass brings the code and the keys back into the caches.
                subject.time(operation)?;
                samples.push(subject.time(operation)?);
            }
        }
    }
    let median = |mut samples: Vec<Duration>| {
        samples.sort();
        samples[TURNS / 2].as_nanos() as u64 / CALLS as u64
    };
    Ok(samples.into_iter().map(|row| row.map(median)).collect())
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
        for _ in 0..CALLS {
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

    /// The time for [`CALLS`] calls.
    fn time(&self, operation: Operation) -> Result<Duration, Error> {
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
            Operation::Keygen => timed(0..CALLS, |_| keygen()),
            Operation::Encaps => timed(&self.prepared, encaps),
            Operation::EncapsPrepared => timed(&self.prepared, EncapsulationKey::encapsulate),
            Operation::Decaps if self.algorithm.is_single_use() => {
                let fresh: Result<Vec<_>, _> = (0..CALLS).map(|_| keygen_and_encaps()).collect();
                timed(fresh?, decaps_once)
            }
            Operation::Decaps => {
                timed(&self.reusable, |(key, ciphertext)| key.decapsulate(ciphertext))
            }
            Operation::Exchange => timed(0..CALLS, |_| decaps_once(keygen_and_encaps()?)),
        }
    }
}
