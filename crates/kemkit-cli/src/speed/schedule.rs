//! Sharing the time among the operations of many algorithms.

use std::time::{Duration, Instant};

use anyhow::Result;
use kemkit::any::Algorithm;

use super::subject::{OPERATIONS, Operation, PER_RECIPIENT, Subject};
use crate::progress::Progress;

/// A cell is one operation of one algorithm. The cells are sampled in rotation this many times, so
/// that a busy moment slows them all alike.
const TURNS: u32 = 201;
/// A cell that has used more than its share of the time is skipped, except in one turn of this many.
const TURNS_PER_PASS: u32 = 67;
/// The total time for all cells, and the most for one.
const BUDGET: Duration = Duration::from_secs(20);
const MAX_SHARE: Duration = Duration::from_secs(1);

/// The samples of one operation of one algorithm.
struct Cell {
    operation: Operation,
    samples: Vec<Duration>,
    spent: Duration,
}

/// An algorithm, with the median time of each of its operations.
pub type Medians = (Algorithm, Vec<(Operation, Duration)>);

pub fn measure(algorithms: &[Algorithm]) -> Result<Vec<Medians>> {
    // In the progress bar, making the keys and each turn in which no cell is skipped weigh as much
    // as all the other turns of a pass.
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
    let median = |mut cell: Cell| {
        cell.samples.sort();
        (cell.operation, cell.samples[cell.samples.len() / 2])
    };
    let medians = rows.into_iter().map(|(_, cells)| cells.into_iter().map(median).collect());
    Ok(algorithms.iter().copied().zip(medians).collect())
}
