//! A file that takes its name only when it is complete.
//!
//! On Linux it has no name while it is written, so even a killed process leaves no part of it.
//! Elsewhere, and on file systems without `O_TMPFILE`, it has a hidden name from the start.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::hidden::{HiddenName, remove_leftovers};
use super::paths::folder_of;
use crate::signals;

/// Who may read a new file.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Owner,
    Anyone,
    /// Those who may read the file that it replaces. On Unix the caller copies the permissions, and
    /// until then it is the owner's.
    AsBefore,
}

/// Its file stays [claimed](super::hidden) until every handle to it is closed.
pub struct Draft {
    pub file: File,
    hidden_name: Option<HiddenName>,
    /// The final name.
    pub path: PathBuf,
    pub may_replace: bool,
}

impl Draft {
    pub fn new(path: &Path, access: Access, may_replace: bool) -> io::Result<Self> {
        Self::with(nameless::create, path, access, may_replace)
    }

    fn with(
        create_nameless: fn(&Path, Access) -> Option<File>,
        path: &Path,
        access: Access,
        may_replace: bool,
    ) -> io::Result<Self> {
        // The file that a link points to is replaced, and the link stays.
        let path = if path.is_symlink() { fs::canonicalize(path)? } else { path.to_owned() };
        #[cfg(windows)]
        let path = super::paths::of_any_length(path);
        let folder = folder_of(&path);
        remove_leftovers(folder);

        if let Some(file) = create_nameless(folder, access) {
            // On a file system without locks, no other command can lock it and remove it either.
            let _ = file.try_lock();
            return Ok(Self { file, hidden_name: None, path, may_replace });
        }
        let name = signals::hold(|| {
            let name = HiddenName::take(folder, |name| create(name, access, &path))?;
            name.remove_on_interrupt().map(|()| name)
        })?;
        Ok(Self { file: name.file().try_clone()?, hidden_name: Some(name), path, may_replace })
    }

    /// Does everything that needs room on the disk, so that `put_in_place` is unlikely to fail.
    /// The caller holds signals until the draft is in place or dropped.
    pub fn make_ready(&mut self) -> io::Result<()> {
        // Only a rename replaces a file in one step, and a rename needs a name to start from.
        if self.may_replace && self.hidden_name.is_none() {
            let link = |name: &Path| {
                let file = self.file.try_clone()?;
                nameless::link(&file, name).map(|()| file)
            };
            self.hidden_name = Some(HiddenName::take(folder_of(&self.path), link)?);
        }
        self.hidden_name.as_ref().map_or(Ok(()), HiddenName::ensure_present)
    }

    /// The caller has synced the contents, and calls `sync_folder` afterwards.
    pub fn put_in_place(&mut self) -> io::Result<()> {
        signals::hold(|| {
            self.make_ready()?;
            match self.hidden_name.take() {
                Some(name) => name.rename(&self.path, self.may_replace),
                None => nameless::link(&self.file, &self.path),
            }
        })
    }

    /// Makes the new name survive a power cut. Not every system can sync a folder, and Windows writes a
    /// file's name out with the file.
    pub fn sync_folder(&self) {
        let _ = match cfg!(windows) {
            true => self.file.sync_all(),
            false => File::open(folder_of(&self.path)).and_then(|folder| folder.sync_all()),
        };
    }

    /// Gives the draft the owner and the group of the file that it replaces. Otherwise a command
    /// run as root would take a file away from its user.
    pub fn keep_owner(&self) -> io::Result<()> {
        #[cfg(unix)]
        if let Ok(old) = self.path.metadata() {
            use std::os::unix::fs::{MetadataExt, fchown};
            // A user may own a file whose group they are not in, and cannot set that group.
            let _ = fchown(&self.file, None, Some(old.gid()));
            if self.file.metadata()?.uid() != old.uid() {
                let cause = "it belongs to another user, who would lose it";
                return fchown(&self.file, Some(old.uid()), None).or(Err(io::Error::other(cause)));
            }
        }
        Ok(())
    }

    /// Whether the file to be replaced is in a shared folder, such as `/tmp`, where a stranger may
    /// have put it in order to become the owner of a new secret.
    pub fn may_replace_a_strangers(&self) -> bool {
        #[cfg(unix)]
        if let (Ok(old), Ok(folder)) = (self.path.metadata(), folder_of(&self.path).metadata()) {
            use std::os::unix::fs::MetadataExt;
            return folder.mode() & 0o022 != 0 && folder.uid() != old.uid();
        }
        true
    }
}

#[cfg(unix)]
fn options(access: Access) -> fs::OpenOptions {
    use std::os::unix::fs::OpenOptionsExt;
    let mode = if access == Access::Anyone { 0o666 } else { 0o600 };
    File::options().read(true).write(true).mode(mode).clone()
}

/// Creates the draft `name`, which must not exist, for the file at `path`.
#[cfg(unix)]
fn create(name: &Path, access: Access, _path: &Path) -> io::Result<File> {
    options(access).create_new(true).open(name)
}

#[cfg(windows)]
fn create(name: &Path, access: Access, path: &Path) -> io::Result<File> {
    use super::access_list::AccessList;

    // Windows would refuse only the rename, after all the work, and would not say why.
    if path.metadata().is_ok_and(|old| old.permissions().readonly()) {
        return Err(io::Error::other("it is read-only; `attrib -r` makes it writable"));
    }
    let list = match access {
        Access::Owner => AccessList::private()?,
        Access::Anyone => AccessList::inherited(),
        Access::AsBefore => AccessList::of(path)?,
    };
    list.create(name)
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::OpenOptionsExt;
    use std::path::{Path, PathBuf};

    use rustix::fs::{AtFlags, CWD, OFlags, linkat};

    use super::{Access, options};

    fn handle(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }

    pub fn create(folder: &Path, access: Access) -> Option<File> {
        let file = options(access).custom_flags(OFlags::TMPFILE.bits() as i32).open(folder).ok()?;
        handle(&file).exists().then_some(file)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(linkat(CWD, handle(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use std::fs::File;
    use std::io;
    use std::path::Path;

    pub fn create(_: &Path, _: super::Access) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    use super::*;

    fn count(folder: &Path) -> usize {
        folder.read_dir().unwrap().count()
    }

    #[test]
    fn either_kind_of_draft_is_private_whole_and_replaces_only_if_it_may() {
        for create in [nameless::create, |_: &Path, _| None] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("key");
            let draft = |contents: &str, may_replace| {
                let mut draft = Draft::with(create, &path, Access::Owner, may_replace).unwrap();
                assert_eq!(draft.file.metadata().unwrap().permissions().mode() & 0o077, 0);
                draft.file.write_all(contents.as_bytes()).unwrap();
                draft
            };
            drop(draft("dropped", false));
            assert_eq!(count(folder.path()), 0);

            let (mut first, mut late) = (draft("first", false), draft("late", false));
            assert!(!path.exists());
            first.put_in_place().unwrap();
            assert_eq!(late.put_in_place().unwrap_err().kind(), io::ErrorKind::AlreadyExists);
            draft("dropped", true).make_ready().unwrap();
            assert_eq!(fs::read(&path).unwrap(), b"first");

            draft("second", true).put_in_place().unwrap();
            assert_eq!((fs::read(&path).unwrap(), count(folder.path())), (b"second".into(), 1));
        }
    }

    #[test]
    fn a_new_draft_removes_leftovers_and_not_the_drafts_in_use() {
        let folder = tempfile::tempdir().unwrap();
        let hidden =
            |name| Draft::with(|_, _| None, &folder.path().join(name), Access::Owner, true);
        let mut in_use = hidden("first").unwrap();
        for number in [1, 20] {
            fs::write(folder.path().join(format!(".kemkit-draft-{number}")), "secret").unwrap();
        }
        hidden("second").unwrap().put_in_place().unwrap();
        in_use.put_in_place().unwrap();
        assert_eq!(count(folder.path()), 2);
    }

    /// It starts a copy of itself, to be interrupted.
    #[test]
    fn an_interrupt_removes_hidden_drafts() {
        if let Some(path) = std::env::var_os("DRAFT_TO_HOLD") {
            let hidden = || Draft::with(|_, _| None, path.as_ref(), Access::Owner, true).unwrap();
            let _held = [hidden(), hidden()];
            eprintln!("holding");
            return std::thread::sleep(std::time::Duration::from_secs(120));
        }
        for (signal, number) in [("INT", libc::SIGINT), ("TERM", libc::SIGTERM)] {
            let folder = tempfile::tempdir().unwrap();
            let mut copy = Command::new(std::env::current_exe().unwrap());
            copy.args(["an_interrupt_removes", "--nocapture"]).stdout(Stdio::null());
            copy.env("DRAFT_TO_HOLD", folder.path().join("key")).stderr(Stdio::piped());
            let mut copy = copy.spawn().unwrap();
            BufReader::new(copy.stderr.as_mut().unwrap()).skip_until(b'\n').unwrap();
            assert_eq!(count(folder.path()), 2);
            let kill = format!("kill -s {signal} {}", copy.id());
            Command::new("sh").args(["-c", &kill]).status().unwrap();
            assert_eq!((copy.wait().unwrap().signal(), count(folder.path())), (Some(number), 0));
        }
    }
}
