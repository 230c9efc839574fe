//! The folder in which teams are found by their hash. The command and the plugin share this file.
//!
//! Nothing in the folder is trusted: a team counts only if its keys have the hash that is asked for.

use std::fs::File;
use std::io::{BufReader, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use etcetera::BaseStrategy;
use kemkit_age::internal::{Team, TeamId, read_team};

const VARIABLE: &str = "KEMKIT_TEAMS";
const EXTENSION: &str = "team";

pub struct Store {
    pub folder: PathBuf,
}

impl Store {
    /// `$KEMKIT_TEAMS`, or else a folder in the user's data folder. It may not exist yet.
    pub fn locate() -> Result<Self> {
        let folder = match std::env::var_os(VARIABLE).filter(|value| !value.is_empty()) {
            Some(folder) => PathBuf::from(folder),
            None => etcetera::choose_base_strategy()
                .with_context(|| format!("there is no folder for teams; set {VARIABLE}"))?
                .data_dir()
                .join("kemkit")
                .join("teams"),
        };
        // The command refuses it too, or it would store a team where the plugin never looks.
        ensure!(
            folder.is_absolute(),
            "the folder of teams, {0}, must be an absolute path, because age runs its plugins \
             elsewhere; use {VARIABLE}=\"$PWD/{0}\"",
            folder.display()
        );
        ensure!(
            !folder.is_file(),
            "{VARIABLE} must name a folder, and {} is a file",
            folder.display()
        );
        Ok(Self { folder })
    }

    /// Where `kemkit team` puts a team.
    pub fn path_of(&self, id: TeamId) -> PathBuf {
        self.folder.join(format!("{id}.{EXTENSION}"))
    }

    /// Returns the team and its file. A file that people keep under a name of their own, as in a
    /// repository, serves as well as one that is named after its hash.
    pub fn find(&self, id: TeamId) -> Result<(Team, PathBuf)> {
        let stored = self.path_of(id);
        let mut damage = None;
        for path in [stored.clone()].into_iter().chain(self.named_files()?) {
            match path.is_file().then(|| read(&path)) {
                Some(Ok(team)) if team.id() == id => return Ok((team, path)),
                Some(Ok(_)) if path == stored => {
                    damage =
                        Some(format!("{} was altered: its keys have another hash", path.display()));
                }
                Some(Err(error)) if damage.is_none() => {
                    damage = Some(format!("{}: {error:#}", path.display()));
                }
                _ => {}
            }
        }
        bail!(
            "the team {id} is not in {}{}. The recipient may be outdated, since each change of members \
             gives a new one. Otherwise get its file from a member and run `kemkit team FILE`, or set \
             {VARIABLE} to the folder that has it",
            self.folder.display(),
            damage.map_or(String::new(), |damage| format!(" ({damage})")),
        )
    }

    fn named_files(&self) -> Result<Vec<PathBuf>> {
        let cannot_read = || format!("cannot read {}", self.folder.display());
        let entries = match self.folder.read_dir() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.with_context(cannot_read)?,
        };
        let mut paths = Vec::new();
        for entry in entries {
            paths.extend(Some(entry.with_context(cannot_read)?.path()).filter(|it| is_named(it)));
        }
        paths.sort_unstable();
        Ok(paths)
    }
}

/// Whether a file of this name in the folder is searched for any team, and not only for one.
pub fn is_named(path: &Path) -> bool {
    let id = path.file_stem().and_then(|stem| TeamId::decode(stem.to_str()?));
    path.extension().is_some_and(|extension| extension == EXTENSION) && id.is_none()
}

pub fn read(path: &Path) -> Result<Team> {
    Ok(read_team(BufReader::new(File::open(path)?))?)
}
