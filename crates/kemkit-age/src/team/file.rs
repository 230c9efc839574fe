//! A team's file.
//!
//! ```text
//! kemkit-team-v1
//! sha256:FINGERPRINT ALGORITHM NAME RECIPIENT
//! ```
//!
//! People review this file, so it must mean what it shows. Each member is one line that begins with
//! its checked fingerprint. There are no comments, invisible characters or other encodings, and a
//! lone CR, which a diff does not show as a line's end, is refused.

use std::fmt;
use std::io::BufRead;

use super::members::{Member, Team};
use super::name::Name;
use crate::{decode_recipient, encode_recipient};

/// A team's file begins with this and its version's number, perhaps after a byte order mark.
pub const TEAM_MAGIC: &str = "kemkit-team-v";
const VERSION: u32 = 1;
/// The longest member's line takes 35 kB.
const MAX_LINE_LEN: usize = 64 << 10;
const MAX_LINES: usize = 1_000_000;

/// Why a team's file is refused. It quotes nothing but numbers.
#[derive(Debug)]
pub struct BadTeam {
    line: usize,
    cause: String,
}

impl fmt::Display for BadTeam {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.cause)
    }
}

impl std::error::Error for BadTeam {}

/// The text of a team's file. When a member comes or goes, no other line changes.
pub fn write_team(team: &Team) -> String {
    let line = |Member { name, key, fingerprint }: &Member| {
        let recipient = encode_recipient(key).expect("a team takes only usable keys");
        format!("{} {} {name} {recipient}\n", shown(fingerprint), key.algorithm())
    };
    format!("{TEAM_MAGIC}{VERSION}\n") + &String::from_iter(team.members().into_iter().map(line))
}

/// Reads a team's file, and checks each member's key against its fingerprint and its algorithm.
pub fn read_team(mut source: impl BufRead) -> Result<Team, BadTeam> {
    let (mut team, mut buffer) = (Team::default(), Vec::new());
    for number in 1.. {
        let at_line = |cause| BadTeam { line: number, cause };
        match next_line(&mut source, &mut buffer).map_err(at_line)? {
            line if number == 1 => check_version(line.unwrap_or_default()).map_err(at_line)?,
            None => break,
            Some(_) if number > MAX_LINES => {
                return Err(at_line(format!("the file has over {MAX_LINES} lines")));
            }
            Some("") => {}
            Some(line) => add_member(&mut team, line).map_err(at_line)?,
        }
    }
    Ok(team)
}

fn shown(fingerprint: &[u8; 32]) -> String {
    format!("sha256:{}", base16ct::lower::encode_string(fingerprint))
}

/// A line without its LF or CRLF, or `None` at the end.
fn next_line(source: impl BufRead, buffer: &mut Vec<u8>) -> Result<Option<&str>, String> {
    buffer.clear();
    let read = source.take(MAX_LINE_LEN as u64 + 1).read_until(b'\n', buffer);
    if read.map_err(|error| format!("cannot read it: {error}"))? > MAX_LINE_LEN {
        return Err("it is too long for a team's member".into());
    }
    let text = str::from_utf8(buffer).or(Err("a team's file must be in UTF-8"))?;
    match text.lines().next() {
        Some(line) if line.contains('\r') => Err("a team's lines must end in LF or CRLF".into()),
        line => Ok(line),
    }
}

fn check_version(line: &str) -> Result<(), String> {
    let number = line.strip_prefix('\u{feff}').unwrap_or(line).strip_prefix(TEAM_MAGIC);
    match number.and_then(|number| number.parse().ok()) {
        Some(VERSION) => Ok(()),
        Some(other) => Err(format!("the team is of version {other}, which needs a later kemkit")),
        None => Err(format!("a team's file begins with the line {TEAM_MAGIC}{VERSION}")),
    }
}

/// The fingerprint, the algorithm, the name and the recipient. Only the name may have spaces in it.
fn fields(line: &str) -> Option<[&str; 4]> {
    let (fingerprint, rest) = line.split_once(' ')?;
    let (algorithm, rest) = rest.split_once(' ')?;
    let (name, recipient) = rest.rsplit_once(' ')?;
    fingerprint.starts_with("sha256:").then_some([fingerprint, algorithm, name, recipient])
}

fn add_member(team: &mut Team, line: &str) -> Result<(), String> {
    let [fingerprint, algorithm, text, recipient] =
        fields(line).ok_or("it is not a fingerprint, an algorithm, a name and a key")?;
    let key = decode_recipient(recipient).map_err(|error| error.to_string())?;
    let name = Name::new(text).map_err(|error| error.to_string())?;
    if fingerprint != shown(&key.fingerprint()) {
        return Err("the fingerprint is not that of the key on its line".into());
    }
    if algorithm != key.algorithm().name() {
        return Err(format!("the key is for {}, and its line says otherwise", key.algorithm()));
    }
    if name.as_str() != text {
        return Err("the name has an invisible character, or a needless space".into());
    }
    // Otherwise deleting a member's line could leave their key in the team.
    if team.member(&key).is_some() {
        return Err("the key is on an earlier line too".into());
    }
    team.add(&key, name).map_err(|error| error.to_string())
}
