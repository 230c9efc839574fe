//! `group apply`, which follows the group through one commit or several.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use kemkit_group::{Applied, Group, Identity, ReplacedKey};
use serde_json::{Value, json};

use super::member::{self, describe, list_to_json};
use super::state::State;
use super::{failure, input};
use crate::output::{self, fingerprint};
use crate::{files, progress};

/// How many added or removed members the notes name. They only count the rest.
const NAMED: usize = 10;

const UNKNOWN_REMOVAL: &str = "warning: a dropped commit from an earlier release may have been a \
    removal; `group secret` and `group seal` are refused until you check `group members`, remove \
    anyone unwanted, and run `group withdraw-removals`";

#[derive(Args)]
pub struct Apply {
    #[command(flatten)]
    state: State,
    /// The group's next commits, in order, each whole or as this member's part. If one fails, those
    /// before it stay applied
    #[arg(value_name = "COMMIT", required = true)]
    commits: Vec<PathBuf>,
    /// Check the commits and say what they do, but leave the state as it is
    #[arg(long)]
    dry_run: bool,
    /// Print JSON: what each commit did, and the name of any error
    #[arg(long)]
    json: bool,
}

impl Apply {
    pub fn run(self) -> Result<()> {
        if self.json {
            files::check_output(self.state.files().chain(&self.commits), "-".as_ref(), false)?;
        }
        let (epochs, result) = self.follow().unwrap_or_else(|error| (Vec::new(), Err(error)));
        if self.json {
            let printed = output::json(json!({
                "dry_run": self.dry_run,
                "commits": epochs.iter().map(Entered::to_json).collect::<Value>(),
                "error": result.as_ref().err().map(failure::to_json),
            }));
            return result.and(printed);
        }
        for entered in &epochs {
            entered.changes(self.dry_run).iter().for_each(output::note);
        }
        // A later commit may have carried out a removal, so only the last epoch's warnings hold.
        epochs.last().into_iter().flat_map(Entered::lost_removals).for_each(output::note);
        if self.dry_run && !epochs.is_empty() {
            output::note("this was a dry run, and the state is unchanged");
        }
        result
    }

    /// Returns the epochs that were entered, and why the next commit failed if one did. After an error
    /// of its own, the state is as it was.
    fn follow(&self) -> Result<(Vec<Entered>, Result<()>)> {
        self.state.ensure_one_stdin(&self.commits)?;
        // A pipe is read before locking, because its other end may need the lock to make the commit.
        // Files are read in their turn, so that only one is in memory.
        let read = |path: &Path| input::read(path, input::COMMITS);
        let early = self.commits.iter().map(|path| files::is_stream(path).then(|| read(path)));
        let early = Vec::from_iter(early);
        let (file, mut group) = match self.dry_run {
            true => (None, self.state.read_group()?),
            false => self.state.lock_group().map(|(file, group)| (Some(file), group))?,
        };

        let mut epochs = Vec::new();
        let result = self.commits.iter().zip(early).try_for_each(|(path, early)| {
            let commit = early.unwrap_or_else(|| read(path))?;
            let entered = Entered::with(&commit, &mut group)
                .with_context(|| format!("cannot apply {}", files::name(path)))?;
            epochs.push(entered);
            Ok(())
        });
        if let Some(mut file) = file.filter(|_| !epochs.is_empty()) {
            file.replace(&group.save())?;
        }
        Ok((epochs, result))
    }
}

/// What one commit did.
struct Entered {
    epoch: u64,
    author: Identity,
    added: Vec<Identity>,
    removed: Vec<Identity>,
    /// Whether this member had a commit pending, and another member's won.
    dropped_pending: bool,
    applied: Applied,
}

impl Entered {
    fn with(commit: &[u8], group: &mut Group) -> Result<Self> {
        let (me, had_pending) = (group.identity().clone(), group.has_pending_commit());
        let checked = progress::during("checking the commit", || group.check(commit))??;
        let author = checked.author().clone();
        let dropped_pending = had_pending && author.name() != me.name();
        let (added, removed) =
            (checked.added().cloned().collect(), checked.removed().cloned().collect());
        let applied = checked.apply();
        Ok(Self { epoch: group.epoch(), author, added, removed, dropped_pending, applied })
    }

    fn changes(&self, is_dry_run: bool) -> Vec<String> {
        let Self { epoch, author, applied, .. } = self;
        let verb = if is_dry_run { "would enter" } else { "entered" };
        let mut notes = vec![format!("{verb} epoch {epoch} with a commit by {}", author.name())];
        notes.extend(list("removed", &self.removed).chain(list("added", &self.added)));
        if let Some(ReplacedKey { name, old, new, .. }) = &applied.replaced_key {
            let (old, new) = (fingerprint(*old), fingerprint(*new));
            notes.push(format!(
                "{name} replaced its signing key: the fingerprint {old} is now {new}"
            ));
        }
        if self.dropped_pending {
            notes.push("dropped this member's pending commit, which lost to this one".to_owned());
        }
        // Warnings are never cut short, because the user must act on each of them.
        notes.extend(applied.readmitted.iter().map(|member| {
            let member = describe(member);
            format!("warning: {member} is back with a signing key that was removed; `group remove` undoes that")
        }));
        notes
    }

    fn lost_removals(&self) -> impl Iterator<Item = String> {
        let named = self.applied.still_members.iter().map(|member| {
            let member = describe(member);
            format!(
                "warning: {member} is still a member, and has the new key; `group secret` and `group seal` are refused until you run `group remove` again, or `group withdraw-removals`"
            )
        });
        named.chain(self.applied.has_unknown_removal.then(|| UNKNOWN_REMOVAL.to_owned()))
    }

    fn to_json(&self) -> Value {
        let replaced_key = self.applied.replaced_key.as_ref().map(|key| {
            json!({"name": key.name, "old": fingerprint(key.old), "new": fingerprint(key.new)})
        });
        json!({
            "epoch": self.epoch,
            "author": member::to_json(&self.author),
            "added": list_to_json(&self.added),
            "removed": list_to_json(&self.removed),
            "replaced_key": replaced_key,
            "dropped_pending": self.dropped_pending,
            "still_members": list_to_json(&self.applied.still_members),
            "unknown_removal": self.applied.has_unknown_removal,
            "readmitted": list_to_json(&self.applied.readmitted),
        })
    }
}

fn list(verb: &str, members: &[Identity]) -> impl Iterator<Item = String> {
    let named =
        members.iter().take(NAMED).map(move |member| format!("{verb} {}", describe(member)));
    let more = members.len().saturating_sub(NAMED);
    named.chain((more > 0).then(|| format!("{verb} {more} more")))
}
