//! A file that lists public keys: recipients, or the keys of a tunnel's rule. It may name key
//! files beside it, and a list of recipients may name stored teams.

use std::cell::RefCell;
use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use kemkit::any::Algorithm;
use kemkit_age::internal::TeamId;

use super::list_syntax::{self, EXTENSIONS, Text, add_team, ensure_takes_teams};
pub use super::list_syntax::{Entries, MAX_ENTRY_LEN, PRIVATE, public_key};
use super::strings;
use super::team_store::Store;
use crate::files;
use crate::key_input::{self, Opened};

pub struct Summary {
    pub has_entries: bool,
    /// It says where prose was skipped.
    pub warning: Option<String>,
}

/// Reads the list at `path` from `source` into `entries`.
pub fn read(path: &Path, source: impl Read, entries: &mut impl Entries) -> Result<Summary> {
    Reader::default().read(path, source, entries)
}

/// How a command opens the key files that it or a list names.
#[derive(Clone, Copy, Default)]
pub struct Reader<'a> {
    /// The algorithm of raw and hex keys.
    pub algorithm: Option<Algorithm>,
    /// The file that the command writes, which must be none of them.
    pub output: Option<&'a Path>,
}

impl Reader<'_> {
    /// It never asks for a password, because the user would think it was for the encrypted file.
    pub fn open(self, path: &Path) -> Result<Vec<Opened>> {
        self.output.map_or(Ok(()), |output| files::ensure_distinct(path, output))?;
        let keys = key_input::open_all(path, self.algorithm, || bail!(PRIVATE))?;
        // Anyone who has such a public key could use it as the seed, and decrypt.
        ensure!(
            !keys.iter().any(Opened::could_be_classical_public_key),
            "{}: its 32 bytes could be a classical public key, such as WireGuard's, which is no \
             recipient; if they are your seed, give its public key, from `kemkit pubkey`",
            files::name(path)
        );
        Ok(keys)
    }

    pub fn read(
        self,
        path: &Path,
        source: impl Read,
        entries: &mut impl Entries,
    ) -> Result<Summary> {
        let folder = folder_of_list(path).context("cannot read it")?;
        // A short line can stand for many keys, so each is looked up only once.
        let looked_up = RefCell::new(HashSet::new());
        let (has_entries, text) = list_syntax::parse(source, entries, &|entries, line| {
            if looked_up.borrow().contains(line) {
                return Some(Ok(()));
            }
            let added =
                add_stored_team(entries, line).or_else(|| self.add_file(entries, &folder, line));
            added.inspect(|_| _ = looked_up.borrow_mut().insert(line.to_owned()))
        })?;
        let warn = |Text { first, count }| {
            let name = files::name(path);
            format!(
                "{name}: passed over {count} line(s) of text around PEM blocks, first line {first}"
            )
        };
        Ok(Summary { has_entries, warning: text.map(warn) })
    }

    /// A name is looked up only beside the list. A file of that name elsewhere may be a stranger's.
    fn add_file(self, entries: &mut impl Entries, folder: &Path, name: &str) -> Option<Result<()>> {
        let path = folder.join(name);
        if path.is_file() && !files::is_standard_stream(&path) && !is_recipient(name) {
            return Some(self.open(&path).and_then(|keys| {
                let added = key_input::only_one(keys).and_then(|key| {
                    ensure!(key.form().is_none(), PRIVATE);
                    entries.add(&key.encapsulation_key(), owner_of(&path))
                });
                added.with_context(|| files::name(&path))
            }));
        }
        // This must be an error even if the name reads as prose, or a key would be left out.
        (Path::new(name).is_file() && !is_recipient(name)).then(|| {
            bail!(
                "{} does not exist; names are looked up beside the list, and not in the current folder",
                path.display()
            )
        })
    }
}

/// Whether `text` is a valid recipient. The shortest could also be the names of files, and such a
/// file must not take a recipient's place.
pub fn is_recipient(text: &str) -> bool {
    strings::recipient(text).is_ok()
}

/// Adds the members of the team for which `text` stands, or returns `None` if it stands for none.
pub fn add_stored_team<E: Entries>(entries: &mut E, text: &str) -> Option<Result<()>> {
    let id = TeamId::decode(text)?;
    let store = ensure_takes_teams::<E>().and_then(|()| Store::locate());
    Some(store.and_then(|store| add_team(entries, &store.find(id)?.0)))
}

/// Whom a key file is named after.
pub fn owner_of(path: &Path) -> Option<&str> {
    let name = path.file_name().filter(|_| !files::is_stream(path))?.to_str()?;
    let without_extension = |name| EXTENSIONS.iter().find_map(|end| str::strip_suffix(name, end));
    std::iter::successors(Some(name), |&name| without_extension(name)).last()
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
