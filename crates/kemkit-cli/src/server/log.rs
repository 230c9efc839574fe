//! A log that never makes a server wait. One thread does the writing, and if whoever reads the log
//! falls too far behind, lines are dropped and counted.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Sender, SyncSender, channel, sync_channel};
use std::time::Duration;
use std::{iter, thread};

use anyhow::{Context, Result};

use crate::output;

/// The queue holds a line for every connection and handshake of a tunnel at its default limits.
const QUEUE_LEN: usize = 8192;
/// How long a server that is stopping waits for its last lines to be written.
const PATIENCE: Duration = Duration::from_secs(1);
/// Writing the lines of this long together saves a busy server a wake-up and a system call for each.
const GATHERING_TIME: Duration = Duration::from_millis(5);
/// On Linux, a write of this size to a pipe is never mixed with another process's.
const ATOMIC_WRITE_LEN: usize = 4096;

enum Entry {
    Line(String),
    /// The writer drops this sender once it has written all that came before.
    Flush(Sender<()>),
}

#[derive(Clone)]
pub struct Log {
    queue: SyncSender<Entry>,
    dropped: Arc<AtomicU64>,
}

impl Log {
    pub fn to_stderr() -> Result<Self> {
        Self::start(|lines| lines.iter().for_each(output::note), Self::print_note_of_dropped)
    }

    pub fn to_stdout() -> Result<Self> {
        // The server outlives whoever reads its log.
        let write = |lines: &[String]| lines.iter().for_each(|line| _ = output::line(line));
        Self::start(write, Self::print_note_of_dropped)
    }

    /// A log on stderr for a caller that lays out and escapes its own lines, the note of dropped ones too.
    pub fn of_escaped_lines(note: impl Fn(u64) -> String + Send + 'static) -> Result<Self> {
        Self::start(write_together, move |count| write_together(&[note(count)]))
    }

    pub fn note_of_dropped(count: u64) -> String {
        format!("note: {count} lines were dropped, because the log was not read in time")
    }

    fn print_note_of_dropped(count: u64) {
        output::note(Self::note_of_dropped(count));
    }

    fn start(write: fn(&[String]), on_dropped: impl Fn(u64) + Send + 'static) -> Result<Self> {
        let (queue, entries) = sync_channel(QUEUE_LEN);
        let log = Self { queue, dropped: Arc::default() };
        let dropped = Arc::clone(&log.dropped);
        let writer = move || {
            for first in &entries {
                thread::sleep(GATHERING_TIME);
                // Flushes are held until the count of dropped lines has been written too.
                let (mut lines, mut flushes) = (Vec::new(), Vec::new());
                for entry in iter::once(first).chain(entries.try_iter()).take(QUEUE_LEN) {
                    match entry {
                        Entry::Line(line) => lines.push(line),
                        Entry::Flush(done) => flushes.push(done),
                    }
                }
                write(&lines);
                if let count @ 1.. = dropped.swap(0, Ordering::Relaxed) {
                    on_dropped(count);
                }
            }
        };
        thread::Builder::new().spawn(writer).context("cannot start a thread")?;
        Ok(log)
    }

    pub fn line(&self, text: impl Display) {
        if self.queue.try_send(Entry::Line(text.to_string())).is_err() {
            self.dropped.fetch_add(1, Ordering::Relaxed);
        }
    }

    /// Waits a moment for the queued lines to be written.
    pub fn flush(&self) {
        let (done, is_done) = channel();
        // If the queue is full, the entry is kept here, and the whole moment passes.
        let _unqueued = self.queue.try_send(Entry::Flush(done));
        let _ = is_done.recv_timeout(PATIENCE);
    }
}

/// Writes to stderr in few calls, each of which has only whole lines.
fn write_together(lines: &[String]) {
    let mut stderr = BufWriter::with_capacity(ATOMIC_WRITE_LEN, io::stderr());
    // There is nowhere left to report a failure.
    lines.iter().for_each(|line| _ = stderr.write_all(format!("{line}\n").as_bytes()));
}
