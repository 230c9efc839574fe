//! Locking a file that commands replace with new versions of itself.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::hidden::{has_name, remove_leftovers};
use super::paths::{folder_of, is_standard_stream};
use crate::output;

/// Waits until no other command has the file. Returns its name with the links resolved, so that the
/// file that was locked is the one replaced, and the handle that holds the lock.
pub fn lock(name: &Path) -> io::Result<(PathBuf, File)> {
    // Over NFS, an exclusive lock takes a file that is open for writing.
    lock_opened_by(name, |path| File::options().read(true).write(true).open(path))
}

pub(super) fn lock_opened_by(
    name: &Path,
    open: impl Fn(&Path) -> io::Result<File>,
) -> io::Result<(PathBuf, File)> {
    let path = name.canonicalize()?;
    let mut note = Some(format!("waiting for another command on {}", name.display()));
    loop {
        let locked = open(&path)?;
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

/// Shows other commands that `input` is being read, if it is a file and that takes no wait.
pub fn lock_shared(input: &Path) -> Option<File> {
    let path = if is_standard_stream(input) { Path::new("/dev/stdin") } else { input };
    path.is_file().then(|| File::open(path).ok())?.filter(|file| file.try_lock_shared().is_ok())
}

/// Whether a command holds a lock of either kind on the file.
pub fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
}
