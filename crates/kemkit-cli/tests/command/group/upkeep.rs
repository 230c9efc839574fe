//! Leaving, a new signing key, packages that expire, public states, and groups of version 1.

use std::time::{Duration, SystemTime};

use kemkit_group::{Candidate, Commit, DeliveryService, Package};
use serde_json::json;

use crate::Folder;
use crate::json::{assert_fields, assert_keys};

const DAY: Duration = Duration::from_secs(24 * 3600);

#[test]
fn another_member_carries_out_a_request_to_leave() {
    let folder = Folder::with_group(&["alice", "bob", "carol", "dave"]);
    folder.succeed("group leave carol -o request");
    folder.succeed("group update bob -o c2");
    folder.apply("c2", &["alice", "bob", "carol"]);
    assert_keys(&folder.json("group inspect request --json"));

    let strangers = Folder::with_group(&["alice", "carol"]);
    strangers.succeed("group leave carol -o request");
    folder.write("foreign", strangers.read("request"));
    for (arguments, status, cause) in [
        ("alice --request foreign -o x", 1, "another group"),
        ("alice --request c2 -o x", 1, "it is a commit"),
        ("alice --request request -o request --force", 2, "two different files"),
        ("carol --request request -o x", 1, "cannot remove its author"),
        ("alice -o x", 2, "required"),
    ] {
        folder.fail(&format!("group remove {arguments}"), status, cause);
    }
    let note = folder.note("group remove alice dave carol --request request -o c3");
    assert!(note.contains("carol (") && note.contains("asks to leave"), "{note}");
    folder.apply("c3", &["alice", "bob"]);
    assert_eq!(folder.succeed("group members bob"), "alice\nbob\n");
    folder.fail("group remove bob --request request -o x", 1, "cannot carry out request");
}

#[test]
fn a_new_signing_key_is_reported_and_the_old_one_cannot_come_back() {
    let folder = Folder::with_group(&["alice", "bob", "carol"]);
    folder.seal("bob", "late");
    let announced = folder.note("group replace-key bob -o c2");
    let old = folder.member("bob")["fingerprint"].take();
    let new = folder.json("group inspect c2 --json")["new_fingerprint"].take();
    let replaced = folder.json("group apply alice c2 --json")["commits"][0]["replaced_key"].take();
    assert_eq!(replaced, json!({"name": "bob", "old": old, "new": new}));
    assert_fields(&replaced, "{name, old, new}");

    let (old, new) = (old.as_str().unwrap(), new.as_str().unwrap());
    assert!(announced.contains(new) && old != new);
    assert!(folder.note("group apply carol c2").contains(&format!("{old} is now {new}")));
    assert!(!folder.note("group apply bob c2").contains("dropped"));
    folder.seal("bob", "m");
    assert_eq!(folder.json("group open alice m --json")["sender"]["fingerprint"], new);
    let late = folder.json("group open alice late --json");
    assert!(late["sender"]["fingerprint"] == old && late["has_replaced_key"] == true);
    assert!(folder.note("group open carol late -o text").contains("has replaced that signing key"));

    folder.succeed("group remove alice bob -o c3");
    folder.apply("c3", &["alice", "carol"]);
    folder.fail("group add carol bob.pkg -o x --welcome y", 1, "signing key of a removed member");
}

#[test]
fn a_package_expires_and_is_renewed_with_the_same_keys() {
    let folder = Folder::with_group(&["alice", "bob"]);
    let lasts = |arguments: &str, days: u32| {
        let start = SystemTime::now();
        folder.succeed(&format!("group {arguments} -o new.pkg --force"));
        let expires = Package::from_bytes(&folder.read("new.pkg")).unwrap().expires().unwrap();
        let made = expires - DAY * days;
        assert!(start - Duration::from_secs(1) <= made && made <= SystemTime::now(), "{arguments}");
        let shown = humantime::format_rfc3339_seconds(expires);
        assert!(folder.succeed("inspect new.pkg").contains(&format!("expires:     {shown}")));
    };
    lasts("init new --name new", 90);
    lasts("init new --name new --days 7", 7);
    let owner = folder.member("new");

    let mut candidate = Candidate::load(&folder.read("new")).unwrap();
    candidate.set_expiry(SystemTime::now() - DAY).unwrap();
    folder.write("new", candidate.save());
    folder.write("new.pkg", candidate.package().to_bytes());
    assert_eq!(folder.json("group inspect new.pkg --json")["expired"], true);
    folder.fail("group add alice new.pkg -o c2 --welcome w2", 1, "expired");
    folder.fail("group renew new -o x --days 0", 2, "--days");
    folder.fail("group renew alice -o x", 1, "already in a group");

    lasts("renew new --days 30", 30);
    assert_eq!(folder.member("new"), owner);
    folder.succeed("group add alice new.pkg -o c2 --welcome w2");
    // A welcome that is on its way must outlast a renewal.
    lasts("renew new", 90);
    folder.succeed("group join new w2 --from alice.pkg");
    assert_eq!(folder.apply("c2", &["alice", "bob"]), folder.common_secret(&["new"]));
}

#[test]
fn a_delivery_service_starts_from_the_public_state() {
    let folder = Folder::with_group(&["alice", "bob"]);
    folder.succeed("group public-state alice -o public");
    folder.succeed("group update alice -o c2");
    let mut service = DeliveryService::load(&folder.read("public")).unwrap();
    service.accept(Commit::from_bytes(&folder.read("c2")).unwrap()).unwrap();
    folder.write("part", service.part(2, 1).unwrap());

    let [public, state] =
        ["public", "bob"].map(|name| folder.json(&format!("inspect {name} --json")));
    [&public, &state].into_iter().for_each(assert_keys);
    assert_eq!([&public["kind"], &state["kind"]], ["public state", "member's state"]);
    assert_eq!(public["members"], json!([folder.member("alice"), folder.member("bob")]));
    assert_eq!(folder.apply("part", &["bob"]), folder.apply("c2", &["alice"]));
    folder.fail("group secret public", 1, "it is a public state");
    folder.fail("pubkey public", 1, "a file of `kemkit group`, not a key");
}

#[test]
fn a_group_of_version_1_carries_on_to_parts_and_messages() {
    let folder = Folder::new();
    for name in
        ["alice.state", "carol.state", "dave.state", "dave.package", "add.commit", "add.welcome"]
    {
        folder.write(name, super::fixture(name));
    }
    let members = ["alice.state", "carol.state", "dave.state"];
    assert!(folder.json("group inspect dave.package --json")["expires"].is_null());
    assert_eq!(folder.json("group inspect add.commit --json")["version"], 1);
    folder.fail("group cut add.commit --for 0 -o x", 1, "version 1");
    let inviter = folder.json("group inspect alice.state --json")["fingerprint"].take();
    folder.succeed(&format!(
        "group join dave.state add.welcome --from {}",
        inviter.as_str().unwrap()
    ));
    folder.apply("add.commit", &members[..2]);
    assert_eq!(folder.common_secret(&members).as_bytes(), super::fixture("secret.txt"));
    folder.fail("group seal alice.state -o x", 1, "`group update`");

    folder.succeed("group update dave.state -o next");
    folder.succeed("group cut next --for 0 -o part");
    assert_eq!(folder.apply("part", &members[..1]), folder.apply("next", &members[1..]));
    folder.seal("carol.state", "hello");
    ["alice.state", "dave.state"].iter().for_each(|member| folder.open(member, "hello"));
}
