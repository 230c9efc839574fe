//! The signals that would otherwise end the command in the middle of writing a file.

use std::cell::Cell;
use std::ffi::c_int;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io, thread};

use signal_hook::consts::TERM_SIGNALS;

/// It is locked for the length of a [`hold`], so that the watching thread waits for the end of it.
static HOLD: Mutex<()> = Mutex::new(());
/// The files that an interrupt removes. It is `None` until the watching thread has been started.
static TO_REMOVE: Mutex<Option<Vec<PathBuf>>> = Mutex::new(None);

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

fn watch() -> io::Result<()> {
    let wait = listen()?;
    let watcher = move || {
        let signal = wait();
        // It stays locked, so that no other file is made or renamed.
        let _held = lock(&HOLD);
        lock(&TO_REMOVE).iter().flatten().for_each(|path| drop(fs::remove_file(path)));
        let _ = signal_hook::low_level::emulate_default_handler(signal);
        std::process::exit(128 + signal)
    };
    thread::Builder::new().spawn(watcher).map(drop)
}

/// Starts to catch interrupts at once. The function that it returns waits for the first.
#[cfg(unix)]
fn listen() -> io::Result<impl FnOnce() -> c_int> {
    use std::io::IsTerminal;

    // `nohup` moves stderr off the terminal, and then a hangup must stay ignored.
    let hangup = io::stderr().is_terminal().then_some(&signal_hook::consts::SIGHUP);
    let mut signals = signal_hook::iterator::Signals::new(TERM_SIGNALS.iter().chain(hangup))?;
    Ok(move || signals.forever().next().unwrap_or(TERM_SIGNALS[0]))
}

/// On Windows, `signal-hook` can only set a flag.
#[cfg(not(unix))]
fn listen() -> io::Result<impl FnOnce() -> c_int> {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    let caught = Arc::new(AtomicUsize::new(0));
    for &signal in TERM_SIGNALS {
        signal_hook::flag::register_usize(signal, caught.clone(), signal as usize)?;
    }
    Ok(move || {
        while caught.load(Ordering::SeqCst) == 0 {
            thread::sleep(std::time::Duration::from_millis(50));
        }
        caught.load(Ordering::SeqCst) as c_int
    })
}
