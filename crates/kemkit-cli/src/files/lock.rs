//! Locking a file that commands replace with new versions of itself.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::hidden::{has_name, remove_leftovers};
use super::paths::folder_of;
use crate::output;

/// Waits until no other command has the file. Returns its name with the links resolved, so that the
/// file that was locked is the one replaced, and the handle that holds the lock.
pub fn lock(name: &Path) -> io::Result<(PathBuf, File)> {
    let path = name.canonicalize()?;
    let mut note = Some(format!("waiting for another command on {}", name.display()));
    loop {
        // Over NFS, an exclusive lock takes a file that is open for writing.
        let locked = File::options().read(true).write(true).open(&path)?;
        match locked.try_lock() {
            Err(TryLockError::WouldBlock) => {
                note.take().into_iter().for_each(output::note);
                locked.lock()?;
            }
            result => result?,
        }
        // The last holder may have replaced the file, and left us the lock of the old one.
        if has_name(&locked, &path)? {
            // A killed command may have left a later version, whose secrets must not stay.
            remove_leftovers(folder_of(&path));
            return Ok((path, locked));
        }
    }
}
