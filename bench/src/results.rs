//! Measuring cases in turns, and looking up the results.

use harness::Case;

pub const OURS: &str = "kemkit";

/// Each case with its median, in nanoseconds.
pub struct Results(Vec<(Case, f64)>);

/// Our time for an operation, and the best that any peer offers for it.
pub struct Comparison {
    pub scheme: String,
    pub operation: String,
    pub ours: f64,
    pub peer: String,
    pub theirs: f64,
}

impl Comparison {
    pub fn ratio(&self) -> f64 {
        self.theirs / self.ours
    }

    pub fn cells(&self) -> Vec<String> {
        let (ours, theirs) = (microseconds(self.ours), microseconds(self.theirs));
        let ratio = format!("**{:.2}×**", self.ratio());
        vec![self.scheme.clone(), self.operation.clone(), ours, self.peer.clone(), theirs, ratio]
    }
}

pub fn microseconds(nanoseconds: f64) -> String {
    format!("{:.2}", nanoseconds / 1e3)
}

pub fn print_table(header: &str, rows: impl IntoIterator<Item = Vec<String>>) {
    println!("| {header} |\n|{}", "---|".repeat(header.split('|').count()));
    rows.into_iter().for_each(|cells| println!("| {} |", cells.join(" | ")));
    println!();
}

impl Results {
    /// All cases take turns, so that a busy moment slows them alike.
    pub fn measure(cases: impl IntoIterator<Item = Case>, turns: usize) -> Self {
        Self::measure_showing(cases, turns, || ())
    }

    /// The same, calling `show` after each turn.
    pub fn measure_showing(
        cases: impl IntoIterator<Item = Case>,
        turns: usize,
        show: impl Fn(),
    ) -> Self {
        let mut cases: Vec<_> = cases.into_iter().map(|case| (case, Vec::new())).collect();
        for _ in 0..turns {
            cases.iter_mut().for_each(|(case, samples)| samples.push((case.sample)()));
            show();
        }
        let medians = cases.into_iter().map(|(case, mut samples)| {
            samples.sort_by(f64::total_cmp);
            (case, samples[turns / 2])
        });
        Self(medians.collect())
    }

    /// Our time, or the fastest peer's name and time.
    pub fn fastest(&self, scheme: &str, operation: &str, ours: bool) -> (&str, f64) {
        let rows = self.0.iter().filter(|(case, _)| {
            case.scheme == scheme
                && case.operation == operation
                && (case.implementation == OURS) == ours
        });
        let (case, time) = rows.min_by(|a, b| a.1.total_cmp(&b.1)).expect("no such case");
        (&case.implementation, *time)
    }

    pub fn ours(&self, scheme: &str, operation: &str) -> f64 {
        self.fastest(scheme, operation, true).1
    }

    pub fn of(&self, scheme: &str, operation: &str, implementation: &str) -> f64 {
        let row = self.0.iter().find(|(case, _)| {
            [&case.scheme, &case.operation, &case.implementation]
                == [scheme, operation, implementation]
        });
        row.expect("no such case").1
    }

    /// Our `operation` against the sum of the fastest peer's time for each of `theirs`.
    pub fn compare(&self, scheme: &str, operation: &str, theirs: &[&str]) -> Comparison {
        let best: Vec<_> =
            theirs.iter().map(|operation| self.fastest(scheme, operation, false)).collect();
        Comparison {
            scheme: scheme.to_owned(),
            operation: operation.to_owned(),
            ours: self.ours(scheme, operation),
            peer: if let [(name, _)] = best[..] { name } else { "the best of each" }.to_owned(),
            theirs: best.iter().map(|(_, time)| time).sum(),
        }
    }

    pub fn print_rows(&self) {
        let mut rows: Vec<_> = self.0.iter().collect();
        rows.sort_by_key(|(case, _)| (case.scheme.len(), &case.scheme, &case.operation));
        let cells = rows.into_iter().map(|(case, time)| {
            let text = [
                &case.scheme,
                &case.operation,
                &case.implementation,
                &format!("{time:.0}"),
                &case.includes,
            ];
            text.map(String::clone).to_vec()
        });
        print_table("Scheme | Operation | Implementation | ns | Includes", cells);
    }
}
