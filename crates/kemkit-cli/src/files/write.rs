//! Writing an output whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::checks::{ensure_writable, explain, protected, secret_at};
use super::draft::{Access, Draft};
use super::paths::{
    is_descriptor, is_same_file, is_stream, is_terminal, is_written_to_stdout, leads_to,
};
use super::secret::Secret;
use super::standard;
use super::writeback::Writeback;
use crate::{output, signals};

/// Starts an output. A stream has no draft.
fn draft_for(path: &Path, access: Access, force: bool) -> Result<Option<Draft>> {
    ensure_writable(path, force)?;
    if is_stream(path) {
        return Ok(None);
    }
    let draft = explain(path, Draft::new(path, access, force))?;
    if force && (access == Access::Anyone || !draft.may_replace_a_strangers()) {
        // Only root can give a file away. Anyone else becomes the owner of what they replace.
        let _ = draft.keep_owner();
    }
    Ok(Some(draft))
}

/// Checks that a complete draft may take the place of what is at `path`, and syncs it.
fn finish(path: &Path, draft: &Draft) -> Result<()> {
    if draft.may_replace
        && let Some(old) = secret_at(path)?
        && !old.may_be_replaced_by(explain(path, Secret::in_file(&draft.file))?)
    {
        return Err(protected(path, old));
    }
    explain(path, draft.file.sync_all())
}

/// Opens a stream so that nothing that is already in it, if it leads to a file, is overwritten.
pub fn open_stream(path: &Path) -> io::Result<File> {
    match is_written_to_stdout(path) {
        true => standard::output(),
        // On Windows a stream's name never leads to a file, and a pipe refuses one who may only append.
        false => File::options().write(true).append(cfg!(unix)).open(path),
    }
}

fn writer_to(stream: &Path) -> io::Result<Box<dyn Write>> {
    Ok(if is_written_to_stdout(stream) {
        match cfg!(windows) && is_terminal(stream) {
            true => Box::new(io::stdout()),
            false => Box::new(standard::output()?),
        }
    } else if is_descriptor(stream) && leads_to(stream, "/dev/stderr") {
        Box::new(io::stderr())
    } else {
        Box::new(open_stream(stream)?)
    })
}

/// An output that is complete but not yet in place. Dropping it leaves nothing behind.
pub struct Staged<'a> {
    path: PathBuf,
    contents: &'a [u8],
    access: Access,
    draft: Option<Draft>,
}

impl<'a> Staged<'a> {
    pub fn new(path: &Path, contents: &'a [u8], access: Access, force: bool) -> Result<Self> {
        let mut draft = draft_for(path, access, force)?;
        if let Some(draft) = &mut draft {
            explain(path, draft.file.write_all(contents))?;
            finish(path, draft)?;
        }
        Ok(Self { path: path.to_owned(), contents, access, draft })
    }

    pub fn commit(self) -> Result<()> {
        let Self { path, contents, draft, .. } = self;
        match draft {
            Some(mut draft) => explain(&path, draft.put_in_place()).map(|()| draft.sync_folder()),
            None if is_written_to_stdout(&path) => output::bytes(contents),
            None => explain(&path, writer_to(&path).and_then(|mut to| to.write_all(contents))),
        }
    }

    /// Commits a secret and the public file that goes with it, given in either order. They are
    /// never left one new and one old: SIGKILL at the worst moment leaves only the secret.
    pub fn commit_with(self, other: Self) -> Result<()> {
        let (mut secret, mut public) =
            if other.access == Access::Owner { (other, self) } else { (self, other) };
        // A stream goes first, because writing to it can fail or wait, and cannot be undone.
        match (secret.draft.take(), public.draft.take()) {
            (Some(secret_draft), Some(public_draft)) => {
                ensure!(
                    !is_same_file(&secret.path, &public.path),
                    "{} and {} are the same file; delete the link between them",
                    secret.path.display(),
                    public.path.display()
                );
                let drafts = signals::hold(|| {
                    put_pair_in_place((&secret.path, secret_draft), (&public.path, public_draft))
                })?;
                drafts.iter().for_each(Draft::sync_folder);
                Ok(())
            }
            (draft, None) => public.commit().and_then(|()| Self { draft, ..secret }.commit()),
            (None, draft) => secret.commit().and_then(|()| Self { draft, ..public }.commit()),
        }
    }
}

/// It owns the drafts, so that after a failure their hidden names go while signals are still held.
fn put_pair_in_place(
    (secret_name, mut secret): (&Path, Draft),
    (public_name, mut public): (&Path, Draft),
) -> Result<[Draft; 2]> {
    explain(secret_name, secret.make_ready())?;
    explain(public_name, public.make_ready())?;
    let old_public = match public.may_replace {
        true => explain(public_name, remove_but_keep_open(&public.path))?,
        false => None,
    };
    explain(secret_name, secret.put_in_place()).inspect_err(|_| {
        // The first failure is the one to report.
        let _ = old_public.map(|old| restore(old, &public.path));
    })?;
    explain(public_name, public.put_in_place()).inspect_err(|_| {
        if !secret.may_replace {
            let _ = fs::remove_file(&secret.path);
        }
    })?;
    Ok([secret, public])
}

fn remove_but_keep_open(path: &Path) -> io::Result<Option<File>> {
    match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        file => file.and_then(|file| fs::remove_file(path).map(|()| Some(file))),
    }
}

fn restore(mut removed: File, path: &Path) -> io::Result<()> {
    let mut draft = Draft::new(path, Access::Anyone, false)?;
    draft.file.set_permissions(removed.metadata()?.permissions())?;
    io::copy(&mut removed, &mut draft.file)?;
    // On Windows the name may stay taken for as long as the file is open.
    drop(removed);
    draft.file.sync_all().and_then(|()| draft.put_in_place())
}

/// Writes an output that is too long to hold in memory. A file appears only if `write` succeeds.
pub fn write_with(
    path: &Path,
    access: Access,
    force: bool,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    stage_with(path, access, force, write)?.commit()
}

/// The same in two steps, for an output that may replace its own input. The caller closes that in
/// between, because on Windows only NTFS can replace a file that is open.
pub fn stage_with(
    path: &Path,
    access: Access,
    force: bool,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<Written<'_>> {
    let Some(draft) = draft_for(path, access, force)? else {
        write(&mut explain(path, writer_to(path))?)?;
        return Ok(Written { path, draft: None });
    };
    // A public output is never a key, so it can be refused before the work is done.
    if access == Access::Anyone
        && let Some(old) = secret_at(path)?
    {
        return Err(protected(path, old));
    }
    write(&mut Writeback::new(&draft.file))?;
    finish(path, &draft)?;
    Ok(Written { path, draft: Some(draft) })
}

/// An output that a stream has taken already, or that is complete but not yet in place.
#[must_use]
pub struct Written<'a> {
    path: &'a Path,
    draft: Option<Draft>,
}

impl Written<'_> {
    pub fn commit(self) -> Result<()> {
        let Some(mut draft) = self.draft else { return Ok(()) };
        explain(self.path, draft.put_in_place()).map(|()| draft.sync_folder())
    }
}

/// Replaces a file with a new version of itself, in one step and durably. It keeps the owner. A public
/// file takes [`Access::AsBefore`], so that a stricter umask does not take it from its readers.
/// It returns the new file, which on Unix has been locked since before it took the name.
pub fn update(path: &Path, contents: &[u8], access: Access) -> io::Result<File> {
    let mut draft = Draft::new(path, access, true)?;
    draft.keep_owner()?;
    if access == Access::AsBefore {
        draft.file.set_permissions(path.metadata()?.permissions())?;
    }
    draft.file.write_all(contents)?;
    draft.file.sync_all()?;
    draft.put_in_place()?;
    draft.sync_folder();
    Ok(draft.file)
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

    fn stage_pair(key: &Path, public: &Path, force: bool) -> [Staged<'static>; 2] {
        [stage(key, force).unwrap(), Staged::new(public, b"new", Access::Anyone, force).unwrap()]
    }

    #[test]
    fn a_key_stays_if_its_public_half_can_get_no_name() {
        let [kept, lost] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let (key, public) = (kept.path().join("key"), lost.path().join("key.pub"));
        fs::write(&key, "old").unwrap();
        let [new_key, new_public] = stage_pair(&key, &public, true);
        fs::remove_dir_all(&lost).unwrap();
        assert!(new_key.commit_with(new_public).is_err());
        assert_eq!(fs::read(&key).unwrap(), b"old");
        assert_eq!(kept.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn a_public_half_stays_if_its_key_cannot_be_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let [key, public] = ["key", "key.pub"].map(|name| folder.path().join(name));
        fs::write(&public, "old").unwrap();
        let [new_key, new_public] = stage_pair(&key, &public, true);
        fs::create_dir(&key).unwrap();
        assert!(new_public.commit_with(new_key).is_err());
        assert_eq!(fs::read(&public).unwrap(), b"old");
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }

    #[test]
    fn no_key_is_left_beside_a_public_half_that_appears_after_staging() {
        let folder = tempfile::tempdir().unwrap();
        let [key, public] = ["key", "key.pub"].map(|name| folder.path().join(name));
        let [new_key, new_public] = stage_pair(&key, &public, false);
        fs::write(&public, "other").unwrap();
        assert!(new_key.commit_with(new_public).is_err());
        assert_eq!((key.exists(), fs::read(&public).unwrap()), (false, b"other".into()));
    }
}
