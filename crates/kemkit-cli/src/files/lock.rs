//! Locking a file that commands replace with new versions of itself.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::draft::Access;
use super::hidden::remove_leftovers;
use super::paths::{folder_of, is_standard_stream};
use super::write::update;
use crate::output;

/// No other command changes the file until this is dropped.
pub struct Lock {
    /// The name with its links resolved, so that the file that was locked is the one replaced.
    pub(super) path: PathBuf,
    _held: File,
}

impl Lock {
    /// Waits until no other command has the file, and opens it. The caller closes that handle before
    /// it replaces the file, because on Windows only NTFS can replace one that is open.
    pub fn take(name: &Path) -> io::Result<(Self, File)> {
        // Over NFS, an exclusive lock takes a file that is open for writing.
        Self::take_opened_by(name, |path| File::options().read(true).write(true).open(path))
    }

    pub(super) fn take_opened_by(
        name: &Path,
        open: impl Fn(&Path) -> io::Result<File>,
    ) -> io::Result<(Self, File)> {
        let path = name.canonicalize()?;
        let mut note = Some(format!("waiting for another command on {}", name.display()));
        let (held, file) = wait(&path, open, || note.take().into_iter().for_each(output::note))?;
        // A killed command may have left a later version, whose secrets must not stay.
        remove_leftovers(folder_of(&path));
        Ok((Self { path, _held: held }, file))
    }

    /// Replaces the file in one step, durably, and keeps it locked.
    pub fn replace(&mut self, contents: &[u8], access: Access) -> io::Result<()> {
        let successor = update(&self.path, contents, access)?;
        if cfg!(unix) {
            self._held = successor;
        }
        Ok(())
    }
}

/// Returns the handle that holds the lock, and the file.
#[cfg(unix)]
fn wait(
    path: &Path,
    open: impl Fn(&Path) -> io::Result<File>,
    mut announce: impl FnMut(),
) -> io::Result<(File, File)> {
    loop {
        let locked = open(path)?;
        match locked.try_lock() {
            Err(TryLockError::WouldBlock) => {
                announce();
                locked.lock()?;
            }
            result => result?,
        }
        // The last holder may have replaced the file, and left us the lock of the old one.
        if super::hidden::has_name(&locked, path)? {
            return Ok((locked.try_clone()?, locked));
        }
    }
}

/// On Windows, a lock on the file itself would make its readers fail, and would keep it open. So the lock
/// is a file beside it that only one command can have open, and that the system deletes once it is closed.
#[cfg(windows)]
fn wait(
    path: &Path,
    open: impl Fn(&Path) -> io::Result<File>,
    mut announce: impl FnMut(),
) -> io::Result<(File, File)> {
    use std::os::windows::fs::OpenOptionsExt;
    use std::time::Duration;

    use windows_sys::Win32::Foundation::ERROR_SHARING_VIOLATION;
    use windows_sys::Win32::Storage::FileSystem::FILE_FLAG_DELETE_ON_CLOSE;

    /// Access is denied for a moment while the last holder's file is being deleted.
    const MAX_DENIALS: u32 = 50;

    let mut options = File::options();
    options.write(true).create(true).share_mode(0).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    let (beside, mut denials) = ([path.as_os_str(), ".kemkit-lock".as_ref()].join("".as_ref()), 0);
    loop {
        match options.open(&beside) {
            Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION as i32) => {
                announce()
            }
            Err(error)
                if error.kind() == io::ErrorKind::PermissionDenied && denials < MAX_DENIALS =>
            {
                denials += 1;
            }
            held => return Ok((held?, open(path)?)),
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Shows other commands that `input` is being read, if it is a file and that takes no wait.
pub fn lock_shared(input: &Path) -> Option<File> {
    let open = |path: &Path| path.is_file().then(|| File::open(path).ok())?;
    let file = match is_standard_stream(input) {
        true if cfg!(windows) => super::standard::input().ok(),
        true => open("/dev/stdin".as_ref()),
        false => open(input),
    };
    file.filter(|file| file.try_lock_shared().is_ok())
}

/// Whether a command holds a lock of either kind on the file.
pub fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
}
