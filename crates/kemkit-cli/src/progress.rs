//! A progress bar that shows only on a terminal, and only once a job has turned out to be long.

use std::io::{self, Read};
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
