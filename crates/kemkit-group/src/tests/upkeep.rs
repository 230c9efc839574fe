//! Leaving, replacing a signing key, and the expiry of packages.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::removals::{export, names, pending};
use super::{World, join, refusal, reload};
use crate::make::Intent;
use crate::{Candidate, Commit, Error, Package};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

impl World {
    /// Adds a member whose package the test needs, and returns that.
    fn add_one(&mut self) -> Package {
        let (candidates, commit, welcome) = self.make_add(0, 1);
        let package = candidates[0].package().clone();
        self.deliver(&commit);
        self.welcome(candidates, &welcome);
        package
    }

    fn replace_signing_key(&mut self, author: usize) {
        let commit = self.members[author].replace_signing_key_with_rng(&mut self.stream.rng());
        self.deliver(&commit.unwrap());
    }
}

#[test]
fn a_request_to_leave_outlasts_commits_but_not_its_signing_key() {
    let mut world = World::new("mKEM-512", 2, 3);
    let [first, second] = [1, 2].map(|leaver| world.members[leaver].ask_to_leave().unwrap());
    world.update(1);
    let leaver = world.members[0].check_leave_request(&first).unwrap();
    assert_eq!(&leaver, world.members[1].identity());
    let stranger = &World::new("mKEM-512", 3, 3).members[0];
    assert_eq!(stranger.check_leave_request(&first), Err(Error::WrongGroup));

    world.replace_signing_key(2);
    world.remove(0, &[leaver.name()]);
    let verdicts = [first, second].map(|request| world.members[0].check_leave_request(&request));
    let (gone, outdated) =
        (Error::NoSuchMember { name: "1".into() }, Error::OutdatedRequest { name: "2".into() });
    assert_eq!(verdicts, [Err(gone), Err(outdated)]);
}

#[test]
fn a_new_signing_key_is_reported_and_shuts_out_the_old_one() {
    let mut world = World::new("mKEM-512", 2, 3);
    let (mut thief, old) = (reload(&world.members[1]), world.members[1].identity().fingerprint());
    let commit = world.members[1].replace_signing_key().unwrap();
    world.members[1] = reload(&world.members[1]);
    let new = Commit::from_bytes(&commit).unwrap().new_fingerprint().unwrap();
    for member in &mut world.members {
        let replaced = member.apply(&commit).unwrap().replaced_key.unwrap();
        assert_eq!((&*replaced.name, replaced.old, replaced.new), ("1", old, new));
    }
    assert_eq!(world.members[1].identity().fingerprint(), new);

    // Even with the new epoch's secrets, the old key signs nothing.
    let mut impostor = reload(&world.members[1]);
    std::mem::swap(&mut impostor.signer, &mut thief.signer);
    let error = refusal(&mut world.members[0], &impostor.update().unwrap());
    assert!(matches!(error, Error::BadSignature { .. }));

    // The new one signs commits, welcomes and messages, and a joiner accepts its leaf.
    world.add(0, 1);
    world.add(1, 1);
    let message = world.seal(1, "text");
    assert_eq!(world.members[3].open(&message).unwrap().sender.fingerprint(), new);
}

#[test]
fn a_replacement_that_loses_its_epoch_changes_nothing() {
    let mut world = World::new("mKEM-512", 2, 2);
    let old = world.members[1].identity().clone();
    world.members[1].replace_signing_key().unwrap();
    world.update(0);
    world.update(1);
    assert_eq!(*world.members[1].identity(), old);
}

#[test]
fn a_removal_remembers_both_fingerprints() {
    let mut world = World::new("mKEM-512", 2, 1);
    let old_package = world.add_one();
    world.replace_signing_key(1);
    let (old, new) = (old_package.identity(), world.members[1].identity().clone());
    world.remove(0, &["1"]);
    let mut member = reload(&world.members[0]);
    assert_eq!(member.removals.remembered, [old.fingerprint(), new.fingerprint()]);
    assert_eq!(member.add([&old_package]), Err(Error::WasRemoved { name: "1".into() }));
}

#[test]
fn a_new_signing_key_does_not_escape_a_pending_removal() {
    let mut world = World::new("mKEM-512", 2, 2);
    world.make_remove(0, &["1"]);
    let commit = world.members[1].replace_signing_key().unwrap();
    let applied = world.members[0].apply(&commit).unwrap();
    assert_eq!(names(&applied.still_members), ["1"]);
    assert_eq!(applied.still_members[0].fingerprint(), applied.replaced_key.unwrap().new);
    assert_eq!(export(&world.members[0]), pending(&["1"]));
}

#[test]
fn a_late_message_is_verified_with_the_key_of_its_own_epoch() {
    let mut world = World::new("mKEM-512", 2, 2);
    let mut sent = Vec::new();
    for _ in 0..2 {
        sent.push((world.seal(1, "text"), world.members[1].identity().clone()));
        world.replace_signing_key(1);
    }
    for (message, sender) in sent {
        let received = reload(&world.members[0]).open(&message).unwrap();
        assert_eq!((received.sender, received.has_replaced_key), (sender, true));
    }
    let message = world.seal(1, "text");
    world.update(1);
    assert!(!world.members[0].open(&message).unwrap().has_replaced_key);
}

#[test]
fn only_add_looks_at_a_package_s_expiry() {
    let mut world = World::new("mKEM-512", 2, 2);
    let (mut candidate, now) = (world.candidate(), SystemTime::now());
    assert!((now + 89 * DAY..now + 91 * DAY).contains(&candidate.package().expires().unwrap()));
    candidate.set_expiry(now - DAY).unwrap();
    let expired = Package::from_bytes(&candidate.package().to_bytes()).unwrap();
    assert_eq!(world.members[0].add([&expired]), Err(Error::PackageExpired { name: "2".into() }));

    // This is the commit of a member whose clock is slow.
    let commit = world.make_with(0, Intent { added: &[&expired], ..Intent::default() });
    let _ = reload(&world.members[1]).apply(&commit).unwrap();

    // A welcome for the renewed package still opens after that has expired.
    candidate.set_expiry(now + DAY).unwrap();
    let addition = world.members[0].add([candidate.package()]).unwrap();
    candidate.set_expiry(now - DAY).unwrap();
    join(Candidate::load(&candidate.save()).unwrap(), &addition.welcome).unwrap();
}

#[test]
fn an_expiry_is_between_1970_and_9999() {
    let mut candidate = World::new("mKEM-512", 2, 1).candidate();
    let latest = UNIX_EPOCH + Duration::from_secs(253_402_300_799);
    for (asked, stated) in [(UNIX_EPOCH - DAY, UNIX_EPOCH), (latest + DAY, latest)] {
        candidate.set_expiry(asked).unwrap();
        let package = Package::from_bytes(&candidate.package().to_bytes()).unwrap();
        assert_eq!(package.expires(), Some(stated));
    }
}
