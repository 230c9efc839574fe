//! Removals that are pending, lost to another commit, or undone by an addition.

use crate::Folder;

#[test]
fn a_removal_holds_the_key_back_and_is_never_lost_silently() {
    let folder = Folder::with_group(&["alice", "bob", "carol"]);
    folder.succeed("group remove alice carol -o lost");
    folder.fail("group secret alice", 1, "the removal of \"carol\" is pending");

    folder.succeed("group update carol -o c2");
    let note = folder.note("group apply alice c2");
    assert!(note.contains("warning: carol (") && note.contains("is still a member"), "{note}");
    assert!(!folder.note("group apply bob c2").contains("warning"));
    folder.fail("group secret alice", 1, "the removal of \"carol\" is pending");

    folder.succeed("group remove alice carol -o c3");
    assert!(!folder.note("group apply alice c3").contains("warning"));
    assert_eq!(folder.apply("c3", &["bob"]), folder.common_secret(&["alice"]));
}

#[test]
fn a_lost_removal_is_reported_in_every_epoch_until_it_is_withdrawn() {
    let folder = Folder::with_group(&["alice", "bob"]);
    folder.succeed("group remove alice bob -o lost");
    for author in ["alice", "bob"] {
        folder.succeed(&format!("group update {author} -o next --force"));
        assert!(folder.note("group apply alice next").contains("is still a member"));
        folder.succeed("group apply bob next");
        folder.fail("group secret alice", 1, "`group withdraw-removals`");
    }
    assert!(folder.note("group withdraw-removals alice").contains("the removal of bob ("));
    folder.common_secret(&["alice", "bob"]);
}

#[test]
fn an_unrecognized_commit_from_version_1_is_not_lost_silently() {
    let folder = Folder::new();
    let state = include_bytes!("../../../../kemkit-group/tests/fixtures/large-removing-two.state");
    std::fs::write(folder.at("a"), state).unwrap();
    folder.succeed("group update a -o rival");
    assert!(folder.note("group apply a rival").contains("may have been a removal"));
    folder.fail("group secret a", 1, "`group withdraw-removals`");
    folder.succeed("group withdraw-removals a");
    folder.succeed("group secret a");
}

#[test]
fn add_refuses_a_removed_key_and_apply_follows_the_group() {
    let folder = Folder::with_group(&["alice", "bob", "carol"]);
    folder.succeed("group remove alice carol -o c2");
    folder.apply("c2", &["alice", "bob"]);
    folder.fail("group add bob carol.pkg -o x --welcome y", 1, "signing key of a removed member");

    // Dave joins after the removal, so he cannot know of it.
    folder.succeed("group init dave --name dave -o dave.pkg");
    folder.succeed("group add bob dave.pkg -o c3 --welcome w3");
    folder.apply("c3", &["alice", "bob"]);
    folder.succeed("group join dave w3 --from bob.pkg");
    folder.succeed("group add dave carol.pkg -o c4 --welcome w4");
    assert!(folder.note("group apply alice c4").contains("a signing key that was removed"));
    assert_eq!(folder.apply("c4", &["bob", "dave"]), folder.common_secret(&["alice"]));
}
