//! `kemkit team`.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use kemkit::any::{Algorithm, EncapsulationKey};
use kemkit_age::internal::{Member, Name, Team, TeamId, read_team, suits_plugin, write_team};
use serde_json::json;

use super::list::{self, Entries, Reader};
use super::list_syntax::is_team;
use super::recipients::{add_argument, add_list};
use super::strings;
use super::team_store::{self, Store, is_named};
use crate::files::{self, Access, Rewrite, Staged};
use crate::progress::Progress;
use crate::usage::usage;
use crate::{algorithms, output};

#[derive(Args)]
pub struct Command {
    /// A team's file or recipient, a public key in PEM, or a file of recipients as for `encrypt -R`
    #[arg(value_name = "LIST", required_unless_present = "add")]
    lists: Vec<PathBuf>,
    /// Add a public key file or an age string. Without -o, the team's file is changed in place
    #[arg(long, value_name = "KEY")]
    add: Vec<PathBuf>,
    /// The added member's name, instead of its file's
    #[arg(long, requires = "add", value_parser = Name::new)]
    name: Option<Name>,
    /// Remove every key that has this name or fingerprint. Without -o, in place
    #[arg(long, value_name = "MEMBER")]
    remove: Vec<String>,
    /// Write the team's file, which has a line for each member
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace an existing file
    #[arg(long)]
    force: bool,
    /// The algorithm of a raw, hex or base64 key; other files name their own
    #[arg(short, long, value_name = "ALG", value_parser = algorithms::parse)]
    algorithm: Option<Algorithm>,
    /// Print the recipient and the members as JSON
    #[arg(long)]
    json: bool,
}

impl Command {
    pub fn run(self) -> Result<()> {
        self.check()?;
        let store = Store::locate()?;
        let is_change = !self.add.is_empty() || !self.remove.is_empty();
        let outcome = match self.output.as_deref() {
            None if is_change => self.change_in_place(&store)?,
            output => {
                let (team, removed) = self.changed(self.gather()?)?;
                let old_file = output.filter(|path| path.is_file() && !files::is_stream(path));
                let replaced =
                    old_file.and_then(|path| team_store::read(path).ok()).map(|old| old.id());
                let text = write_team(&team);
                let stage = |path| Staged::new(path, text.as_bytes(), Access::Anyone, self.force);
                let staged = output.map(stage).transpose()?;
                let stored = keep(&store, &team, output)?;
                staged.map_or(Ok(()), Staged::commit)?;
                Outcome { team, stored, removed, replaced }
            }
        };
        outcome.note_removals();
        if let Some(old) = outcome.replaced.filter(|&old| old != outcome.team.id()) {
            retire(&store, old)?;
        }
        self.report(&outcome.team, &outcome.stored)
    }

    fn check(&self) -> Result<()> {
        if self.name.is_some() && self.add.len() > 1 {
            return Err(usage("--name names one member, so it takes one --add"));
        }
        if self.json && self.output.as_deref().is_some_and(files::is_stdout) {
            return Err(usage("--json and the team's file cannot both go to stdout"));
        }
        let inputs = self.lists.iter().chain(&self.add);
        files::ensure_one_stdin(inputs.clone())?;
        self.output.as_ref().map_or(Ok(()), |path| files::check_output(inputs, path, self.force))
    }

    fn reader(&self) -> Reader<'_> {
        Reader { algorithm: self.algorithm, output: self.output.as_deref() }
    }

    /// The members of all the lists.
    fn gather(&self) -> Result<Team> {
        let mut all = Collected::new()?;
        for (number, path) in (1..).zip(&self.lists) {
            if is_string(path) {
                add_argument(&mut all, self.reader(), path, number)?;
                continue;
            }
            all.count = 0;
            add_list(&mut all, self.reader(), path)?;
            // A list of one key is that key's file.
            if let (1, Some(key)) = (all.count, all.last.take()) {
                all.add(&key, list::owner_of(path))?;
            }
        }
        Ok(all.team)
    }

    /// The lock makes two changes at once follow each other, so that neither is lost.
    fn change_in_place(&self, store: &Store) -> Result<Outcome> {
        let list = match &self.lists[..] {
            [list] if !is_string(list) && !files::is_stream(list) => list,
            _ => {
                return Err(usage(
                    "only one team's file is changed in place; name a new one with -o",
                ));
            }
        };
        let name = files::name(list);
        let cannot_change = || format!("cannot change {name}");
        let (rewrite, file) = Rewrite::open(list).with_context(cannot_change)?;
        let mut file = BufReader::new(file);
        ensure!(
            is_team(file.fill_buf().with_context(|| format!("cannot read {name}"))?),
            "{name} is not a team's file, so it is not changed in place; name a new one with -o"
        );
        let old = read_team(file).context(name.clone())?;
        let replaced = Some(old.id());
        let (team, removed) = self.changed(old)?;
        let stored = keep(store, &team, Some(&list.canonicalize().with_context(cannot_change)?))?;
        rewrite.replace(|sink| {
            sink.write_all(write_team(&team).as_bytes())
                .with_context(|| format!("cannot write {name}"))
        })?;
        Ok(Outcome { team, stored, removed, replaced })
    }

    /// Returns the new team, and those who were removed. Removals come first, so that one command
    /// can replace a member's key.
    fn changed(&self, mut team: Team) -> Result<(Team, Vec<Member>)> {
        let mut removed = Vec::new();
        for member in &self.remove {
            let name = Name::new(member).ok();
            let leaves = |it: &Member| {
                Some(&it.name) == name.as_ref() || output::fingerprint(it.fingerprint) == *member
            };
            ensure!(
                team.members().into_iter().any(leaves),
                "no member has the name or the fingerprint {member}"
            );
            removed.extend(team.members().into_iter().filter(|it| leaves(it)).cloned());
            team = team.without(leaves)?;
        }
        let mut added = Collected::new()?;
        for (number, key) in (1..).zip(&self.add) {
            add_argument(&mut added, self.reader(), key, number)?;
        }
        let names = BTreeSet::from_iter(team.members().iter().map(|it| it.name.clone()));
        for Member { name, key, .. } in added.team.members() {
            let name = self.name.as_ref().unwrap_or(name);
            match team.member(key) {
                Some(old) if old.name == *name => {}
                Some(old) => bail!("the key of {name} is in the team already, as {}", old.name),
                // It may be meant to replace a stolen key, which must not stay without a word.
                None if names.contains(name) && *name != Name::unnamed() => bail!(
                    "{name} is in the team with another key; pass --remove too to replace that, \
                     or --name to add a second"
                ),
                None => team.add(key, name.clone()).with_context(|| name.to_string())?,
            }
        }
        ensure!(!team.recipients().is_empty(), "the team would have no member");
        Ok((team, removed))
    }

    fn report(&self, team: &Team, stored: &Path) -> Result<()> {
        let members = team.members();
        let warnings = members.iter().filter_map(|member| member.key.algorithm().warning());
        for warning in BTreeSet::from_iter(warnings) {
            output::note(format_args!("warning: {warning}"));
        }
        if !suits_plugin(team.recipients()) {
            output::note(
                "warning: only `kemkit encrypt` takes so large a team, because Go's age reads \
                 only 1,024 stanzas and 2 MiB of header",
            );
        }
        if !self.remove.is_empty() {
            output::note(
                "the team has a new recipient: put it wherever the old one is used, and then rekey the files",
            );
        }
        if self.json {
            let members = members.iter().map(|Member { name, key, fingerprint }| {
                let (fingerprint, alg) =
                    (output::fingerprint(*fingerprint), key.algorithm().name());
                json!({ "name": name.as_str(), "fingerprint": fingerprint, "alg": alg })
            });
            output::json(json!({
                "recipient": team.id().to_string(),
                "stored": stored.to_string_lossy(),
                "members": Vec::from_iter(members),
            }))
        } else if self.output.as_deref().is_some_and(files::is_stdout) {
            Ok(())
        } else {
            output::line(team.id())
        }
    }
}

/// What the command has done.
struct Outcome {
    team: Team,
    /// The file in which the plugin will find the team.
    stored: PathBuf,
    removed: Vec<Member>,
    /// The team that the written file held before.
    replaced: Option<TeamId>,
}

impl Outcome {
    /// A person may have another key under a name that only looks like theirs, or under none.
    fn note_removals(&self) {
        if self.removed.is_empty() {
            return;
        }
        for Member { name, fingerprint, .. } in &self.removed {
            output::note(format_args!("removed {} {name}", output::fingerprint(*fingerprint)));
        }
        let members = self.team.members();
        output::note(format_args!("{} member(s) left", members.len()));
        let unnamed = members.iter().filter(|it| it.name == Name::unnamed()).count();
        if unnamed > 0 {
            output::note(format_args!(
                "warning: {unnamed} unnamed member(s) left; check by their fingerprints that none \
                 is another key of someone who was removed"
            ));
        }
    }
}

/// Whether an argument is an age string, and not the name of a list.
fn is_string(argument: &Path) -> bool {
    let text = argument.to_str().unwrap_or_default();
    TeamId::decode(text).is_some() || strings::is_key(text) && !argument.exists()
}

/// Sees to it that the store has `team`, and returns its file there. A store in a repository gets no
/// second copy of a team that it has by name, or is about to have at `destination`.
fn keep(store: &Store, team: &Team, destination: Option<&Path>) -> Result<PathBuf> {
    let is_in_store = |path: &Path| {
        same_file::is_same_file(files::folder_of(path), &store.folder).unwrap_or(false)
    };
    std::fs::create_dir_all(&store.folder).with_context(|| {
        format!("cannot make {}; KEMKIT_TEAMS may name another folder", store.folder.display())
    })?;
    if let Some(path) = destination.filter(|path| is_named(path) && is_in_store(path)) {
        return Ok(std::path::absolute(path)?);
    }
    let (path, text) = (store.path_of(team.id()), write_team(team));
    match store.find(team.id()) {
        // A stored copy is written again if its names have changed.
        Ok((found, at)) if at != path || write_team(&found) == text => Ok(at),
        _ => Staged::new(&path, text.as_bytes(), Access::Anyone, true)?.commit().map(|()| path),
    }
}

/// Deletes the stored copy of a team that has changed, so that its recipient no longer encrypts. An
/// addition counts too, because the team from before it still has whoever is removed later.
fn retire(store: &Store, old: TeamId) -> Result<()> {
    let copy = store.path_of(old);
    // If the copy is itself the file that was changed, it holds the new team, and stays.
    if store.find(old).is_ok_and(|(_, found)| found == copy) {
        std::fs::remove_file(&copy).with_context(|| {
            format!(
                "the team has changed, but its old recipient works until you delete {}",
                copy.display()
            )
        })?;
        output::note(format_args!("deleted the stored copy of the old team, {old}"));
    }
    if let Ok((_, file)) = store.find(old) {
        let file = file.display();
        output::note(format_args!(
            "warning: the old recipient still works, because {file} has its keys"
        ));
    }
    Ok(())
}

/// The keys that have been read, with their names.
struct Collected {
    team: Team,
    /// The number of entries in the current list, and the last of them.
    count: usize,
    last: Option<EncapsulationKey>,
    progress: Progress,
}

impl Collected {
    fn new() -> Result<Self> {
        let progress = Progress::new(None, "{pos} keys read")?;
        Ok(Self { team: Team::default(), count: 0, last: None, progress })
    }
}

impl Entries for Collected {
    const NOUN: &'static str = "member";

    fn add(&mut self, key: &EncapsulationKey, name: Option<&str>) -> Result<()> {
        let name = name.and_then(|name| Name::new(name).ok());
        self.team.add(key, name.unwrap_or_else(Name::unnamed))?;
        (self.count, self.last) = (self.count + 1, Some(key.clone()));
        self.progress.advance(1);
        Ok(())
    }
}
