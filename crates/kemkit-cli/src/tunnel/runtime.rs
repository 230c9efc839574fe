//! Starting Tokio where file descriptors or threads may be short.

use std::{io, thread};

use anyhow::{Context, Result};
use tokio::runtime::Runtime;

/// The descriptors that the runtime, the listener and a first connection need.
const FIRST_DESCRIPTORS: usize = 12;

pub fn start() -> Result<Runtime> {
    // Tokio panics if it gets no descriptors for signals or no thread, so try for both first.
    let pipes = (0..FIRST_DESCRIPTORS / 2).map(|_| io::pipe()).collect::<io::Result<Vec<_>>>();
    drop(pipes.context("cannot open enough files to start")?);
    let _ = thread::Builder::new().spawn(|| ()).context("cannot start a thread")?.join();
    Runtime::new().context("cannot start the runtime")
}
