//! A member's state on disk: its password, locking it, and replacing it in one step.

use std::cell::{Cell, OnceCell};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use kemkit_group::{Candidate, Error, Group, Kind, StateKey};

use super::failure::{Cause, Named};
use super::input::{self, Bytes};
use crate::files::{self, Access, Lock, Staged};
use crate::usage::usage;
use crate::{output, password};

/// A candidate's state is read too where a member's is wanted, and the reverse. Both are then
/// refused by name, before anyone is asked for a password.
fn is_state(kind: Kind) -> bool {
    matches!(kind, Kind::Candidate | Kind::Group | Kind::EncryptedState)
}

/// The state that a command names. Every command reads it through this, and writes it through the
/// [`Locked`] that this returns, so that none can drop its password.
#[derive(Args)]
pub struct State {
    /// The member's state, from `group init`
    #[arg(id = "state", value_name = "STATE")]
    pub path: PathBuf,
    /// Read the state's password from the first line of FILE, instead of asking
    #[arg(long, value_name = "FILE")]
    password_file: Option<PathBuf>,
    /// The password's key, which is derived at most once.
    #[arg(skip)]
    key: OnceCell<StateKey>,
    #[arg(skip)]
    has_warned: Cell<bool>,
}

impl State {
    pub fn new(path: PathBuf, password_file: Option<PathBuf>) -> Self {
        Self { path, password_file, key: OnceCell::new(), has_warned: Cell::new(false) }
    }

    /// The files that this reads, which no output may replace.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> + Clone {
        [&self.path].into_iter().chain(&self.password_file)
    }

    /// Refuses a command line on which more than one input, the password included, is stdin.
    pub fn ensure_one_stdin<'a>(
        &'a self,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<()> {
        files::ensure_one_stdin(self.password_file.iter().chain(inputs))
    }

    /// Reads a state of this kind, or of either, without locking it. It is replaced in one step,
    /// so a command that changes nothing needs no lock.
    pub fn read(&self, kind: Option<Kind>) -> Result<Bytes> {
        ensure_file(&self.path)?;
        let bytes = input::read_if(&self.path, is_state)?;
        self.ensure_kind(&bytes, kind)?;
        self.decrypt(bytes)
    }

    pub fn read_group(&self) -> Result<Group> {
        self.load(Group::load, &self.read(Some(Kind::Group))?)
    }

    pub fn read_candidate(&self) -> Result<Candidate> {
        self.load(Candidate::load, &self.read(Some(Kind::Candidate))?)
    }

    /// Locks a state of this kind, or of either, and reads it.
    pub fn lock(&self, kind: Option<Kind>) -> Result<(Locked<'_>, Bytes)> {
        let (mut locked, bytes) = Locked::new(&self.path)?;
        self.ensure_kind(&bytes, kind)?;
        if is_encrypted(&bytes) && self.key.get().is_none() {
            // Other commands must not wait for a prompt, or for scrypt. They may change the state
            // meanwhile, so it is read again.
            drop(locked);
            self.key_of(&bytes)?;
            drop(bytes);
            return self.lock(kind);
        }
        locked.key = self.key.get().filter(|_| is_encrypted(&bytes));
        Ok((locked, self.decrypt(bytes)?))
    }

    pub fn lock_group(&self) -> Result<(Locked<'_>, Group)> {
        let (locked, bytes) = self.lock(Some(Kind::Group))?;
        Ok((locked, self.load(Group::load, &bytes)?))
    }

    pub fn lock_candidate(&self) -> Result<(Locked<'_>, Candidate)> {
        let (locked, bytes) = self.lock(Some(Kind::Candidate))?;
        Ok((locked, self.load(Candidate::load, &bytes)?))
    }

    pub fn load<T>(&self, load: fn(&[u8]) -> Result<T, Error>, bytes: &[u8]) -> Result<T> {
        load(bytes).with_context(|| self.cannot_load())
    }

    /// Returns the saved state in `bytes`, and asks for its password if it has one.
    pub fn decrypt(&self, bytes: Bytes) -> Result<Bytes> {
        if !is_encrypted(&bytes) {
            let is_needless =
                self.password_file.is_some() && Kind::of(&bytes).is_some_and(is_state);
            if is_needless && !self.has_warned.replace(true) {
                let name = self.path.display();
                output::note(format_args!(
                    "warning: {name} has no password; `group password` sets one"
                ));
            }
            return Ok(bytes);
        }
        self.key_of(&bytes)?.decrypt(&bytes).with_context(|| self.cannot_load())
    }

    fn key_of(&self, encrypted: &[u8]) -> Result<&StateKey> {
        if let Some(key) = self.key.get() {
            return Ok(key);
        }
        let password = password::existing(&self.path, self.password_file.as_deref())
            .named(Cause::PasswordRequired)?;
        let key = match StateKey::derive(&password, encrypted) {
            // `echo word > file` on Windows writes a space after the word.
            key @ Err(Error::WrongPassword) if password.trim_ascii() != *password => {
                key.context("the password begins or ends with white space, which is part of it")
            }
            key => key.map_err(Into::into),
        };
        let key = key.with_context(|| self.cannot_load())?;
        Ok(self.key.get_or_init(|| key))
    }

    fn ensure_kind(&self, bytes: &[u8], wanted: Option<Kind>) -> Result<()> {
        let name = self.path.display();
        match (wanted, input::kind_of(bytes)) {
            (Some(Kind::Group), Some(Kind::Candidate)) => Err(Cause::NoGroup.error(format_args!(
                "{name} is in no group yet: run `group create` or `group join`"
            ))),
            (Some(Kind::Candidate), Some(Kind::Group)) => {
                bail!("{name} is already in a group: another group needs another `group init`")
            }
            _ => Ok(()),
        }
    }

    fn cannot_load(&self) -> String {
        format!("cannot load {}", self.path.display())
    }
}

pub fn is_encrypted(state: &[u8]) -> bool {
    Kind::of(state) == Some(Kind::EncryptedState)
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
    let old = (force && path.exists()).then(|| Locked::new(path)).transpose()?;
    let (name, old_bytes) = (path.display(), old.as_ref().map_or(&[][..], |(_, bytes)| bytes));
    if input::kind_of(old_bytes) == Some(Kind::Group) {
        bail!("{name} has just entered a group; name another file");
    }
    state.commit_with(package)?;
    if is_encrypted(old_bytes) && !is_encrypted(bytes) {
        output::note(format_args!(
            "warning: the old {name} had a password, and the new one has none"
        ));
    }
    Ok(())
}

/// A state that no other command can change until this is dropped.
pub struct Locked<'a> {
    name: &'a Path,
    lock: Lock,
    /// The key that the state is saved under, if it has a password.
    pub key: Option<&'a StateKey>,
}

impl<'a> Locked<'a> {
    fn new(name: &'a Path) -> Result<(Self, Bytes)> {
        ensure_file(name)?;
        let (lock, file) = Lock::take(name)
            .with_context(|| format!("cannot open {}", name.display()))
            .named(Cause::CannotRead)?;
        let size = file.metadata().ok().map(|metadata| metadata.len());
        let bytes = input::read_from(name, &file, size, is_state)?;
        Ok((Self { name, lock, key: None }, bytes))
    }

    /// Replaces the state in one step, durably, and keeps it locked.
    pub fn replace(&mut self, saved: &[u8]) -> Result<()> {
        let encrypted = self.key.map(|key| key.encrypt(saved)).transpose()?;
        (self.lock.replace(encrypted.as_deref().unwrap_or(saved), Access::Owner))
            .with_context(|| format!("cannot write {}", self.name.display()))
            .named(Cause::CannotWrite)?;
        Ok(())
    }
}
