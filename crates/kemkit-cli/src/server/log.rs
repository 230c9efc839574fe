//! A log that never makes a server wait. One thread does the writing, and if whoever reads the log
//! falls too far behind, lines are dropped and counted.

use std::fmt::Display;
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
        Self::start(output::note)
    }

    pub fn to_stdout() -> Result<Self> {
        // The server outlives whoever reads its log.
        Self::start(|line| _ = output::line(line))
    }

    fn start(write: fn(String)) -> Result<Self> {
        let (queue, entries) = sync_channel(QUEUE_LEN);
        let log = Self { queue, dropped: Arc::default() };
        let dropped = Arc::clone(&log.dropped);
        let writer = move || {
            for first in &entries {
                // Flushes are held until the count of dropped lines has been written too.
                let mut flushes = Vec::new();
                for entry in iter::once(first).chain(entries.try_iter()).take(QUEUE_LEN) {
                    match entry {
                        Entry::Line(line) => write(line),
                        Entry::Flush(done) => flushes.push(done),
                    }
                }
                if let count @ 1.. = dropped.swap(0, Ordering::Relaxed) {
                    output::note(format_args!(
                        "note: {count} lines were dropped, because the log was not read in time"
                    ));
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
