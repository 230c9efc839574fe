//! Parts, several commits at once, dry runs, and what `apply --json` reports.

use serde_json::{Value, json};

use crate::json::{assert_fields, assert_keys};
use crate::{Folder, with_stdin};

#[test]
fn each_member_follows_with_its_own_part_and_refuses_anothers() {
    let names = ["a", "b", "c", "d"];
    let folder = Folder::with_group(&names);
    folder.succeed("group remove a b -o c2");
    let members = folder.json("group members a --json")["members"].take();
    for (leaf, name) in names.iter().enumerate() {
        assert_eq!([&members[leaf]["name"], &members[leaf]["leaf"]], [&json!(name), &json!(leaf)]);
        folder.succeed(&format!("group cut c2 --for {leaf} -o for-{name}"));
        assert!(folder.read(&format!("for-{name}")).len() < folder.read("c2").len() + 100);
    }
    for part in ["for-a", "for-b", "for-d"] {
        assert_eq!(folder.error_name(&format!("group apply c {part}")), "wrong_part");
    }
    assert_eq!(folder.error_name("group apply b for-b"), "removed");
    for name in ["a", "c"] {
        folder.succeed(&format!("group apply {name} for-{name}"));
    }
    assert_eq!(folder.apply("c2", &["d"]), folder.common_secret(&["a", "c"]));
    // A leaf is a place in the tree, and not in the list.
    assert_eq!(folder.json("group members d --json")["members"][1]["leaf"], 2);

    for (arguments, status, cause) in [
        ("c2 --for 99 -o x", 1, "cannot cut c2"),
        ("for-c --for 2 -o x", 1, "not a commit"),
        ("w1 --for 2 -o x", 1, "it is a welcome"),
        ("c2 --for 2 -o c1", 1, "--force"),
        ("c2 --for 2 -o c2 --force", 2, "two different files"),
        ("c2 --for 2 -o a --force", 1, "not even --force"),
    ] {
        folder.fail(&format!("group cut {arguments}"), status, cause);
    }
}

#[test]
fn inspect_shows_what_a_commit_claims_and_marks_it_unverified() {
    let folder = Folder::with_group(&["a", "b", "c"]);
    folder.succeed("group remove b a -o c2");
    folder.succeed("group cut c2 --for 2 -o part");
    let group = folder.json("group members a --json")["group"].take();
    for (file, kind, place) in [
        ("c2", "commit", Value::Null),
        ("part", "part of a commit", json!({"first": 2, "last": 2})),
    ] {
        let expected = json!({
            "kind": kind, "verified": false, "group": group, "alg": "mKEM-768-X25519", "epoch": 2,
            "version": 2, "author_leaf": 1, "removed_leaves": [0], "added": [],
            "new_fingerprint": null, "for": place,
        });
        assert_keys(&expected);
        for command in ["group inspect", "inspect"] {
            assert_eq!(folder.json(&format!("{command} {file} --json")), expected);
        }
    }
    let shown = folder.succeed("group inspect c1");
    assert!(shown.contains("verified:    no") && shown.contains("adds:        c (fingerprint"));
}

/// Bob is in epoch 1. The commits `c2` to `c6` add Dave, remove Carol, and then only update.
fn five_commits() -> Folder {
    let folder = Folder::with_group(&["alice", "bob", "carol"]);
    folder.succeed("group init dave --name dave -o dave.pkg");
    let edits = ["add alice dave.pkg --welcome w2", "remove alice carol"];
    for (epoch, edit) in (2..=6).zip(edits.into_iter().chain(["update alice"; 3])) {
        folder.succeed(&format!("group {edit} -o c{epoch}"));
        folder.succeed(&format!("group apply alice c{epoch}"));
    }
    folder
}

#[test]
fn the_commits_before_a_failure_stay_applied_unless_it_is_a_dry_run() {
    let folder = five_commits();
    folder.succeed("group update bob -o lost");
    let before = folder.listing();
    let note = folder.note("group apply bob c2 c3 c4 c5 c6 --dry-run");
    assert!(note.contains("would enter epoch 6") && note.contains("removed carol"), "{note}");
    let mut dry = folder.failure("group apply bob c2 c3 c5 c4 c6 --dry-run");
    assert_eq!(folder.listing(), before);

    let report = folder.failure("group apply bob c2 c3 c5 c4 c6");
    assert_eq!(std::mem::replace(&mut dry["dry_run"], false.into()), true);
    assert_eq!(report, dry);
    assert_eq!(report["error"]["name"], "future_epoch");
    let entry = |epoch: u64, added: Value, removed: Value| {
        json!({
            "epoch": epoch, "author": folder.member("alice"), "added": added, "removed": removed,
            "replaced_key": null, "dropped_pending": epoch == 2, "still_members": [],
            "unknown_removal": false, "readmitted": [],
        })
    };
    let [dave, carol] = ["dave", "carol"].map(|name| json!([folder.member(name)]));
    assert_eq!(report["commits"], json!([entry(2, dave, json!([])), entry(3, json!([]), carol)]));
    assert_keys(&report);
    assert_keys(&report["commits"][0]);
    assert_fields(&report["error"], "{name, message}");

    assert_eq!(folder.failure("group apply bob c4 missing")["error"]["name"], "cannot_read");
    folder.succeed("group cut c6 --for 1 -o part");
    let report =
        with_stdin(&mut folder.command("group apply bob - part --json"), &folder.read("c5"));
    assert!(report.ends_with("\"error\":null}\n"), "{report}");
    folder.common_secret(&["alice", "bob"]);
}

#[test]
fn each_failure_of_apply_has_a_name() {
    let folder = Folder::with_group(&["alice", "bob"]);
    folder.succeed("group init new --name new -o new.pkg");
    folder.succeed("group update alice -o c2");
    folder.write("damaged", kemkit_testing::flipped(&folder.read("c2"), 100));
    folder.sparse("huge", "kkgroupT", 5 << 30);
    for (arguments, name) in [
        ("bob c1", "past_epoch"),
        ("bob damaged", "damaged"),
        ("bob w1", "wrong_kind"),
        ("bob missing", "cannot_read"),
        ("bob huge", "too_large"),
        ("missing c2", "cannot_read"),
        ("new c2", "no_group"),
        ("bob - -", "usage"),
    ] {
        assert_eq!(folder.error_name(&format!("group apply {arguments}")), name, "{arguments}");
    }
}

#[test]
fn a_lost_removal_is_in_the_json_and_is_no_warning_once_a_later_commit_makes_it() {
    let folder = Folder::with_group(&["alice", "bob", "carol"]);
    folder.succeed("group remove alice carol -o lost");
    folder.succeed("group update bob -o c2");
    folder.succeed("group apply bob c2");
    folder.succeed("group remove bob carol -o c3");
    let commits = folder.json("group apply alice c2 c3 --dry-run --json")["commits"].take();
    assert_eq!(commits[0]["still_members"], json!([folder.member("carol")]));
    assert_eq!(commits[1]["still_members"], json!([]));
    assert!(!folder.note("group apply alice c2 c3").contains("warning"));
}

#[test]
fn the_65th_pending_commit_says_that_it_dropped_the_first() {
    let folder = Folder::with_group(&["alice", "bob"]);
    let mut alice = folder.load("alice");
    for number in 1..=63 {
        folder.write(&format!("p{number}"), alice.update().unwrap());
    }
    folder.write("alice", alice.save());
    assert!(!folder.note("group update alice -o p64").contains("dropped"));
    folder.succeed("group apply alice p1 --dry-run");
    assert!(folder.note("group update alice -o p65").contains("dropped the first of 64"));
    assert_eq!(folder.error_name("group apply alice p1"), "not_pending");
    folder.apply("p2", &["alice", "bob"]);
}
