//! A member's state on disk: locking it, and replacing it in one step.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use kemkit_group::{Candidate, Group, Kind};
use same_file::Handle;
use zeroize::Zeroizing;

use super::input;
use crate::{files, output, usage};

/// Without the lock, for a command that changes nothing.
pub fn read_group(path: &Path) -> Result<Group> {
    ensure_file(path)?;
    load_group(path, &input::read(path, Kind::Group)?)
}

fn load_group(path: &Path, bytes: &[u8]) -> Result<Group> {
    if Kind::of(bytes) == Some(Kind::Candidate) {
        bail!("{} is in no group yet: run `group create` or `group join`", path.display());
    }
    Group::load(bytes).with_context(|| format!("cannot load {}", path.display()))
}

pub fn ensure_file(state: &Path) -> Result<()> {
    if files::is_standard_stream(state) || state.exists() && !state.is_file() {
        return Err(usage(format!(
            "the state must be a regular file, and {} is not",
            state.display()
        )));
    }
    Ok(())
}

/// A state that no other command can change until this is dropped.
pub struct StateFile<'a> {
    name: &'a Path,
    /// Without links, so that the file is replaced and not a link to it.
    path: PathBuf,
    locked: File,
}

impl<'a> StateFile<'a> {
    pub fn lock(name: &'a Path) -> Result<Self> {
        ensure_file(name)?;
        Self::wait_for(name).with_context(|| format!("cannot open {}", name.display()))
    }

    fn wait_for(name: &'a Path) -> io::Result<Self> {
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
            if Handle::from_file(locked.try_clone()?)? == Handle::from_path(&path)? {
                let state = Self { name, path, locked };
                return match fs::remove_file(state.next()) {
                    Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
                    _ => Ok(state),
                };
            }
        }
    }

    /// Where the next state is written. A kill can leave secrets there, so the name is a fixed one
    /// that the next command removes.
    fn next(&self) -> PathBuf {
        let mut path = self.path.clone().into_os_string();
        path.push(".kemkit-next");
        path.into()
    }

    /// Through the locked handle, because Windows lets no other read.
    fn read(&self, kind: Kind) -> Result<Zeroizing<Vec<u8>>> {
        let read = |size| input::read_from(&self.locked, Some(size), kind);
        (self.locked.metadata().and_then(|metadata| read(metadata.len())))
            .with_context(|| format!("cannot read {}", self.name.display()))
    }

    pub fn group(&self) -> Result<Group> {
        load_group(self.name, &self.read(Kind::Group)?)
    }

    pub fn candidate(&self) -> Result<Candidate> {
        let (bytes, name) = (self.read(Kind::Candidate)?, self.name.display());
        if Kind::of(&bytes) == Some(Kind::Group) {
            bail!("{name} is already in a group: another group needs another `group init`");
        }
        Candidate::load(&bytes).with_context(|| format!("cannot load {name}"))
    }

    /// Replaces the state in one step, durably, and keeps it locked.
    pub fn replace(&mut self, bytes: &[u8]) -> Result<()> {
        self.replace_after(bytes, || Ok(()))
    }

    /// `first` runs once the new state is on disk. If it fails, the old one stays.
    pub fn replace_after(
        &mut self,
        bytes: &[u8],
        first: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let failure = || format!("cannot write {}", self.name.display());
        let replaced = self.write_next(bytes).with_context(failure).and_then(|file| {
            first()?;
            fs::rename(self.next(), &self.path).map(|()| file).with_context(failure)
        });
        self.locked = replaced.inspect_err(|_| drop(fs::remove_file(self.next())))?;
        // A commit must not outlast its pending state in a power cut.
        files::sync_folder_of(&self.path);
        Ok(())
    }

    fn write_next(&self, bytes: &[u8]) -> io::Result<File> {
        let mut options = File::options();
        options.write(true).create_new(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.open(self.next())?;
        file.lock()?;
        file.write_all(bytes)?;
        file.sync_all().map(|()| file)
    }
}
