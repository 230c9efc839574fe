//! The keys and the passphrase with which `decrypt` and `rekey` open a file.
//!
//! A key that cannot be used does not spoil the others, and a key's password is asked for only once
//! the keys before it have failed.

use std::collections::VecDeque;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use clap::Args;
use kemkit::any::DecapsulationKey;
use kemkit::keyfile;
use kemkit_age::internal::{ClassicalKey, ContentsKey, Sealed, ensure_usable, is_among};
use kemkit_age::{Error, Recipients};
use zeroize::Zeroizing;

use super::identity_file::{self, Identity};
use super::inspect::is_age_file;
use crate::key_input::{self, KeyInput};
use crate::password::Password;
use crate::{files, output, usage};

/// A message names no more unusable keys than this.
const MAX_NAMED: usize = 5;

#[derive(Args)]
pub struct Identities {
    /// A private key, or a file of age identities; leave it out for a file under a passphrase
    #[arg(short, long = "identity", value_name = "KEY")]
    identities: Vec<PathBuf>,
    #[command(flatten)]
    pub input: KeyInput,
}

impl Identities {
    /// The files that will be read.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> + Clone {
        self.identities.iter().chain(&self.input.password_file)
    }
}

/// The error that puts a key aside until its password is needed.
#[derive(Debug)]
struct NotYet;

impl fmt::Display for NotYet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the key is under a password")
    }
}

pub struct Keyring<'a> {
    given: &'a Identities,
    keys: Vec<DecapsulationKey>,
    classical: Vec<ClassicalKey>,
    /// The key files whose passwords have not been needed so far.
    locked: VecDeque<(&'a Path, Zeroizing<Vec<u8>>)>,
    /// Why each unusable file or line is so, until that has been said.
    unusable: Vec<String>,
    /// What the password file held, since it may be a pipe. Without one, the last passphrase typed.
    password: Option<Password>,
}

impl<'a> Keyring<'a> {
    /// It fails only if keys are named and none of them is of any use.
    pub fn load(given: &'a Identities) -> Result<Self> {
        let mut ring = Self {
            given,
            keys: Vec::new(),
            classical: Vec::new(),
            locked: VecDeque::new(),
            unusable: Vec::new(),
            password: None,
        };
        for path in &given.identities {
            match files::read(path, keyfile::MAX_LEN) {
                Ok(bytes) => match open(&bytes, &given.input, &mut || bail!(NotYet)) {
                    Err(error) if error.is::<NotYet>() => ring.locked.push_back((path, bytes)),
                    opened => ring.add(path, opened),
                },
                Err(error) => ring.unusable.push(format!("{error:#}")),
            }
        }
        ensure!(given.identities.is_empty() || ring.has_keys(), "{}", ring.causes());
        Ok(ring)
    }

    /// Finds the key of `file`, which was read from `path`.
    pub fn unlock(&mut self, file: &Sealed, path: &Path) -> Result<ContentsKey> {
        let key = match file.has_passphrase()? {
            true => self.try_passphrase(file, path)?,
            false => self.try_keys(file)?,
        };
        if !self.unusable.is_empty() {
            output::note(format_args!("warning: not every key could be used: {}", self.causes()));
            self.unusable.clear();
        }
        Ok(key)
    }

    /// Whether there are keys that could be recipients, and none is.
    pub fn is_left_out_of(&self, recipients: &Recipients) -> bool {
        let is_recipient = |key: &DecapsulationKey| is_among(&key.encapsulation_key(), recipients);
        !self.keys.is_empty() && self.locked.is_empty() && !self.keys.iter().any(is_recipient)
    }

    fn has_keys(&self) -> bool {
        !(self.keys.is_empty() && self.classical.is_empty() && self.locked.is_empty())
    }

    fn causes(&self) -> String {
        let named = self.unusable[..self.unusable.len().min(MAX_NAMED)].join("; and ");
        match self.unusable.len().saturating_sub(MAX_NAMED) {
            0 => named,
            more => format!("{named}; and {more} more"),
        }
    }

    fn add(&mut self, path: &Path, opened: Result<Vec<Result<Identity>>>) {
        for identity in opened.unwrap_or_else(|error| vec![Err(error)]) {
            match identity {
                Ok(Identity::PostQuantum(key)) => self.keys.push(key),
                Ok(Identity::Classical(key)) => self.classical.push(key),
                Err(error) => self.unusable.push(format!("{}: {error:#}", files::name(path))),
            }
        }
    }

    fn try_keys(&mut self, file: &Sealed) -> Result<ContentsKey> {
        if self.given.identities.is_empty() {
            return Err(usage("the file is encrypted to keys: name yours with -i"));
        }
        loop {
            match file.unlock(&self.keys, &self.classical) {
                Err(Error::NotAddressed) => {}
                result => return Ok(result?),
            }
            let Some((path, bytes)) = self.locked.pop_front() else { break };
            let opened = open(&bytes, &self.given.input, &mut || self.password_of(path));
            self.add(path, opened);
        }
        Err(match (self.has_keys(), self.unusable.is_empty()) {
            (_, true) => Error::NotAddressed.into(),
            (true, _) => {
                anyhow!("{}; not every key could be used: {}", Error::NotAddressed, self.causes())
            }
            (false, _) => anyhow!("no key can be used: {}", self.causes()),
        })
    }

    fn try_passphrase(&mut self, file: &Sealed, path: &Path) -> Result<ContentsKey> {
        if self.given.input.password_file.is_some() {
            return with_passphrase(file, &self.password_of(path)?);
        }
        // As in age, a script that names its key never stops at a prompt because of the file it is sent.
        ensure!(self.given.identities.is_empty(), "{}; leave out -i", Error::Passphrase);
        if let Some(key) = self.password.as_ref().and_then(|last| with_passphrase(file, last).ok())
        {
            return Ok(key);
        }
        with_passphrase(file, self.password.insert(self.given.input.password(path)?))
    }

    fn password_of(&mut self, path: &Path) -> Result<Password> {
        match (&self.given.input.password_file, &self.password) {
            (None, _) => self.given.input.password(path),
            (Some(_), Some(password)) => Ok(password.clone()),
            (Some(_), None) => Ok(self.password.insert(self.given.input.password(path)?).clone()),
        }
    }
}

fn with_passphrase(file: &Sealed, passphrase: &[u8]) -> Result<ContentsKey> {
    file.unlock_with_passphrase(passphrase).map_err(|error| match error {
        Error::WrongPassphrase if passphrase.trim_ascii() != passphrase => {
            anyhow!(
                "wrong passphrase; it begins or ends with white space, which counts as part of it"
            )
        }
        error => error.into(),
    })
}

/// The keys in a file, which `age -p` may have encrypted.
fn open(
    bytes: &[u8],
    input: &KeyInput,
    password: &mut dyn FnMut() -> Result<Password>,
) -> Result<Vec<Result<Identity>>> {
    if bytes.len() > keyfile::MAX_LEN || !is_age_file(bytes) {
        return open_bare(bytes, input, password);
    }
    let file = Sealed::read(bytes)?;
    ensure!(file.has_passphrase()?, "it is an encrypted file, not a key");
    let key = with_passphrase(&file, &password()?)?;
    // The contents are shorter than the file, so the buffer never grows and leaves no copy.
    let mut contents = Zeroizing::new(Vec::with_capacity(bytes.len()));
    file.decrypt(&key, &|| true, &mut *contents)?;
    open_bare(&contents, input, password)
}

fn open_bare(
    bytes: &[u8],
    input: &KeyInput,
    password: &mut dyn FnMut() -> Result<Password>,
) -> Result<Vec<Result<Identity>>> {
    if bytes.len() <= keyfile::MAX_LEN
        && let Some(identities) = identity_file::parse(bytes)?
    {
        let of_algorithm = |identity| {
            if let Identity::PostQuantum(key) = &identity {
                key_input::ensure_algorithm(key.algorithm(), input.algorithm)?;
            }
            Ok(identity)
        };
        return Ok(identities.into_iter().map(|line| line.and_then(of_algorithm)).collect());
    }
    let keys = key_input::decode_all(bytes, input.algorithm, password)?.into_iter().map(|opened| {
        let key = opened.decapsulation_key()?;
        ensure_usable(key.algorithm())?;
        Ok(Identity::PostQuantum(key))
    });
    Ok(keys.collect())
}
