//! The commands that print the epoch's key and its members.

use anyhow::Result;
use base16ct::lower::encode_string as hex;
use clap::Args;
use kemkit_group::Identity;
use serde_json::{Value, json};
use zeroize::Zeroizing;

use super::state::State;
use super::{failure, member};
use crate::encaps::print_secret;
use crate::output;

#[derive(Args)]
pub struct Secret {
    #[command(flatten)]
    state: State,
    /// What the key is for. Each label gives a different key
    #[arg(long, default_value = "", hide_default_value = true)]
    label: String,
}

impl Secret {
    pub fn run(self) -> Result<()> {
        let mut key = Zeroizing::new([0; 32]);
        let group = self.state.read_group()?;
        group.export(self.label.as_bytes(), b"", &mut *key).map_err(failure::with_way_out)?;
        print_secret(&*key)
    }
}

#[derive(Args)]
pub struct Members {
    #[command(flatten)]
    state: State,
    /// Put each member's fingerprint before its name
    #[arg(long, conflicts_with = "json")]
    fingerprints: bool,
    /// Print JSON, with the fingerprints, the leaves and the group's epoch
    #[arg(long)]
    json: bool,
}

impl Members {
    pub fn run(self) -> Result<()> {
        let group = self.state.read_group()?;
        if self.json {
            let to_json = |member: &Identity| {
                let mut json = member::to_json(member);
                json["leaf"] = group.leaf_of(member.name()).into();
                json
            };
            return output::json(json!({
                "group": hex(group.id()),
                "alg": group.algorithm().name(),
                "arity": group.arity(),
                "epoch": group.epoch(),
                "me": group.identity().name(),
                "pending": group.has_pending_commit(),
                "late_epochs": group.late_epochs(),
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
