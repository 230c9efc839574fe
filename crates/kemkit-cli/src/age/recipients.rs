//! Gathering the recipients that the command line names.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use kemkit::any::{Algorithm, EncapsulationKey};
use kemkit::keyfile;
use kemkit_age::Recipients;

use super::list::{self, Entries, PRIVATE};
use super::strings;
use crate::key_input::{self, Opened};
use crate::progress::Progress;
use crate::{files, output};

pub struct Gathering<'a> {
    all: Recipients,
    /// The algorithms' warnings, each once.
    warnings: BTreeSet<&'static str>,
    /// Checking a CSIDH key takes a millisecond, so a long list takes a while.
    progress: Progress,
    /// The algorithm of raw and hex keys.
    algorithm: Option<Algorithm>,
    output: &'a Path,
}

impl<'a> Gathering<'a> {
    pub fn new(algorithm: Option<Algorithm>, output: &'a Path) -> Result<Self> {
        let progress = Progress::new(None, "{pos} recipients read")?;
        Ok(Self { all: Recipients::new(), warnings: BTreeSet::new(), progress, algorithm, output })
    }

    /// Returns the recipients, and warns of their algorithms.
    pub fn finish(self) -> Recipients {
        drop(self.progress);
        for warning in self.warnings {
            output::note(format_args!("warning: {warning}"));
        }
        self.all
    }

    /// It never asks for a password, because the user would think it was for the encrypted file.
    fn open(&self, path: &Path) -> Result<Vec<Opened>> {
        key_input::open_all(path, self.algorithm, || bail!(PRIVATE))
    }

    /// Errors give its `number` and not the string, which is long, and may be a secret.
    pub fn add_argument(&mut self, argument: &Path, number: usize) -> Result<()> {
        let string = argument.to_str().map(str::trim).filter(|text| strings::is_key(text));
        if let Some(text) = string.filter(|_| !argument.exists()) {
            let added = strings::recipient(text).and_then(|key| self.add(&key));
            return added.with_context(|| format!("recipient {number}"));
        }
        let keys = self.open(argument).map_err(|error| match error.downcast_ref() {
            Some(keyfile::Error::SeveralKeys) => {
                anyhow!("{} holds several keys: pass it with -R", files::name(argument))
            }
            _ => error,
        })?;
        let added = keys.iter().try_for_each(|key| self.add(&key.encapsulation_key()));
        added.with_context(|| files::name(argument))
    }

    pub fn add_list(&mut self, path: &Path) -> Result<()> {
        let (source, name) = (files::open(path)?.0, files::name(path));
        let summary = list::read(path, &source, self).context(name.clone())?;
        ensure!(summary.has_entries, "{name}: the file lists no recipient");
        if let Some(warning) = summary.warning {
            output::note(format_args!("warning: {warning}"));
        }
        Ok(())
    }
}

impl Entries for Gathering<'_> {
    const NOUN: &'static str = "recipient";

    fn add(&mut self, key: &EncapsulationKey) -> Result<()> {
        self.all.add(key)?;
        self.warnings.extend(key.algorithm().warning());
        self.progress.advance(1);
        Ok(())
    }

    fn open_named(&self, path: &Path) -> Result<Vec<Opened>> {
        files::ensure_distinct(path, self.output)?;
        self.open(path)
    }
}
