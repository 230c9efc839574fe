//! A file that takes its name only when it is complete.
//!
//! On Linux it has no name until then, so even a killed process leaves nothing behind. Elsewhere,
//! and on file systems without that feature, it has a hidden one.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{Builder, NamedTempFile, TempPath};

use super::folder_of;
use crate::signals;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Owner,
    Anyone,
}

pub struct Draft {
    pub file: File,
    hidden_name: Option<TempPath>,
    pub path: PathBuf,
    may_replace: bool,
}

fn hidden_beside<T>(
    path: &Path,
    create: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    Builder::new().prefix(".kemkit-").make_in(folder_of(path), create)
}

impl Draft {
    pub fn new(path: &Path, access: Access, may_replace: bool) -> io::Result<Self> {
        Self::with(nameless::create, path, access, may_replace)
    }

    fn with(
        create_nameless: fn(OpenOptions, &Path) -> Option<File>,
        path: &Path,
        access: Access,
        may_replace: bool,
    ) -> io::Result<Self> {
        // Replace what a link points to, not the link.
        let target = path.is_symlink().then(|| fs::canonicalize(path).ok()).flatten();
        let path = target.unwrap_or(path.to_owned());
        let mut options = File::options();
        options.write(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(
            &mut options,
            if access == Access::Owner { 0o600 } else { 0o666 },
        );
        #[cfg(not(unix))]
        let _ = access; // The file inherits its folder's access list.

        if let Some(file) = create_nameless(options.clone(), folder_of(&path)) {
            return Ok(Self { file, hidden_name: None, path, may_replace });
        }
        let (file, name) = signals::remove_on_interrupt(|| {
            Ok(hidden_beside(&path, |name| options.create_new(true).open(name))?.into_parts())
        })?;
        Ok(Self { file, hidden_name: Some(name), path, may_replace })
    }

    /// Only a rename replaces a file in one step, and that takes a name to start from.
    pub fn make_ready(&mut self) -> io::Result<()> {
        if self.may_replace && self.hidden_name.is_none() {
            let linked = hidden_beside(&self.path, |name| nameless::link(&self.file, name))?;
            self.hidden_name = Some(linked.into_temp_path());
        }
        Ok(())
    }

    /// The caller has synced the contents, and goes on to sync the folder.
    pub fn put_in_place(&mut self) -> io::Result<()> {
        self.make_ready()?;
        match self.hidden_name.take() {
            Some(name) if self.may_replace => Ok(name.persist(&self.path)?),
            Some(name) => Ok(name.persist_noclobber(&self.path)?),
            None => nameless::link(&self.file, &self.path),
        }
    }
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::fs::{File, OpenOptions};
    use std::io;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::OpenOptionsExt;
    use std::path::{Path, PathBuf};

    use rustix::fs::{AtFlags, CWD, OFlags, linkat};

    fn handle(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }

    pub fn create(mut options: OpenOptions, folder: &Path) -> Option<File> {
        let file = options.custom_flags(OFlags::TMPFILE.bits() as i32).open(folder).ok()?;
        handle(&file).exists().then_some(file)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(linkat(CWD, handle(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use std::fs::{File, OpenOptions};
    use std::io;
    use std::path::Path;

    pub fn create(_: OpenOptions, _: &Path) -> Option<File> {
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
    use std::process::{Command, Stdio};

    use super::*;

    fn count(folder: &Path) -> usize {
        folder.read_dir().unwrap().count()
    }

    #[test]
    fn either_kind_of_draft_is_private_whole_and_replaces_only_with_leave() {
        for create in [nameless::create, |_, _: &Path| None] {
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

    /// It starts a copy of itself, to be interrupted.
    #[test]
    fn an_interrupt_removes_hidden_drafts() {
        if let Some(path) = std::env::var_os("DRAFT_TO_HOLD") {
            let hidden = || Draft::with(|_, _| None, path.as_ref(), Access::Owner, true).unwrap();
            let _held = [hidden(), hidden()];
            eprintln!("holding");
            return std::thread::sleep(std::time::Duration::from_secs(20));
        }
        for (signal, status) in [("INT", 130), ("TERM", 143)] {
            let folder = tempfile::tempdir().unwrap();
            let mut copy = Command::new(std::env::current_exe().unwrap());
            copy.args(["an_interrupt_removes", "--nocapture"]).stdout(Stdio::null());
            copy.env("DRAFT_TO_HOLD", folder.path().join("key")).stderr(Stdio::piped());
            let mut copy = copy.spawn().unwrap();
            BufReader::new(copy.stderr.as_mut().unwrap()).skip_until(b'\n').unwrap();
            assert_eq!(count(folder.path()), 2);
            let kill = format!("kill -s {signal} {}", copy.id());
            Command::new("sh").args(["-c", &kill]).status().unwrap();
            assert_eq!((copy.wait().unwrap().code(), count(folder.path())), (Some(status), 0));
        }
    }
}
