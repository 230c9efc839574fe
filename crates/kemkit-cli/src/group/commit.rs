//! The commands that make and apply commits.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use kemkit_group::{Error, Group, Identity, Kind};

use super::state::StateFile;
use super::{describe, ensure_apart, input};
use crate::files::{self, Access, Staged};
use crate::output;
use crate::progress::{self, Progress};

/// How many added or removed members `apply` names. It only counts the rest.
const NAMED: usize = 10;

const UNKNOWN_REMOVAL: &str = "warning: a dropped commit from an earlier release may have been a \
    removal; `group secret` is refused until you check `group members`, remove anyone unwanted, \
    and run `group withdraw-removals`";

#[derive(Args)]
struct Author {
    /// The member's state, which holds the commit as pending until `group apply`
    state: PathBuf,
    /// Where the commit goes
    #[arg(short, long, value_name = "COMMIT")]
    output: PathBuf,
    /// Replace existing files
    #[arg(long)]
    force: bool,
}

impl Author {
    /// `make` returns the commit, and then the contents of `welcome` if there is one.
    fn commit(
        &self,
        welcome: Option<&Path>,
        make: impl FnOnce(&mut Group) -> Result<Vec<Vec<u8>>>,
    ) -> Result<()> {
        let paths = Vec::from_iter([&*self.output].into_iter().chain(welcome));
        ensure_apart(&[&paths[..], &[&self.state]].concat())?;
        let mut file = StateFile::lock(&self.state)?;
        let mut group = file.group()?;
        paths.iter().try_for_each(|path| files::ensure_writable(path, self.force))?;
        paths.iter().try_for_each(|path| files::ensure_not_terminal(path))?;
        let is_retry = group.has_pending_commit();
        group.set_progress(progress::of_slots());
        let messages = make(&mut group)?;

        // The state goes first and the commit last, so that no commit is ever there without its
        // secrets and its welcome.
        let staged = (paths.iter().zip(&messages))
            .map(|(path, message)| Staged::new(path, message, Access::Anyone, self.force));
        let staged = staged.collect::<Result<Vec<_>>>()?;
        file.replace(&group.save())?;
        if is_retry {
            output::note(
                "warning: an earlier commit is pending too; this one does not include it, and only one can be applied",
            );
        }
        if welcome.is_some_and(Path::is_file) && self.force && !files::is_stream(&self.output) {
            remove_old_commit(&self.output)?;
        }
        staged.into_iter().rev().try_for_each(Staged::commit)?;
        let epoch = group.epoch() + 1;
        output::note(format_args!("the commit for epoch {epoch} is pending until `group apply`"));
        Ok(())
    }
}

/// Removes the commit that is about to be replaced. Otherwise a kill could leave it beside the new
/// welcome, whose joiners would enter an epoch that the group never has.
fn remove_old_commit(path: &Path) -> Result<()> {
    if path.is_file() {
        (path.canonicalize().and_then(fs::remove_file))
            .with_context(|| format!("cannot replace {}", path.display()))?;
    }
    Ok(())
}

#[derive(Args)]
pub struct Add {
    #[command(flatten)]
    author: Author,
    /// The new members' packages
    #[arg(value_name = "PACKAGE", required = true)]
    packages: Vec<PathBuf>,
    /// Where the welcome goes. Deliver it only once the commit has been accepted
    #[arg(long, value_name = "FILE")]
    welcome: PathBuf,
}

impl Add {
    pub fn run(self) -> Result<()> {
        files::ensure_one_stdin(&self.packages)?;
        for output in [&self.author.output, &self.welcome] {
            self.packages.iter().try_for_each(|package| files::ensure_distinct(package, output))?;
        }
        self.author.commit(Some(&self.welcome), |group| {
            // This comes first, because reading each package checks a signature.
            if group.members().count() + self.packages.len() > kemkit_group::MAX_MEMBERS {
                bail!(Error::TooManyMembers);
            }
            let count = Some(self.packages.len() as u64);
            let mut progress = Progress::new(count, "checking {wide_bar} {pos}/{len} packages")?;
            let read = |path: &PathBuf| {
                let package = input::read_package(path)?;
                progress.advance(1);
                let (expected, found) = (group.algorithm(), package.algorithm());
                if expected != found {
                    bail!(
                        "cannot add {}: {}",
                        files::name(path),
                        Error::WrongAlgorithm { expected, found }
                    );
                }
                Ok(package)
            };
            let packages = self.packages.iter().map(read).collect::<Result<Vec<_>>>()?;
            drop(progress);
            let addition = group.add(&packages)?;
            Ok(vec![addition.commit, addition.welcome])
        })
    }
}

#[derive(Args)]
pub struct Remove {
    #[command(flatten)]
    author: Author,
    /// The members to remove
    #[arg(value_name = "NAME", required = true)]
    names: Vec<String>,
}

impl Remove {
    pub fn run(self) -> Result<()> {
        self.author.commit(None, |group| Ok(vec![group.remove(&self.names)?]))
    }
}

#[derive(Args)]
pub struct WithdrawRemovals {
    /// The member's state
    state: PathBuf,
}

impl WithdrawRemovals {
    pub fn run(self) -> Result<()> {
        let mut file = StateFile::lock(&self.state)?;
        let mut group = file.group()?;
        let kept = group.withdraw_removals();
        file.replace(&group.save())?;
        for member in &kept {
            output::note(format_args!("withdrew the removal of {}", describe(member)));
        }
        output::note("no removal is pending; everyone in `group members` has the key");
        Ok(())
    }
}

#[derive(Args)]
pub struct Update {
    #[command(flatten)]
    author: Author,
}

impl Update {
    pub fn run(self) -> Result<()> {
        self.author.commit(None, |group| Ok(vec![group.update()?]))
    }
}

#[derive(Args)]
pub struct Apply {
    /// The member's state
    state: PathBuf,
    /// The group's next commit
    commit: PathBuf,
}

impl Apply {
    pub fn run(self) -> Result<()> {
        // The commit is read before locking, because the other end of a pipe may need the lock to make it.
        let commit = input::read(&self.commit, Kind::Commit)?;
        let mut file = StateFile::lock(&self.state)?;
        let mut group = file.group()?;
        let (me, had_pending) = (group.identity().clone(), group.has_pending_commit());
        let checked = progress::during("checking the commit", || group.check(&commit))?
            .with_context(|| format!("cannot apply {}", files::name(&self.commit)))?;
        drop(commit);

        let mut notes =
            [list("removed", checked.removed()), list("added", checked.added())].concat();
        if had_pending && *checked.author() != me {
            notes.push("dropped this member's pending commit, which lost to this one".to_owned());
        }
        let author = checked.author().name().to_owned();
        let applied = checked.apply();
        // These are never cut short, because the user must act on each of them.
        notes.extend(applied.still_members.iter().map(|member| {
            let member = describe(member);
            format!(
                "warning: {member} is still a member, and has the new key; `group secret` is refused until you run `group remove` again, or `group withdraw-removals`"
            )
        }));
        if applied.has_unknown_removal {
            notes.push(UNKNOWN_REMOVAL.to_owned());
        }
        notes.extend(applied.readmitted.iter().map(|member| {
            let member = describe(member);
            format!("warning: {member} is back with a signing key that was removed; `group remove` undoes that")
        }));
        file.replace(&group.save())?;
        output::note(format_args!("entered epoch {} with a commit by {author}", group.epoch()));
        notes.iter().for_each(output::note);
        Ok(())
    }
}

fn list<'a>(verb: &str, mut members: impl Iterator<Item = &'a Identity>) -> Vec<String> {
    let named = members.by_ref().take(NAMED).map(|member| format!("{verb} {}", describe(member)));
    let (mut lines, more) = (Vec::from_iter(named), members.count());
    lines.extend((more > 0).then(|| format!("{verb} {more} more")));
    lines
}
