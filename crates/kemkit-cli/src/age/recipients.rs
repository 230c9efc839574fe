//! Gathering the recipients that the command line names.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use kemkit::any::{Algorithm, EncapsulationKey};
use kemkit::keyfile;
use kemkit_age::Recipients;

use super::list::{self, Entries, Reader};
use super::strings;
use crate::progress::Progress;
use crate::{files, output};

pub struct Gathering<'a> {
    all: Recipients,
    /// The algorithms' warnings, each once.
    warnings: BTreeSet<&'static str>,
    /// Checking a CSIDH key takes a millisecond, so a long list takes a while.
    progress: Progress,
    reader: Reader<'a>,
}

impl<'a> Gathering<'a> {
    pub fn new(algorithm: Option<Algorithm>, output: &'a Path) -> Result<Self> {
        let progress = Progress::new(None, "{pos} recipients read")?;
        let reader = Reader { algorithm, output: Some(output) };
        Ok(Self { all: Recipients::new(), warnings: BTreeSet::new(), progress, reader })
    }

    /// Returns the recipients, and warns of their algorithms.
    pub fn finish(self) -> Recipients {
        drop(self.progress);
        for warning in self.warnings {
            output::note(format_args!("warning: {warning}"));
        }
        self.all
    }

    pub fn add_argument(&mut self, argument: &Path, number: usize) -> Result<()> {
        add_argument(self, self.reader, argument, number)
    }

    pub fn add_list(&mut self, path: &Path) -> Result<()> {
        add_list(self, self.reader, path)
    }
}

impl Entries for Gathering<'_> {
    const NOUN: &'static str = "recipient";

    fn add(&mut self, key: &EncapsulationKey, _: Option<&str>) -> Result<()> {
        self.all.add(key)?;
        self.warnings.extend(key.algorithm().warning());
        self.progress.advance(1);
        Ok(())
    }
}

/// Adds the keys of an age string or of a key file. Errors give the argument's `number` and not the
/// string, which is long, and may be a secret.
pub fn add_argument<E: Entries>(
    entries: &mut E,
    reader: Reader,
    argument: &Path,
    number: usize,
) -> Result<()> {
    if let Some(text) = argument.to_str().map(str::trim).filter(|text| strings::is_key(text)) {
        let is_string = !argument.exists() || list::is_recipient(text);
        let added = list::add_stored_team(entries, text)
            .or_else(|| is_string.then(|| entries.add_string(text, None)));
        if let Some(added) = added {
            return added.with_context(|| format!("{} {number}", E::NOUN));
        }
    }
    let keys = reader.open(argument).map_err(|error| match error.downcast_ref() {
        Some(keyfile::Error::SeveralKeys) => {
            anyhow!("{} holds several keys: pass it with -R", files::name(argument))
        }
        _ => error,
    })?;
    let name = list::owner_of(argument);
    let added = keys.iter().try_for_each(|key| entries.add(&key.encapsulation_key(), name));
    added.with_context(|| files::name(argument))
}

/// Adds the keys of a list, which must have some.
pub fn add_list<E: Entries>(entries: &mut E, reader: Reader, path: &Path) -> Result<()> {
    let (source, name) = (files::open(path)?.0, files::name(path));
    let summary = reader.read(path, &source, entries).context(name.clone())?;
    ensure!(summary.has_entries, "{name}: the file lists no {}", E::NOUN);
    if let Some(warning) = summary.warning {
        output::note(format_args!("warning: {warning}"));
    }
    Ok(())
}
