//! Opening the key files named on the command line.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use clap::Args;
use kemkit::any::{Algorithm, DecapsulationKey};
use kemkit::keyfile::{self, KeyFile, ReadOptions};

use crate::{algorithms, files, password};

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
    pub fn open(&self, path: &PathBuf) -> Result<KeyFile> {
        files::ensure_one_stdin(self.password_file.iter().chain([path]))?;
        let bytes = files::read(path, keyfile::MAX_LEN)?;
        let read = |password| {
            let mut options = ReadOptions::default();
            (options.algorithm, options.password) = (self.algorithm, password);
            keyfile::read(&bytes, &options)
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
            keyfile::Error::Unrecognized => anyhow!("{error} with -a"),
            error => error.into(),
        })
        .with_context(|| files::name(path))
    }

    pub fn open_private(&self, path: &PathBuf) -> Result<DecapsulationKey> {
        self.open(path)?.private_key().with_context(|| files::name(path))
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
