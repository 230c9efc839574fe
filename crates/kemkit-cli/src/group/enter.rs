//! The commands that make a member's state, and start a group.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use kemkit::any::Algorithm;
use kemkit_group::{Candidate, Error};

use super::state::{self, StateFile};
use super::{describe, ensure_apart};
use crate::files::{self, Access, Staged};
use crate::{algorithms, output, usage};

/// Reports an error as wrong usage if the command line alone caused it.
fn blame_arguments(error: impl Into<Error>) -> anyhow::Error {
    match error.into() {
        error @ (Error::InvalidName | Error::InvalidArity { .. }) => usage(error),
        error => error.into(),
    }
}

fn multi_recipient(name: &str) -> Result<Algorithm, String> {
    let algorithm = algorithms::parse(name)?;
    let names = Algorithm::all().filter(|a| a.is_multi_recipient()).map(Algorithm::name);
    algorithm.is_multi_recipient().then_some(algorithm).ok_or_else(|| {
        format!("a group needs a multi-recipient KEM: {}", Vec::from_iter(names).join(", "))
    })
}

#[derive(Args)]
pub struct Init {
    /// Where the member's secrets go
    state: PathBuf,
    /// The name that the other members see
    #[arg(long)]
    name: String,
    /// The group's multi-recipient KEM
    #[arg(short, long, value_name = "ALG", default_value = "mKEM-768-X25519", value_parser = multi_recipient)]
    algorithm: Algorithm,
    /// Where the public package goes
    #[arg(short, long, value_name = "PACKAGE")]
    output: PathBuf,
    /// Replace existing files
    #[arg(long)]
    force: bool,
}

impl Init {
    pub fn run(self) -> Result<()> {
        state::ensure_file(&self.state)?;
        ensure_apart(&[&self.state, &self.output])?;
        files::ensure_not_terminal(&self.output)?;
        let candidate = Candidate::generate(self.algorithm, &self.name).map_err(blame_arguments)?;
        let (state, package) = (candidate.save(), candidate.package().to_bytes());
        files::ensure_writable(&self.state, self.force)?;
        let package = Staged::new(&self.output, &package, Access::Anyone, self.force)?;
        state::create(&self.state, &state, package, self.force)?;
        if let Some(warning) = self.algorithm.warning() {
            output::note(format_args!("warning: {warning}"));
        }
        output::note(format_args!(
            "made the package of {}",
            describe(candidate.package().identity())
        ));
        Ok(())
    }
}

#[derive(Args)]
pub struct Create {
    /// A state from `group init`, whose algorithm becomes the group's
    state: PathBuf,
    /// The children of a node in the tree [default: the best for large groups]
    #[arg(long, value_name = "M")]
    arity: Option<usize>,
}

impl Create {
    pub fn run(self) -> Result<()> {
        let mut file = StateFile::lock(&self.state)?;
        let group = file.candidate()?.create(self.arity).map_err(blame_arguments)?;
        file.replace(&group.save())?;
        output::note(format_args!(
            "created a group over {} with arity {}",
            group.algorithm(),
            group.arity()
        ));
        Ok(())
    }
}
