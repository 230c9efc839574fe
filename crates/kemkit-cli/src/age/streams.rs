//! The input and the output of `encrypt` and `decrypt`.

use std::io::{Cursor, IsTerminal, Read, stdin};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use kemkit_age::Error;

use crate::files;
use crate::output::StdoutError;
use crate::progress::Reading;

/// What is typed or pasted is held in memory, up to this size.
const MAX_TYPED_LEN: usize = 64 << 20;

#[derive(Args)]
pub struct Streams {
    /// The file to read
    #[arg(value_name = "IN", default_value = "-")]
    pub input: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    pub output: PathBuf,
    /// Replace an existing file
    #[arg(long)]
    pub force: bool,
}

impl Streams {
    /// This runs before anyone is asked for a password. `keys` are the other files that will be read.
    pub fn check<'a>(&'a self, keys: impl Iterator<Item = &'a PathBuf> + Clone) -> Result<()> {
        files::ensure_one_stdin(keys.clone().chain([&self.input]))?;
        // The input itself may be replaced, since that happens only after it has been read.
        let input = files::is_stream(&self.output).then_some(&self.input);
        files::check_output(keys.chain(input), &self.output, self.force)
    }

    /// Gives `work` the input, and a test of whether its next read is sure not to wait.
    pub fn read<T>(
        &self,
        work: impl FnOnce(&mut dyn Read, &dyn Fn() -> bool) -> Result<T>,
    ) -> Result<T> {
        let (source, size) = files::open(&self.input)?;
        let is_ready = || source.is_ready();
        if files::is_standard_stream(&self.input) && stdin().is_terminal() {
            // It is read to its end first, so that neither output nor a prompt comes in the middle.
            let typed =
                files::read_from(&source, None, MAX_TYPED_LEN).context("cannot read stdin")?;
            ensure!(typed.len() <= MAX_TYPED_LEN, "over 64 MiB were typed; use a file or a pipe");
            work(&mut Cursor::new(typed), &|| true)
        } else if files::is_terminal(&self.output) {
            work(&mut &source, &is_ready)
        } else {
            work(&mut Reading::new(&source, size)?, &is_ready)
        }
    }

    pub fn explain(&self, error: Error) -> anyhow::Error {
        explain(error, &self.input, &self.output)
    }
}

/// Names the file that the library's error is about.
pub fn explain(error: Error, input: &Path, output: &Path) -> anyhow::Error {
    match error {
        Error::Write(error) if files::is_written_to_stdout(output) => StdoutError(error).into(),
        Error::Write(error) => anyhow!("cannot write {}: {error}", output.display()),
        Error::Read(error) => anyhow!("cannot read {}: {error}", files::name(input)),
        error => anyhow!("{}: {error}", files::name(input)),
    }
}
