//! Teams: their hash, their recipient and their file.

use std::io::{BufReader, Read};

use kemkit::any::EncapsulationKey;
use kemkit::mkem::Setup;
use kemkit_age::internal::{Name, Team, TeamId, read_team, write_team};
use kemkit_age::{Error, decode_recipient, encode_recipient};

use crate::{HYBRID, assert_fails, endless, key};

/// Each member is an algorithm and a name.
pub fn team_of(members: &[(&str, &str)]) -> Team {
    let mut team = Team::default();
    for (algorithm, name) in members {
        team.add(&key(algorithm, name).encapsulation_key(), Name::new(name).unwrap()).unwrap();
    }
    team
}

const STAFF: [(&str, &str); 3] = [(HYBRID, "alice"), ("X-Wing", "Bob Smith"), (HYBRID, "carol")];

fn refusal(file: impl Read) -> String {
    read_team(BufReader::new(file)).unwrap_err().to_string()
}

#[test]
fn the_hash_covers_the_set_of_keys_and_nothing_else() {
    let [alice, bob, carol] = STAFF;
    let (id, text) = (team_of(&STAFF).id(), write_team(&team_of(&STAFF)));
    assert_eq!(write_team(&team_of(&[carol, alice, bob, alice])), text);
    let lines = Vec::from_iter(text.lines());
    for same in [
        text.replace(" alice ", " Alice, who leads "),
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        [lines[0], "", lines[3], lines[1], lines[2]].join("\n"),
    ] {
        assert_eq!(read_team(same.as_bytes()).unwrap().id(), id);
    }
    assert_ne!(team_of(&[alice, bob]).id(), id);
}

#[test]
fn the_same_bytes_under_another_algorithm_are_another_team() {
    let hybrid = key(HYBRID, "a").encapsulation_key();
    let x_wing =
        EncapsulationKey::from_bytes("X-Wing".parse().unwrap(), hybrid.as_bytes()).unwrap();
    let (team, mut other) = (team_of(&[(HYBRID, "a")]), Team::default());
    other.add(&x_wing, Name::unnamed()).unwrap();
    assert_ne!(team.id(), other.id());

    let [old, new] = [hybrid, x_wing].map(|key| encode_recipient(&key).unwrap());
    let swapped = write_team(&team).replace(&old, &new);
    assert_eq!(
        refusal(swapped.as_bytes()),
        "line 2: the key is for X-Wing, and its line says otherwise"
    );
}

#[test]
fn a_member_who_comes_or_goes_changes_one_line() {
    let all = team_of(&STAFF);
    let text = write_team(&all);
    for (_, name) in STAFF {
        let rest = all.without(|member| member.name.as_str() == name).unwrap();
        let lines = text.split_inclusive('\n').filter(|line| !line.contains(&format!(" {name} ")));
        assert_eq!(write_team(&rest), String::from_iter(lines));
        assert_eq!(rest.recipients().len(), 2);
    }
}

#[test]
fn a_file_that_would_deceive_its_reviewer_is_refused() {
    let text = write_team(&team_of(&[(HYBRID, "alice")]));
    let line = text.lines().nth(1).unwrap();
    let (fingerprint, recipient) = (&line[..71], line.rsplit(' ').next().unwrap());
    let other = write_team(&team_of(&[(HYBRID, "mallory")]));
    let mallory = other.lines().nth(1).unwrap();
    for (line, cause) in [
        (
            line.replace(recipient, mallory.rsplit(' ').next().unwrap()),
            "the fingerprint is not that",
        ),
        (line.replace(fingerprint, &fingerprint[..20]), "the fingerprint is not that"),
        (format!("{line}\r{mallory}"), "must end in LF or CRLF"),
        (format!("{line}\u{2028}{mallory}"), "over 60 characters"),
        (format!("{line} {mallory}"), "over 60 characters"),
        (format!("# {mallory}"), "it is not a fingerprint"),
        (recipient.to_owned(), "it is not a fingerprint"),
        (
            mallory.replace("mallory", &format!("alice {}", &fingerprint[..40])),
            "like a fingerprint",
        ),
        (mallory.replace("mallory", &fingerprint[7..]), "over 60 characters"),
        (mallory.replace("mallory", "mal\u{202e}lory"), "an invisible character"),
        (mallory.replace("mallory", "mal\u{200d}lory"), "an invisible character"),
        (mallory.replace("mallory", "alice\u{fe0f}"), "an invisible character"),
        (mallory.replace("mallory", "mal\x1b[2K"), "an invisible character"),
        (mallory.replace("mallory", "mal   lory"), "a needless space"),
        (mallory.replace("mallory", ""), "the name is empty"),
        (line.replace("alice", "bob"), "on an earlier line too"),
        (line.replace(recipient, &Team::default().id().to_string()), "stands for a team"),
    ] {
        let error = refusal(format!("{text}{line}\n").as_bytes());
        assert!(error.starts_with("line 3: ") && error.contains(cause), "{cause}: {error}");
    }
}

#[test]
fn another_version_or_encoding_is_refused_and_so_is_input_past_a_limit() {
    assert!(refusal(&b"kemkit-team-v2\n"[..]).contains("of version 2"));
    assert!(refusal(&b""[..]).contains("begins with the line kemkit-team-v1"));
    assert!(refusal(&b"\xff\xfek\0e\0"[..]).contains("in UTF-8"));
    assert!(refusal(endless("kemkit-team-v1\n", b"a")).contains("line 2: it is too long"));
    assert!(refusal(endless("kemkit-team-v1\n", b"\n")).contains("over 1000000 lines"));
}

#[test]
fn every_usable_key_fits_on_a_line_and_no_other_joins() {
    let mut team = team_of(&Vec::from_iter(crate::usable_names().map(|name| (name, name))));
    let id = team.id();
    assert_eq!(read_team(write_team(&team).as_bytes()).unwrap().id(), id);

    let apart = Setup::from_matrix_seed(HYBRID.parse().unwrap(), &[1; 32]).unwrap().generate();
    let mut add = |key: EncapsulationKey| team.add(&key, Name::unnamed());
    assert_fails!(add(apart.unwrap().encapsulation_key()), Error::OtherMatrix { .. });
    assert_fails!(add(key("ML-KEM-768", "a").encapsulation_key()), Error::Unusable { .. });
    assert_eq!(team.id(), id);
}

#[test]
fn names_in_any_script_stay_and_invisible_characters_are_escaped() {
    for (text, name) in [
        ("कुमार O'Brien \"Zoe\u{308}\" 李", "कुमार O'Brien \"Zoe\u{308}\" 李"),
        (" a \t b\n", "a b"),
        ("a\u{202e}\x1b", "a\\u{202e}\\u{1b}"),
        ("a\u{3164}\u{fe0f}\u{34f}", r"a\u{3164}\u{fe0f}\u{34f}"),
        ("a\u{2800}\u{e0100}\u{115f}", r"a\u{2800}\u{e0100}\u{115f}"),
    ] {
        assert_eq!([text, name].map(|text| Name::new(text).unwrap().to_string()), [name; 2]);
    }
}

#[test]
fn a_recipient_is_one_short_string_that_no_typing_error_turns_into_another() {
    let id = team_of(&STAFF).id();
    let text = id.to_string();
    assert_eq!((text.len(), TeamId::decode(&text)), (70, Some(id)));
    assert!(decode_recipient(&text).unwrap_err().to_string().contains("stands for a team"));
    for other in [text.to_uppercase(), text[..69].to_owned(), text.replacen("1q", "1p", 1)] {
        assert_eq!(TeamId::decode(&other), None);
    }
}
