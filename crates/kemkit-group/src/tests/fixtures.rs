//! Files that were written by earlier releases and by this one. Every later release must keep
//! opening them.

use std::time::{Duration, UNIX_EPOCH};

use super::removals::{export, names, pending};
use super::tampering::with_checksum;
use super::{join, key, refusal, reload};
use crate::format::HEADER_LEN;
use crate::{Candidate, Commit, DeliveryService, Error, Group, Identity, Kind, Package, Welcome};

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
    for member in members.iter().chain([&join(candidate, fixture!("add.welcome")).unwrap()]) {
        let secret = hex::encode(key(member)) + "\n";
        assert_eq!(secret.as_bytes(), fixture!("secret.txt"));
    }
}

/// Alice, Carol and Dave, in an epoch that a version 1 commit began.
pub fn version_1_members() -> [Group; 3] {
    let dave = Candidate::load(fixture!("dave.state")).unwrap();
    [
        follow(fixture!("alice.state"), fixture!("add.commit")),
        follow(fixture!("carol.state"), fixture!("add.commit")),
        join(dave, fixture!("add.welcome")).unwrap(),
    ]
}

#[test]
fn a_version_1_group_carries_on_in_version_2() {
    // One seal is from the commit, one from the tree in a saved state, and one from the welcome.
    let [alice, carol, dave] = version_1_members();
    let mut members = [alice, reload(&carol), dave];
    assert_eq!(members[0].seal(b"", b"text"), Err(Error::NoMessages));
    let mut service = DeliveryService::load(&members[0].public_state()).unwrap();
    service.accept(Commit::from_bytes(&members[1].update().unwrap()).unwrap()).unwrap();
    for member in &mut members {
        let _ = member.apply(&service.part(service.epoch(), member.me.0).unwrap()).unwrap();
    }
    let message = members[0].seal(b"", b"text").unwrap();
    assert_eq!(*reload(&members[2]).open(&message).unwrap().text, b"text");
}

#[test]
fn no_version_1_commit_follows_version_2() {
    let [mut member, ..] = version_1_members();
    // The fixture is made to name the next epoch. The refusal comes before its signature is checked.
    let next = |member: &Group| {
        let mut commit = fixture!("add.commit").to_vec();
        let turn = [&(member.epoch() + 1).to_be_bytes()[..], &member.epoch.transcript].concat();
        commit[HEADER_LEN + 37..][..turn.len()].copy_from_slice(&turn);
        with_checksum(&commit)
    };
    let commit = next(&member);
    assert_eq!(refusal(&mut member, &commit), Error::BadSignature { kind: Kind::Commit });
    let update = member.update().unwrap();
    let _ = member.apply(&update).unwrap();
    assert_eq!(refusal(&mut reload(&member), &next(&member)), Error::OutdatedCommit);

    let commit = Commit::from_bytes(fixture!("add.commit")).unwrap();
    assert_eq!((commit.version(), commit.cut(0)), (1, Err(Error::OutdatedCommit)));
}

#[test]
fn the_version_in_a_header_cannot_be_changed() {
    let relabelled = |bytes: &[u8]| {
        let mut bytes = bytes.to_vec();
        bytes[HEADER_LEN - 1] ^= 1 ^ 2;
        with_checksum(&bytes)
    };
    let [mut member, ..] = version_1_members();
    let candidate = Candidate::generate(member.algorithm(), "erin").unwrap();
    let welcome = member.add([candidate.package()]).unwrap().welcome;
    for welcome in [&welcome[..], fixture!("add.welcome")] {
        let error = Welcome::from_bytes(&relabelled(welcome)).unwrap_err();
        assert_eq!(error, Error::BadSignature { kind: Kind::Welcome });
    }
    // Nor can a package lose its expiry by passing for version 1.
    let mut package = candidate.package().to_bytes();
    package.truncate(package.len() - 8);
    let error = Package::from_bytes(&relabelled(&package)).unwrap_err();
    assert_eq!(error, Error::BadSignature { kind: Kind::Package });
}

/// Loads a version 1 state, saves it in version 2, and loads that.
fn migrate(state: &[u8]) -> Group {
    let saved = Group::load(state).unwrap().save();
    assert_eq!([state[HEADER_LEN - 1], saved[HEADER_LEN - 1]], [1, 2]);
    Group::load(&saved).unwrap()
}

fn follow(state: &[u8], commit: &[u8]) -> Group {
    let mut member = migrate(state);
    let _ = member.apply(commit).unwrap();
    member
}

#[test]
fn a_removal_still_reaches_an_unmerged_leaf() {
    let member = follow(fixture!("remove.state"), fixture!("remove.commit"));
    assert!(member.members().map(|member| member.name()).eq(["a", "c", "d", "e", "f"]));
    // From the formula in docs/formats.md, with Python's hashlib.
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

#[test]
fn migration_recovers_whom_a_pending_commit_removes() {
    // A pending addition holds nothing back.
    let [alice, carol] = [&fixture!("alice.state")[..], fixture!("carol.state")].map(migrate);
    assert_eq!(export(&alice), Ok(key(&carol)));

    // Member a of four is removing b and d, and the update by c wins.
    let mut member = migrate(fixture!("removing.state"));
    assert_eq!(export(&member), pending(&["b", "d"]));
    assert_eq!(names(&member.apply(fixture!("rival.commit")).unwrap().still_members), ["b", "d"]);
}

#[test]
fn migration_in_a_large_group_recognizes_an_update_and_a_single_removal() {
    // Member a of eight holds an update, and in the second state also a removal of h.
    let updating = migrate(fixture!("large-updating.state"));
    assert!(updating.has_pending_commit());
    assert_eq!(export(&updating), Ok(key(&updating)));

    let mut removing = migrate(fixture!("large-removing.state"));
    assert_eq!(export(&removing), pending(&["h"]));
    let mut loser = reload(&removing);
    let rival = loser.update().unwrap();
    assert_eq!(names(&loser.apply(&rival).unwrap().still_members), ["h"]);
    assert_eq!(export(&loser), pending(&["h"]));

    let _ = removing.apply(fixture!("large-removing.commit")).unwrap();
    assert_eq!((export(&removing), removing.members().count()), (Ok(key(&removing)), 7));
}

#[test]
fn an_unrecognized_commit_holds_exports_back_unless_it_wins_or_is_withdrawn() {
    // Member a of eight is removing g and h. The second state is the first in version 2.
    let migrated = migrate(fixture!("large-removing-two.state"));
    assert!(*migrated.save() == fixture!("version-2/unrecognized.state"));
    let [mut winner, mut loser] = [reload(&migrated), migrated];
    assert_eq!(export(&winner), pending(&[]));
    assert!(!winner.apply(fixture!("large-removing-two.commit")).unwrap().has_unknown_removal);
    assert_eq!(export(&winner), Ok(key(&winner)));

    for _ in 0..2 {
        let rival = loser.update().unwrap();
        assert!(loser.apply(&rival).unwrap().has_unknown_removal);
        loser = reload(&loser);
        assert_eq!(export(&loser), pending(&[]));
    }
    assert_eq!(loser.withdraw_removals(), []);
    assert_eq!(export(&loser), Ok(key(&loser)));
}

#[test]
fn version_2_still_opens() {
    // Member a has applied the removal of d, and is removing b.
    let mut member = Group::load(fixture!("version-2/a.state")).unwrap();
    assert!(*member.save() == fixture!("version-2/a.state"));
    assert_eq!(export(&member), pending(&["b"]));
    let removed = Package::from_bytes(fixture!("version-2/d.package")).unwrap();
    assert_eq!(member.add([&removed]), Err(Error::WasRemoved { name: "d".into() }));
    let _ = member.apply(fixture!("version-2/remove.commit")).unwrap();
    let secret = hex::encode(export(&reload(&member)).unwrap()) + "\n";
    assert_eq!(secret.as_bytes(), fixture!("version-2/secret.txt"));

    // This one was migrated with a pending commit that could not be recognized.
    assert_eq!(export(&Group::load(fixture!("version-2/unknown.state")).unwrap()), pending(&[]));
}

#[test]
fn a_state_with_message_keys_still_opens() {
    // Member 2 has opened the second message of member 1, who has since replaced its signing key.
    let mut member = Group::load(fixture!("messaging/2.state")).unwrap();
    assert!(*member.save() == fixture!("messaging/2.state"));
    assert_eq!(member.open(fixture!("messaging/read.message")), Err(Error::Replayed));
    let late = member.open(fixture!("messaging/late.message")).unwrap();
    assert_eq!((late.sender.name(), late.has_replaced_key), ("1", true));
    assert_eq!(
        [&late.associated_data[..], &late.text],
        [&b"room 1"[..], b"late, and out of order"]
    );
    assert_eq!(*member.open(fixture!("messaging/current.message")).unwrap().text, b"in time");
    assert_eq!(member.check_leave_request(fixture!("messaging/3.leave")).unwrap().name(), "3");
}

#[test]
fn a_version_2_addition_still_opens() {
    let package = Package::from_bytes(fixture!("messaging/4.package")).unwrap();
    assert_eq!(package.expires(), Some(UNIX_EPOCH + Duration::from_secs(1 << 37)));
    let mut service = DeliveryService::load(fixture!("messaging/service.public")).unwrap();
    assert!(service.save() == fixture!("messaging/service.public"));
    let replacing = Commit::from_bytes(fixture!("messaging/replacing.commit")).unwrap();
    assert_eq!(service.part(2, 2), replacing.cut(2));
    assert_eq!(replacing.new_fingerprint(), service.members().nth(1).map(Identity::fingerprint));
    service.accept(Commit::from_bytes(fixture!("messaging/add.commit")).unwrap()).unwrap();
    assert!(service.part(3, 2).unwrap() == fixture!("messaging/add.part"));

    let commits = [&fixture!("messaging/add.commit")[..], fixture!("messaging/add.part")];
    let members = commits.map(|commit| {
        let mut member = Group::load(fixture!("messaging/2.state")).unwrap();
        let _ = member.apply(commit).unwrap();
        member
    });
    let candidate = Candidate::load(fixture!("messaging/4.state")).unwrap();
    let joiner = join(candidate, fixture!("messaging/add.welcome")).unwrap();
    for member in members.iter().chain([&joiner]) {
        let secret = hex::encode(key(member)) + "\n";
        assert_eq!(secret.as_bytes(), fixture!("messaging/secret.txt"));
    }
}
