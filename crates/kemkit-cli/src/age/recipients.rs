//! The recipients on the command line, and in files of them.

use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use kemkit::keyfile::{self, ReadOptions};
use kemkit_age::Recipients;

use crate::key_input::{KeyInput, Opened, is_age_identity, is_age_recipient};
use crate::{files, output};

/// Above the longest age string, and the longest PEM block of a key that can be used.
const MAX_ENTRY_LEN: usize = 64 << 10;
/// With this many lines of text and no PEM block in sight, the file is no list of recipients.
const MAX_TEXT_LINES: usize = 1000;

fn add_string(all: &mut Recipients, text: &str) -> Result<()> {
    ensure!(
        !is_age_identity(text),
        "it is a private key; `kemkit pubkey --age` gives its recipient"
    );
    ensure!(!text.starts_with("ssh-"), "it is an SSH key, which is not post-quantum");
    Ok(all.add(&kemkit_age::parse_recipient(text)?)?)
}

/// A list that names a private key file means something else by it, or has it by mistake.
fn add_public(all: &mut Recipients, key: &Opened) -> Result<()> {
    ensure!(key.form().is_none(), "it is a private key; `kemkit pubkey` gives its public key");
    Ok(all.add(&key.encapsulation_key())?)
}

/// Errors give its `number` and not the string, which is long, and may be a secret.
pub fn add_argument(
    all: &mut Recipients,
    input: &KeyInput,
    argument: &PathBuf,
    number: usize,
) -> Result<()> {
    match argument.to_str().map(str::trim).filter(|text| is_string(text) && !argument.exists()) {
        Some(text) => add_string(all, text).with_context(|| format!("recipient {number}")),
        None => {
            let keys = input.open_all(argument).map_err(|error| match error.downcast_ref() {
                Some(keyfile::Error::SeveralKeys) => {
                    anyhow!("{} holds several keys: pass it with -R", files::name(argument))
                }
                _ => error,
            })?;
            let added = keys.iter().try_for_each(|key| all.add(&key.encapsulation_key()));
            added.with_context(|| files::name(argument))
        }
    }
}

fn is_string(text: &str) -> bool {
    is_age_recipient(text) || is_age_identity(text) || text.starts_with("ssh-")
}

/// Whether a line that is no recipient reads as prose, or as OpenSSL's description of a key, and
/// not as a slip in an entry.
fn is_prose(line: &str) -> bool {
    let mut words = line.split(|c: char| !c.is_ascii_alphanumeric() && !"+/".contains(c));
    let marks = [".pub", ".pem", ".der", ".crt", "age1", "-----"];
    line.contains([' ', '\t', ':'])
        && words.all(|word| word.len() < 60)
        && !marks.iter().any(|mark| line.contains(mark))
}

/// A file of recipients, part of the way through.
struct List<'a> {
    all: &'a mut Recipients,
    input: &'a KeyInput,
    folder: &'a Path,
    /// The PEM block being read, and the number of its first line.
    block: Option<(usize, String)>,
    entries: usize,
    has_blocks: bool,
    /// The first of the lines that are no entries, and their number.
    text: Option<(usize, usize)>,
}

pub fn add_list(all: &mut Recipients, input: &KeyInput, path: &Path) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut list =
        List { all, input, folder, block: None, entries: 0, has_blocks: false, text: None };
    let (mut source, mut line) = (files::text(files::open(path)?.0), Vec::new());
    for number in 1.. {
        line.clear();
        let mut bounded = (&mut source).take(MAX_ENTRY_LEN as u64 + 1);
        if bounded.read_until(b'\n', &mut line)? == 0 {
            break;
        }
        ensure!(line.len() <= MAX_ENTRY_LEN, "line {number}: it is too long for a recipient");
        list.take(number, trim(&String::from_utf8_lossy(&line)))?;
    }
    match (list.block, list.text) {
        (Some((start, _)), _) => bail!(unfinished(start)),
        (_, Some((first, _))) if !list.has_blocks => bail!(no_entry(first)),
        (_, Some((first, count))) => output::note(format_args!(
            "warning: {}: passed over {count} line(s) of text around PEM blocks, first line {first}",
            files::name(path)
        )),
        _ => ensure!(list.entries > 0, "the file lists no recipient"),
    }
    Ok(())
}

/// Joined files may each begin with a byte order mark.
fn trim(line: &str) -> &str {
    line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

/// The length of `line` up to the end of its first END marker.
fn end_of_block(line: &str) -> Option<usize> {
    let (_, rest) = line.split_once("-----END ")?.1.split_once("-----")?;
    Some(line.len() - rest.len())
}

fn unfinished(start: usize) -> anyhow::Error {
    anyhow!("line {start}: the PEM block has no END line, or is too long for a recipient")
}

fn no_entry(number: usize) -> anyhow::Error {
    anyhow!(
        "line {number}: it is not an age recipient, a PEM block, the name of a key file, or a # comment"
    )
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
        let begins = line.starts_with("-----BEGIN ");
        match self.block.take() {
            Some((start, block)) if begins || block.len() > MAX_ENTRY_LEN => Err(unfinished(start)),
            Some((start, block)) => self.extend_block(start, block, line),
            None if begins => self.extend_block(number, String::new(), line),
            None if line.is_empty() || line.starts_with('#') => Ok(()),
            None => {
                let result = match self.key_file(line) {
                    Some(path) => self.input.open(&path).and_then(|key| {
                        add_public(self.all, &key).with_context(|| files::name(&path))
                    }),
                    None if is_string(line) => add_string(self.all, line),
                    None => return self.pass_over(number, line),
                };
                self.count(number, result)
            }
        }
    }

    fn count(&mut self, number: usize, result: Result<()>) -> Result<()> {
        self.entries += 1;
        result.with_context(|| format!("line {number}"))
    }

    /// A name is looked up beside the list, and then in the current folder.
    fn key_file(&self, name: &str) -> Option<PathBuf> {
        let places = [self.folder.join(name), Path::new(".").join(name)];
        places.into_iter().find(|path| path.is_file() && !files::is_standard_stream(path))
    }

    fn extend_block(&mut self, start: usize, mut block: String, line: &str) -> Result<()> {
        block.extend([line, "\n"]);
        if !line.contains("-----END ") {
            self.block = Some((start, block));
            return Ok(());
        }
        self.has_blocks = true;
        let file = keyfile::read(block.as_bytes(), &ReadOptions::default());
        let result =
            file.map_err(Into::into).and_then(|file| add_public(self.all, &Opened::File(file)));
        self.count(start, result)
    }

    fn pass_over(&mut self, number: usize, line: &str) -> Result<()> {
        let (first, count) = self.text.get_or_insert((number, 0));
        *count += 1;
        ensure!(is_prose(line), no_entry(number));
        ensure!(self.has_blocks || *count <= MAX_TEXT_LINES, no_entry(*first));
        Ok(())
    }
}
