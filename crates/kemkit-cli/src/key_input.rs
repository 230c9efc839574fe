//! Opening the key files named on the command line.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use clap::Args;
use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey};
use kemkit::keyfile::{self, Form, Format, KeyFile, ReadOptions};

use crate::age::inspect::is_age_file;
use crate::age::strings::Key::{Identity, Recipient};
use crate::age::{list_syntax, strings};
use crate::password::{self, Password};
use crate::{algorithms, files};

/// A key, from any file that the command takes.
pub enum Opened {
    File(KeyFile),
    Age(strings::Key),
}

impl Opened {
    pub fn encapsulation_key(&self) -> EncapsulationKey {
        match self {
            Self::File(file) => file.encapsulation_key(),
            Self::Age(Identity(key)) => key.encapsulation_key(),
            Self::Age(Recipient(key)) => key.clone(),
        }
    }

    pub fn decapsulation_key(&self) -> Result<DecapsulationKey, keyfile::Error> {
        match self {
            Self::File(file) => file.decapsulation_key(),
            Self::Age(Identity(key)) => Ok(key.clone()),
            Self::Age(Recipient(_)) => Err(keyfile::Error::NotPrivate),
        }
    }

    pub fn form(&self) -> Option<Form> {
        match self {
            Self::File(file) => file.form(),
            Self::Age(Identity(_)) => Some(Form::Seed),
            Self::Age(Recipient(_)) => None,
        }
    }

    pub fn format(&self) -> String {
        if let Self::File(file) = self { file.format().to_string() } else { "age".to_owned() }
    }

    /// Whether it is a bare seed with the length of an X25519 or an Ed25519 public key.
    pub fn could_be_classical_public_key(&self) -> bool {
        let Self::File(file) = self else { return false };
        (file.format(), file.form()) == (Format::Raw, Some(Form::Seed))
            && file.encapsulation_key().algorithm().seed_len() == Some(32)
    }

    pub fn is_encrypted(&self) -> bool {
        matches!(self, Self::File(file) if file.is_encrypted())
    }
}

#[derive(Args)]
pub struct KeyInput {
    /// The algorithm of a raw, hex or base64 key; other files name their own
    #[arg(short, long, value_name = "ALG", value_parser = algorithms::parse)]
    pub algorithm: Option<Algorithm>,
    /// Read the key's password from the first line of FILE, instead of asking
    #[arg(long, value_name = "FILE")]
    pub password_file: Option<PathBuf>,
}

impl KeyInput {
    pub fn open(&self, path: &PathBuf) -> Result<Opened> {
        only_one(self.open_all(path)?).with_context(|| files::name(path))
    }

    pub fn open_all(&self, path: &PathBuf) -> Result<Vec<Opened>> {
        files::ensure_one_stdin(self.password_file.iter().chain([path]))?;
        open_all(path, self.algorithm, || self.password(path))
    }

    /// The password of the key at `path`, from the password file or else from a prompt.
    pub fn password(&self, path: &Path) -> Result<Password> {
        password::existing(path, self.password_file.as_deref())
    }

    pub fn open_private(&self, path: &PathBuf) -> Result<DecapsulationKey> {
        self.open(path)?.decapsulation_key().with_context(|| files::name(path))
    }
}

pub fn only_one(keys: Vec<Opened>) -> Result<Opened> {
    let [key] = <[_; 1]>::try_from(keys).or(Err(keyfile::Error::SeveralKeys))?;
    Ok(key)
}

/// Opens every key in a file. Only a file of age strings can hold more than one key.
pub fn open_all(
    path: &Path,
    algorithm: Option<Algorithm>,
    password: impl FnOnce() -> Result<Password>,
) -> Result<Vec<Opened>> {
    decode_all(&files::read(path, keyfile::MAX_LEN)?, algorithm, password)
        .with_context(|| files::name(path))
}

/// The same, for a file that has been read.
pub fn decode_all(
    bytes: &[u8],
    algorithm: Option<Algorithm>,
    password: impl FnOnce() -> Result<Password>,
) -> Result<Vec<Opened>> {
    match (bytes.len() <= keyfile::MAX_LEN).then(|| strings::keys(bytes)).flatten() {
        Some(keys) => {
            keys.and_then(|keys| keys.into_iter().map(|k| age_key(k, algorithm)).collect())
        }
        None => key_file(bytes, algorithm, password).map(|file| vec![Opened::File(file)]),
    }
}

fn age_key(key: strings::Key, expected: Option<Algorithm>) -> Result<Opened> {
    let key = Opened::Age(key);
    ensure_algorithm(key.encapsulation_key().algorithm(), expected).map(|()| key)
}

/// An age string names its own algorithm, which must be that of `-a` if there is one.
pub fn ensure_algorithm(actual: Algorithm, expected: Option<Algorithm>) -> Result<()> {
    match expected {
        Some(expected) if expected != actual => {
            bail!("expected a key for {expected}, but the file's is for {actual}")
        }
        _ => Ok(()),
    }
}

fn key_file(
    bytes: &[u8],
    algorithm: Option<Algorithm>,
    password: impl FnOnce() -> Result<Password>,
) -> Result<KeyFile> {
    let read = |password: Option<&[u8]>| {
        let mut options = ReadOptions::default();
        (options.algorithm, options.password) = (algorithm, password);
        keyfile::read(bytes, &options)
    };
    let file = match read(None) {
        Err(keyfile::Error::PasswordRequired) => {
            let password = password()?;
            let file = read(Some(&password));
            // `echo word > file` on Windows writes a space after the word.
            if matches!(file, Err(keyfile::Error::WrongPassword))
                && password.trim_ascii() != *password
            {
                bail!(
                    "wrong password; it begins or ends with white space, which counts as part of it"
                );
            }
            file
        }
        file => file,
    };
    file.map_err(|error| match error {
        _ if is_age_file(bytes) => {
            anyhow!("it is an encrypted file, not a key")
        }
        _ if kemkit_group::Kind::of(bytes).is_some() => {
            anyhow!("it is a file of `kemkit group`, not a key")
        }
        _ if list_syntax::is_team(bytes) => {
            anyhow!("it is a team, and not one key; -R and `kemkit team` take it")
        }
        keyfile::Error::Unrecognized => anyhow!("{error} with -a"),
        error => error.into(),
    })
}
