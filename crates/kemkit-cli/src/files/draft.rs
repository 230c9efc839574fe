//! A file that takes its name only when it is complete.
//!
//! On Linux it has no name until then, so even a killed process leaves nothing behind. Elsewhere,
//! and on file systems without that feature, it has a hidden one.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile, TempPath};

use super::{folder_of, sync_folder_of};

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Owner,
    Anyone,
}

pub struct Draft {
    pub file: File,
    hidden_name: Option<TempPath>,
    path: PathBuf,
    may_replace: bool,
}

fn hidden_beside<T>(
    path: &Path,
    create: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    Builder::new().prefix(".kemkit-").make_in(folder_of(path), create)
}

impl Draft {
    pub fn new(path: &Path, access: Access, may_replace: bool) -> io::Result<Self> {
        // Replace what a link points to, not the link.
        let target = path.is_symlink().then(|| fs::canonicalize(path).ok()).flatten();
        let path = target.unwrap_or(path.to_owned());
        let mut options = File::options();
        options.write(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(
            &mut options,
            if access == Access::Owner { 0o600 } else { 0o666 },
        );
        #[cfg(not(unix))]
        let _ = access; // The file inherits its folder's access list.

        if let Some(file) = nameless::create(options.clone(), folder_of(&path)) {
            return Ok(Self { file, hidden_name: None, path, may_replace });
        }
        let named = hidden_beside(&path, |name| options.create_new(true).open(name))?;
        let (file, name) = named.into_parts();
        Ok(Self { file, hidden_name: Some(name), path, may_replace })
    }

    /// For a draft that takes long to write. From now on, Ctrl-C ends the process with status 130.
    pub fn remove_on_interrupt(&self) {
        let Some(name) = self.hidden_name.as_deref().map(Path::to_owned) else { return };
        let _ = std::thread::Builder::new().spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build();
            if runtime.is_ok_and(|runtime| runtime.block_on(tokio::signal::ctrl_c()).is_ok()) {
                let _ = fs::remove_file(name);
                std::process::exit(130);
            }
        });
    }

    /// The caller has synced the contents.
    pub fn put_in_place(self) -> io::Result<()> {
        let link = |name: &Path| nameless::link(&self.file, name);
        match (self.hidden_name, self.may_replace) {
            (Some(name), true) => name.persist(&self.path)?,
            (Some(name), false) => name.persist_noclobber(&self.path)?,
            // Only a rename replaces a file in one step.
            (None, true) => hidden_beside(&self.path, link)?.persist(&self.path)?,
            (None, false) => link(&self.path)?,
        }
        sync_folder_of(&self.path);
        Ok(())
    }
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::fs::{File, OpenOptions};
    use std::io;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::OpenOptionsExt;
    use std::path::{Path, PathBuf};

    use rustix::fs::{AtFlags, CWD, OFlags, linkat};

    fn handle(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }

    pub fn create(mut options: OpenOptions, folder: &Path) -> Option<File> {
        let file = options.custom_flags(OFlags::TMPFILE.bits() as i32).open(folder).ok()?;
        handle(&file).exists().then_some(file)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(linkat(CWD, handle(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use std::fs::{File, OpenOptions};
    use std::io;
    use std::path::Path;

    pub fn create(_: OpenOptions, _: &Path) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
