//! The lines and PEM blocks of a list of public keys, or a team's file in its place. This parser opens no file.

use std::io::{BufReader, Read};

use anyhow::{Context, Result, anyhow, bail, ensure};
use kemkit::any::EncapsulationKey;
use kemkit::keyfile::{self, KeyFile, ReadOptions};
use kemkit_age::internal::{Member, TEAM_MAGIC, Team, read_team};
use kemkit_tls::cert::Certificate;
use kemkit_wire::pem;

use super::strings;
use crate::files::{Line, Lines, trim};

/// This is more than the longest age string, and the longest PEM block of a recipient.
pub const MAX_ENTRY_LEN: usize = 64 << 10;
/// A file with more lines of prose than this before its first PEM block is not a list of keys.
const MAX_TEXT_LINES: usize = 1000;
/// A PEM block counts as one line. This allows five for each recipient that a header has room for.
const MAX_LINES: usize = 1_000_000;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// The usual endings of a key file's name.
pub const EXTENSIONS: [&str; 7] = [".pub", ".pem", ".der", ".crt", ".jwk", ".txt", ".key"];

/// A private key in a list is almost certainly a mistake, so it is refused.
pub const PRIVATE: &str = "it is a private key; `kemkit pubkey` gives its public key";

/// Where the entries of a list go.
pub trait Entries {
    /// What messages call an entry.
    const NOUN: &'static str;
    const MAX_BLOCK_LEN: usize = MAX_ENTRY_LEN;
    /// Whether a team may stand for its members. Whom a tunnel trusts must not depend on one.
    const TAKES_TEAMS: bool = true;

    /// The `name` is the key's in a team, its file's, or the comment above it.
    fn add(&mut self, key: &EncapsulationKey, name: Option<&str>) -> Result<()>;

    /// Adds a key that is given as an age string.
    fn add_string(&mut self, text: &str, name: Option<&str>) -> Result<()> {
        self.add(&strings::recipient(text)?, name)
    }
}

/// Adds the keys that a line names and that are kept elsewhere, or returns `None` if it names none.
pub type LookUp<'a, E> = &'a dyn Fn(&mut E, &str) -> Option<Result<()>>;

pub fn ensure_takes_teams<E: Entries>() -> Result<()> {
    ensure!(
        E::TAKES_TEAMS,
        "it is a team, which is only for encrypting files; list each member's key instead"
    );
    Ok(())
}

pub fn add_team(entries: &mut impl Entries, team: &Team) -> Result<()> {
    team.members().iter().try_for_each(|Member { name, key, .. }| {
        entries.add(key, Some(name.as_str())).with_context(|| name.to_string())
    })
}

/// Whether a file that begins with `start` is a team's.
pub fn is_team(start: &[u8]) -> bool {
    start.strip_prefix(BYTE_ORDER_MARK).unwrap_or(start).starts_with(TEAM_MAGIC.as_bytes())
}

/// The lines of prose that were skipped.
#[derive(Clone, Copy)]
pub struct Text {
    pub first: usize,
    pub count: usize,
}

/// Reads a list into `entries`, and returns whether it had any, and where it skipped prose.
pub fn parse<E: Entries>(
    mut source: impl Read,
    entries: &mut E,
    look_up: LookUp<E>,
) -> Result<(bool, Option<Text>)> {
    let (mut start, len) = (Vec::new(), BYTE_ORDER_MARK.len() + TEAM_MAGIC.len());
    (&mut source).take(len as u64).read_to_end(&mut start).context("cannot read it")?;
    let source = start.chain(source);
    if is_team(&start) {
        ensure_takes_teams::<E>()?;
        let team = read_team(BufReader::new(source))?;
        return add_team(entries, &team).map(|()| (!team.recipients().is_empty(), None));
    }
    let mut list = List {
        entries,
        look_up,
        comment: None,
        block: None,
        lines: 0,
        has_entries: false,
        has_blocks: false,
        is_in_chain: false,
        text: None,
    };
    let mut lines = Lines::new(source, MAX_ENTRY_LEN);
    for number in 1.. {
        match lines.next().context("cannot read it")? {
            Line::End => break,
            Line::TooLong => bail!("line {number}: it is too long for a {}", E::NOUN),
            Line::Whole(line) => list.take(number, trim(&String::from_utf8_lossy(line)))?,
        }
    }
    match (list.block, list.text) {
        (Some((start, _)), _) => Err(unfinished::<E>(start)),
        (_, Some(text)) if !list.has_blocks => Err(no_entry(text.first)),
        (_, text) => Ok((list.has_entries, text)),
    }
}

/// The key in a file that was read without a password, unless it is a private one.
pub fn public_key(file: Result<KeyFile, keyfile::Error>) -> Result<EncapsulationKey> {
    match file {
        Ok(file) if file.form().is_none() => Ok(file.encapsulation_key()),
        Ok(_) | Err(keyfile::Error::PasswordRequired) => bail!(PRIVATE),
        Err(error) => Err(error.into()),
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

/// Whether a comment is a key or a key file that has been commented out, and so nobody's name.
fn is_disabled_entry(comment: &str) -> bool {
    let is_entry =
        |word: &str| strings::is_key(word) || EXTENSIONS.iter().any(|end| word.ends_with(end));
    pem::boundaries(comment.as_bytes()).next().is_some() || comment.split_whitespace().any(is_entry)
}

/// The length of `line` up to the end of its first END marker.
fn end_of_block(line: &str) -> Option<usize> {
    pem::boundaries(line.as_bytes()).find(|boundary| !boundary.begins).map(|end| end.span.end)
}

fn unfinished<E: Entries>(start: usize) -> anyhow::Error {
    anyhow!("line {start}: the PEM block has no END line, or is too long for a {}", E::NOUN)
}

fn no_entry(number: usize) -> anyhow::Error {
    anyhow!(
        "line {number}: it is not an age recipient, a PEM block, the name of a key file beside the list, or a # comment"
    )
}

/// A list, part of the way through.
struct List<'a, E> {
    entries: &'a mut E,
    look_up: LookUp<'a, E>,
    /// The comment that names the keys below it, up to a blank line, prose or the next comment.
    comment: Option<String>,
    /// The PEM block being read, and the number of its first line.
    block: Option<(usize, String)>,
    lines: usize,
    has_entries: bool,
    has_blocks: bool,
    /// Whether the last PEM block was a certificate.
    is_in_chain: bool,
    text: Option<Text>,
}

impl<E: Entries> List<'_, E> {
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
        let begins =
            first.as_ref().is_some_and(|boundary| boundary.begins && boundary.span.start == 0);
        self.lines += usize::from(self.block.is_none());
        ensure!(self.lines <= MAX_LINES, "the file has over {MAX_LINES} lines and PEM blocks");
        match self.block.take() {
            Some((start, block)) if begins || block.len() > E::MAX_BLOCK_LEN => {
                Err(unfinished::<E>(start))
            }
            Some((start, block)) => self.extend_block(start, block, line),
            None if begins => self.extend_block(number, String::new(), line),
            None if line.is_empty() || line.starts_with('#') => {
                let text = line.strip_prefix('#').filter(|text| !is_disabled_entry(text));
                self.comment = text.map(str::to_owned);
                Ok(())
            }
            None if line.starts_with(TEAM_MAGIC) => bail!(
                "line {number}: a team must be a file of its own, in UTF-8, with nothing before this line"
            ),
            None => {
                let result = match (self.look_up)(self.entries, line) {
                    Some(result) => result,
                    None if strings::is_key(line) => {
                        self.entries.add_string(line, self.comment.as_deref())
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
        let key = public_key(keyfile::read(block.as_bytes(), &ReadOptions::default()));
        // A chain stands for the key of its leaf.
        let is_authority = |all: Vec<Certificate>| all.iter().all(Certificate::is_authority);
        if key.is_err()
            && self.is_in_chain
            && Certificate::read_all(block.as_bytes()).is_ok_and(is_authority)
        {
            return Ok(());
        }
        self.is_in_chain = pem::boundaries(block.as_bytes()).any(|it| it.label == "CERTIFICATE");
        let result = key.and_then(|key| self.entries.add(&key, self.comment.as_deref()));
        self.count(start, result)
    }

    fn pass_over(&mut self, number: usize, line: &str) -> Result<()> {
        self.comment = None;
        let text = self.text.get_or_insert(Text { first: number, count: 0 });
        text.count += 1;
        ensure!(is_prose(line), no_entry(number));
        ensure!(self.has_blocks || text.count <= MAX_TEXT_LINES, no_entry(text.first));
        Ok(())
    }
}
