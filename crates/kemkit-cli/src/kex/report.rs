//! The measurements of an exchange, and the table of them.

use std::time::Duration;

use anyhow::Result;
use kemkit::any::Algorithm;
use kemkit::kex::Auth;
use serde_json::{Value, json};

use crate::output;

pub const UNAUTHENTICATED: &str = "Auth mode none stops no man in the middle.";

/// One exchange.
pub struct Round {
    /// The time from before the client makes its ephemeral key until it has the session key.
    pub time: Duration,
    pub client_bytes: usize,
    pub server_bytes: usize,
}

/// The rounds of one KEM in one mode.
pub struct Row {
    kem: Algorithm,
    static_kem: Option<Algorithm>,
    auth: Auth,
    microseconds: Vec<f64>,
    bytes: (usize, usize),
}

impl Row {
    pub fn new(kem: Algorithm, static_kem: Option<Algorithm>, auth: Auth) -> Self {
        Self { kem, static_kem, auth, microseconds: Vec::new(), bytes: (0, 0) }
    }

    pub fn record(&mut self, round: Round) {
        self.microseconds.push(round.time.as_secs_f64() * 1e6);
        self.bytes = (round.client_bytes, round.server_bytes);
    }

    /// The median time. The times must have been sorted.
    fn median(&self) -> f64 {
        let count = self.microseconds.len();
        self.microseconds[count / 2].midpoint(self.microseconds[(count - 1) / 2])
    }

    fn mean(&self) -> f64 {
        self.microseconds.iter().sum::<f64>() / self.microseconds.len() as f64
    }
}

/// How many rounds the rows have, as a number or a range.
pub fn rounds(rows: &[Row]) -> String {
    let counts = || rows.iter().map(|row| row.microseconds.len());
    let (least, most) = (counts().min().unwrap_or(0), counts().max().unwrap_or(0));
    if least == most { most.to_string() } else { format!("{least} to {most}") }
}

pub fn print(mut rows: Vec<Row>, title: &str, as_json: bool) -> Result<()> {
    rows.iter_mut().for_each(|row| row.microseconds.sort_by(f64::total_cmp));
    let is_unauthenticated = rows.iter().any(|row| row.auth == Auth::None);
    if as_json {
        if is_unauthenticated {
            output::note(UNAUTHENTICATED);
        }
        return output::line(rows.iter().map(to_json).collect::<Value>());
    }

    let cells = |row: &Row| {
        let first = rows
            .iter()
            .find(|first| first.auth == row.auth)
            .filter(|first| !std::ptr::eq(*first, row));
        let saving =
            first.map(|first| format!("{:.1}%", 100.0 * (1.0 - row.median() / first.median())));
        vec![
            row.auth.to_string(),
            row.kem.to_string(),
            row.static_kem.map_or("-", Algorithm::name).to_owned(),
            format!("{:.1}", row.median()),
            format!("{:.1}", row.mean()),
            row.bytes.0.to_string(),
            row.bytes.1.to_string(),
            saving.unwrap_or_default(),
        ]
    };
    let header =
        ["auth", "KEM", "long-term KEM", "median µs", "mean µs", "client B", "server B", "saving"];
    output::line(format_args!("{title}\n"))?;
    output::table(&header, 3, &rows.iter().map(cells).collect::<Vec<_>>())?;
    output::line(
        "\nA round trip ends when the client has the key. Bytes are all that each side sends.\n\
         The saving is in median time, against the first KEM in the same mode.",
    )?;
    if is_unauthenticated { output::line(UNAUTHENTICATED) } else { Ok(()) }
}

fn to_json(row: &Row) -> Value {
    let to_nanoseconds = |microseconds: f64| (microseconds * 1e3).round() / 1e3;
    json!({
        "kem": row.kem.name(),
        "static_kem": row.static_kem.map(Algorithm::name),
        "auth": row.auth.to_string(),
        "rounds": row.microseconds.len(),
        "median_us": to_nanoseconds(row.median()),
        "mean_us": to_nanoseconds(row.mean()),
        "client_bytes": row.bytes.0,
        "server_bytes": row.bytes.1,
    })
}
