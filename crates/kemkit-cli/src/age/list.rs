//! A file of recipients.

use std::io::Read;

use anyhow::{Context, Result, anyhow, bail, ensure};
use kemkit::any::EncapsulationKey;
use kemkit::keyfile::{self, ReadOptions};
use kemkit_wire::pem;

use super::strings;
use crate::files::{Line, Lines, trim};

/// This is more than the longest age string, and the longest PEM block of a key that can be used.
const MAX_ENTRY_LEN: usize = 64 << 10;
/// A file with more lines of prose than this before its first PEM block is not a list of recipients.
const MAX_TEXT_LINES: usize = 1000;
/// A PEM block counts as one line. This allows five for each recipient that a header has room for.
const MAX_LINES: usize = 1_000_000;

/// A private key in a list of recipients is almost certainly a mistake, so it is refused.
pub const PRIVATE: &str = "it is a private key; `kemkit pubkey` gives its public key";

/// Where the entries of a list go.
pub trait Entries {
    fn add(&mut self, key: &EncapsulationKey) -> Result<()>;
    /// Adds the key in the file `name`. It returns `None` if there is no such file.
    fn add_file(&mut self, name: &str) -> Option<Result<()>>;
}

/// The lines of prose that were skipped.
#[derive(Clone, Copy)]
pub struct Text {
    pub first: usize,
    pub count: usize,
}

/// Reads a list into `entries`, and returns where it skipped prose.
pub fn read(source: impl Read, entries: &mut dyn Entries) -> Result<Option<Text>> {
    let mut list =
        List { entries, block: None, lines: 0, has_entries: false, has_blocks: false, text: None };
    let mut lines = Lines::new(source, MAX_ENTRY_LEN);
    for number in 1.. {
        match lines.next().context("cannot read it")? {
            Line::End => break,
            Line::TooLong => bail!("line {number}: it is too long for a recipient"),
            Line::Whole(line) => list.take(number, trim(&String::from_utf8_lossy(line)))?,
        }
    }
    match (list.block, list.text) {
        (Some((start, _)), _) => Err(unfinished(start)),
        (_, Some(text)) if !list.has_blocks => Err(no_entry(text.first)),
        _ if !list.has_entries => bail!("the file lists no recipient"),
        (_, text) => Ok(text),
    }
}

/// Whether a line that is no recipient reads as prose, or as OpenSSL's description of a key, and
/// not as a mistyped entry.
fn is_prose(line: &str) -> bool {
    let mut words = line.split(|c: char| !c.is_ascii_alphanumeric() && !"+/".contains(c));
    let marks = [".pub", ".pem", ".der", ".crt", "age1", "-----"];
    line.contains([' ', '\t', ':'])
        && words.all(|word| word.len() < 60)
        && !marks.iter().any(|mark| line.contains(mark))
}

/// The length of `line` up to the end of its first END marker.
fn end_of_block(line: &str) -> Option<usize> {
    pem::boundaries(line.as_bytes()).find(|boundary| !boundary.begins).map(|end| end.span.end)
}

fn unfinished(start: usize) -> anyhow::Error {
    anyhow!("line {start}: the PEM block has no END line, or is too long for a recipient")
}

fn no_entry(number: usize) -> anyhow::Error {
    anyhow!(
        "line {number}: it is not an age recipient, a PEM block, the name of a key file beside the list, or a # comment"
    )
}

/// A file of recipients, part of the way through.
struct List<'a> {
    entries: &'a mut dyn Entries,
    /// The PEM block being read, and the number of its first line.
    block: Option<(usize, String)>,
    lines: usize,
    has_entries: bool,
    has_blocks: bool,
    text: Option<Text>,
}

impl List<'_> {
    fn take(&mut self, number: usize, mut line: &str) -> Result<()> {
        // A file that lacks its last newline runs into the next one.
        while let Some(len) = end_of_block(line).filter(|&len| len < line.len()) {
            self.take_one(number, &line[..len])?;
            line = trim(&line[len..]);
        }
        self.take_one(number, line)
    }

    fn take_one(&mut self, number: usize, line: &str) -> Result<()> {
        let first = pem::boundaries(line.as_bytes()).next();
        let begins = first.is_some_and(|boundary| boundary.begins && boundary.span.start == 0);
        self.lines += usize::from(self.block.is_none());
        ensure!(self.lines <= MAX_LINES, "the file has over {MAX_LINES} lines and PEM blocks");
        match self.block.take() {
            Some((start, block)) if begins || block.len() > MAX_ENTRY_LEN => Err(unfinished(start)),
            Some((start, block)) => self.extend_block(start, block, line),
            None if begins => self.extend_block(number, String::new(), line),
            None if line.is_empty() || line.starts_with('#') => Ok(()),
            None => {
                let result = match self.entries.add_file(line) {
                    Some(result) => result,
                    None if strings::is_key(line) => {
                        strings::recipient(line).and_then(|key| self.entries.add(&key))
                    }
                    None => return self.pass_over(number, line),
                };
                self.count(number, result)
            }
        }
    }

    fn count(&mut self, number: usize, result: Result<()>) -> Result<()> {
        self.has_entries = true;
        result.with_context(|| format!("line {number}"))
    }

    fn extend_block(&mut self, start: usize, mut block: String, line: &str) -> Result<()> {
        block.extend([line, "\n"]);
        if end_of_block(line).is_none() {
            self.block = Some((start, block));
            return Ok(());
        }
        self.has_blocks = true;
        let result = match keyfile::read(block.as_bytes(), &ReadOptions::default()) {
            Ok(file) if file.form().is_none() => self.entries.add(&file.encapsulation_key()),
            Ok(_) | Err(keyfile::Error::PasswordRequired) => Err(anyhow!(PRIVATE)),
            Err(error) => Err(error.into()),
        };
        self.count(start, result)
    }

    fn pass_over(&mut self, number: usize, line: &str) -> Result<()> {
        let text = self.text.get_or_insert(Text { first: number, count: 0 });
        text.count += 1;
        ensure!(is_prose(line), no_entry(number));
        ensure!(self.has_blocks || text.count <= MAX_TEXT_LINES, no_entry(text.first));
        Ok(())
    }
}
