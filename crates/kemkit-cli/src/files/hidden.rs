//! The hidden names that drafts have before they take their final ones.
//!
//! The names are numbered from zero in each folder, so a later command finds what a killed one left
//! without listing the folder. A command keeps its draft locked, and the system releases the lock
//! when the command dies. So a draft that can be locked is a leftover. On Windows, where a lock would
//! shut out the finished file's readers, a command claims its draft by letting nobody open it for writing.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::signals;

/// The search for leftovers ends after this many unused names in a row.
const MAX_GAP: usize = 32;

fn names_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    (0u64..).map(move |number| folder.join(format!(".kemkit-draft-{number}")))
}

/// Whether `file` still has the name `path`.
pub fn has_name(file: &File, path: &Path) -> io::Result<bool> {
    // Nothing is opened here, because the name may now be that of a pipe, which would wait.
    #[cfg(unix)]
    let is_same = path.symlink_metadata().and_then(|named| {
        use std::os::unix::fs::MetadataExt;
        file.metadata().map(|open| (open.dev(), open.ino()) == (named.dev(), named.ino()))
    });
    #[cfg(windows)]
    let is_same = same_file::Handle::from_path(path)
        .and_then(|named| Ok(named == same_file::Handle::from_file(file.try_clone()?)?));
    match is_same {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        is_same => is_same,
    }
}

/// Removes the drafts that killed commands left in `folder`. They may hold secrets.
pub fn remove_leftovers(folder: &Path) {
    let mut gap = 0;
    for path in names_in(folder) {
        let found = path.symlink_metadata();
        gap = if found.is_ok() { 0 } else { gap + 1 };
        if gap == MAX_GAP {
            return;
        }
        if found.is_ok_and(|metadata| metadata.is_file()) {
            // It may belong to another user, which is no reason to fail.
            let _ = remove_if_unlocked(&path);
        }
    }
}

fn remove_if_unlocked(path: &Path) -> io::Result<()> {
    // Over NFS, an exclusive lock needs a file that is open for writing.
    let file = File::options().read(true).write(true).open(path)?;
    // Its command may have finished since it was opened, and another may have taken the name.
    if file.try_lock().is_ok() && has_name(&file, path)? {
        fs::remove_file(path)?;
    }
    Ok(())
}

/// A draft's hidden name. Dropping it removes the name.
pub struct HiddenName {
    path: PathBuf,
    /// It keeps the lock until the name is gone.
    file: File,
}

impl HiddenName {
    /// Takes the first unused name in `folder`, under which `create` must make or link a file.
    pub fn take(
        folder: &Path,
        mut create: impl FnMut(&Path) -> io::Result<File>,
    ) -> io::Result<Self> {
        for path in names_in(folder) {
            let file = match create(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
                created => created?,
            };
            // Until the file is locked, another command may take it for a leftover and remove it.
            // On a file system without locks, no command can do so.
            let is_taken = cfg!(unix) && matches!(file.try_lock(), Err(TryLockError::WouldBlock));
            if !is_taken && has_name(&file, &path)? {
                return Ok(Self { path, file });
            }
        }
        unreachable!("the names have no end")
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// For a name that outlasts one [`signals::hold`].
    pub fn remove_on_interrupt(&self) -> io::Result<()> {
        signals::remove_on_interrupt(&self.path)
    }

    pub fn ensure_present(&self) -> io::Result<()> {
        let is_present = has_name(&self.file, &self.path)?;
        is_present.then_some(()).ok_or_else(|| io::Error::other("its draft was removed"))
    }

    /// Gives the draft its final name. The caller holds signals.
    pub fn rename(self, to: &Path, may_replace: bool) -> io::Result<()> {
        match may_replace {
            true => fs::rename(&self.path, to),
            false => Ok(TempPath::try_from_path(&self.path)?.persist_noclobber(to)?),
        }
    }
}

impl Drop for HiddenName {
    fn drop(&mut self) {
        signals::hold(|| {
            // After a rename, the name may already belong to another command.
            if self.ensure_present().is_ok() {
                let _ = fs::remove_file(&self.path);
            }
            signals::keep_on_interrupt(&self.path);
        });
    }
}
