//! Writing an output whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use super::draft::{Access, Draft};
use super::{is_standard_stream, is_stream, sync_folder_of};
use crate::output;

/// Fails if writing to `path` would replace a file without leave.
pub fn ensure_writable(path: &Path, force: bool) -> Result<()> {
    let is_folder = path.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
    match path.symlink_metadata() {
        _ if is_stream(path) => Ok(()),
        _ if is_folder || path.exists() && !path.is_file() => {
            bail!("cannot write {}: it is a directory or a device", path.display())
        }
        Ok(_) if !force => Err(exists(path)),
        Err(error) if error.kind() != ErrorKind::NotFound => about(path, Err(error)),
        _ => Ok(()),
    }
}

fn exists(path: &Path) -> anyhow::Error {
    anyhow!("{} exists; pass --force to replace it", path.display())
}

fn about<T>(path: &Path, result: io::Result<T>) -> Result<T> {
    match result {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(exists(path)),
        result => result.with_context(|| format!("cannot write {}", path.display())),
    }
}

/// None for a stream.
fn draft_for(path: &Path, access: Access, force: bool) -> Result<Option<Draft>> {
    ensure_writable(path, force)?;
    (!is_stream(path)).then(|| about(path, Draft::new(path, access, force))).transpose()
}

/// An output that is complete but not yet in place. Dropping it leaves nothing behind.
pub struct Staged<'a> {
    path: PathBuf,
    contents: &'a [u8],
    draft: Option<Draft>,
}

impl<'a> Staged<'a> {
    pub fn new(path: &Path, contents: &'a [u8], access: Access, force: bool) -> Result<Self> {
        let mut draft = draft_for(path, access, force)?;
        if let Some(Draft { file, .. }) = &mut draft {
            about(path, file.write_all(contents).and_then(|()| file.sync_all()))?;
        }
        Ok(Self { path: path.to_owned(), contents, draft })
    }

    pub fn commit(self) -> Result<()> {
        Self::commit_all(&mut [self])
    }

    /// For a key and its public half, which must not be left one new and one old. Whatever needs
    /// room on the disk or takes time comes before or after the two renames.
    pub fn commit_with(self, other: Self) -> Result<()> {
        Self::commit_all(&mut [self, other])
    }

    fn commit_all(outputs: &mut [Self]) -> Result<()> {
        for Self { path, draft, .. } in &mut *outputs {
            about(path, draft.as_mut().map_or(Ok(()), Draft::make_ready))?;
        }
        for Self { path, contents, draft } in &mut *outputs {
            match draft {
                Some(draft) => about(path, draft.put_in_place())?,
                None if is_standard_stream(path) => output::bytes(contents)?,
                None => about(path, fs::write(&path, contents))?,
            }
        }
        outputs
            .iter()
            .flat_map(|output| &output.draft)
            .for_each(|draft| sync_folder_of(&draft.path));
        Ok(())
    }
}

/// For an output too long to hold in memory. A file appears only if `write` succeeds.
pub fn write_with(
    path: &Path,
    access: Access,
    force: bool,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    match draft_for(path, access, force)? {
        Some(mut draft) => {
            write(&mut draft.file)?;
            about(path, draft.file.sync_all().and_then(|()| draft.put_in_place()))?;
            sync_folder_of(&draft.path);
            Ok(())
        }
        None if is_standard_stream(path) => write(&mut io::stdout().lock()),
        None => write(&mut about(path, File::create(path))?),
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn stage(path: &Path, force: bool) -> Result<Staged<'static>> {
        Staged::new(path, b"new", Access::Owner, force)
    }

    #[test]
    fn a_file_that_appears_before_or_after_staging_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("key");
        let early = stage(&path, false).unwrap();
        fs::write(&path, "old").unwrap();
        for result in [stage(&path, false).map(drop), early.commit()] {
            assert!(
                result.unwrap_err().to_string().ends_with("exists; pass --force to replace it")
            );
        }
        assert_eq!(fs::read(&path).unwrap(), b"old");
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_key_stays_if_its_public_half_can_get_no_name() {
        let [kept, lost] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let (key, public) = (kept.path().join("key"), lost.path().join("key.pub"));
        fs::write(&key, "old").unwrap();
        let [new_key, new_public] = [&key, &public].map(|path| stage(path, true).unwrap());
        // The folder is empty only where drafts have no names.
        if fs::remove_dir(&lost).is_ok() {
            assert!(new_key.commit_with(new_public).is_err());
            assert_eq!(fs::read(&key).unwrap(), b"old");
        }
    }
}
