//! A progress bar that shows only on a terminal, and only once a job has turned out to be long.

use std::io::{self, IsTerminal, Read};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// A job that ends within this time shows no progress bar.
const QUIET: Duration = Duration::from_secs(1);

/// A progress bar, which is erased when it is dropped.
pub struct Progress {
    bar: ProgressBar,
    is_quiet: bool,
}

impl Progress {
    pub fn new(steps: Option<u64>, template: &str) -> Result<Self> {
        let bar = ProgressBar::with_draw_target(steps, ProgressDrawTarget::hidden())
            .with_style(ProgressStyle::with_template(template)?)
            .with_finish(ProgressFinish::AndClear);
        Ok(Self { bar, is_quiet: true })
    }

    pub fn advance(&mut self, steps: u64) {
        if self.is_quiet && self.bar.elapsed() > QUIET {
            // This target draws only on a terminal.
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
            self.is_quiet = false;
        }
        self.bar.inc(steps);
    }
}

/// A callback for the library, which shows a bar for each multi-recipient ciphertext while it is filled.
pub fn of_slots() -> impl Fn(usize, usize) + Send + Sync {
    let current = Mutex::new(None);
    move |count, total| {
        let mut current = current.lock().unwrap_or_else(PoisonError::into_inner);
        let template = "encrypting {wide_bar} {pos}/{len} keys {eta}";
        let started = current.take().or_else(|| Progress::new(Some(total as u64), template).ok());
        let Some(mut progress) = started else { return };
        progress.advance(count as u64);
        *current = (progress.bar.position() < total as u64).then_some(progress);
    }
}

/// Shows `what` and the time so far during work that does not report its steps.
pub fn during<T>(what: &str, work: impl FnOnce() -> T) -> Result<T> {
    if !io::stderr().is_terminal() {
        return Ok(work());
    }
    let mut progress = Progress::new(None, &format!("{what} {{elapsed}}"))?;
    Ok(thread::scope(|scope| {
        let (running, ended) = mpsc::channel::<()>();
        let ticker = thread::Builder::new().spawn_scoped(scope, move || {
            while ended.recv_timeout(QUIET / 4) == Err(RecvTimeoutError::Timeout) {
                progress.advance(1);
            }
        });
        let result = work();
        drop(running);
        // The scope alone would return while the thread is still ending, and could still take a signal.
        drop(ticker.map(|ticker| ticker.join()));
        result
    }))
}

/// A reader that shows how many of its bytes have been read.
pub struct Reading<R>(R, Progress);

impl<R> Reading<R> {
    pub fn new(source: R, size: Option<u64>) -> Result<Self> {
        let template = match size {
            Some(_) => "{wide_bar} {bytes}/{total_bytes} {bytes_per_sec} {eta}",
            None => "{bytes} {bytes_per_sec}",
        };
        Ok(Self(source, Progress::new(size, template)?))
    }
}

impl<R: Read> Read for Reading<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.0.read(out).inspect(|&len| self.1.advance(len as u64))
    }
}
