//! A team's file, its recipient, and its members' names.

#![no_main]

use std::collections::BTreeSet;

use fuzz_age::{KEYS, TEAM};
use fuzz_support::{check_message, fuzz_target, sow};
use kemkit_age::internal::{Name, Team, TeamId, read_team, write_team};

fn seeds() -> [String; 5] {
    let text = write_team(&TEAM);
    let smallest = write_team(&TEAM.without(|member| member.name.as_str() != "alice").unwrap());
    let windows = format!("\u{feff}{}\r\n", smallest.replace('\n', "\r\n"));
    [text, smallest, windows, TEAM.id().to_string(), "Zoë  Smith\u{202e}".to_owned()]
}

/// The lines after the first that a diff would show.
fn member_lines(text: &str) -> Vec<&str> {
    text.lines().skip(1).filter(|line| !line.is_empty()).collect()
}

/// An accepted file shows its members, each once, and nothing else.
fn check_file(input: &[u8]) {
    let team = match read_team(input) {
        Ok(team) => team,
        Err(error) => return check_message(error),
    };
    let written = write_team(&team);
    let shown = member_lines(str::from_utf8(input).unwrap());
    assert_eq!(shown.len(), team.recipients().len());
    assert_eq!(BTreeSet::from_iter(shown), BTreeSet::from_iter(member_lines(&written)));
    for member in team.members() {
        let digits = base16ct::lower::encode_string(&member.key.fingerprint());
        assert!(written.contains(&format!("\nsha256:{digits} {} ", member.key.algorithm())));
    }
    assert_eq!(read_team(written.as_bytes()).unwrap().id(), team.id());
}

/// No name can change the rest of a file.
fn check_name(name: Name) {
    check_message(&name);
    let mut team = Team::default();
    team.add(&KEYS[0].encapsulation_key(), name.clone()).unwrap();
    let read = read_team(write_team(&team).as_bytes()).unwrap();
    assert_eq!((read.id(), &read.members()[0].name), (team.id(), &name));
}

fuzz_target!(init: sow(seeds()), |input: &[u8]| {
    check_file(input);
    let Ok(text) = str::from_utf8(input) else { return };
    if let Some(id) = TeamId::decode(text) {
        assert_eq!(id.to_string(), text);
    }
    Name::new(text).map_or_else(check_message, check_name);
});
