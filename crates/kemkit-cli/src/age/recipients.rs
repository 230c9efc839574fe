//! Gathering the recipients that the command line names.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use kemkit::any::{Algorithm, EncapsulationKey};
use kemkit::keyfile;
use kemkit_age::Recipients;

use super::list::{self, Entries, PRIVATE};
use super::strings;
use crate::key_input::{self, Opened};
use crate::{files, output};

pub struct Gathering<'a> {
    pub all: Recipients,
    /// The algorithm of raw and hex keys.
    algorithm: Option<Algorithm>,
    output: &'a Path,
}

impl<'a> Gathering<'a> {
    pub fn new(algorithm: Option<Algorithm>, output: &'a Path) -> Self {
        Self { all: Recipients::new(), algorithm, output }
    }

    /// It never asks for a password, because the user would think it was for the encrypted file.
    fn open(&self, path: &Path) -> Result<Vec<Opened>> {
        key_input::open_all(path, self.algorithm, || bail!(PRIVATE))
    }

    /// Errors give its `number` and not the string, which is long, and may be a secret.
    pub fn add_argument(&mut self, argument: &Path, number: usize) -> Result<()> {
        let string = argument.to_str().map(str::trim).filter(|text| strings::is_key(text));
        if let Some(text) = string.filter(|_| !argument.exists()) {
            let added = strings::recipient(text).and_then(|key| Ok(self.all.add(&key)?));
            return added.with_context(|| format!("recipient {number}"));
        }
        let keys = self.open(argument).map_err(|error| match error.downcast_ref() {
            Some(keyfile::Error::SeveralKeys) => {
                anyhow!("{} holds several keys: pass it with -R", files::name(argument))
            }
            _ => error,
        })?;
        let added = keys.iter().try_for_each(|key| self.all.add(&key.encapsulation_key()));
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
        Ok(self.all.add(key)?)
    }

    fn open_named(&self, path: &Path) -> Result<Vec<Opened>> {
        files::ensure_distinct(path, self.output)?;
        self.open(path)
    }
}
