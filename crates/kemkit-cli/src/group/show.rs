//! The commands that change nothing. A state is replaced in one step, so they need no lock.

use std::path::PathBuf;

use anyhow::Result;
use base16ct::lower::encode_string as hex;
use clap::Args;
use kemkit_group::Identity;
use serde_json::{Value, json};
use zeroize::Zeroizing;

use super::{input, state};
use crate::encaps::print_secret;
use crate::output;

#[derive(Args)]
pub struct Secret {
    /// The member's state
    state: PathBuf,
    /// What the key is for. Each label gives another
    #[arg(long, default_value = "", hide_default_value = true)]
    label: String,
}

impl Secret {
    pub fn run(self) -> Result<()> {
        let mut key = Zeroizing::new([0; 32]);
        state::read_group(&self.state)?.export(self.label.as_bytes(), b"", &mut *key)?;
        print_secret(&*key)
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
    /// A package from `group init`
    package: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub fn run(self) -> Result<()> {
        let package = input::read_package(&self.package)?;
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
}
