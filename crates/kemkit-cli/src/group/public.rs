//! The commands that write a public file, and change no state.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use kemkit_group::Commit;

use super::state::State;
use super::{input, outputs};
use crate::files::{self, Access, Staged};
use crate::output;

fn write(path: &Path, contents: &[u8], force: bool) -> Result<()> {
    Staged::new(path, contents, Access::Anyone, force)?.commit()
}

#[derive(Args)]
pub struct Cut {
    /// A whole commit
    commit: PathBuf,
    /// The member's leaf, as `group members --json` gives it
    #[arg(long = "for", value_name = "LEAF")]
    leaf: u32,
    /// Where the part goes
    #[arg(short, long, value_name = "PART")]
    output: PathBuf,
    /// Replace an existing file
    #[arg(long)]
    force: bool,
}

impl Cut {
    pub fn run(self) -> Result<()> {
        // The other members still need the whole commit.
        if !files::is_standard_stream(&self.commit) {
            outputs::ensure_apart(&[&self.commit, &self.output])?;
        }
        outputs::check([&self.commit], &self.output, self.force)?;
        files::ensure_not_terminal(&self.output)?;
        let commit = input::read(&self.commit, input::COMMITS)?;
        let part = (Commit::from_bytes(&commit).and_then(|commit| commit.cut(self.leaf)))
            .with_context(|| format!("cannot cut {}", files::name(&self.commit)))?;
        write(&self.output, &part, self.force)
    }
}

#[derive(Args)]
pub struct Leave {
    #[command(flatten)]
    state: State,
    /// Where the request goes
    #[arg(short, long, value_name = "REQUEST")]
    output: PathBuf,
    /// Replace an existing file
    #[arg(long)]
    force: bool,
}

impl Leave {
    pub fn run(self) -> Result<()> {
        outputs::check_binary(&self.state, &[&self.output], self.force)?;
        write(&self.output, &self.state.read_group()?.ask_to_leave()?, self.force)?;
        output::note("this member stays in the group until another runs `group remove --request`");
        Ok(())
    }
}

#[derive(Args)]
pub struct PublicState {
    #[command(flatten)]
    state: State,
    /// Where the public state goes
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Replace an existing file
    #[arg(long)]
    force: bool,
}

impl PublicState {
    pub fn run(self) -> Result<()> {
        outputs::check_binary(&self.state, &[&self.output], self.force)?;
        write(&self.output, &self.state.read_group()?.public_state(), self.force)
    }
}
