//! The fields of all JSON output, which are kept for good.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::Folder;

const KEX: &str =
    "[{kem, static_kem, auth, rounds, median_us, mean_us, client_bytes, server_bytes}]";

/// The fields of `value`, as the manual writes them.
fn fields(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", fields(&items[0])),
        Value::Object(object) => {
            let entries = object.iter().map(|(name, value)| match fields(value) {
                inner if inner.is_empty() => name.clone(),
                inner => format!("{name}: {inner}"),
            });
            format!("{{{}}}", Vec::from_iter(entries).join(", "))
        }
        _ => String::new(),
    }
}

#[track_caller]
pub fn assert_fields(value: &Value, expected: &str) {
    assert_eq!(fields(value), expected);
    assert_documented(expected);
}

/// Checks that the manual lists an object's own fields, whatever is inside them.
#[track_caller]
pub fn assert_keys(object: &Value) {
    let keys = Vec::from_iter(object.as_object().unwrap().keys().cloned());
    assert_documented(&format!("{{{}}}", keys.join(", ")));
}

#[track_caller]
fn assert_documented(fields: &str) {
    let manual = include_str!("../../../../docs/command.md");
    assert!(manual.contains(&format!("`{fields}`")), "the manual lacks {fields}");
}

#[test]
fn each_command_prints_the_fields_in_the_manual() {
    let folder = Folder::new();
    folder.succeed("keygen -o key");
    folder.succeed("group init state --name alice -o package");
    folder.succeed("group create state");
    for (arguments, expected) in [
        ("list", "[{name, ek, ct, ss, status, warning}]"),
        (
            "inspect key",
            "{kind, alg, status, format, form, encrypted, fingerprint, matrix, warning}",
        ),
        ("kex --rounds 1", KEX),
        ("group inspect package", "{kind, name, fingerprint, alg, expires, expired}"),
        (
            "group members state",
            "{group, alg, arity, epoch, me, pending, late_epochs, members: [{name, fingerprint, leaf}]}",
        ),
    ] {
        assert_fields(&folder.json(&format!("{arguments} --json")), expected);
    }
}

#[test]
fn inspect_prints_the_values_in_the_manual() {
    let folder = Folder::new();
    folder.succeed("keygen -o x-wing");
    folder.succeed("keygen -a mKEM-768 -o mkem");
    folder.succeed("pubkey x-wing --age -o age");
    for (file, expected) in [
        ("x-wing", json!(["private key", "draft", "PKCS#8", "seed", false])),
        ("x-wing.pub", json!(["public key", "draft", "SubjectPublicKeyInfo", null, false])),
        ("mkem.pub", json!(["public key", "research", "kemkit container", null, false])),
        ("age", json!(["public key", "draft", "age", null, false])),
    ] {
        let found = folder.json(&format!("inspect {file} --json"));
        let values = ["kind", "status", "format", "form", "encrypted"].map(|name| &found[name]);
        assert_eq!(json!(values), expected);
        let digest = found["fingerprint"].as_str().unwrap().strip_prefix("sha256:").unwrap();
        assert_eq!((digest.len(), found["matrix"].is_null()), (64, file != "mkem.pub"));
    }
}

#[test]
fn both_ends_of_an_exchange_print_the_fields_in_the_manual() {
    let folder = Folder::new();
    let mut server = folder.command("kex serve 0 --json");
    let mut server = server.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let listening = BufReader::new(server.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    let address = listening.split(' ').nth(2).unwrap();
    let client = folder.command(&format!("kex connect {address} --rounds 1 --json")).output();
    let logged = BufReader::new(server.stdout.take().unwrap()).lines().next();
    server.kill().and_then(|()| server.wait()).unwrap();

    assert_fields(&serde_json::from_slice(&client.unwrap().stdout).unwrap(), KEX);
    let logged: Value = serde_json::from_str(&logged.unwrap().unwrap()).unwrap();
    assert_fields(&logged, "{peer, rounds, error}");
    assert_eq!((&logged["rounds"], &logged["error"]), (&json!(2), &Value::Null));
}
