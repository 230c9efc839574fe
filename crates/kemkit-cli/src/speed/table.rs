//! The times, as a table or as JSON.

use anyhow::Result;
use serde_json::{Value, json};

use super::schedule::Medians;
use super::subject::Columns;
use crate::output;

/// Median nanoseconds, for the algorithms that have all of some operations.
pub struct Table {
    columns: &'static Columns,
    pub rows: Vec<(&'static str, Vec<u64>)>,
}

impl Table {
    pub fn of(rows: &[Medians], columns: &'static Columns) -> Self {
        let rows = rows.iter().filter_map(|(algorithm, medians)| {
            let cells = columns.iter().map(|(column, _)| {
                let (_, median) = medians.iter().find(|(operation, _)| operation == column)?;
                Some(median.as_nanos() as u64)
            });
            Some((algorithm.name(), cells.collect::<Option<_>>()?))
        });
        Self { columns, rows: rows.collect() }
    }

    pub fn json(&self) -> Value {
        let results = self.rows.iter().flat_map(|(name, medians)| {
            let cells = self.columns.iter().zip(medians);
            cells.map(move |((_, op), ns)| json!({"alg": name, "op": op, "ns": ns}))
        });
        results.collect()
    }

    pub fn print(&self, title: &str) -> Result<()> {
        let rows = self.rows.iter().map(|(name, medians)| {
            let cells = medians.iter().map(|&ns| format!("{:.2}", ns as f64 / 1000.0));
            [name.to_string()].into_iter().chain(cells).collect()
        });
        let header = ["algorithm"].into_iter().chain(self.columns.iter().map(|&(_, name)| name));
        output::line(format_args!("{title}\n"))?;
        output::table(&Vec::from_iter(header), 1, &Vec::from_iter(rows))
    }
}
