//! Results to stdout, and notes to stderr. Neither panics when its stream is closed.

use std::fmt::{self, Display};
use std::io::{self, Write};

use anyhow::Result;

#[derive(Debug)]
pub struct StdoutError(pub io::Error);

impl Display for StdoutError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot write to stdout: {}", self.0)
    }
}

impl std::error::Error for StdoutError {}

pub fn bytes(bytes: &[u8]) -> Result<()> {
    let mut stdout = io::stdout().lock();
    Ok(stdout.write_all(bytes).and_then(|()| stdout.flush()).map_err(StdoutError)?)
}

pub fn line(text: impl Display) -> Result<()> {
    bytes(format!("{text}\n").as_bytes())
}

/// One line on stderr. It may quote a file or a peer, so control characters are escaped.
pub fn note(text: impl Display) {
    let mut line = String::new();
    for c in text.to_string().chars() {
        match c {
            '"' | '\'' | '\\' => line.push(c),
            _ => line.extend(c.escape_debug()),
        }
    }
    line.push('\n');
    // There is nowhere left to report a failure.
    let _ = io::stderr().write_all(line.as_bytes());
}

/// Prints aligned columns. The first `text_columns` are flush left, and the rest flush right.
pub fn table(header: &[&str], text_columns: usize, rows: &[Vec<String>]) -> Result<()> {
    let header: Vec<String> = header.iter().map(ToString::to_string).collect();
    let rows = || std::iter::once(&header).chain(rows);
    let width = |column: usize| rows().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..header.len()).map(width).collect();
    let lines = rows().map(|row| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            if column < text_columns {
                format!("{cell:<width$}")
            } else {
                format!("{cell:>width$}")
            }
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    });
    line(lines.collect::<Vec<_>>().join("\n"))
}
