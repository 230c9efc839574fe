//! `group inspect`, which says what any of the group's files is.

use std::fmt::Display;
use std::io::Read;
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use base16ct::lower::encode_string as hex;
use clap::Args;
use kemkit_group::{
    Candidate, Commit, DeliveryService, Group, Identity, Kind, Message, Package, Welcome,
};
use serde_json::{Value, json};

use super::input;
use super::member::{self, describe, list_to_json, quote};
use super::state::{self, State};
use crate::cert::date;
use crate::{files, output};

#[derive(Args)]
pub struct Inspect {
    /// A package, welcome, commit, part, message, request to leave, public state or state
    pub file: PathBuf,
    /// Open a state with the password on the first line of FILE. Without it, only its kind is shown
    #[arg(long, value_name = "FILE")]
    pub password_file: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

impl Inspect {
    pub fn run(self) -> Result<()> {
        let inputs = || self.password_file.iter().chain([&self.file]);
        files::check_output(inputs(), "-".as_ref(), false)?;
        files::ensure_one_stdin(inputs())?;
        let (source, size) = files::open(&self.file)?;
        self.show(&source, size)
    }

    /// Describes the file, which has been opened.
    pub fn show(self, source: impl Read, size: Option<u64>) -> Result<()> {
        let mut bytes = input::read_from(&self.file, source, size, |_| true)?;
        let is_encrypted = state::is_encrypted(&bytes);
        if is_encrypted && self.password_file.is_some() {
            bytes = State::new(self.file.clone(), self.password_file).decrypt(bytes)?;
        }
        let report = Report::of(&bytes, is_encrypted)
            .with_context(|| format!("cannot use {}", files::name(&self.file)))?;
        if self.json { output::json(report.fields) } else { output::line(report.lines.join("\n")) }
    }
}

/// A file, as lines for people and as fields for programs.
#[derive(Default)]
struct Report {
    lines: Vec<String>,
    fields: Value,
}

impl Report {
    fn of(bytes: &[u8], is_encrypted: bool) -> Result<Self> {
        let Some(kind) = input::kind_of(bytes) else {
            bail!("it is not a file of `kemkit group`, or its first bytes are damaged");
        };
        let mut it = Self::default();
        it.both("kind", "kind", kind);
        match kind {
            _ if state::is_encrypted(bytes) => {}
            Kind::Package => it.package(&Package::from_bytes(bytes)?),
            Kind::Candidate => it.package(Candidate::load(bytes)?.package()),
            Kind::Welcome => it.welcome(&Welcome::from_bytes(bytes)?),
            Kind::Commit | Kind::Part => it.commit(&Commit::from_bytes(bytes)?, kind),
            Kind::Message => it.message(&Message::from_bytes(bytes)?),
            Kind::LeaveRequest => it.unverified("`group remove --request` says whom it is from"),
            Kind::PublicState => it.public_state(&DeliveryService::load(bytes)?),
            _ => it.member(&Group::load(bytes)?),
        }
        if matches!(kind, Kind::Candidate | Kind::Group | Kind::EncryptedState) {
            it.line("password", if is_encrypted { "yes" } else { "no" });
            it.fields["encrypted"] = is_encrypted.into();
        }
        Ok(it)
    }

    fn line(&mut self, label: &str, text: impl Display) {
        self.lines.push(format!(
            "{:<12} {}",
            format!("{label}:"),
            output::escape(&text.to_string())
        ));
    }

    fn both(&mut self, label: &str, field: &str, text: impl Display) {
        self.fields[field] = text.to_string().into();
        self.line(label, text);
    }

    fn place(&mut self, group: &[u8], algorithm: Option<impl Display>, epoch: u64) {
        self.both("group", "group", hex(group));
        algorithm.into_iter().for_each(|algorithm| self.both("algorithm", "alg", algorithm));
        self.line("epoch", epoch);
        self.fields["epoch"] = epoch.into();
    }

    fn owner(&mut self, owner: &Identity) {
        self.both("name", "name", owner.name());
        self.both("fingerprint", "fingerprint", output::fingerprint(owner.fingerprint()));
    }

    fn members<'a>(&mut self, members: impl Iterator<Item = &'a Identity>) {
        let members = Vec::from_iter(members);
        self.line("members", members.len());
        self.fields["members"] = list_to_json(members);
    }

    /// Marks a file whose signature only a member's state can check.
    fn unverified(&mut self, way_out: &str) {
        self.line("verified", format_args!("no, that needs a member's state; {way_out}"));
        self.fields["verified"] = false.into();
    }

    fn package(&mut self, package: &Package) {
        self.owner(package.identity());
        self.both("algorithm", "alg", package.algorithm());
        let expires = package.expires();
        let is_expired = expires.is_some_and(|time| time <= SystemTime::now());
        let label = if is_expired { "expired" } else { "expires" };
        self.line(label, expires.map_or("never".to_owned(), date));
        self.fields["expires"] = expires.map(date).into();
        self.fields["expired"] = is_expired.into();
    }

    fn welcome(&mut self, welcome: &Welcome) {
        let inviter = welcome.inviter();
        self.line("inviter", inviter.name());
        self.line("fingerprint", output::fingerprint(inviter.fingerprint()));
        self.fields["inviter"] = member::to_json(inviter);
        self.place(welcome.group_id(), Some(welcome.algorithm()), welcome.epoch());
        self.members(welcome.members());
    }

    fn commit(&mut self, commit: &Commit, kind: Kind) {
        self.unverified("`group apply --dry-run` checks what follows");
        self.place(commit.group_id(), Some(commit.algorithm()), commit.epoch());
        self.line("version", commit.version());
        self.line("author", format_args!("leaf {}", commit.author()));
        commit.removed().for_each(|leaf| self.line("removes", format_args!("leaf {leaf}")));
        commit.added().for_each(|member| self.line("adds", describe(member)));
        let new_fingerprint = commit.new_fingerprint().map(output::fingerprint);
        new_fingerprint.iter().for_each(|new| self.line("new key", new));
        let leaves = commit.addressed().map(|leaves| (leaves.start, leaves.end - 1));
        match leaves {
            Some((first, last)) if first == last => self.line("for", format_args!("leaf {first}")),
            Some((first, last)) => self.line("for", format_args!("leaves {first} to {last}")),
            None if kind == Kind::Part => self.line("for", "its author, and those whom it removes"),
            None => {}
        }
        self.fields["version"] = commit.version().into();
        self.fields["author_leaf"] = commit.author().into();
        self.fields["removed_leaves"] = commit.removed().collect();
        self.fields["added"] = list_to_json(commit.added());
        self.fields["new_fingerprint"] = new_fingerprint.into();
        self.fields["for"] =
            leaves.map(|(first, last)| json!({"first": first, "last": last})).into();
    }

    fn message(&mut self, message: &Message) {
        self.unverified("`group open` checks what follows, and names the sender");
        self.place(message.group_id(), None::<&str>, message.epoch());
        self.line("associated", quote(message.associated_data()));
        member::set_bytes(&mut self.fields, "associated_data", Some(message.associated_data()));
    }

    fn public_state(&mut self, service: &DeliveryService) {
        self.place(service.id(), None::<&str>, service.epoch());
        self.members(service.members());
    }

    fn member(&mut self, group: &Group) {
        self.owner(group.identity());
        self.place(group.id(), Some(group.algorithm()), group.epoch());
        self.members(group.members());
    }
}
