//! A member's state on disk, and reading the group's files.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use kemkit_group::{Candidate, Group, Kind, Package};
use same_file::Handle;
use zeroize::Zeroizing;

use crate::{files, output, usage};

/// Above the largest welcome of the largest group.
const MAX_FILE_LEN: u64 = u32::MAX as u64;
const MAX_PACKAGE_LEN: u64 = 1 << 16;

/// Reads no further than the first bytes of a file that is not one of the group's.
fn read_from(source: &mut dyn Read, expected_len: u64) -> io::Result<Zeroizing<Vec<u8>>> {
    let mut bytes = Zeroizing::new(Vec::new());
    source.take(8).read_to_end(&mut bytes)?;
    let limit = match Kind::of(&bytes) {
        None => return Ok(bytes),
        Some(Kind::Package) => MAX_PACKAGE_LEN,
        Some(_) => MAX_FILE_LEN,
    };
    if expected_len <= limit {
        // Growing would leave copies of a state behind.
        bytes.try_reserve_exact(expected_len as usize)?;
        source.take(limit).read_to_end(&mut bytes)?;
    }
    if expected_len.max(bytes.len() as u64) > limit {
        return Err(io::Error::other(format!("it has more than {limit} bytes")));
    }
    Ok(bytes)
}

fn read_file(mut file: &File) -> io::Result<Zeroizing<Vec<u8>>> {
    let len = file.metadata()?.len();
    read_from(&mut file, len)
}

pub fn read(path: &Path) -> Result<Zeroizing<Vec<u8>>> {
    let bytes = if files::is_standard_stream(path) {
        read_from(&mut io::stdin(), 0)
    } else {
        File::open(path).and_then(|file| read_file(&file))
    };
    bytes.with_context(|| format!("cannot read {}", files::name(path)))
}

pub fn read_package(path: &Path) -> Result<Package> {
    Package::from_bytes(&read(path)?).with_context(|| format!("cannot use {}", files::name(path)))
}

pub fn read_group(path: &Path) -> Result<Group> {
    ensure_file(path)?;
    load_group(path, &read(path)?)
}

fn load_group(path: &Path, bytes: &[u8]) -> Result<Group> {
    if Candidate::load(bytes).is_ok() {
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

/// Not even `--force` lets one of a command's files replace another.
pub fn ensure_apart(paths: &[&Path]) -> Result<()> {
    let resolve = |path: &Path| {
        let planned = || Some(files::folder_of(path).canonicalize().ok()?.join(path.file_name()?));
        path.canonicalize().ok().or_else(planned).unwrap_or(path.to_owned())
    };
    for (index, path) in paths.iter().enumerate() {
        if paths[..index].iter().any(|other| resolve(other) == resolve(path)) {
            return Err(usage(format!("{} is given for two different files", path.display())));
        }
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
            let locked = File::open(&path)?;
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

    fn read(&self) -> Result<Zeroizing<Vec<u8>>> {
        read_file(&self.locked).with_context(|| format!("cannot read {}", self.name.display()))
    }

    pub fn group(&self) -> Result<Group> {
        load_group(self.name, &self.read()?)
    }

    pub fn candidate(&self) -> Result<Candidate> {
        let (bytes, name) = (self.read()?, self.name.display());
        if Kind::of(&bytes) == Some(Kind::Group) {
            bail!("{name} is already in a group: another group needs another `group init`");
        }
        Candidate::load(&bytes).with_context(|| format!("cannot load {name}"))
    }

    /// Replaces the state in one step, durably, and keeps it locked.
    pub fn replace(&mut self, bytes: &[u8]) -> Result<()> {
        let mut options = File::options();
        options.write(true).create_new(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let replaced = options.open(self.next()).and_then(|mut file| {
            file.lock()?;
            file.write_all(bytes)?;
            file.sync_all()?;
            fs::rename(self.next(), &self.path).map(|()| file)
        });
        self.locked = (replaced.inspect_err(|_| drop(fs::remove_file(self.next()))))
            .with_context(|| format!("cannot write {}", self.name.display()))?;
        // A commit must not outlast its pending state in a power cut.
        files::sync_folder_of(&self.path);
        Ok(())
    }
}
