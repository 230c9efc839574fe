//! Starting Tokio where file descriptors or threads may be short.

use std::{io, thread};

use anyhow::{Context, Result};
use tokio::runtime::{Builder, Runtime};

/// The descriptors that the runtime, the listener and a first connection need.
const FIRST_DESCRIPTORS: usize = 12;

pub fn start() -> Result<Runtime> {
    build(&mut Builder::new_multi_thread())
}

/// For work that must never take more than one core from the traffic.
pub fn start_one_thread() -> Result<Runtime> {
    build(Builder::new_multi_thread().worker_threads(1))
}

fn build(builder: &mut Builder) -> Result<Runtime> {
    // Tokio panics if it gets no descriptors for signals or no thread, so try for both first.
    let pipes = (0..FIRST_DESCRIPTORS / 2).map(|_| io::pipe()).collect::<io::Result<Vec<_>>>();
    drop(pipes.context("cannot open enough files to start")?);
    let _ = thread::Builder::new().spawn(|| ()).context("cannot start a thread")?.join();
    builder.enable_all().build().context("cannot start the runtime")
}
