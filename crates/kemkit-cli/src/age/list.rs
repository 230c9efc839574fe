//! A file that lists public keys: recipients, or the keys of a tunnel's rule. It may name key files
//! beside it.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use kemkit::any::EncapsulationKey;

use super::list_syntax::{self, Sink, Text};
pub use super::list_syntax::{MAX_ENTRY_LEN, PRIVATE, public_key};
use crate::files;
use crate::key_input::{self, Opened};

/// Where the entries of a list go.
pub trait Entries {
    /// What messages call an entry.
    const NOUN: &'static str;
    const MAX_BLOCK_LEN: usize = MAX_ENTRY_LEN;

    fn add(&mut self, key: &EncapsulationKey) -> Result<()>;

    /// Opens a key file that the list names.
    fn open_named(&self, path: &Path) -> Result<Vec<Opened>> {
        key_input::open_all(path, None, || bail!(PRIVATE))
    }
}

pub struct Summary {
    pub has_entries: bool,
    /// It says where prose was skipped.
    pub warning: Option<String>,
}

/// Reads the list at `path` from `source` into `entries`.
pub fn read(path: &Path, source: impl Read, entries: &mut impl Entries) -> Result<Summary> {
    let folder = folder_of_list(path).context("cannot read it")?;
    let (has_entries, text) = list_syntax::parse(source, &mut InFolder { entries, folder })?;
    let warn = |Text { first, count }| {
        let name = files::name(path);
        format!("{name}: passed over {count} line(s) of text around PEM blocks, first line {first}")
    };
    Ok(Summary { has_entries, warning: text.map(warn) })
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
struct InFolder<'a, E> {
    entries: &'a mut E,
    folder: PathBuf,
}

impl<E: Entries> Sink for InFolder<'_, E> {
    const NOUN: &'static str = E::NOUN;
    const MAX_BLOCK_LEN: usize = E::MAX_BLOCK_LEN;

    fn add(&mut self, key: &EncapsulationKey) -> Result<()> {
        self.entries.add(key)
    }

    /// A name is looked up only beside the list. A file of that name elsewhere may be a stranger's.
    fn add_file(&mut self, name: &str) -> Option<Result<()>> {
        let path = self.folder.join(name);
        if path.is_file() && !files::is_standard_stream(&path) {
            return Some(self.entries.open_named(&path).and_then(|keys| {
                let added = key_input::only_one(keys).and_then(|key| {
                    ensure!(key.form().is_none(), PRIVATE);
                    self.entries.add(&key.encapsulation_key())
                });
                added.with_context(|| files::name(&path))
            }));
        }
        // This must be an error even if the name reads as prose, or a key would be left out.
        Path::new(name).is_file().then(|| {
            bail!(
                "{} does not exist; names are looked up beside the list, and not in the current folder",
                path.display()
            )
        })
    }
}
