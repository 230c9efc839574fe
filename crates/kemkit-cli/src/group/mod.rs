//! `kemkit group`: one member of a group, over files.

mod commit;
mod show;
mod store;

use std::path::PathBuf;

use anyhow::{Context, Result};
use base16ct::lower::encode_string as hex;
use clap::{Args, Subcommand};
use kemkit::any::Algorithm;
use kemkit_group::{Candidate, Error, Identity};

use self::store::StateFile;
use crate::files::{self, Access, Staged};
use crate::{algorithms, output, usage};

#[derive(Subcommand)]
pub enum Command {
    /// Make a member's state, and the package that others add it with
    Init(Init),
    /// Start a group of one
    Create(Create),
    /// Write a commit that adds members, and their welcome
    Add(commit::Add),
    /// Write a commit that removes members
    Remove(commit::Remove),
    /// Write a commit that replaces this member's keys
    Update(commit::Update),
    /// Apply the group's next commit, whoever made it
    Apply(commit::Apply),
    /// Enter a group with its welcome
    Join(Join),
    /// Print the key of the current epoch as hex
    Secret(show::Secret),
    /// List the members
    Members(show::Members),
    /// Check a package, and say whom it is from
    Inspect(show::Inspect),
}

impl Command {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Init(init) => init.run(),
            Self::Create(create) => create.run(),
            Self::Add(add) => add.run(),
            Self::Remove(remove) => remove.run(),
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
    format!("{} (fingerprint {})", member.name(), hex(&member.fingerprint()))
}

/// An error that the command line alone caused is wrong usage.
fn blame_arguments(error: Error) -> anyhow::Error {
    match error {
        Error::Name | Error::Arity { .. } => usage(error),
        _ => error.into(),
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
    fn run(self) -> Result<()> {
        store::ensure_file(&self.state)?;
        store::ensure_apart(&[&self.state, &self.output])?;
        files::ensure_not_terminal(&self.output)?;
        let candidate = Candidate::new(&self.name, self.algorithm).map_err(blame_arguments)?;
        let (state, package) = (candidate.save(), candidate.package().to_bytes());
        files::ensure_writable(&self.state, self.force)?;
        let package = Staged::new(&self.output, &package, Access::Anyone, self.force)?;
        // A package whose secrets were lost is of no use, so they go first.
        if self.force && self.state.exists() {
            StateFile::lock(&self.state)?.replace(&state)?;
        } else {
            Staged::new(&self.state, &state, Access::Owner, self.force)?.commit()?;
        }
        package.commit()?;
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
    fn run(self) -> Result<()> {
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

#[derive(Args)]
pub struct Join {
    /// The state whose package was added
    state: PathBuf,
    /// The welcome that `group add` wrote
    welcome: PathBuf,
}

impl Join {
    fn run(self) -> Result<()> {
        let welcome = store::read(&self.welcome)?;
        let mut file = StateFile::lock(&self.state)?;
        let group = (file.candidate()?.join(&welcome))
            .with_context(|| format!("cannot join with {}", files::name(&self.welcome)))?;
        drop(welcome);
        file.replace(&group.save())?;
        let (members, epoch) = (group.members().count(), group.epoch());
        output::note(format_args!("joined a group of {members} in epoch {epoch}"));
        Ok(())
    }
}
