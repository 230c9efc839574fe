//! `kemkit speed`: the median time of each operation.

mod schedule;
mod subject;
mod table;

use anyhow::Result;
use clap::Args;
use kemkit::any::Algorithm;
use serde_json::json;

use self::subject::{ISOGENY_RECIPIENTS, OPERATIONS, PER_RECIPIENT, RECIPIENTS, uses_isogenies};
use self::table::Table;
use crate::{algorithms, output, usage};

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
        let mut matched = Vec::new();
        for filter in &self.filters {
            let before = matched.len();
            matched.extend(Algorithm::all().filter(|&a| algorithms::name_contains(a, filter)));
            if matched.len() == before {
                let advice = algorithms::parse(filter).err().unwrap_or_default();
                return Err(usage(format!("no algorithm's name contains '{filter}': {advice}")));
            }
        }
        let chosen = Algorithm::all().filter(|a| matched.is_empty() || matched.contains(a));
        let rows = schedule::measure(&Vec::from_iter(chosen))?;
        let (all, many) = (Table::of(&rows, OPERATIONS), Table::of(&rows, PER_RECIPIENT));

        if self.json {
            return output::line(
                json!({"backend": backend, "results": all.json(), "per_recipient": many.json()}),
            );
        }
        all.print(&format!("Median microseconds, on the {backend} back end"))?;
        if !many.rows.is_empty() {
            let mut title = format!("\nFor each of {RECIPIENTS} recipients of one secret");
            if rows.iter().any(|&(algorithm, _)| uses_isogenies(algorithm)) {
                title += &format!(" ({ISOGENY_RECIPIENTS} with CSIDH)");
            }
            many.print(&title)?;
        }
        Ok(())
    }
}
