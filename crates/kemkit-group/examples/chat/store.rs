//! A member's secret state on disk, with the number of the first piece of mail that it has not read.

use std::fs::{self, DirBuilder, File};
use std::io::Write;
use std::path::PathBuf;

use zeroize::Zeroizing;

use crate::wire::Result;

/// A private folder, which one process has at a time.
pub struct Store {
    folder: PathBuf,
    _lock: File,
}

impl Store {
    pub fn open(folder: PathBuf) -> Result<Self> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&folder)?;
        let lock = File::create(folder.join("lock"))?;
        lock.try_lock().map_err(|_| format!("another chat is using {}", folder.display()))?;
        Ok(Self { folder, _lock: lock })
    }

    /// Replaces the number and the state in one step, so that a crash leaves both old or both new.
    pub fn save(&self, unread: u64, state: &[u8]) -> Result<()> {
        let draft = self.folder.join("draft");
        let mut file = File::create(&draft)?;
        file.write_all(&unread.to_be_bytes())?;
        file.write_all(state)?;
        file.sync_all()?;
        fs::rename(draft, self.folder.join("state"))?;
        #[cfg(unix)]
        File::open(&self.folder)?.sync_all()?;
        Ok(())
    }

    pub fn load(&self) -> Result<Option<(u64, Zeroizing<Vec<u8>>)>> {
        let path = self.folder.join("state");
        if !fs::exists(&path)? {
            return Ok(None);
        }
        let bytes = Zeroizing::new(fs::read(path)?);
        let (unread, state) = bytes.split_first_chunk().ok_or("the state is cut short")?;
        Ok(Some((u64::from_be_bytes(*unread), state.to_vec().into())))
    }

    pub fn erase(&self) -> Result<()> {
        Ok(fs::remove_dir_all(&self.folder)?)
    }
}
