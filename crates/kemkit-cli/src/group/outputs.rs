//! The checks on a command's outputs, which come before any work and any prompt.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::failure::{Cause, Named};
use super::state::State;
use crate::files;
use crate::usage::usage;

/// Refuses one file in two roles, even with `--force`.
pub fn ensure_apart(paths: &[&Path]) -> Result<()> {
    let resolve = |path: &Path| {
        let planned = || Some(files::folder_of(path).canonicalize().ok()?.join(path.file_name()?));
        path.canonicalize().ok().or_else(planned).unwrap_or(path.to_owned())
    };
    for (index, path) in paths.iter().enumerate() {
        let is_same = |other: &&Path| {
            resolve(other) == resolve(path) || files::is_stdout(other) && files::is_stdout(path)
        };
        if paths[..index].iter().any(is_same) {
            return Err(usage(format!("{} is given for two different files", path.display())));
        }
    }
    Ok(())
}

/// Refuses an output that exists without `force`, or that is one of the command's `inputs`.
pub fn check<'a>(
    inputs: impl IntoIterator<Item = &'a PathBuf>,
    output: &Path,
    force: bool,
) -> Result<()> {
    files::check_output(inputs, output, force).named(Cause::OutputRefused)
}

/// The same for a command that reads `state` and writes binary `outputs`.
pub fn check_binary(state: &State, outputs: &[&Path], force: bool) -> Result<()> {
    ensure_apart(&[outputs, &[&state.path]].concat())?;
    outputs.iter().try_for_each(|output| {
        check(state.files(), output, force)?;
        files::ensure_not_terminal(output)
    })
}
