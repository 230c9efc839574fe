//! The signals that would otherwise end the command in the middle of a file.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use tempfile::TempPath;
use tokio::runtime::{Builder, Runtime};
#[cfg(unix)]
use tokio::signal::unix::{SignalKind, signal};

/// What an interrupt removes. None until it is watched for.
static DRAFTS: Mutex<Option<Vec<PathBuf>>> = Mutex::new(None);

fn runtime() -> io::Result<Runtime> {
    Builder::new_current_thread().enable_io().build()
}

/// Makes a write past `ulimit -f` an error like any other. By default it dumps core, keys and all.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    if rlimit::Resource::FSIZE.get_soft().is_ok_and(|limit| limit != rlimit::INFINITY)
        && let Ok(runtime) = runtime()
    {
        let _context = runtime.enter();
        // The handler stays for the life of the process.
        let _ = signal(SignalKind::from_raw(libc::SIGXFSZ));
    }
}

/// From now on an interrupt removes the file that `create` makes, unless it has been renamed, and
/// ends the process with status 130, or 143 for SIGTERM.
pub fn remove_on_interrupt(
    create: impl FnOnce() -> io::Result<(File, TempPath)>,
) -> io::Result<(File, TempPath)> {
    let mut drafts = DRAFTS.lock().unwrap_or_else(PoisonError::into_inner);
    if drafts.is_none() {
        watch()?;
    }
    let drafts = drafts.get_or_insert_default();
    create().inspect(|(_, name)| drafts.push(name.to_path_buf()))
}

fn watch() -> io::Result<()> {
    let runtime = runtime()?;
    let interrupt = runtime.block_on(async { listen() })?;
    let watcher = move || {
        let status = runtime.block_on(interrupt);
        // It stays locked, so that no other draft is made.
        let drafts = DRAFTS.lock().unwrap_or_else(PoisonError::into_inner);
        drafts.iter().flatten().for_each(|name| drop(fs::remove_file(name)));
        std::process::exit(status)
    };
    std::thread::Builder::new().spawn(watcher).map(drop)
}

/// Starts to listen at once. The future gives the exit status.
fn listen() -> io::Result<impl Future<Output = i32>> {
    #[cfg(unix)]
    let (mut interrupt, mut end) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    #[cfg(windows)]
    let (mut interrupt, mut end) =
        (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_close()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => 130,
            _ = end.recv() => 143,
        }
    })
}
