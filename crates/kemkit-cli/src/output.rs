//! Results to stdout, and notes to stderr. Neither panics when its stream is closed.

use std::fmt::{self, Display};
use std::io::{self, Write};

use anyhow::Result;
use serde_json::Value;

use crate::arguments::hide_keys;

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

/// Whether a terminal shows `c`, and does not act on it or hide it.
fn is_shown(c: char) -> bool {
    // Some scripts need the joiners. A combining mark is escaped only at the start of a string.
    matches!(c, ' '..='~' | '\u{200c}' | '\u{200d}')
        || format!("a{c}").escape_debug().nth(1) == Some(c)
}

fn push_escaped(text: &mut String, c: char) {
    if is_shown(c) { text.push(c) } else { text.extend(c.escape_debug()) }
}

/// Escapes the characters that a terminal would act on, in text from a file or a peer.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    text.chars().for_each(|c| push_escaped(&mut escaped, c));
    escaped
}

/// Prints a line of JSON, with the characters that a terminal would act on escaped.
pub fn json(value: Value) -> Result<()> {
    line(json_text(&value))
}

pub fn json_text(value: &Value) -> String {
    let mut text = String::new();
    for c in value.to_string().chars() {
        match c {
            _ if is_shown(c) => text.push(c),
            _ => {
                text.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")))
            }
        }
    }
    text
}

/// A message may quote a file, a peer or an argument, so control characters are escaped and private
/// keys are hidden.
pub fn shown(message: &str) -> String {
    escape(&hide_keys(message))
}

/// Writes one line to stderr, as it is [`shown`].
pub fn note(text: impl Display) {
    let line = shown(&text.to_string()) + "\n";
    // There is nowhere left to report a failure.
    let _ = io::stderr().write_all(line.as_bytes());
}

/// Writes untrusted bytes to a terminal. It escapes invalid UTF-8, and control characters other
/// than line endings and tabs.
pub struct Escaped<W: Write> {
    terminal: W,
    /// The start of a character, or a CR, whose rest may come with the next write.
    held: Vec<u8>,
}

impl<W: Write> Escaped<W> {
    pub fn new(terminal: W) -> Self {
        Self { terminal, held: Vec::new() }
    }

    fn show(&mut self, len: usize) -> io::Result<()> {
        let mut shown = String::new();
        for chunk in self.held[..len].utf8_chunks() {
            for c in chunk.valid().replace("\r\n", "\n").chars() {
                match c {
                    '\n' | '\t' => shown.push(c),
                    _ => push_escaped(&mut shown, c),
                }
            }
            shown.extend(chunk.invalid().escape_ascii().map(char::from));
        }
        self.held.drain(..len);
        self.terminal.write_all(shown.as_bytes())
    }
}

impl<W: Write> Write for Escaped<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.held.extend(bytes);
        let unfinished = match self.held.last() {
            Some(b'\r') => 1,
            _ => self.held.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len()),
        };
        self.show(self.held.len() - unfinished).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.show(self.held.len()).and_then(|()| self.terminal.flush())
    }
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

/// A SHA-256 fingerprint as every command shows it.
pub fn fingerprint(digest: [u8; 32]) -> String {
    format!("sha256:{}", base16ct::lower::encode_string(&digest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_in_any_script_stay_as_they_are() {
        let names = "कुमार O'Brien \"Zoe\u{308}\" می\u{200c}خواهم 李";
        assert_eq!(escape(names), names);
        assert_eq!(escape("a\u{202e}\n\u{7f}\u{85}"), "a\\u{202e}\\n\\u{7f}\\u{85}");
    }

    #[test]
    fn a_terminal_gets_text_but_no_controls_wherever_the_writes_are_cut() {
        let text = b"caf\xc3\xa9\t\"1\"\r\n\x1b[2J\xc2\x9b\xff\rx\xc3";
        for cut in 0..text.len() {
            let mut escaped = Escaped::new(Vec::new());
            [&text[..cut], &text[cut..]].iter().for_each(|part| escaped.write_all(part).unwrap());
            escaped.flush().unwrap();
            let expected = "café\t\"1\"\n\\u{1b}[2J\\u{9b}\\xff\\rx\\xc3";
            assert_eq!(String::from_utf8(escaped.terminal).unwrap(), expected);
        }
    }
}
