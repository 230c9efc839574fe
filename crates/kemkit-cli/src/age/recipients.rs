//! Gathering the recipients that the command line names.

use std::io;
use std::path::{Path, PathBuf};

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
        let folder = folder_of_list(path).with_context(|| format!("cannot read {name}"))?;
        let mut entries = Listed { gathering: self, folder: &folder };
        if let Some(Text { first, count }) =
            list::read(&source, &mut entries).context(name.clone())?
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

/// The folder in which the names in a list are looked up.
fn folder_of_list(path: &Path) -> io::Result<PathBuf> {
    // A list on stdin, or from the shell's `<(…)`, is in no folder.
    if files::is_standard_stream(path) || files::is_descriptor(path) {
        return Ok(PathBuf::new());
    }
    // The list's author meant the files beside it, and those beside a link to it may be a stranger's.
    let mut list = if path.is_symlink() { path.canonicalize()? } else { path.to_owned() };
    list.pop();
    Ok(list)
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

    /// A name is looked up only beside the list. A file of that name elsewhere may be a stranger's.
    fn add_file(&mut self, name: &str) -> Option<Result<()>> {
        let path = self.folder.join(name);
        if path.is_file() && !files::is_standard_stream(&path) {
            return Some(self.gathering.add_listed(&path));
        }
        // This must be an error even if the name reads as prose, or a recipient would be left out.
        Path::new(name).is_file().then(|| {
            bail!(
                "{} does not exist; names are looked up beside the list, and not in the current folder",
                path.display()
            )
        })
    }
}
