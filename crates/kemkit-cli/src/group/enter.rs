//! The commands that make a member's state and its package, and start a group.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use clap::Args;
use kemkit::any::Algorithm;
use kemkit_group::{Candidate, Error, Package, StateKey};

use super::member::describe;
use super::outputs;
use super::state::{self, State};
use crate::cert::{date, days_parser};
use crate::files::{self, Access, Staged};
use crate::{algorithms, output, password, usage};

const DAY: Duration = Duration::from_secs(24 * 3600);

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
struct NewPackage {
    /// Where the public package goes
    #[arg(short, long, value_name = "PACKAGE")]
    output: PathBuf,
    /// For how many days the package can be added to a group
    #[arg(long, value_name = "N", default_value_t = 90, value_parser = days_parser())]
    days: u32,
    /// Replace existing files
    #[arg(long)]
    force: bool,
}

impl NewPackage {
    fn sign(&self, candidate: &mut Candidate) -> Result<Vec<u8>> {
        candidate.set_expiry(SystemTime::now() + DAY * self.days)?;
        Ok(candidate.package().to_bytes())
    }

    fn stage<'a>(&self, package: &'a [u8]) -> Result<Staged<'a>> {
        Staged::new(&self.output, package, Access::Anyone, self.force)
    }
}

fn announce(package: &Package) {
    let until = package.expires().map(|time| format!(", which expires at {}", date(time)));
    let (owner, until) = (describe(package.identity()), until.unwrap_or_default());
    output::note(format_args!("made the package of {owner}{until}"));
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
    #[command(flatten)]
    package: NewPackage,
    /// Protect the state with a password, and ask for it
    #[arg(long)]
    encrypt: bool,
    /// Protect the state with the password on the first line of FILE
    #[arg(long, value_name = "FILE")]
    password_file: Option<PathBuf>,
}

impl Init {
    pub fn run(self) -> Result<()> {
        let NewPackage { output, force, .. } = &self.package;
        state::ensure_file(&self.state)?;
        outputs::ensure_apart(&[&self.state, output])?;
        files::ensure_not_terminal(output)?;
        let mut candidate =
            Candidate::generate(self.algorithm, &self.name).map_err(blame_arguments)?;
        for path in [&self.state, output] {
            outputs::check(&self.password_file, path, *force)?;
        }
        let password =
            password::new(self.encrypt, self.password_file.as_deref(), "--password-file")?;

        let (package, mut saved) = (self.package.sign(&mut candidate)?, candidate.save());
        if let Some(password) = password {
            saved = StateKey::new(&password)?.encrypt(&saved)?.into();
        }
        state::create(&self.state, &saved, self.package.stage(&package)?, *force)?;
        if let Some(warning) = self.algorithm.warning() {
            output::note(format_args!("warning: {warning}"));
        }
        announce(candidate.package());
        Ok(())
    }
}

#[derive(Args)]
pub struct Renew {
    #[command(flatten)]
    state: State,
    #[command(flatten)]
    package: NewPackage,
}

impl Renew {
    pub fn run(self) -> Result<()> {
        outputs::check_binary(&self.state, &[&self.package.output], self.package.force)?;
        let (mut file, mut candidate) = self.state.lock_candidate()?;
        let package = self.package.sign(&mut candidate)?;
        let staged = self.package.stage(&package)?;
        file.replace(&candidate.save())?;
        staged.commit()?;
        announce(candidate.package());
        Ok(())
    }
}

#[derive(Args)]
pub struct Create {
    #[command(flatten)]
    state: State,
    /// The children of a node in the tree [default: the best for large groups]
    #[arg(long, value_name = "M")]
    arity: Option<usize>,
}

impl Create {
    pub fn run(self) -> Result<()> {
        let (mut file, candidate) = self.state.lock_candidate()?;
        let group = candidate.create(self.arity).map_err(blame_arguments)?;
        file.replace(&group.save())?;
        output::note(format_args!(
            "created a group over {} with arity {}",
            group.algorithm(),
            group.arity()
        ));
        Ok(())
    }
}
