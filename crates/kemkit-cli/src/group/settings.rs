//! The commands that change how a member keeps its own state. The group does not see them.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use kemkit_group::{Candidate, Group, Kind, MAX_LATE_EPOCHS, StateKey};

use super::state::State;
use crate::{output, password};

#[derive(Args)]
pub struct LateEpochs {
    #[command(flatten)]
    state: State,
    /// The new number. The keys of earlier epochs' unread messages are erased at once, and 0 keeps none
    #[arg(value_name = "N", value_parser = clap::value_parser!(u8).range(..=MAX_LATE_EPOCHS as i64))]
    count: Option<u8>,
}

impl LateEpochs {
    pub fn run(self) -> Result<()> {
        let Some(count) = self.count else {
            return output::line(self.state.read_group()?.late_epochs());
        };
        let (mut file, mut group) = self.state.lock_group()?;
        group.set_late_epochs(count.into())?;
        file.replace(&group.save())?;
        match count {
            0 => output::note("messages now open only in their own epoch"),
            _ => output::note(format_args!("messages now open up to {count} epoch(s) late")),
        }
        Ok(())
    }
}

#[derive(Args)]
pub struct Password {
    #[command(flatten)]
    state: State,
    /// Read the new password from the first line of FILE, instead of asking
    #[arg(long, value_name = "FILE")]
    new_password_file: Option<PathBuf>,
    /// Remove the password
    #[arg(long, conflicts_with = "new_password_file")]
    no_password: bool,
}

impl Password {
    pub fn run(self) -> Result<()> {
        self.state.ensure_one_stdin(&self.new_password_file)?;
        // The old password is checked before the new one is asked for, and both before locking.
        self.ensure_loads(&self.state.read(None)?)?;
        let new = self.new_password_file.as_deref();
        let new = password::new(!self.no_password, new, "--new-password-file")?;
        let key = new.map(|password| StateKey::new(&password)).transpose()?;

        let (mut file, saved) = self.state.lock(None)?;
        let change = match (std::mem::replace(&mut file.key, key.as_ref()), &key) {
            (_, None) => "has no password",
            (None, Some(_)) => "has a password now; its earlier copies have none",
            (Some(_), Some(_)) => "has a new password; its earlier copies keep the old one",
        };
        file.replace(&saved)?;
        output::note(format_args!("{} {change}", self.state.path.display()));
        Ok(())
    }

    fn ensure_loads(&self, saved: &[u8]) -> Result<()> {
        match Kind::of(saved) {
            Some(Kind::Candidate) => self.state.load(Candidate::load, saved).map(drop),
            _ => self.state.load(Group::load, saved).map(drop),
        }
    }
}
