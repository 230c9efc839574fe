//! What each paper's file provides, and the progress that it reports while it measures.

use std::time::Instant;

use bench::results::Results;
use harness::Case;
use indicatif::{ProgressBar, ProgressStyle};
use report::Table;

/// The paper's unit and ours.
pub const CYCLES: [&str; 2] = ["cycles", "µs"];
pub const MICROSECONDS: [&str; 2] = ["µs"; 2];
pub const MILLISECONDS: [&str; 2] = ["ms"; 2];
pub const BYTES: [&str; 2] = ["bytes"; 2];
pub const COUNT: [&str; 2] = [""; 2];

pub struct Source {
    pub id: &'static str,
    pub title: &'static str,
    pub authors: &'static str,
    pub platform: &'static str,
    pub experiments: &'static [Experiment],
}

pub struct Experiment {
    pub id: &'static str,
    pub title: &'static str,
    pub measure: fn(&Progress) -> Table,
}

impl Experiment {
    pub const fn new(
        id: &'static str,
        title: &'static str,
        measure: fn(&Progress) -> Table,
    ) -> Self {
        Self { id, title, measure }
    }
}

/// Writes to stderr, and only between samples.
pub struct Progress(Instant);

impl Progress {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    pub fn say(&self, step: &str) {
        let seconds = self.0.elapsed().as_secs();
        eprintln!("{}:{:02} {step}", seconds / 60, seconds % 60);
    }

    /// Takes the median of `turns` samples of each case, with a bar on a terminal.
    pub fn measure(&self, cases: Vec<Case>, turns: usize) -> Times {
        let style = ProgressStyle::with_template("     {bar:40} turn {pos} of {len}, {eta} left");
        let bar = ProgressBar::new(turns as u64).with_style(style.unwrap());
        bar.tick();
        let results = Results::measure_showing(cases, turns, || bar.inc(1));
        bar.finish_and_clear();
        Times(results)
    }
}

pub struct Times(Results);

impl Times {
    pub fn micros(&self, scheme: &str, operation: &str) -> f64 {
        self.0.ours(scheme, operation) / 1e3
    }
}
