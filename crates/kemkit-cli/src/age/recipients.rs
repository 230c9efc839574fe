//! Gathering the recipients that the command line names.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use kemkit::any::{Algorithm, EncapsulationKey};
use kemkit::keyfile;
use kemkit_age::Recipients;

use super::list::{self, Entries, PRIVATE, Text};
use super::strings;
use crate::key_input::{self, Opened};
use crate::{files, output};

pub struct Gathering<'a> {
    pub all: Recipients,
    /// That of raw keys.
    algorithm: Option<Algorithm>,
    output: &'a Path,
}

impl<'a> Gathering<'a> {
    pub fn new(algorithm: Option<Algorithm>, output: &'a Path) -> Self {
        Self { all: Recipients::new(), algorithm, output }
    }

    /// It asks for no password, which would be taken for that of the encrypted file.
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
        let mut entries =
            Listed { gathering: self, folder: path.parent().unwrap_or(Path::new("")) };
        if let Some(Text { first, count }) =
            list::read(source, &mut entries).context(name.clone())?
        {
            output::note(format_args!(
                "warning: {name}: passed over {count} line(s) of text around PEM blocks, first line {first}"
            ));
        }
        Ok(())
    }

    fn add_listed(&mut self, path: &Path) -> Result<()> {
        files::ensure_distinct(path, self.output)?;
        let added = key_input::only_one(self.open(path)?).and_then(|key| {
            ensure!(key.form().is_none(), PRIVATE);
            Ok(self.all.add(&key.encapsulation_key())?)
        });
        added.with_context(|| files::name(path))
    }
}

/// The entries of a list in `folder`.
struct Listed<'a, 'b> {
    gathering: &'a mut Gathering<'b>,
    folder: &'a Path,
}

impl Entries for Listed<'_, '_> {
    fn add(&mut self, key: &EncapsulationKey) -> Result<()> {
        Ok(self.gathering.all.add(key)?)
    }

    /// A name is looked up beside the list, and then in the current folder.
    fn add_file(&mut self, name: &str) -> Option<Result<()>> {
        let places = [self.folder.join(name), Path::new(".").join(name)];
        let path = places.iter().find(|path| !files::is_standard_stream(path) && path.is_file())?;
        Some(self.gathering.add_listed(path))
    }
}
