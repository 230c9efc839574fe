//! The commands that make commits.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use kemkit_group::{Commit, Error, Group, Kind, MAX_PENDING_COMMITS};

use super::member::describe;
use super::state::State;
use super::{input, outputs};
use crate::files::{self, Access, Staged};
use crate::output;
use crate::progress::{self, Progress};

#[derive(Args)]
struct Author {
    #[command(flatten)]
    state: State,
    /// Where the commit goes. The state holds it as pending until `group apply`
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
        outputs::check_binary(&self.state, &paths, self.force)?;
        let (mut file, mut group) = self.state.lock_group()?;
        let earlier = group.pending_commits();
        group.set_progress(progress::of_slots());
        let messages = make(&mut group)?;

        // The state goes first and the commit last, so that no commit is ever there without its
        // secrets and its welcome.
        let staged = (paths.iter().zip(&messages))
            .map(|(path, message)| Staged::new(path, message, Access::Anyone, self.force));
        let staged = staged.collect::<Result<Vec<_>>>()?;
        file.replace(&group.save())?;
        if earlier > 0 {
            output::note(
                "warning: an earlier commit is pending too; this one does not include it, and only one can be applied",
            );
        }
        if earlier == MAX_PENDING_COMMITS {
            output::note(format_args!(
                "warning: dropped the first of {MAX_PENDING_COMMITS} earlier pending commits; this member cannot follow if the group applies that one"
            ));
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
        self.author.state.ensure_one_stdin(&self.packages)?;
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
    #[arg(value_name = "NAME", required_unless_present = "requests")]
    names: Vec<String>,
    /// Remove the member who wrote this request with `group leave`
    #[arg(long = "request", value_name = "FILE")]
    requests: Vec<PathBuf>,
}

impl Remove {
    pub fn run(self) -> Result<()> {
        let Self { author, mut names, requests: paths } = self;
        author.state.ensure_one_stdin(&paths)?;
        paths.iter().try_for_each(|path| outputs::ensure_apart(&[path, &author.output]))?;
        let requests = paths.iter().map(|path| input::read(path, &[Kind::LeaveRequest]));
        let requests = requests.collect::<Result<Vec<_>>>()?;
        author.commit(None, |group| {
            for (path, request) in paths.iter().zip(&requests) {
                let leaver = (group.check_leave_request(request))
                    .with_context(|| format!("cannot carry out {}", files::name(path)))?;
                output::note(format_args!("{} asks to leave", describe(&leaver)));
                names.push(leaver.name().to_owned());
            }
            Ok(vec![group.remove(&names)?])
        })
    }
}

#[derive(Args)]
pub struct WithdrawRemovals {
    #[command(flatten)]
    state: State,
}

impl WithdrawRemovals {
    pub fn run(self) -> Result<()> {
        let (mut file, mut group) = self.state.lock_group()?;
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
pub struct ReplaceKey {
    #[command(flatten)]
    author: Author,
}

impl ReplaceKey {
    pub fn run(self) -> Result<()> {
        let mut fingerprint = None;
        self.author.commit(None, |group| {
            let commit = group.replace_signing_key()?;
            fingerprint = Commit::from_bytes(&commit)?.new_fingerprint();
            Ok(vec![commit])
        })?;
        if let Some(new) = fingerprint.map(output::fingerprint) {
            output::note(format_args!("once it is applied, this member's fingerprint is {new}"));
        }
        Ok(())
    }
}
