//! Handing over a message's text, of which there is no other copy once its key is erased.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use same_file::Handle;
use serde_json::Value;

use crate::files::{self, Access};
use crate::output::{self, Escaped, StdoutError};

/// Writes the text for its owner only, or escaped if it goes to a terminal.
pub fn text(output: &Path, text: &[u8], force: bool) -> Result<()> {
    let is_shown = files::is_terminal(output);
    if is_shown || !files::is_stream(output) {
        return files::write_with(output, Access::Owner, force, |sink| match is_shown {
            true => explain(output, write_all(&mut Escaped::new(sink), text)),
            false => explain(output, write_all(sink, text)),
        });
    }
    let delivered = files::open_stream(output)
        .and_then(|mut stream| stream.write_all(text).and_then(|()| settle(&stream)));
    explain(output, delivered)
}

/// Prints JSON in the place of the text, or beside it.
pub fn json(value: Value) -> Result<()> {
    output::json(value)?;
    Ok(Handle::stdout().and_then(|stdout| settle(stdout.as_file())).map_err(StdoutError)?)
}

pub fn write_all(sink: &mut dyn Write, bytes: &[u8]) -> io::Result<()> {
    sink.write_all(bytes).and_then(|()| sink.flush())
}

/// Turns a failure to write `output` into a message.
pub fn explain(output: &Path, result: io::Result<()>) -> Result<()> {
    match files::is_written_to_stdout(output) {
        true => Ok(result.map_err(StdoutError)?),
        false => result.with_context(|| format!("cannot write {}", output.display())),
    }
}

/// A write to a stream succeeds as soon as the system has the bytes. This waits until they are on the
/// disk, if the stream is redirected to a file, or until they are read, if it is a pipe.
fn settle(stream: &File) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    if std::os::unix::fs::FileTypeExt::is_fifo(&stream.metadata()?.file_type()) {
        return wait_for_reader(stream);
    }
    if files::is_regular(stream) { stream.sync_all() } else { Ok(()) }
}

/// Fails if the pipe's reader leaves with bytes unread, as a mistyped command does. The wait is
/// limited, because some callers read only after the command has ended.
#[cfg(target_os = "linux")]
fn wait_for_reader(pipe: &File) -> io::Result<()> {
    use std::os::fd::AsFd;
    use std::time::{Duration, Instant};

    use nix::poll::{PollFd, PollFlags, poll};

    const PATIENCE: Duration = Duration::from_secs(1);

    let (start, mut has_left) = (Instant::now(), false);
    while rustix::io::ioctl_fionread(pipe)? > 0 {
        if has_left {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        if start.elapsed() > PATIENCE {
            break;
        }
        // No event is asked for, so the only one is the error that says that there is no reader.
        has_left = poll(&mut [PollFd::new(pipe.as_fd(), PollFlags::empty())], 1u8) == Ok(1);
    }
    Ok(())
}
