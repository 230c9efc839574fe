//! Opening the key files named on the command line.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use kemkit::any::{Algorithm, DecapsulationKey, EncapsulationKey};
use kemkit::keyfile::{self, Form, KeyFile, ReadOptions};
use zeroize::Zeroizing;

use crate::{algorithms, files, password};

/// More would be slow to try on a long header.
const MAX_AGE_KEYS: usize = 1000;

fn starts_with(text: &str, prefix: &str) -> bool {
    text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

/// Whether `text` is meant as one, and is no file name.
pub fn is_age_recipient(text: &str) -> bool {
    starts_with(text, "age1") && !text.contains('.')
}

pub fn is_age_identity(text: &str) -> bool {
    starts_with(text, "AGE-SECRET-KEY-") || starts_with(text, "AGE-PLUGIN-")
}

/// A key, from any file that the command takes.
pub enum Opened {
    File(KeyFile),
    AgeIdentity(DecapsulationKey),
    AgeRecipient(EncapsulationKey),
}

impl Opened {
    pub fn encapsulation_key(&self) -> EncapsulationKey {
        match self {
            Self::File(file) => file.encapsulation_key(),
            Self::AgeIdentity(key) => key.encapsulation_key(),
            Self::AgeRecipient(key) => key.clone(),
        }
    }

    pub fn decapsulation_key(&self) -> Result<DecapsulationKey, keyfile::Error> {
        match self {
            Self::File(file) => file.decapsulation_key(),
            Self::AgeIdentity(key) => Ok(key.clone()),
            Self::AgeRecipient(_) => Err(keyfile::Error::NotPrivate),
        }
    }

    pub fn form(&self) -> Option<Form> {
        match self {
            Self::File(file) => file.form(),
            Self::AgeIdentity(_) => Some(Form::Seed),
            Self::AgeRecipient(_) => None,
        }
    }

    pub fn format(&self) -> String {
        if let Self::File(file) = self { file.format().to_string() } else { "age".to_owned() }
    }

    pub fn is_encrypted(&self) -> bool {
        matches!(self, Self::File(file) if file.is_encrypted())
    }
}

/// The keys in a file of age strings, or None if its first entry is not one.
fn age_keys(bytes: &[u8]) -> Option<Result<Vec<Opened>>> {
    let text = match encoding_rs::UTF_8.decode(bytes).0 {
        Cow::Borrowed(text) => return age_keys_in(text),
        Cow::Owned(text) => Zeroizing::new(text),
    };
    age_keys_in(&text)
}

fn age_keys_in(text: &str) -> Option<Result<Vec<Opened>>> {
    let lines = (1..).zip(text.lines().map(str::trim));
    let mut entries =
        lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).peekable();
    entries.peek().filter(|(_, line)| is_age_identity(line) || is_age_recipient(line))?;
    // An identity file may serve age for classical keys too.
    let is_classical = |line: &str| starts_with(line, "AGE-SECRET-KEY-1");
    let has_others = entries.clone().any(|(_, line)| !is_classical(line));
    let entries = entries.filter(|(_, line)| !(has_others && is_classical(line)));
    let keys = entries.enumerate().map(|(count, (number, line))| {
        ensure!(count < MAX_AGE_KEYS, "the file holds over {MAX_AGE_KEYS} keys");
        let key = match is_age_identity(line) {
            true => kemkit_age::parse_identity(line).map(Opened::AgeIdentity),
            false => kemkit_age::parse_recipient(line).map(Opened::AgeRecipient),
        };
        key.with_context(|| format!("line {number}"))
    });
    Some(keys.collect())
}

#[derive(Args)]
pub struct KeyInput {
    /// The algorithm of a raw or hex key; other files name their own
    #[arg(short, long, value_name = "ALG", value_parser = algorithms::parse)]
    pub algorithm: Option<Algorithm>,
    /// Read the key's password from the first line of FILE, instead of asking
    #[arg(long, value_name = "FILE")]
    pub password_file: Option<PathBuf>,
}

impl KeyInput {
    pub fn open(&self, path: &PathBuf) -> Result<Opened> {
        let Ok([key]) = <[_; 1]>::try_from(self.open_all(path)?) else {
            return Err(keyfile::Error::SeveralKeys).with_context(|| files::name(path));
        };
        Ok(key)
    }

    /// Only a file of age strings can hold more than one.
    pub fn open_all(&self, path: &PathBuf) -> Result<Vec<Opened>> {
        files::ensure_one_stdin(self.password_file.iter().chain([path]))?;
        let bytes = files::read(path, keyfile::MAX_LEN)?;
        match (bytes.len() <= keyfile::MAX_LEN).then(|| age_keys(&bytes)).flatten() {
            Some(keys) => keys.with_context(|| files::name(path)),
            None => Ok(vec![Opened::File(self.key_file(path, &bytes)?)]),
        }
    }

    fn key_file(&self, path: &Path, bytes: &[u8]) -> Result<KeyFile> {
        let read = |password| {
            let mut options = ReadOptions::default();
            (options.algorithm, options.password) = (self.algorithm, password);
            keyfile::read(bytes, &options)
        };
        let password;
        let file = match read(None) {
            Err(keyfile::Error::PasswordRequired) => {
                password = self.password(path)?;
                read(Some(&password))
            }
            file => file,
        };
        file.map_err(|error| match error {
            _ if bytes.starts_with(b"age-encryption.org/") => {
                anyhow!("it is an encrypted file, not a key")
            }
            _ if kemkit_group::Kind::of(bytes).is_some() => {
                anyhow!("it is a file of `kemkit group`, not a key")
            }
            keyfile::Error::Unrecognized => anyhow!("{error} with -a"),
            error => error.into(),
        })
        .with_context(|| files::name(path))
    }

    pub fn open_private(&self, path: &PathBuf) -> Result<DecapsulationKey> {
        self.open(path)?.decapsulation_key().with_context(|| files::name(path))
    }

    fn password(&self, key: &Path) -> Result<password::Password> {
        let question = format!("Password for {}: ", files::name(key).escape_debug());
        match &self.password_file {
            Some(file) => password::from_file(file),
            None => {
                password::prompt(&question, "--password-file").with_context(|| files::name(key))
            }
        }
    }
}
