//! Files that the command wrote in format version 1. Every later release must keep opening them.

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
    let members = [&fixture!("alice.state")[..], fixture!("carol.state")].map(|state| {
        let mut member = Group::load(state).unwrap();
        assert!(*member.save() == state);
        member.apply(fixture!("add.commit")).unwrap();
        member
    });
    for member in members.iter().chain([&candidate.join(fixture!("add.welcome")).unwrap()]) {
        let secret = hex::encode(member.export(b"", 32).as_bytes()) + "\n";
        assert_eq!(secret.as_bytes(), fixture!("secret.txt"));
    }
}
