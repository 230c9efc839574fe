//! `kemkit group`: one member of a group, over files.

mod commit;
mod enter;
mod input;
mod join;
mod show;
mod state;

use std::path::Path;

use anyhow::Result;
use clap::Subcommand;
use kemkit_group::Identity;

use crate::{files, output, usage};

#[derive(Subcommand)]
pub enum Command {
    /// Make a member's state, and the package that others add it with
    Init(enter::Init),
    /// Start a group of one
    Create(enter::Create),
    /// Write a commit that adds members, and their welcome
    Add(commit::Add),
    /// Write a commit that removes members
    Remove(commit::Remove),
    /// Give up this member's pending removals, so that `secret` prints a key that those members have
    WithdrawRemovals(commit::WithdrawRemovals),
    /// Write a commit that replaces this member's keys
    Update(commit::Update),
    /// Apply the group's next commit, whoever made it
    Apply(commit::Apply),
    /// Enter a group, with a welcome from an inviter whom you name
    Join(join::Join),
    /// Print the key of the current epoch as hex
    Secret(show::Secret),
    /// List the members
    Members(show::Members),
    /// Check a package or a welcome, and say whom it is from
    Inspect(show::Inspect),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Init(init) => init.run(),
            Self::Create(create) => create.run(),
            Self::Add(add) => add.run(),
            Self::Remove(remove) => remove.run(),
            Self::WithdrawRemovals(withdraw) => withdraw.run(),
            Self::Update(update) => update.run(),
            Self::Apply(apply) => apply.run(),
            Self::Join(join) => join.run(),
            Self::Secret(secret) => secret.run(),
            Self::Members(members) => members.run(),
            Self::Inspect(inspect) => inspect.run(),
        }
    }
}

fn describe(member: &Identity) -> String {
    format!("{} (fingerprint {})", member.name(), output::fingerprint(member.fingerprint()))
}

/// Refuses one file in two roles, even with `--force`.
fn ensure_apart(paths: &[&Path]) -> Result<()> {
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
