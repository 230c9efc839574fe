//! The commands that change nothing. A state is replaced in one step, so they need no lock.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use base16ct::lower::encode_string as hex;
use clap::Args;
use kemkit_group::{Error, Identity, Kind, Package, Welcome};
use serde_json::{Value, json};
use zeroize::Zeroizing;

use super::{input, state};
use crate::encaps::print_secret;
use crate::{files, output};

#[derive(Args)]
pub struct Secret {
    /// The member's state
    state: PathBuf,
    /// What the key is for. Each label gives a different key
    #[arg(long, default_value = "", hide_default_value = true)]
    label: String,
}

impl Secret {
    pub fn run(self) -> Result<()> {
        let mut key = Zeroizing::new([0; 32]);
        match state::read_group(&self.state)?.export(self.label.as_bytes(), b"", &mut *key) {
            Ok(()) => print_secret(&*key),
            Err(error @ Error::RemovalPending { .. }) => {
                bail!(
                    "{error} (with `group remove` and `group apply`, or `group withdraw-removals`)"
                )
            }
            Err(error) => Err(error.into()),
        }
    }
}

fn to_json(member: &Identity) -> Value {
    json!({"name": member.name(), "fingerprint": output::fingerprint(member.fingerprint())})
}

#[derive(Args)]
pub struct Members {
    /// The member's state
    state: PathBuf,
    /// Put each member's fingerprint before its name
    #[arg(long, conflicts_with = "json")]
    fingerprints: bool,
    /// Print JSON, with the fingerprints and the group's epoch
    #[arg(long)]
    json: bool,
}

impl Members {
    pub fn run(self) -> Result<()> {
        let group = state::read_group(&self.state)?;
        if self.json {
            return output::json(json!({
                "group": hex(group.id()),
                "alg": group.algorithm().name(),
                "arity": group.arity(),
                "epoch": group.epoch(),
                "me": group.identity().name(),
                "pending": group.has_pending_commit(),
                "members": group.members().map(to_json).collect::<Value>(),
            }));
        }
        let lines = group.members().map(|member| match output::escape(member.name()) {
            name if self.fingerprints => {
                format!("{}  {name}", output::fingerprint(member.fingerprint()))
            }
            name => name,
        });
        output::line(Vec::from_iter(lines).join("\n"))
    }
}

#[derive(Args)]
pub struct Inspect {
    /// A package from `group init`, or in its place a welcome from `group add`
    #[arg(value_name = "PACKAGE")]
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub fn run(self) -> Result<()> {
        let bytes = input::read_welcome_or_package(&self.file)?;
        let failure = || format!("cannot use {}", files::name(&self.file));
        match Kind::of(&bytes) {
            Some(Kind::Package) => {
                self.package(&Package::from_bytes(&bytes).with_context(failure)?)
            }
            Some(Kind::Welcome) => {
                self.welcome(&Welcome::from_bytes(&bytes).with_context(failure)?)
            }
            Some(kind) => bail!("{}: it is a {kind}, not a package or a welcome", failure()),
            None => bail!(
                "{}: it is not a kemkit package or welcome, or its first bytes are damaged",
                failure()
            ),
        }
    }

    fn package(&self, package: &Package) -> Result<()> {
        let (member, algorithm) = (package.identity(), package.algorithm());
        if self.json {
            let mut json = to_json(member);
            json["alg"] = algorithm.name().into();
            return output::json(json);
        }
        let (name, fingerprint) =
            (output::escape(member.name()), output::fingerprint(member.fingerprint()));
        output::line(format_args!(
            "name:        {name}\nalgorithm:   {algorithm}\nfingerprint: {fingerprint}"
        ))
    }

    fn welcome(&self, welcome: &Welcome) -> Result<()> {
        let (inviter, group) = (welcome.inviter(), hex(welcome.group_id()));
        if self.json {
            return output::json(json!({
                "inviter": to_json(inviter),
                "group": group,
                "alg": welcome.algorithm().name(),
                "epoch": welcome.epoch(),
                "members": welcome.members().map(to_json).collect::<Value>(),
            }));
        }
        let lines = [
            format!("inviter:     {}", output::escape(inviter.name())),
            format!("fingerprint: {}", output::fingerprint(inviter.fingerprint())),
            format!("group:       {group}"),
            format!("algorithm:   {}", welcome.algorithm()),
            format!("epoch:       {}", welcome.epoch()),
            format!("members:     {}", welcome.members().count()),
        ];
        output::line(lines.join("\n"))
    }
}
