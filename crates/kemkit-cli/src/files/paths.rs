//! What a name on the command line stands for: a file, a stream or a terminal.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::iter::successors;
use std::path::{Path, PathBuf};

use same_file::Handle;

/// Linux follows no more symbolic links than this in one lookup.
const MAX_LINKS: usize = 40;

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// How messages name an input.
pub fn name(path: &Path) -> String {
    if is_standard_stream(path) { "stdin".to_owned() } else { path.display().to_string() }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The entry in `/dev/fd` or `/proc/PID/fd` that `path` is or links to, as `/dev/stdout` does.
pub(super) fn descriptor_of(path: &Path) -> Option<PathBuf> {
    if cfg!(windows) {
        return None;
    }
    let follow = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    successors(Some(path.to_owned()), follow).take(MAX_LINKS).find(|entry| {
        folder_of(entry).canonicalize().is_ok_and(|folder| {
            folder == Path::new("/dev/fd") || folder.starts_with("/proc") && folder.ends_with("fd")
        })
    })
}

/// Whether `path` names an open file descriptor, whatever that leads to.
pub fn is_descriptor(path: &Path) -> bool {
    descriptor_of(path).is_some()
}

/// Whether an output is written to directly and never replaced: a pipe, a device such as a
/// terminal, or a descriptor, even one that the shell has redirected to a file.
pub fn is_stream(path: &Path) -> bool {
    #[cfg(unix)]
    if let Ok(kind) = path.metadata().map(|metadata| metadata.file_type()) {
        use std::os::unix::fs::FileTypeExt;
        if kind.is_fifo() || kind.is_char_device() {
            return true;
        }
    }
    #[cfg(windows)]
    if is_device(path, &["NUL", "CON", "CONOUT$", "pipe"]) {
        return true;
    }
    is_standard_stream(path) || is_descriptor(path)
}

/// Whether Windows takes `path` for one of these devices, as it takes `nul` for `\\.\NUL`. Nothing is
/// opened, because that would use up a named pipe.
#[cfg(windows)]
fn is_device(path: &Path, devices: &[&str]) -> bool {
    use std::path::{Component, Prefix, absolute};
    absolute(path).is_ok_and(|path| {
        matches!(path.components().next(), Some(Component::Prefix(prefix))
            if matches!(prefix.kind(), Prefix::DeviceNS(name)
                if devices.iter().any(|device| name.eq_ignore_ascii_case(device))))
    })
}

/// The form of `path` to which the limit of 260 characters does not apply. The standard library
/// makes it for its own calls only.
#[cfg(windows)]
pub(super) fn of_any_length(path: PathBuf) -> PathBuf {
    let long = std::path::absolute(&path)
        .ok()
        .and_then(|path| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)));
    long.unwrap_or(path)
}

/// Whether an open file is one on a disk. On Windows, the metadata of a pipe claims so too.
pub fn is_regular(file: &File) -> bool {
    #[cfg(windows)]
    if !winapi_util::file::typ(file).is_ok_and(|kind| kind.is_disk()) {
        return false;
    }
    file.metadata().is_ok_and(|metadata| metadata.is_file())
}

/// Whether an input is a pipe. Some shells make theirs of sockets.
#[cfg(unix)]
pub fn is_pipe(input: &Path) -> bool {
    use std::os::unix::fs::FileTypeExt;
    let path = if is_standard_stream(input) { Path::new("/dev/stdin") } else { input };
    path.metadata().is_ok_and(|found| found.file_type().is_fifo() || found.file_type().is_socket())
}

#[cfg(windows)]
pub fn is_pipe(input: &Path) -> bool {
    match is_standard_stream(input) {
        true => winapi_util::file::typ(io::stdin()).is_ok_and(|kind| kind.is_pipe()),
        false => is_device(input, &["pipe"]),
    }
}

/// Whether `path` and `device` lead to the same thing. Unlike [`is_same_file`] it opens neither,
/// because opening a named pipe would wait.
#[cfg(unix)]
pub(super) fn leads_to(path: &Path, device: &str) -> bool {
    use std::os::unix::fs::MetadataExt;
    let identity = |path: &Path| path.metadata().ok().map(|found| (found.dev(), found.ino()));
    identity(path).is_some_and(|found| identity(device.as_ref()) == Some(found))
}

#[cfg(windows)]
pub(super) fn leads_to(_: &Path, _: &str) -> bool {
    false
}

/// Whether `path` leads to where stdout goes, unless that is `/dev/null`.
pub fn is_stdout(path: &Path) -> bool {
    is_standard_stream(path) || leads_to(path, "/dev/stdout") && !leads_to(path, "/dev/null")
}

/// Whether an output is written through stdout itself, as `-` and `/dev/stdout` are.
pub fn is_written_to_stdout(path: &Path) -> bool {
    is_standard_stream(path) || is_descriptor(path) && is_stdout(path)
}

/// Whether `input` and `output` are one regular file, by any names or through stdin and stdout.
pub fn is_same_file(input: &Path, output: &Path) -> bool {
    let open = |path: &Path, standard: fn() -> io::Result<Handle>| {
        let handle = match is_standard_stream(path) {
            true => standard().ok()?,
            #[cfg(windows)]
            false if is_stream(path) => return None,
            false => path.is_file().then(|| Handle::from_path(path).ok())??,
        };
        is_regular(handle.as_file()).then_some(handle)
    };
    open(input, Handle::stdin).is_some_and(|input| open(output, Handle::stdout) == Some(input))
}

/// The file whose name is `path`'s with `suffix`. A stream has none.
pub fn beside(path: &Path, suffix: &str) -> Option<PathBuf> {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    (!is_stream(path) && !is_stdout(path)).then(|| name.into())
}

/// Whether an output goes to a terminal, by any name.
pub fn is_terminal(path: &Path) -> bool {
    if is_standard_stream(path) {
        return io::stdout().is_terminal();
    }
    // Only a device is opened. Opening a named pipe would wait for its reader.
    #[cfg(unix)]
    if path.metadata().is_ok_and(|m| std::os::unix::fs::FileTypeExt::is_char_device(&m.file_type()))
    {
        return File::options().write(true).open(path).is_ok_and(|file| file.is_terminal());
    }
    #[cfg(windows)]
    if is_device(path, &["CON", "CONOUT$"]) {
        return true;
    }
    false
}
