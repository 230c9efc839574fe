//! The public keys that a rule lists, in files of one or several, or in folders of such files.

use std::ffi::OsStr;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use kemkit::any::EncapsulationKey;
use kemkit::keyfile::{self, ReadOptions};
use kemkit_tls::KeySet;
use kemkit_wire::pem;

use crate::age::list::{self, Entries, MAX_ENTRY_LEN};
use crate::files;

const MAX_FILES: usize = 1_000_000;
/// What editors, `patch` and package managers leave beside a file. Reading such a copy would let in
/// a key that has been taken out of the file itself.
const BACKUP_ENDINGS: [&str; 13] = [
    "~",
    "#",
    ".bak",
    ".old",
    ".orig",
    ".rej",
    ".save",
    ".swp",
    ".tmp",
    ".dpkg-old",
    ".dpkg-dist",
    ".rpmsave",
    ".rpmnew",
];

#[derive(Default)]
pub struct KeyList {
    pub keys: KeySet,
    /// What was passed over, for the caller to log.
    pub warnings: Vec<String>,
    /// How many keys were read, with repetitions.
    count: usize,
}

/// Reads every key in `paths`. A list may be empty, so that removing its last key takes effect.
pub fn read(paths: &[PathBuf]) -> Result<KeyList> {
    let mut list = KeyList::default();
    for path in paths {
        let before = list.count;
        if path.is_dir() {
            list.add_folder(path)?
        } else {
            list.add_list(path)?
        }
        if list.count == before {
            // A pipe is empty when it is read again, which nobody means as a change of the rules.
            let name = files::name(path);
            ensure!(!files::is_stream(path), "{name} is empty, or can be read only once");
            list.warnings.push(format!("{name} lists no key"));
        }
    }
    Ok(list)
}

impl KeyList {
    fn add_folder(&mut self, folder: &Path) -> Result<()> {
        let name = files::name(folder);
        let paths = visible_entries(folder).with_context(|| format!("cannot read {name}"))?;
        ensure!(paths.len() <= MAX_FILES, "{name} has over {MAX_FILES} files");
        let mut passed_over = Vec::new();
        for path in &paths {
            // A link that leads nowhere is an error, since it may have been a key to deny.
            let is_file = || path.metadata().map(|metadata| metadata.is_file());
            if !is_backup(path)
                && is_file().with_context(|| format!("cannot read {}", path.display()))?
            {
                self.add_list(path)?;
            } else {
                passed_over.push(path);
            }
        }
        if let Some(first) = passed_over.first() {
            self.warnings.push(format!(
                "{name}: passed over {} backup(s), folder(s) or special file(s), first {}",
                passed_over.len(),
                first.display()
            ));
        }
        Ok(())
    }

    fn add_list(&mut self, path: &Path) -> Result<()> {
        let ((source, size), name) = (files::open(path)?, files::name(path));
        let start = files::read_from(&source, size, MAX_ENTRY_LEN)
            .with_context(|| format!("cannot read {name}"))?;
        // A key in DER is a file of its own, and has no lines.
        if pem::boundaries(&start).next().is_none()
            && let key @ (Ok(_) | Err(keyfile::Error::PasswordRequired)) =
                keyfile::read(&start, &ReadOptions::default())
        {
            return list::public_key(key).and_then(|key| self.add(&key)).context(name);
        }
        let warning = list::read(path, start.chain(&source), self).context(name)?.warning;
        self.warnings.extend(warning);
        Ok(())
    }
}

impl Entries for KeyList {
    const NOUN: &'static str = "key";

    fn add(&mut self, key: &EncapsulationKey) -> Result<()> {
        if key.algorithm().is_single_use() {
            bail!(kemkit::Error::SingleUse);
        }
        self.keys.insert(key);
        self.count += 1;
        Ok(())
    }
}

/// A folder's entries in order, without the hidden ones. Kubernetes keeps each version of a volume in
/// a hidden folder, and gives the files of the current one visible links through `..data`.
fn visible_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            paths.push(entry.path());
        }
        if paths.len() > MAX_FILES {
            break;
        }
    }
    paths.sort_unstable();
    Ok(paths)
}

fn is_backup(path: &Path) -> bool {
    let name = path.file_name().map_or(&[][..], OsStr::as_encoded_bytes);
    BACKUP_ENDINGS.iter().any(|ending| name.ends_with(ending.as_bytes()))
}
