//! Reading the files that the settings name, at the start and again at each reload.
//!
//! A pipe cannot be read twice, and nobody is there to type a password at a reload. So what came from
//! either is kept from the start.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use kemkit::any::{DecapsulationKey, EncapsulationKey};
use kemkit::keyfile;
use kemkit_wire::pem;
use zeroize::Zeroizing;

use super::withdrawals::Withdrawals;
use crate::age::list;
use crate::files;
use crate::key_input::{self, KeyInput, Opened};
use crate::password::{self, Password};

#[derive(Clone, Default)]
pub struct Inputs {
    is_reload: bool,
    /// What was read from streams, by their paths and its type.
    kept: HashMap<(Vec<PathBuf>, TypeId), Arc<dyn Any + Send + Sync>>,
    typed_passwords: HashMap<PathBuf, Password>,
    pub(super) withdrawals: Withdrawals,
}

impl Inputs {
    pub fn for_reload(&self) -> Self {
        Self { is_reload: true, ..self.clone() }
    }

    /// Calls `read`, which reads `paths`, unless they are streams that have been read already.
    pub fn read<T: Any + Clone + Send + Sync>(
        &mut self,
        paths: &[impl AsRef<Path>],
        read: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let paths = Vec::from_iter(paths.iter().map(|path| path.as_ref().to_owned()));
        let Some(stream) = paths.iter().find(|path| files::is_stream(path)) else { return read() };
        let name = files::name(stream);
        // What was kept of a mixture would hide a change to its files.
        let is_mixed = !paths.iter().all(|path| files::is_stream(path));
        let key = (paths, TypeId::of::<T>());
        let kept = self.kept.get(&key).and_then(|value| value.downcast_ref::<T>());
        match kept {
            Some(value) if !(is_mixed && self.is_reload) => Ok(value.clone()),
            _ if self.is_reload => {
                bail!("{name} is a stream, which a reload cannot read; use a file")
            }
            _ => read().inspect(|value| _ = self.kept.insert(key, Arc::new(value.clone()))),
        }
    }

    /// Up to one byte more than `limit`.
    pub fn bytes(&mut self, path: &Path, limit: usize) -> Result<Zeroizing<Vec<u8>>> {
        self.read(&[path], || files::read(path, limit))
    }

    fn password(&mut self, key: &Path, file: Option<&PathBuf>) -> Result<Password> {
        if let Some(file) = file {
            return self.read(&[file], || password::from_file(file));
        }
        if let Some(password) = self.typed_passwords.get(key) {
            return Ok(password.clone());
        }
        ensure!(
            !self.is_reload,
            "a reload cannot ask for its password; that needs --password-file"
        );
        let password = KeyInput { algorithm: None, password_file: None }.password(key)?;
        self.typed_passwords.insert(key.to_owned(), password.clone());
        Ok(password)
    }

    fn open(&mut self, path: &Path, bytes: &[u8], file: Option<&PathBuf>) -> Result<Vec<Opened>> {
        key_input::decode_all(bytes, None, || self.password(path, file))
    }

    fn key_file(
        &mut self,
        path: &PathBuf,
        password_file: Option<&PathBuf>,
    ) -> Result<Zeroizing<Vec<u8>>> {
        files::ensure_one_stdin(password_file.into_iter().chain([path]))?;
        self.bytes(path, keyfile::MAX_LEN)
    }

    pub fn private_key(
        &mut self,
        path: &PathBuf,
        password_file: Option<&PathBuf>,
    ) -> Result<DecapsulationKey> {
        let bytes = self.key_file(path, password_file)?;
        let key = self.open(path, &bytes, password_file).and_then(key_input::only_one);
        key.and_then(|key| Ok(key.decapsulation_key()?)).with_context(|| files::name(path))
    }

    /// The key in any file that has one, or the keys of a list, in order.
    pub fn public_keys(
        &mut self,
        path: &PathBuf,
        password_file: Option<&PathBuf>,
    ) -> Result<Vec<EncapsulationKey>> {
        let bytes = self.key_file(path, password_file)?;
        let mut read = || {
            if bytes.len() > keyfile::MAX_LEN || count_public_blocks(&files::decode(&bytes)?) < 2 {
                let keys = self.open(path, &bytes, password_file)?;
                return Ok(keys.iter().map(Opened::encapsulation_key).collect());
            }
            let mut keys = InOrder(Vec::new());
            list::read(path, &bytes[..], &mut keys).map(|_| keys.0)
        };
        read().with_context(|| files::name(path))
    }
}

/// A file with a private key is no list, whatever certificates come with that key.
fn count_public_blocks(text: &[u8]) -> usize {
    let labels = Vec::from_iter(pem::boundaries(text).filter(|it| it.begins).map(|it| it.label));
    if labels.iter().any(|label| label.ends_with("PRIVATE KEY")) { 0 } else { labels.len() }
}

struct InOrder(Vec<EncapsulationKey>);

impl list::Entries for InOrder {
    const NOUN: &'static str = "key";
    const MAX_BLOCK_LEN: usize = keyfile::MAX_LEN;
    const TAKES_TEAMS: bool = false;

    fn add(&mut self, key: &EncapsulationKey, _: Option<&str>) -> Result<()> {
        self.0.push(key.clone());
        Ok(())
    }
}
