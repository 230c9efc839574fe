//! The plugin's connection and its `identity-v1`, in memory.

use std::io;

use kemkit_age::internal::{encode_plugin_identity, identity_v1};

use crate::{HYBRID, endless, key, stanza_for};

pub fn add_identity(algorithm: &str, owner: &str) -> String {
    format!("-> add-identity {}\n\n", *encode_plugin_identity(&key(algorithm, owner)).unwrap())
}

fn first_lines(replies: Vec<u8>) -> Vec<String> {
    let replies = String::from_utf8(replies).unwrap();
    replies.lines().filter_map(|line| Some(line.strip_prefix("-> ")?.to_owned())).collect()
}

/// Sends `commands`, and accepts every reply.
fn ask(commands: &str) -> Vec<String> {
    let (input, mut replies) =
        (format!("{commands}-> done\n\n{}", "-> ok\n\n".repeat(9)), Vec::new());
    identity_v1(input.as_bytes(), &mut replies).unwrap();
    first_lines(replies)
}

#[test]
fn each_file_gets_one_key_or_its_errors_or_nothing() {
    let [own, other] = ["a", "b"].map(|owner| stanza_for(&key(HYBRID, owner)));
    let wrong_body = format!("{}\n{}\n", own.lines().next().unwrap(), "A".repeat(43));
    let (foreign, malformed) = ("X25519 a\n\n", "kemkit-mkem-v1\n\n");
    let files: [&[&str]; 4] = [
        &[&other],
        &[foreign, &other, &own, &own],
        &[&own, malformed, malformed],
        &[foreign, &wrong_body],
    ];
    let mut commands = add_identity("mKEM-512", "a") + "-> grease\nAAAA\n";
    for (file, stanzas) in files.iter().enumerate() {
        commands
            .extend(stanzas.iter().map(|stanza| format!("-> recipient-stanza {file} {stanza}")));
    }
    assert_eq!(
        ask(&(commands + &add_identity(HYBRID, "a"))),
        ["file-key 1", "error stanza 2 1", "error stanza 2 2", "error stanza 3 1", "done"]
    );
}

#[test]
fn an_x_wing_identity_opens_ages_own_stanza() {
    let [own, other] = ["a", "b"].map(|owner| stanza_for(&key("X-Wing", owner)));
    let stanzas = [(0, &other), (1, &other), (1, &own)]
        .map(|(file, stanza)| format!("-> recipient-stanza {file} {stanza}"));
    assert_eq!(ask(&(add_identity("X-Wing", "a") + &stanzas.concat())), ["file-key 1", "done"]);
}

#[test]
fn each_bad_identity_is_named_and_then_nothing_is_unwrapped() {
    let stanza = format!("-> recipient-stanza 0 {}", stanza_for(&key(HYBRID, "a")));
    let good = add_identity(HYBRID, "a");
    let mistyped = good.replace("KEMKIT", "KEMKAT");
    assert_eq!(
        ask(&format!("{good}-> add-identity x\n\n{mistyped}{stanza}")),
        ["error identity 1", "error identity 2", "done"]
    );
}

#[test]
fn a_malformed_command_is_an_internal_error() {
    let identity = add_identity("mKEM-512", "a");
    assert_eq!(ask(&identity.repeat(1000)), ["done"]);
    for commands in [
        &identity.repeat(1001),
        "-> add-identity\n\n",
        "-> add-identity a b\n\n",
        "-> add-identity a\nAAAA\n",
        "-> recipient-stanza 0\n\n",
        "-> recipient-stanza x y\n\n",
        "-> recipient-stanza +0 y\n\n",
        "-> recipient-stanza 1 y\n\n-> recipient-stanza 0 y\n\n",
    ] {
        assert_eq!(ask(commands), ["error internal", "done"]);
    }
}

#[test]
fn a_broken_conversation_ends_with_its_cause() {
    let cause = |input: &mut dyn io::Read| identity_v1(input, io::sink()).unwrap_err().to_string();
    for (input, expected) in [
        ("", "left before the end"),
        ("-> add-identity\n\n-> done\n\n", "left before the end"),
        ("done\n\n", "not a stanza"),
        ("-> done\nAB\n", "not a stanza"),
        ("-> add-identity\n\n-> done\n\n-> done\n\n", "in place of a response"),
    ] {
        assert!(cause(&mut input.as_bytes()).contains(expected), "{input}");
    }
    let full_line = "A".repeat(64) + "\n";
    assert!(cause(&mut endless("-> a\n", full_line.as_bytes())).contains("over 64 MiB"));
    let fields = format!("->{}\n\n", " a".repeat(524_289));
    assert!(cause(&mut fields.as_bytes()).contains("over 524288 fields"));
}
