//! The signals that would otherwise end the command in the middle of writing a file.

use std::cell::Cell;
use std::ffi::c_int;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io, thread};

/// It is locked for the length of a [`hold`], so that the watching thread waits for the end of it.
static HOLD: Mutex<()> = Mutex::new(());
/// The files that an interrupt removes. It is `None` until the watching thread has been started.
static TO_REMOVE: Mutex<Option<Vec<PathBuf>>> = Mutex::new(None);
/// The interrupt that has been caught since then, or zero.
static INTERRUPT: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static IS_HOLDING: Cell<bool> = const { Cell::new(false) };
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes a write past `ulimit -f` an error like any other. By default it ends the process.
pub fn survive_file_size_limit() {
    #[cfg(unix)]
    {
        // Catching the signal is enough, so nothing reads the flag.
        static CAUGHT: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);
        let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, &CAUGHT);
    }
}

/// Runs `steps` to their end before any signal but SIGKILL takes effect. They must not wait for a
/// pipe or a user. Calls may be nested.
///
/// Signals are blocked only in the calling thread, so no other thread may be at work. A library
/// call that starts threads, as `encrypt` and `decrypt` do, must have joined them when it returns.
pub fn hold<T>(steps: impl FnOnce() -> T) -> T {
    if IS_HOLDING.replace(true) {
        return steps();
    }
    // Blocking keeps what each signal does afterwards, where a handler would undo `nohup`.
    #[cfg(unix)]
    let mask =
        nix::sys::signal::SigSet::all().thread_swap_mask(nix::sys::signal::SigmaskHow::SIG_BLOCK);
    let held = lock(&HOLD);
    // The interrupt may also have ended the writer of a pipe. A draft of what that wrote must not
    // take its name because the watching thread is slow to wake.
    end_if_interrupted();
    let result = steps();
    drop(held);
    IS_HOLDING.set(false);
    #[cfg(unix)]
    let _ = mask.and_then(|mask| mask.thread_set_mask());
    result
}

/// From now on an interrupt removes `path`, and then ends the process.
pub fn remove_on_interrupt(path: &Path) -> io::Result<()> {
    // The thread that starts here inherits the blocked signals, so it never takes one itself.
    hold(|| {
        let mut paths = lock(&TO_REMOVE);
        if paths.is_none() {
            watch()?;
        }
        paths.get_or_insert_default().push(path.to_owned());
        Ok(())
    })
}

/// Undoes [`remove_on_interrupt`].
pub fn keep_on_interrupt(path: &Path) {
    lock(&TO_REMOVE).iter_mut().for_each(|paths| paths.retain(|other| other != path));
}

#[cfg(unix)]
fn watch() -> io::Result<()> {
    use std::io::IsTerminal;

    use signal_hook::consts::{SIGHUP, TERM_SIGNALS};

    // `nohup` moves stderr off the terminal, and then a hangup must stay ignored.
    let signals = TERM_SIGNALS.iter().chain(io::stderr().is_terminal().then_some(&SIGHUP));
    for &signal in signals.clone() {
        signal_hook::flag::register_usize(signal, &INTERRUPT, signal as usize)?;
    }
    let mut signals = signal_hook::iterator::Signals::new(signals)?;
    end_after(move || _ = signals.forever().next())
}

#[cfg(windows)]
fn watch() -> io::Result<()> {
    use tokio::signal::windows::{ctrl_break, ctrl_c};

    const SIGINT: usize = 2;

    let (mut ctrl_c, mut ctrl_break) = (ctrl_c()?, ctrl_break()?);
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    end_after(move || {
        runtime.block_on(async {
            tokio::select! { _ = ctrl_c.recv() => {}, _ = ctrl_break.recv() => {} }
        });
        INTERRUPT.store(SIGINT, Ordering::SeqCst);
    })
}

/// Starts the watching thread. `wait` returns once [`INTERRUPT`] is set.
fn end_after(wait: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let watcher = move || {
        wait();
        let _held = lock(&HOLD);
        end_if_interrupted();
    };
    thread::Builder::new().spawn(watcher).map(drop)
}

/// The caller has locked [`HOLD`], so that no other file is made or renamed.
fn end_if_interrupted() {
    let signal @ 1.. = INTERRUPT.load(Ordering::SeqCst) as c_int else { return };
    lock(&TO_REMOVE).iter().flatten().for_each(|path| drop(fs::remove_file(path)));
    #[cfg(unix)]
    let _ = signal_hook::low_level::emulate_default_handler(signal);
    std::process::exit(128 + signal)
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;

    use super::*;

    /// It starts a copy of itself, in which no thread watches.
    #[test]
    fn no_hold_begins_after_an_interrupt() {
        if std::env::var_os("ACT_INTERRUPTED").is_some() {
            INTERRUPT.store(libc::SIGTERM as usize, Ordering::SeqCst);
            return hold(|| ());
        }
        let mut copy = Command::new(std::env::current_exe().unwrap());
        let output = copy.arg("no_hold_begins").env("ACT_INTERRUPTED", "").output().unwrap();
        assert_eq!(output.status.signal(), Some(libc::SIGTERM));
    }
}
