//! Files that the command wrote in format version 1. Every later release must keep opening them.

use super::key;
use crate::{Candidate, Group, Package};

macro_rules! fixture {
    ($name:literal) => {
        include_bytes!(concat!("../../tests/fixtures/", $name))
    };
}

#[test]
fn version_1_still_opens() {
    let package = Package::from_bytes(fixture!("dave.package")).unwrap();
    let candidate = Candidate::load(fixture!("dave.state")).unwrap();
    assert_eq!(package.identity(), candidate.package().identity());
    assert!(package.to_bytes() == fixture!("dave.package"));
    assert!(*candidate.save() == fixture!("dave.state"));

    // Alice holds the commit that adds Dave as pending.
    let states = [&fixture!("alice.state")[..], fixture!("carol.state")];
    let members = states.map(|state| follow(state, fixture!("add.commit")));
    for member in members.iter().chain([&candidate.join(fixture!("add.welcome")).unwrap()]) {
        let secret = hex::encode(key(member)) + "\n";
        assert_eq!(secret.as_bytes(), fixture!("secret.txt"));
    }
}

fn follow(state: &[u8], commit: &[u8]) -> Group {
    let mut member = Group::load(state).unwrap();
    assert!(*member.save() == state);
    member.apply(commit).unwrap();
    member
}

#[test]
fn a_removal_still_reaches_an_unmerged_leaf() {
    let member = follow(fixture!("remove.state"), fixture!("remove.commit"));
    assert!(member.members().map(|member| member.name()).eq(["a", "c", "d", "e", "f"]));
    // From the formula in docs/group-formats.md, with Python's hashlib.
    let mut export = [0; 16];
    member.export(b"label", b"context", &mut export).unwrap();
    assert_eq!(hex::encode(export), "5d9da0822d80eb12f4b580f882b09cc3");
}

/// Its coins have a salt, and its steps' secrets only 16 bytes.
#[test]
fn a_pending_frodo_update_still_applies() {
    let member = follow(fixture!("frodo.state"), fixture!("frodo.commit"));
    let expected = "197bdd60e1a2b879b8e76ab4f76a8e2c63be88073e04be4b7e440abc0ddf4f23";
    assert_eq!(hex::encode(key(&member)), expected);
}
