//! Replacing a file, of any length, with a new version that is made from it.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::draft::{Access, Draft};
use super::hidden::has_name;
use super::lock::Lock;
use super::permissions;
use super::writeback::Writeback;

/// A file that is locked against other commands until this is dropped.
pub struct Rewrite<'a> {
    /// What messages call the file.
    name: &'a Path,
    file: File,
    lock: Lock,
    when_opened: Metadata,
}

impl<'a> Rewrite<'a> {
    /// It also returns a handle to read the file with, which `replace` must find closed once its
    /// `write` has run. Symbolic links to the file stay.
    pub fn open(name: &'a Path) -> Result<(Self, File)> {
        ensure!(name.metadata()?.is_file(), "it is a directory or a device");
        // A read-only file can be replaced too, and its successor is read-only.
        let (lock, file) = Lock::take_opened_by(name, |path| {
            match File::options().read(true).write(true).open(path) {
                Err(error) if error.kind() == ErrorKind::PermissionDenied => File::open(path),
                opened => opened,
            }
        })?;
        let when_opened = file.metadata()?;
        #[cfg(unix)]
        let links = std::os::unix::fs::MetadataExt::nlink(&when_opened);
        #[cfg(windows)]
        let links = winapi_util::file::information(&file)?.number_of_links();
        ensure!(
            links <= 1,
            "it has other hard links, which would keep the old version; delete them, or put a \
             copy of the file in its place"
        );
        Ok((Self { name, file: file.try_clone()?, lock, when_opened }, file))
    }

    pub fn size(&self) -> u64 {
        self.when_opened.len()
    }

    /// Puts what `write` makes in the file's place, in one step and durably, with the same owner and
    /// permissions. After any failure the file is as it was.
    pub fn replace(self, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let cannot_write = || format!("cannot write {}", self.name.display());
        let mut draft = self.draft().with_context(cannot_write)?;
        let written = write(&mut Writeback::new(&draft.file))
            .and_then(|()| draft.file.sync_all().with_context(cannot_write));
        // The lock keeps out kemkit's other commands, but no other program. A change also explains a
        // failure to read the file.
        ensure!(
            self.is_unchanged().with_context(cannot_write)?,
            "{} was changed by another program meanwhile, and is as that left it; try again",
            self.name.display()
        );
        written?;
        drop(self.file);
        draft.put_in_place().with_context(cannot_write)?;
        draft.sync_folder();
        Ok(())
    }

    fn draft(&self) -> io::Result<Draft> {
        let draft = Draft::new(&self.lock.path, Access::AsBefore, true)?;
        draft.keep_owner()?;
        permissions::copy(&self.file, &draft.file)?;
        Ok(draft)
    }

    fn is_unchanged(&self) -> io::Result<bool> {
        let state = |metadata: &Metadata| {
            // Unlike the time of the last write, this one cannot be set back.
            #[cfg(unix)]
            let changed = {
                use std::os::unix::fs::MetadataExt;
                (metadata.ctime(), metadata.ctime_nsec())
            };
            #[cfg(windows)]
            let changed = metadata.modified().ok();
            (metadata.len(), changed)
        };
        let is_same = state(&self.file.metadata()?) == state(&self.when_opened);
        Ok(is_same && has_name(&self.file, &self.lock.path)?)
    }
}
