//! The plugin's `recipient-v1`, in memory.

use std::io;

use age_core::format::{Stanza, read};
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use kemkit_age::internal::{Name, Team, TeamId, identity_v1, recipient_v1, suits_plugin};
use kemkit_age::{Recipients, encode_recipient};
use kemkit_testing::Stream;
use kemkit_testing::heap::frees_a_copy_of;
use kemkit_testing::stack::Residue;

use crate::plugin::add_identity;
use crate::teams::team_of;
use crate::{HYBRID, key, strangers};

const LABELS: &str = "-> extension-labels\n\n";

fn add_recipient(algorithm: &str, owner: &str) -> String {
    let recipient = encode_recipient(&key(algorithm, owner).encapsulation_key()).unwrap();
    format!("-> add-recipient {recipient}\n\n")
}

fn add_team(id: TeamId) -> String {
    format!("-> add-recipient {id}\n\n")
}

fn wrap_file_key(file_key: &[u8]) -> String {
    format!("-> wrap-file-key\n{}\n", BASE64.encode(file_key))
}

/// A whole conversation, in which the client accepts every reply.
fn accepting(commands: &str) -> String {
    format!("{commands}-> done\n\n{}", "-> ok\n\n".repeat(200))
}

/// The replies before `done`.
fn parse(mut output: &[u8]) -> Vec<Stanza> {
    let mut replies = Vec::new();
    while let Ok((rest, reply)) = read::age_stanza(output) {
        replies.push(Stanza::from(reply));
        output = rest;
    }
    assert_eq!((replies.pop().unwrap().tag.as_str(), output.len()), ("done", 0));
    replies
}

fn wrap(commands: &str, team: &Team) -> Vec<Stanza> {
    let find = |id| if id == team.id() { Ok(team.clone()) } else { Err("no \x1b[2Jteam".into()) };
    let mut output = Vec::new();
    recipient_v1(accepting(commands).as_bytes(), &mut output, &find).unwrap();
    parse(&output)
}

/// Each reply's command and first two arguments.
fn summary(replies: &[Stanza]) -> Vec<String> {
    let words = |it: &Stanza| format!("{} {}", it.tag, it.args[..it.args.len().min(2)].join(" "));
    replies.iter().map(words).collect()
}

fn as_commands(replies: &[Stanza]) -> String {
    let command =
        |it: &Stanza| format!("-> {} {}\n{}\n", it.tag, it.args.join(" "), BASE64.encode(&it.body));
    replies.iter().map(command).collect()
}

/// The file keys that an identity finds in the plugin's replies.
fn unwrap(replies: &[Stanza], algorithm: &str, owner: &str) -> Vec<Vec<u8>> {
    let (commands, mut output) =
        (add_identity(algorithm, owner) + &as_commands(replies), Vec::new());
    identity_v1(accepting(&commands).as_bytes(), &mut output).unwrap();
    parse(&output).into_iter().map(|reply| reply.body).collect()
}

#[test]
fn recipients_identities_and_teams_share_a_stanza_for_each_file() {
    let team = team_of(&[(HYBRID, "a"), (HYBRID, "b"), ("X-Wing", "c")]);
    let commands = [
        add_recipient(HYBRID, "a"),
        wrap_file_key(&[1; 16]),
        add_team(team.id()).repeat(2),
        "-> grease 1 2\nAAAA\n".to_owned(),
        add_recipient(HYBRID, "d"),
        add_identity(HYBRID, "e"),
        wrap_file_key(&[2; 16]),
        LABELS.to_owned(),
    ];
    let replies = wrap(&commands.concat(), &team);
    assert_eq!(
        summary(&replies),
        [
            "labels postquantum",
            "recipient-stanza 0 kemkit-mkem-v1",
            "recipient-stanza 0 mlkem768x25519",
            "recipient-stanza 1 kemkit-mkem-v1",
            "recipient-stanza 1 mlkem768x25519",
        ]
    );
    assert_eq!(BASE64.decode(&replies[1].args[3]).unwrap().len(), 992 + 4 * 128);
    for (algorithm, owner) in
        [(HYBRID, "a"), (HYBRID, "b"), ("X-Wing", "c"), (HYBRID, "d"), (HYBRID, "e")]
    {
        assert_eq!(unwrap(&replies, algorithm, owner), [[1; 16], [2; 16]]);
    }
    assert!(unwrap(&replies, HYBRID, "stranger").is_empty());
}

#[test]
fn a_client_that_knows_no_labels_gets_none() {
    let replies = wrap(&(add_recipient(HYBRID, "a") + &wrap_file_key(&[1; 16])), &Team::default());
    assert_eq!(summary(&replies), ["recipient-stanza 0 kemkit-mkem-v1"]);
}

#[test]
fn two_runs_cannot_both_put_a_csidh_stanza_in_a_header() {
    let (commands, team) = (add_recipient("mKEM-CSIDH-512", "a"), Team::default());
    let [first, second] =
        [(); 2].map(|()| wrap(&(commands.clone() + LABELS), &team).remove(0).args);
    assert!(first[0] == "postquantum" && first != second, "{first:?}");
    assert_eq!(summary(&wrap(&commands, &team)), ["error internal"]);
}

#[test]
fn an_error_names_its_subject_and_comes_without_stanzas() {
    let (good, file_key) = (add_recipient(HYBRID, "a"), wrap_file_key(&[1; 16]));
    for (commands, subject, cause) in [
        ("-> add-recipient age1kemkit1x\n\n".to_owned(), "recipient 1", "mistyped"),
        (add_team(TeamId([0; 32])), "recipient 1", "no \\u{1b}[2Jteam"),
        ("-> add-identity x\n\n".to_owned(), "identity 0", "mistyped"),
        ("-> add-recipient\n\n".to_owned(), "internal", "malformed add-recipient"),
        ("-> add-recipient a\nAAAA\n".to_owned(), "internal", "malformed add-recipient"),
        (wrap_file_key(&[1; 15]), "internal", "malformed wrap-file-key"),
        (file_key.repeat(64), "internal", "over 64 file keys"),
        (add_identity("mKEM-512", "a").repeat(1001), "internal", "over 1000 identities"),
    ] {
        let replies = wrap(&format!("{good}{commands}{file_key}{LABELS}"), &Team::default());
        assert_eq!(summary(&replies), [format!("error {subject}")]);
        assert!(str::from_utf8(&replies[0].body).unwrap().contains(cause), "{cause}");
    }
    assert_eq!(summary(&wrap(&file_key, &Team::default())), ["error internal"]);
    assert_eq!(wrap(&(good + &file_key.repeat(64)), &Team::default()).len(), 64);
}

#[test]
fn a_header_past_the_limits_of_gos_age_is_refused() {
    for (algorithm, most) in [("X-Wing", 1023), (HYBRID, 12_277)] {
        let (mut team, mut fitting) = (Team::default(), Recipients::new());
        for key in strangers(&key(algorithm, "a")).take(most) {
            fitting.add(&key).unwrap();
            team.add(&key, Name::unnamed()).unwrap();
        }
        assert!(suits_plugin(&fitting), "{algorithm}");
        let commands =
            add_team(team.id()) + &add_recipient(algorithm, "b") + &wrap_file_key(&[1; 16]);
        let replies = wrap(&commands, &team);
        assert_eq!(summary(&replies), ["error recipient 1"]);
        assert!(str::from_utf8(&replies[0].body).unwrap().contains("Go's age could not open"));
    }
}

#[test]
fn no_file_key_or_identity_is_left_on_the_heap_or_the_stack() {
    let (file_key, team) = (Stream::new("a file key").bytes(16), Team::default());
    let (encoded, identity) = (BASE64.encode(&file_key), add_identity(HYBRID, "a"));
    let end_of_identity = &identity.as_bytes()[identity.len() - 40..][..32];
    let assert_wiped = |run: &dyn Fn()| {
        for secret in [&file_key, encoded.as_bytes(), end_of_identity] {
            assert!(!frees_a_copy_of(secret, run) && !Residue::of(run).1.has(secret));
        }
    };
    let keys = add_recipient(HYBRID, "a") + &add_recipient("X-Wing", "a") + &identity;
    let good = keys + &wrap_file_key(&file_key);
    let refused = format!("-> add-recipient\n\n{good}");
    for input in [accepting(&good), accepting(&refused)] {
        let run = || recipient_v1(input.as_bytes(), io::sink(), &|_| Err(String::new())).unwrap();
        assert_wiped(&run);
    }
    let input = accepting(&(identity.clone() + &as_commands(&wrap(&good, &team))));
    assert_wiped(&|| identity_v1(input.as_bytes(), io::sink()).unwrap());
}
