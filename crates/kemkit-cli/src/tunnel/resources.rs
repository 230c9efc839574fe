//! The file descriptors and threads that the tunnel needs.

use std::{io, thread};

use anyhow::{Context, Result};
use tokio::runtime::Runtime;

use crate::output;

/// For the runtime, the listener and a first connection.
const FIRST_DESCRIPTORS: usize = 12;

/// A connection takes two file descriptors, and the usual limit is 1,024.
fn make_room_for(connections: u32) {
    let wanted = 2 * u64::from(connections) + 64;
    if let Ok(allowed) = rlimit::increase_nofile_limit(wanted)
        && allowed < wanted
    {
        output::note(format_args!(
            "note: the limit of {allowed} open files allows fewer than {connections} connections"
        ));
    }
}

pub fn runtime(connections: u32) -> Result<Runtime> {
    make_room_for(connections);
    // Tokio panics if it gets no descriptors for signals or no thread, so try for both first.
    let pipes = (0..FIRST_DESCRIPTORS / 2).map(|_| io::pipe()).collect::<io::Result<Vec<_>>>();
    drop(pipes.context("cannot open enough files to start")?);
    let _ = thread::Builder::new().spawn(|| ()).context("cannot start a thread")?.join();
    Runtime::new().context("cannot start the runtime")
}
