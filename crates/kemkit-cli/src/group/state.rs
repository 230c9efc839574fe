//! A member's state on disk: locking it, and replacing it in one step.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use kemkit_group::{Candidate, Group, Kind};
use zeroize::Zeroizing;

use super::input;
use crate::files::{self, Access, Staged};
use crate::usage;

/// Reads a state without locking it, for a command that changes nothing.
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

/// Writes a new member's state together with its package.
pub fn create(path: &Path, bytes: &[u8], package: Staged<'_>, force: bool) -> Result<()> {
    let state = Staged::new(path, bytes, Access::Owner, force)?;
    // Another command may have taken the old state into a group since it was checked.
    let old = (force && path.exists()).then(|| StateFile::lock(path)).transpose()?;
    if let Some(old) = &old
        && Kind::of(&old.read(Kind::Candidate)?) == Some(Kind::Group)
    {
        bail!("{} has just entered a group; name another file", path.display());
    }
    state.commit_with(package)
}

/// A state that no other command can change until this is dropped.
pub struct StateFile<'a> {
    name: &'a Path,
    /// The name with its links resolved, so that the file that was locked is the one replaced.
    path: PathBuf,
    locked: File,
}

impl<'a> StateFile<'a> {
    pub fn lock(name: &'a Path) -> Result<Self> {
        ensure_file(name)?;
        let (path, locked) =
            files::lock(name).with_context(|| format!("cannot open {}", name.display()))?;
        Ok(Self { name, path, locked })
    }

    /// It reads through the locked handle, because Windows lets no other handle read.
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
        self.locked = files::update(&self.path, bytes, Access::Owner)
            .with_context(|| format!("cannot write {}", self.name.display()))?;
        Ok(())
    }
}
